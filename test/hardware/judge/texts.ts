import { targetFor } from '../../../src/hardware/targets.ts';
import { compactionCases, shortImmediates } from './compaction-cases.ts';
import { encodingCases } from './encoding-cases.ts';
import { igaText } from './iga-syntax.ts';
import { meaningsFor } from './meaning-cases.ts';
import { messageCases } from './message-cases.ts';

/** One platform for each encoding. */
export const JUDGED_PLATFORMS = ['adl', 'dg2', 'bmg'];

/** All the assembly text that the tests ask the fixture about. */
export function textsFor(platform) {
  const target = targetFor(platform);
  const compacted = [...compactionCases(target).flatMap(({ inst }) => inst ?? []), ...shortImmediates(target)];
  const programs = [
    ...encodingCases(target),
    ...[...compacted, ...messageCases(target).map(({ inst }) => inst)].map((inst) => [inst]),
  ];
  return [
    ...new Set([
      ...programs.map((program) => igaText(program, target)),
      ...meaningsFor(target).map(({ text }) => text),
    ]),
  ];
}
