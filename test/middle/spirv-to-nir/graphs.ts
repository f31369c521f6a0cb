/** Kernels with a given control-flow graph, whose values depend on phis and on dominating blocks. */

import { AddressingModel, ExecutionModel, MemoryModel, StorageClass } from '../../../src/spirv/enums.ts';
import { instruction } from '../../../src/spirv/module.ts';
import { Op } from '../../../src/spirv/op.ts';
import { encodeString } from '../../../src/spirv/strings.ts';

const MULTIPLIER = 0x9e3779b1;

/** For each block that can be reached, one of the blocks that dominate it; block 0 gets -1. */
function someDominators(graph, pick) {
  const dominators = new Map([[0, [0]]]);
  for (const work = [0]; work.length > 0; ) {
    const block = work.pop();
    for (const next of graph[block]) {
      const [before, here] = [dominators.get(next), new Set(dominators.get(block))];
      const after = before ? before.filter((each) => each === next || here.has(each)) : [...here, next];
      if (after.length === before?.length) continue;
      dominators.set(next, after);
      work.push(next);
    }
  }
  return graph.map((_, block) => {
    const others = dominators.get(block)?.filter((each) => each !== block) ?? [];
    return others[pick % others.length] ?? -1;
  });
}

/**
 * `graph[block]` lists its successors: two make a branch, more a switch. Each block stores a hash of its phi and of
 * a dominator's value; the hash also picks the successor. Blocks in `heavy` are too costly to move into a loop.
 */
export function graphKernel(graph, { pick = 0, heavy = () => false, uses = someDominators(graph, pick) } = {}) {
  const [globals, code] = [[], []];
  let bound = 1;
  const declare = (opcode, type, operands) =>
    globals[globals.push(instruction(opcode, type, bound++, operands)) - 1].id;
  const emit = (opcode, type, operands, id = bound++) =>
    code[code.push(instruction(opcode, type, id, operands)) - 1].id;
  const [none, bool, uint] = [[Op.TypeVoid], [Op.TypeBool], [Op.TypeInt, 32, 0]].map(([op, ...rest]) =>
    declare(op, 0, rest),
  );
  const pointer = declare(Op.TypePointer, 0, [StorageClass.CrossWorkgroup, uint]);
  const signature = declare(Op.TypeFunction, 0, [none, pointer, uint]);
  const number = (value) => declare(Op.Constant, uint, [value]);
  const [labels, values, phis] = [0, 1, 2].map(() => graph.map(() => bound++));
  const predecessors = graph.map(() => new Set());
  for (const [block, successors] of graph.entries()) for (const next of successors) predecessors[next].add(block);
  // Passing on a phi's value unchanged makes phis depend on each other.
  const passesPhi = (from, to) => from > 0 && (from + to + pick) % 3 === 0;

  const kernel = emit(Op.Function, none, [0, signature]);
  const [out, seed] = [pointer, uint].map((type) => emit(Op.FunctionParameter, type, []));
  for (const [block, successors] of graph.entries()) {
    emit(Op.Label, 0, [], labels[block]);
    const sources = [...predecessors[block]].flatMap((from) => [
      (passesPhi(from, block) ? phis : values)[from],
      labels[from],
    ]);
    const input = block === 0 ? seed : emit(Op.Phi, uint, sources, phis[block]);
    const sum = emit(Op.IAdd, uint, [emit(Op.IAdd, uint, [input, number(block + 1)]), values[uses[block]] ?? seed]);
    emit(Op.IMul, uint, [sum, number(MULTIPLIER)], values[block]);
    emit(Op.Store, 0, [out, values[block]], 0);
    if (heavy(block)) emit(Op.UDiv, uint, [seed, seed]);
    const choice = emit(Op.ShiftRightLogical, uint, [values[block], number(29)]);
    const targets = successors.map((next) => labels[next]);
    if (targets.length < 2) emit(targets.length ? Op.Branch : Op.Return, 0, targets, 0);
    else if (targets.length > 2)
      emit(Op.Switch, 0, [choice, targets[0], ...targets.slice(1).flatMap((to, i) => [i, to])], 0);
    else emit(Op.BranchConditional, 0, [emit(Op.ULessThan, bool, [choice, number(4)]), ...targets], 0);
  }
  emit(Op.FunctionEnd, 0, [], 0);
  const head = [
    instruction(Op.MemoryModel, 0, 0, [AddressingModel.Physical64, MemoryModel.OpenCL]),
    instruction(Op.EntryPoint, 0, 0, [ExecutionModel.Kernel, kernel, ...encodeString('main')]),
  ];

  /** The values that the kernel should store, up to `limit` of them. */
  function expectedTrace(start, limit) {
    const [trace, latest] = [[], []];
    for (let [block, input] = [0, start]; block !== undefined && trace.length < limit; ) {
      latest[block] = Math.imul(input + block + 1 + (latest[uses[block]] ?? start), MULTIPLIER) >>> 0;
      trace.push(latest[block]);
      const [successors, choice] = [graph[block], latest[block] >>> 29];
      const next = successors[successors.length === 2 ? choice >> 2 : choice + 1] ?? successors[0];
      [block, input] = [next, passesPhi(block, next) ? input : latest[block]];
    }
    return trace;
  }
  return {
    module: { version: 0x10000, generator: 0, bound, instructions: [...head, ...globals, ...code] },
    expectedTrace,
  };
}
