import { expect, test } from 'vitest';
import { DecodeError, decode } from '../../../src/hardware/isa/decode.ts';
import { disassemble } from '../../../src/hardware/isa/disassemble.ts';
import { validateInstructions } from '../../../src/hardware/isa/validate.ts';
import { targetFor } from '../../../src/hardware/targets.ts';
import { InternalError } from '../../../src/support/errors.ts';
import { generate, keep, PLATFORMS, shaderOf } from '../../backend/harness.ts';
import { Dice } from '../../support/dice.ts';

const INPUTS_EACH = 5000;

// Short, so that damage is dense, with every format of instruction.
const KERNEL = `%c = ult.1 %x, %a
  if %c {
    %p = shuffle.32 %x, %x
    %q = imul.32 %p, %b
    %r = ffma.32 %q, %x, %a
    %s = frcp.32 %r
    store_scratch %s, 0 (alignMul=4)
  } else {
    ${keep('%a')}
  }
  barrier (executionScope=4)`;

function damage(original, dice) {
  const code = original.slice(0, dice.oneIn(8) ? dice.below(original.length) : original.length);
  if (dice.oneIn(10)) return code.map(() => dice.below(256));
  for (let edits = 1 + dice.below(3); edits > 0 && code.length > 0; edits--) {
    code[dice.below(code.length)] ^= dice.oneIn(4) ? dice.below(256) : 1 << dice.below(8);
  }
  return code;
}

test.each(PLATFORMS)('damaged code for %s is decoded, printed and validated, or clearly refused', (platform) => {
  const [target, dice] = [targetFor(platform), new Dice(1)];
  const original = generate(shaderOf(KERNEL), platform, 8).code;
  const outcomes = { undecodable: 0, illegal: 0, legal: 0 };
  for (let run = 0; run < INPUTS_EACH; run++) {
    try {
      const program = decode(damage(original, dice), target);
      const text = disassemble(program, target).join('\n');
      if (/undefined|NaN/.test(text)) throw new Error(text);
      validateInstructions(program.instructions, target);
      outcomes.legal++;
    } catch (error) {
      if (error instanceof DecodeError) outcomes.undecodable++;
      else if (error instanceof InternalError && /illegal instruction \d+ \(.*\): /.test(error.message))
        outcomes.illegal++;
      else throw error;
    }
  }
  expect(Math.min(...Object.values(outcomes))).toBeGreaterThan(INPUTS_EACH / 20);
});
