// What iga64 makes of our assembly text, kept so that it judges where it is not installed. A line holds the text, the
// bytes, and for a send what iga64 says that its descriptor means. `npm run isa:fixture` writes the files again.

import { readFileSync } from 'node:fs';
import { igaAssemble, igaDisassemble } from '../../support/iga.ts';

export const fixtureFile = (platform) => new URL(`fixtures/${platform}.tsv`, import.meta.url);

const instructionsOf = (text) => text.split(' ; ');

/** Assembles all the texts in one call. */
export function makeFixture(texts, platform) {
  const source = texts.flatMap((text, i) =>
    instructionsOf(text.replace(/\bL(\d+)\b/g, `T${i}_$1`).replaceAll(': ', ':\n')),
  );
  const code = igaAssemble(`${source.join('\n')}\n`, platform, ['-Wnone']);
  const printed = igaDisassemble(code, platform, ['-Wnone'])
    .split('\n')
    .filter((line) => !/^\w+:/.test(line));
  let [at, index] = [0, 0];
  const lines = texts.map((text) => {
    const [start, count] = [at, instructionsOf(text).length];
    for (let i = 0; i < count; i++) at += code[at + 3] & 0x20 ? 8 : 16;
    index += count;
    const meaning = count === 1 ? (printed[index - 1].match(/\/\/ (.*\S)/)?.[1] ?? '') : '';
    return [text, Buffer.from(code.subarray(start, at)).toString('hex'), meaning].join('\t').trimEnd();
  });
  return `${lines.join('\n')}\n`;
}

/** Returns the function that looks a text up. */
export function readFixture(platform) {
  const lines = readFileSync(fixtureFile(platform), 'utf8').trimEnd().split('\n');
  const known = new Map(lines.map((line) => line.split('\t')).map(([text, ...rest]) => [text, rest]));
  return (text) => {
    if (!known.has(text))
      throw new Error(`iga64 has not judged \`${text}\` for ${platform}: run \`npm run isa:fixture\``);
    const [bytes, meaning] = known.get(text);
    return { code: new Uint8Array(Buffer.from(bytes, 'hex')), meaning };
  };
}
