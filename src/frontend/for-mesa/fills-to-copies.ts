/**
 * A large `memset` is otherwise translated as a loop. Mesa pools the private memory of a whole library, and turns a
 * store at a run-time index into a branch for every word of that pool; a copy of a fixed size it unrolls.
 */

import type { Block, Instruction, LlvmModule, Value } from '../llvm/ir.ts';
import { ADDRESS_SPACE, arrayType, I8, pointerType } from '../llvm/types.ts';
import { type ConstantFill, constantFill } from './constant-fill.ts';

/** More would not fit in a GPU's registers anyway. */
const MAX_COPIED_BYTES = 1 << 16;

const CONSTANT_POINTER = pointerType(ADDRESS_SPACE.constant);

function declareBytes({ globals }: LlvmModule, { byte, size }: ConstantFill, alignment: number): Value {
  const name = `__clc_bytes.${byte}.${size}.${alignment}`;
  const type = arrayType(I8, size);
  const initializer: Value =
    byte === 0n
      ? { kind: 'zero', type }
      : { kind: 'composite', type, members: Array(size).fill({ kind: 'bits', type: I8, bits: byte }) };
  const addressSpace = ADDRESS_SPACE.constant;
  globals.set(name, { name, isExternal: false, isConstant: true, addressSpace, type, initializer, alignment });
  return { kind: 'global', type: CONSTANT_POINTER, name };
}

/** The `memcpy` that takes the same target and size as `memset`. */
function declareCopy({ functions }: LlvmModule, memset: Value & { name: string }): Value {
  const fill = functions.get(memset.name)!;
  const name = memset.name.replace('memset', 'memcpy.constant');
  const parameters = fill.parameters.map((each, i) => (i === 1 ? { ...each, type: CONSTANT_POINTER } : each));
  functions.set(name, { ...fill, name, parameters });
  return { kind: 'global', type: memset.type, name };
}

function asCopy(instruction: Instruction, module: LlvmModule): Instruction {
  const fill = constantFill(instruction);
  if (!fill || fill.size === 0 || fill.size > MAX_COPIED_BYTES) return instruction;
  const [target, , size, isVolatile, callee] = instruction.operands;
  const source = declareBytes(module, fill, instruction.alignment);
  const operands = [target, source, size, isVolatile, declareCopy(module, callee as Value & { name: string })];
  return { ...instruction, operands };
}

/** Adds to `module` the constants that are copied. */
export function fillsToCopies(blocks: Block[], module: LlvmModule): Block[] {
  return blocks.map(({ name, instructions }) => ({
    name,
    instructions: instructions.map((each) => asCopy(each, module)),
  }));
}
