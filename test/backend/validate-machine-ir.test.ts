import { expect, test } from 'vitest';
import { validateMachineIr } from '../../src/backend/check/validate-machine-ir.ts';
import { part, view } from '../../src/backend/ir/ir.ts';
import { instsOf, keep, programOf } from './harness.ts';

const KERNEL = `%c = ult.1 %x, 3
  if %c {
    %y = ixor.32 %x, %a
    ${keep('%y')}
  }
  %z = iand.32 %x, %b
  ${keep('%z')}`;

// biome-ignore format: a table
test.each([
  ['a missing source', (find) => find('xor').srcs.pop(), /xor takes 2 sources/],
  ['a component too far', (find) => { find('xor').dst = view(find('xor').dst, { component: 1 }); }, /component lies outside/],
  ['a stride too wide', (find) => { find('xor').dst = view(find('xor').dst, { strideBytes: 8 }); }, /lane lies outside/],
  ['lanes that write a scalar', (find, program) => { find('xor').dst = part(program.newReg({ kind: 'scalar' })); }, /no lanes/],
  ['a predicate without a flag', (find) => { find('xor').predicate = 'normal'; }, /needs a flag/],
  ['a value from one side of a branch', (find) => { find('and').srcs[0] = find('xor').dst; }, /may not have been written/],
  ['an if without its branch', (_, program) => program.blocks[1].insts.pop(), /misplaces its branch/],
  ['blocks out of order', (_, program) => program.blocks.reverse(), /order of the code/],
])('%s is found, and the pass is named', (_, damage, fault) => {
  const program = programOf(KERNEL);
  validateMachineIr(program, 'select');
  damage((op) => instsOf(program).findLast((inst) => inst.op === op), program);
  expect(() => validateMachineIr(program, 'somePass')).toThrow(new RegExp(`after somePass: .*${fault.source}`));
});
