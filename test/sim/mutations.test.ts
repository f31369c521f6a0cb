/** Shows that the checks can fail: each makes one mistake in good code, as a compiler might. */

import { expect, test } from 'vitest';
import { dispatch, SimulationError } from '../../src/entries/sim.ts';
import { decode } from '../../src/hardware/isa/decode.ts';
import { formatInstruction } from '../../src/hardware/isa/disassemble.ts';
import { encode } from '../../src/hardware/isa/encode.ts';
import { SYNC } from '../../src/hardware/isa/opcodes.ts';
import { isScalar } from '../../src/hardware/isa/operand.ts';
import { NO_SWSB } from '../../src/hardware/isa/swsb.ts';
import { validateInstructions } from '../../src/hardware/isa/validate.ts';
import { InternalError } from '../../src/support/errors.ts';
import { runCase } from '../support/corpus.ts';
import { Dice } from '../support/dice.ts';
import { compileCases } from './compiled.ts';

const MUTANTS_PER_BINARY = Number(process.env.MUTANTS ?? 12);

const withEachSource = (inst, change) =>
  inst.srcs.flatMap((src, i) => (src.file === 'grf' ? [{ ...inst, srcs: inst.srcs.with(i, change(src)) }] : []));

/** Each returns the wrong forms of an instruction. */
function removeWait(inst) {
  const { swsb, opcode, func } = inst;
  if (opcode === 'sync' && (func === SYNC.allrd || func === SYNC.allwr)) return [{ ...inst, func: SYNC.nop, srcs: [] }];
  const withoutDistance = swsb.distance > 0 ? [{ ...swsb, distance: 0, pipe: 'inferred' }] : [];
  const withoutToken = swsb.mode === 'dst' || swsb.mode === 'src' ? [{ ...NO_SWSB, distance: swsb.distance }] : [];
  return [...withoutDistance, ...withoutToken].map((less) => ({ ...inst, swsb: less }));
}

function widenRegion(inst) {
  if (inst.send || inst.execSize === 1) return [];
  const wider = (src) =>
    isScalar(src) ? { ...src, vstride: 1 } : { ...src, vstride: 2 * src.vstride, hstride: 2 * src.hstride };
  const destinations =
    inst.dst.file === 'grf' ? [{ ...inst, dst: { ...inst.dst, hstride: 2 * inst.dst.hstride } }] : [];
  return [...withEachSource(inst, wider), ...destinations];
}

function swapRegister(inst) {
  const other = (operand) => ({ ...operand, reg: operand.reg ^ 2 });
  return [...withEachSource(inst, other), ...(inst.dst.file === 'grf' ? [{ ...inst, dst: other(inst.dst) }] : [])];
}

/** Who notices. Without `dispatch`'s own checks and the validator, only wrong values would tell. */
function judge({ each, target, kernel }, instructions) {
  try {
    validateInstructions(instructions, target);
    const { code } = encode(instructions, target);
    const mutant = { ...kernel, code, progData: { ...kernel.progData, programSize: code.length } };
    runCase(dispatch, mutant, each, { seed: 1, strictBounds: true, maxInstructions: 200_000 });
    return 'nobody';
  } catch (error) {
    if (error instanceof InternalError) return 'validator';
    if (error instanceof SimulationError) return 'simulator';
    if (/ is 0x\w+, not 0x/.test(error.message)) return 'values';
    throw error;
  }
}

const binaries = await compileCases(['blit', 'saxpy', 'transpose', 'reduce_sum', 'irreducible']);
for (const binary of binaries) binary.instructions = decode(binary.kernel.code, binary.target).instructions;

test('the unchanged code passes', () => {
  for (const binary of binaries) expect(judge(binary, binary.instructions)).toBe('nobody');
});

// Some mutants are right after all; docs/simulator.md says which. Setting MUTANTS lists them.
test.each([
  ['a removed wait', removeWait, 0.65],
  ['a widened region', widenRegion, 0.85],
  ['a swapped register', swapRegister, 0.7],
])('%s is noticed', (name, mutate, leastShare) => {
  const dice = new Dice(1);
  const verdicts = { validator: 0, simulator: 0, values: 0, nobody: 0 };
  const survivors = [];
  for (const binary of binaries) {
    const { instructions, target, each } = binary;
    const mutants = instructions.flatMap((inst, at) => mutate(inst).map((wrong) => ({ at, wrong })));
    for (let i = 0; i < MUTANTS_PER_BINARY && mutants.length > 0; i++) {
      const [{ at, wrong }] = mutants.splice(dice.below(mutants.length), 1);
      const verdict = judge(binary, instructions.with(at, wrong));
      const forms = [instructions[at], wrong].map((inst) => formatInstruction(inst, target).replace(/\s+/g, ' '));
      verdicts[verdict]++;
      if (verdict === 'nobody') survivors.push(`${each.name} ${target.platform} ${at}: ${forms.join(' -> ')}`);
    }
  }
  if (process.env.MUTANTS) console.log(name, verdicts, `\n${survivors.sort().join('\n')}`);
  const total = Object.values(verdicts).reduce((sum, count) => sum + count);
  expect(1 - verdicts.nobody / total).toBeGreaterThan(leastShare);
  // The simulator computes at once, so a missing wait never changes a value: it must be seen for what it is.
  if (mutate === removeWait) expect(verdicts.values).toBe(0);
});
