import { expect, test } from 'vitest';
import { compileToSpirv } from '../../src/frontend/compile-to-spirv.ts';
import { validateNir } from '../../src/nir/validate.ts';
import { compileKernel } from '../../src/pipeline/compile-kernel.ts';
import { INSTRUCTIONS } from '../../src/spirv/grammar.ts';
import { Op } from '../../src/spirv/op.ts';
import { OpenCLStd } from '../../src/spirv/opencl-std.ts';
import { readSpirv } from '../../src/spirv/read-spirv.ts';
import { writeSpirv } from '../../src/spirv/write-spirv.ts';
import { kernelNames, spirvToNir } from '../../src/spirv-to-nir/spirv-to-nir.ts';
import { CompileError } from '../../src/support/errors.ts';
import { targetFor } from '../../src/target/targets.ts';
import { CORPUS } from '../support/corpus.ts';
import { Dice } from '../support/dice.ts';
import { moduleOf } from './kernels.ts';

const REFUSED = `
  global int counter;
  int missing(int);
  int ackermann(int m, int n) { return m ? ackermann(m - 1, n ? ackermann(m, n - 1) : 1) : n + 1; }
  kernel void prints(int x) { printf("%d", x); }
  kernel void reads(read_only image2d_t image, global float4 *out) { *out = read_imagef(image, (int2)0); }
  kernel void ignores(write_only image2d_t image) {}
  kernel void counts(global int *out) { *out = counter++; }
  kernel void calls(global int *out) { *out = missing(*out); }
  kernel void recurses(global int *out) { *out = ackermann(out[1], out[2]); }
  __attribute__((intel_reqd_sub_group_size(4))) kernel void narrow() {}
  __attribute__((reqd_work_group_size(64, 64, 1))) kernel void huge() {}
  kernel void fine(global int *out) { *out = 1; }`;

test('a missing feature is refused by name and line, and fails only the kernel that uses it', async () => {
  const module = await moduleOf(REFUSED, { flags: ['-cl-std=CL2.0'] });
  const outcomes = kernelNames(module).map((name) => {
    try {
      return compileKernel(module, name, targetFor('adl')).name;
    } catch ({ diagnostics: [{ line, message }] }) {
      return `${line}: ${message}`;
    }
  });
  expect(outcomes).toEqual([
    '5: not supported: printf',
    expect.stringMatching(/^6: not supported: images/),
    '7: not supported: images',
    "8: not supported: writable program-scope variables ('counter')",
    "9: undefined function 'missing'",
    expect.stringMatching(/^4: not supported: recursion/),
    '11: not supported: a sub-group size of 4; choose 8, 16 or 32',
    expect.stringMatching(/^12: work-group size limit exceeded/),
    'fine',
  ]);
});

/** Changes one instruction in a way that the reader is likely to accept. */
function mutate(instructions, dice) {
  const at = dice.below(instructions.length);
  const each = { ...instructions[at], operands: [...instructions[at].operands] };
  const other = dice.pick(instructions.filter(({ id }) => id));
  const setOperand = (value) => each.operands.splice(dice.below(each.operands.length || 1), 1, value);
  const isAlike = ({ hasType, hasResult, operands }) =>
    hasType === each.type > 0 && hasResult === each.id > 0 && Math.abs(operands.length - each.operands.length) < 2;
  instructions[at] = each;
  dice.pick([
    () => setOperand(other.id),
    () => setOperand(other.id),
    () => setOperand(dice.pick([0, 1, 3, 16, 2 ** 31, 2 ** 32 - 1])),
    () => Object.assign(each, { type: each.type && (other.type || other.id) }),
    () => instructions.splice(dice.below(instructions.length), 0, ...instructions.splice(at, 1)),
    () => {
      if (each.opcode === Op.ExtInst) each.operands[1] = dice.pick(Object.values(OpenCLStd));
      else each.opcode = dice.pick([...INSTRUCTIONS].filter(([, syntax]) => isAlike(syntax)))?.[0] ?? Op.Nop;
    },
  ])();
}

const FUZZED = ['atomics64', 'generic_pointers', 'half_storage', 'irreducible', 'stack_machine', 'subgroup_shuffle'];

test.each(CORPUS.filter(({ name }) => FUZZED.includes(name)))(
  'mutants of $name give valid NIR or a CompileError',
  async ({ file }) => {
    const { module } = await compileToSpirv({ files: [file] });
    const dice = new Dice(1);
    let accepted = 0;
    const runs = Number(process.env.RUNS ?? 300);
    for (let run = 0; run < runs; run++) {
      const instructions = [...module.instructions];
      mutate(instructions, dice);
      try {
        const mutant = readSpirv(writeSpirv({ ...module, instructions }));
        for (const name of kernelNames(mutant)) validateNir(spirvToNir(mutant, name).shader);
        accepted++;
      } catch (error) {
        if (!(error instanceof CompileError)) throw error;
      }
    }
    expect(accepted).toBeGreaterThan(0);
    expect(accepted).toBeLessThan(runs);
  },
);
