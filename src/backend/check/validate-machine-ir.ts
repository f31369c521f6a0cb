/** What every pass must leave true of the machine IR. The hardware's own rules are checked on the final code. */

import { sourceCount } from '../../hardware/isa/instruction.ts';
import type { Opcode } from '../../hardware/isa/opcodes.ts';
import { TYPE_BYTES } from '../../hardware/isa/operand.ts';
import { InternalError } from '../../support/errors.ts';
import {
  type Block,
  type Inst,
  laneOffsetBytes,
  type MachineOp,
  type Node,
  type Operand,
  type Program,
  type Reg,
} from '../ir/ir.ts';
import { printInst } from '../ir/print.ts';

// biome-ignore format: a table
const SOURCE_COUNTS: Partial<Record<MachineOp, number>> = {
  mulLow: 2, mulHigh: 2, shuffle: 2, readElement: 2, writeElement: 3, packWords: 2, truncate: 1,
  reloc: 0, define: 0, branch: 0, sync: 0,
};

function checkOperand(operand: Operand, inst: Inst, program: Program): string | undefined {
  const { reg, component, count, type } = operand;
  if (!reg) return undefined;
  if (program.regs[reg.id] !== reg) return 'a register is not one of the program';
  if (component < 0 || component + count > reg.components) return 'a component lies outside its register';
  if (reg.kind === 'flag' || inst.op === 'send') return undefined;
  const lanes = inst.width || program.simd;
  const [first, last] = [0, lanes - 1].map((lane) => laneOffsetBytes(operand, lane));
  if (first < 0 || last + TYPE_BYTES[type] > 4 * reg.sizeDwords) return 'a lane lies outside its register';
}

function checkForm(inst: Inst, program: Program): string | undefined {
  const { op, dst, srcs, flagIn, flagOut, width } = inst;
  const count =
    op === 'pack'
      ? 4 / TYPE_BYTES[dst.type]
      : (SOURCE_COUNTS[op] ?? sourceCount({ opcode: op as Opcode, func: inst.func }));
  if (op !== 'send' && srcs.length !== count) return `${op} takes ${count} sources`;
  if ((op === 'send') !== (inst.message !== null)) return 'a send, and nothing else, has a message';
  if ([flagIn, flagOut].some((flag) => flag && flag.kind !== 'flag')) return 'a predicate or a condition needs a flag';
  if (inst.predicate !== 'none' && !flagIn) return 'a predicate needs a flag to read';
  if (width === 0 && dst.reg && dst.reg.kind !== 'vector') return 'the lanes write a register that has no lanes';
  // A block load is the exception, as all lanes must take part in it.
  if (width > 0 && op !== 'send' && dst.reg?.isSimple && dst.reg.kind === 'vector')
    return 'a write that ignores the mask needs a pinned register';
  for (const operand of [dst, ...srcs]) {
    const fault = checkOperand(operand, inst, program);
    if (fault) return fault;
  }
}

/** The blocks of a list in the order of the code. Only the block before an if may end in a `branch`, and it must. */
function flatten(list: Node[], fail: (fault: string) => never): Block[] {
  return list.flatMap((node, i) => {
    if (node.kind === 'loop') return flatten(node.body, fail);
    if (node.kind === 'if') return [...flatten(node.thenList, fail), ...flatten(node.elseList, fail)];
    const expected = list[i + 1]?.kind === 'if' ? node.insts.length - 1 : -1;
    if (node.insts.findIndex(({ op }) => op === 'branch') !== expected)
      fail(`block ${node.index} misplaces its branch`);
    if (node.breaks && node.loopDepth === 0) fail(`block ${node.index} breaks outside a loop`);
    return [node];
  });
}

const readBy = ({ srcs, flagIn }: Inst): (Reg | null)[] => [flagIn, ...srcs.map(({ reg }) => reg)];

/** Calls `visit` with each instruction that reads a register which some path has not written. */
function findUnwritten({ blocks }: Program, visit: (inst: Inst) => void): void {
  const written = blocks.map(({ insts }) => new Set(insts.flatMap(({ dst, flagOut }) => [dst.reg, flagOut])));
  /** For each register, the blocks at whose end it is known to be written. */
  const known = new Map<Reg, Set<Block>>();
  const reaches = (reg: Reg, block: Block): boolean => {
    const seen = known.get(reg) ?? new Set();
    known.set(reg, seen);
    for (const work = [block]; work.length > 0; ) {
      const { preds } = work.pop()!;
      if (preds.length === 0) return false;
      for (const pred of preds) if (!seen.has(pred) && seen.add(pred) && !written[pred.index].has(reg)) work.push(pred);
    }
    return true;
  };
  for (const block of blocks) {
    const here = new Set<Reg | null>([null]);
    for (const inst of block.insts) {
      if (readBy(inst).some((reg) => !here.has(reg) && !reaches(reg!, block))) visit(inst);
      here.add(inst.dst.reg).add(inst.flagOut);
    }
  }
}

export function validateMachineIr(program: Program, after: string): void {
  const fail = (fault: string, inst?: Inst): never => {
    throw new InternalError(`invalid machine IR after ${after}: ${fault}${inst ? `, in ${printInst(inst)}` : ''}`);
  };
  const blocks = flatten(program.body, fail);
  if (
    blocks.length !== program.blocks.length ||
    blocks.some((block, i) => program.blocks[i] !== block || block.index !== i)
  ) {
    fail('the blocks are not numbered in the order of the code');
  }
  program.forEachInst((inst) => {
    const fault = checkForm(inst, program);
    if (fault) fail(fault, inst);
  });
  findUnwritten(program, (inst) => fail('a source may not have been written', inst));
}
