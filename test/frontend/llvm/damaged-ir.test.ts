/** Clang's output for the corpus, cut short or mutated. `--mode campaign` tries many more inputs. */

import { expect, test } from 'vitest';
import { layoutsFromTypeNames } from '../../../src/frontend/argument-layouts.ts';
import { compileToSpirv } from '../../../src/frontend/compile-to-spirv.ts';
import { readLlvm } from '../../../src/frontend/llvm/read-llvm.ts';
import { llvmToSpirv } from '../../../src/frontend/llvm-to-spirv/llvm-to-spirv.ts';
import { writeSpirv } from '../../../src/spirv/write-spirv.ts';
import { CompileError } from '../../../src/support/errors.ts';
import { IS_CAMPAIGN } from '../../support/campaign.ts';
import { CORPUS } from '../../support/corpus.ts';
import { Dice } from '../../support/dice.ts';

const TOKEN = /[%@!#]?[-\w.]+|\S/g;
const STRANGERS =
  `i1 i7 i128 i4096 half void ptr label metadata poison null true 0 -1 4294967296 99999999999999999999 1.5
  constructor __proto__ toString`.split(/\s+/);

/** Returns the damaged text, and what was done to it. */
function damage(text, dice) {
  const lines = text.split('\n');
  const pickLine = () =>
    dice.pick([...lines.keys()].filter((i) => lines[i] && (!/^[!;a]/.test(lines[i]) || i % 8 === 0)));
  const at = pickLine();
  const line = lines[at];
  const token = dice.pick([...line.matchAll(TOKEN)]);
  const replace = (word) => line.slice(0, token.index) + word + line.slice(token.index + token[0].length);
  const alike = text.match(TOKEN).filter((other) => other[0] === token[0][0]);
  const edits = [
    () => '',
    () => lines[pickLine()],
    () => line.slice(0, token.index),
    () => replace(''),
    () => replace(dice.pick(STRANGERS)),
    () => replace(dice.pick(alike)),
    () => replace(dice.pick(lines[pickLine()].match(TOKEN))),
  ];
  lines[at] = dice.pick(edits)();
  if (dice.oneIn(30)) lines.length = at + 1;
  return [lines.join('\n'), `${line}\nbecame\n${lines[at]}`];
}

test('damaged IR is translated or gets a clear error', { timeout: IS_CAMPAIGN ? 0 : undefined }, async () => {
  const dice = new Dice(1);
  const faults = new Map();
  const counts = { translated: 0, refused: 0 };
  for (const { file, options, fp64 } of CORPUS.filter((_, i) => IS_CAMPAIGN || i % 10 === 0)) {
    const { llvm } = await compileToSpirv({ files: [file], flags: options, fp64 });
    for (let run = 0; run < (IS_CAMPAIGN ? 200 : 60); run++) {
      const [text, change] = damage(llvm, dice);
      try {
        const ir = readLlvm(text);
        writeSpirv(llvmToSpirv(ir, { argumentLayouts: layoutsFromTypeNames(ir) }));
        counts.translated++;
      } catch (error) {
        if (error instanceof CompileError) counts.refused++;
        else faults.set(error.stack.split('\n', 3).join('\n'), change);
      }
    }
  }
  if (IS_CAMPAIGN) console.log(counts);
  expect([...faults]).toEqual([]);
  expect(Math.min(counts.translated, counts.refused)).toBeGreaterThan(50);
});
