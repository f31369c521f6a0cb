import type { Instr } from '../../nir/instr.ts';
import type { SpirvInstruction } from '../../spirv/module.ts';
import { Op } from '../../spirv/op.ts';
import { type BlockContents, emitControlFlow } from './control-flow/emit-control-flow.ts';
import { type GraphNode, type Range, readGraph } from './control-flow/read-graph.ts';
import { repairSsa } from './control-flow/repair-ssa.ts';
import { OUTSIDE, structurize } from './control-flow/structurize.ts';
import type { FunctionContext } from './function-context.ts';
import { storeResult } from './instructions/calls.ts';
import type { SpirvFunction } from './module-index.ts';
import { translateInstruction } from './translate-instruction.ts';
import { bitSizesOf } from './types.ts';

/** Translates a function's blocks. Its parameters must be defined already. */
export function translateBody(context: FunctionContext, func: SpirvFunction): void {
  const graph = readGraph(context.index, func);
  emitControlFlow(context.b, structurize(graph), new Blocks(context, graph.nodes));
  context.finish();
  repairSsa(context.b.fn);
}

class Blocks implements BlockContents {
  private readonly context: FunctionContext;
  private readonly nodes: GraphNode[];
  /** For each phi, the id of its value by the label of the predecessor. */
  private readonly incoming = new Map<SpirvInstruction, Map<number, number>>();

  constructor(context: FunctionContext, nodes: GraphNode[]) {
    this.context = context;
    this.nodes = nodes;
  }

  phiSources(from: number, to: number): Instr[] {
    if (from === OUTSIDE) return [];
    const { context } = this;
    const { label } = this.nodes[from];
    return this.nodes[to].phis.flatMap((phi) => {
      context.current = phi;
      const id = this.incomingOf(phi).get(label);
      if (id === undefined) throw context.invalid(`has no value for the edge from %${label}`);
      return context.checkShape(context.operand(id).values, context.valueType(phi.type));
    });
  }

  phiSizes(block: number): number[] {
    return this.nodes[block].phis.flatMap((phi) => bitSizesOf(this.context.valueType(phi.type)));
  }

  emit(block: number, phiValues: Instr[]): void {
    const { context } = this;
    const { phis, instructions } = this.nodes[block];
    let next = 0;
    for (const phi of phis) {
      const type = context.valueType(phi.type);
      context.define(phi.id, type, phiValues.slice(next, next + type.scalarCount));
      next += type.scalarCount;
    }
    for (let i = 0; i < instructions.length; i++) {
      const instruction = instructions[i];
      if (instruction.opcode === Op.Line) context.b.position = context.index.positionOf(instruction);
      else if (instruction.opcode === Op.NoLine) context.b.position = null;
      else if (i < instructions.length - 1) translateInstruction(context, instruction);
      else this.finishBlock(instruction);
    }
  }

  condition(block: number): Instr {
    const { context } = this;
    const { id, ranges } = this.nodes[block].test!;
    if (!ranges) return context.scalar(id, 'bool');
    const selector = context.scalar(id, 'int');
    return ranges.map((range) => this.isInRange(selector, range)).reduce((x, y) => context.b.alu('ior', x, y));
  }

  private incomingOf(phi: SpirvInstruction): Map<number, number> {
    let values = this.incoming.get(phi);
    if (!values) {
      values = new Map();
      for (let i = 0; i < phi.operands.length; i += 2) values.set(phi.operands[i + 1], phi.operands[i]);
      this.incoming.set(phi, values);
    }
    return values;
  }

  private finishBlock(terminator: SpirvInstruction): void {
    const { context } = this;
    context.current = terminator;
    if (terminator.opcode !== Op.ReturnValue) return;
    if (!context.result) throw context.mismatch();
    const { address, type } = context.result;
    const values = context.checkShape(context.operand(terminator.operands[0]).values, type);
    storeResult(context.b, address, { type, values });
  }

  private isInRange(selector: Instr, { low, high }: Range): Instr {
    const { b } = this.context;
    if (low === high) return b.alu('ieq', selector, low);
    return b.alu('uge', high - low, low === 0n ? selector : b.alu('iadd', selector, -low));
  }
}
