/**
 * From version 20 on, clang zeroes a struct's padding as it initialises the fields, which OpenCL C does not ask for. It
 * does so through a byte pointer, and Mesa then has to pack the small fields around it into words and out again.
 */

import { type Block, constantBits, type Instruction, type Value } from '../llvm/ir.ts';
import { sizeOf } from '../llvm/types.ts';
import { constantFill } from './constant-fill.ts';

const localName = (value: Value): string => (value.kind === 'local' ? value.name : '');

/** Where the zeros end, if clang itself computes `address` and `next` writes zeros there. */
function endOfZeros(address: Instruction, next: Instruction): number | undefined {
  // The source's own pointer arithmetic has a name, such as `add.ptr`.
  if (address.elementType.key !== 'i8' || address.flags.length > 0 || !/^\d+$/.test(address.name)) return undefined;
  const offset = constantBits(address.operands[1]);
  const fill = constantFill(next);
  if (offset === undefined || fill?.byte !== 0n || localName(fill.target) !== address.name) return undefined;
  return Number(offset) + fill.size;
}

export function dropPaddingFills(blocks: Block[]): Block[] {
  // By pointer, the size of the struct whose field was last addressed through it. The rest of a union stays zeroed.
  const structSizes = new Map<string, number>();
  return blocks.map(({ name, instructions }) => {
    const dropped = new Set<Instruction>();
    for (const [i, each] of instructions.entries()) {
      const base = each.opcode === 'getelementptr' && localName(each.operands[0]);
      if (!base) continue;
      if (each.elementType.key.startsWith('%struct.')) structSizes.set(base, sizeOf(each.elementType));
      const end = endOfZeros(each, instructions[i + 1]);
      if (end !== undefined && end <= (structSizes.get(base) ?? 0)) dropped.add(each).add(instructions[i + 1]);
    }
    return { name, instructions: instructions.filter((each) => !dropped.has(each)) };
  });
}
