// Writes the fixtures again: for the platforms that are named, or for all.

import { writeFileSync } from 'node:fs';
import { fixtureFile, makeFixture } from './fixture.ts';
import { JUDGED_PLATFORMS, textsFor } from './texts.ts';

const named = process.argv.slice(2);
for (const platform of named.length > 0 ? named : JUDGED_PLATFORMS) {
  writeFileSync(fixtureFile(platform), makeFixture(textsFor(platform), platform));
}
