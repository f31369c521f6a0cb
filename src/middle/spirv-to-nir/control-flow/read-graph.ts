/** Reads a function's blocks into a graph with two-way branches; a switch becomes a tree of comparisons. */

import { INSTRUCTIONS } from '../../../spirv/grammar.ts';
import type { SpirvInstruction } from '../../../spirv/module.ts';
import { Op } from '../../../spirv/op.ts';
import type { ModuleIndex, SpirvFunction } from '../module-index.ts';
import type { FlowGraph } from './find-loops.ts';

export interface Range {
  low: bigint;
  high: bigint;
}

export interface GraphNode {
  /** The label by which phis name an edge from here. */
  readonly label: number;
  readonly phis: SpirvInstruction[];
  /** Without the phis; the terminator is the last. */
  readonly instructions: SpirvInstruction[];
  /** A boolean, or with `ranges` an integer that is tested for lying in one of them, as an unsigned number. */
  test: { id: number; ranges?: Range[] } | null;
}

export interface FunctionGraph extends FlowGraph {
  readonly nodes: GraphNode[];
}

interface Case extends Range {
  target: number;
}

/** A switch tests for up to this many targets one after the other, and bisects beyond that. */
const MAX_CHAINED_TARGETS = 4;
const MAX_CHAINED_CASES = 16;

const WEIGHTS = new Map<number, number>([
  ...[Op.Line, Op.NoLine, Op.Nop, Op.Branch, Op.Return, Op.Unreachable].map((opcode): [number, number] => [opcode, 0]),
  ...[Op.Load, Op.Store, Op.ExtInst].map((opcode): [number, number] => [opcode, 4]),
  ...[...INSTRUCTIONS]
    .filter(([, { name }]) => /Call|Barrier|Group|Subgroup|CopyMemory|[US](Div|Mod|Rem)/.test(name))
    .map(([opcode]): [number, number] => [opcode, Number.POSITIVE_INFINITY]),
]);

export function readGraph(index: ModuleIndex, func: SpirvFunction): FunctionGraph {
  return new GraphReader(index).read(func);
}

class GraphReader {
  private readonly index: ModuleIndex;
  private readonly nodes: GraphNode[] = [];
  private readonly successors: number[][] = [];
  private readonly weights: number[] = [];
  private readonly labels = new Map<number, number>();

  constructor(index: ModuleIndex) {
    this.index = index;
  }

  read({ start, end }: SpirvFunction): FunctionGraph {
    const { nodes, successors, weights } = this;
    for (let at = start; at < end; at++) {
      const each = this.index.module.instructions[at];
      if (each.opcode === Op.Label) this.labels.set(each.id, this.addNode(each.id));
      else if (each.opcode === Op.Phi) nodes[nodes.length - 1].phis.push(each);
      else {
        nodes[nodes.length - 1].instructions.push(each);
        weights[nodes.length - 1] += WEIGHTS.get(each.opcode) ?? 1;
      }
    }
    for (const { instructions } of nodes) {
      while (isLine(instructions.at(-1))) instructions.pop();
    }
    if (nodes[0].phis.length > 0) throw this.index.invalid('the first block of a function has an OpPhi');
    const exit = this.addNode(0);
    for (let block = 0; block < exit; block++) successors[block] = this.readTerminator(block, exit);
    return { nodes, successors, weights };
  }

  private addNode(label: number): number {
    this.successors.push([]);
    this.weights.push(0);
    return this.nodes.push({ label, phis: [], instructions: [], test: null }) - 1;
  }

  private blockOf(label: number): number {
    const block = this.labels.get(label);
    if (block === undefined) throw this.index.invalid(`a branch goes to %${label}, which is no block of its function`);
    return block;
  }

  private isDeadEnd(block: number): boolean {
    return this.nodes[block].instructions.find((each) => !isLine(each))?.opcode === Op.Unreachable;
  }

  private readTerminator(block: number, exit: number): number[] {
    const node = this.nodes[block];
    const { opcode, operands = [] } = node.instructions.at(-1) ?? {};
    switch (opcode) {
      case Op.Return:
      case Op.ReturnValue:
      case Op.Unreachable:
        return [exit];
      case Op.Branch:
        return [this.blockOf(operands[0])];
      case Op.BranchConditional: {
        const [whenTrue, whenFalse] = [this.blockOf(operands[1]), this.blockOf(operands[2])];
        if (whenTrue === whenFalse || this.isDeadEnd(whenFalse)) return [whenTrue];
        if (this.isDeadEnd(whenTrue)) return [whenFalse];
        node.test = { id: operands[0] };
        return [whenTrue, whenFalse];
      }
      case Op.Switch:
        return [this.readSwitch(node.label, operands)];
      default:
        throw this.index.invalid(`block %${node.label} does not end with a branch or a return`);
    }
  }

  private readSwitch(label: number, [selector, defaultLabel, ...pairs]: number[]): number {
    const { kind, bitSize } = this.index.types.get(this.index.definition(selector).type);
    const words = bitSize === 64 ? 2 : 1;
    if (kind !== 'int' || pairs.length % (words + 1) !== 0) throw this.index.invalid('OpSwitch needs integer cases');
    let fallback = this.blockOf(defaultLabel);
    const singles: Case[] = [];
    for (let at = 0; at < pairs.length; at += words + 1) {
      const value = BigInt.asUintN(bitSize, BigInt(pairs[at]) | (BigInt(pairs[at + 1]) << 32n));
      singles.push({ low: value, high: value, target: this.blockOf(pairs[at + words]) });
    }
    if (this.isDeadEnd(fallback)) fallback = singles.at(-1)?.target ?? fallback;
    const cases: Case[] = [];
    for (const next of singles.sort((a, b) => Number(a.low - b.low))) {
      const last = cases.at(-1);
      if (next.target === fallback) continue;
      if (last?.target === next.target && last.high + 1n === next.low) last.high = next.high;
      else cases.push(next);
    }

    const branch = (ranges: Range[], whenTrue: number, whenFalse: number): number => {
      const node = this.addNode(label);
      this.nodes[node].test = { id: selector, ranges };
      this.successors[node] = [whenTrue, whenFalse];
      this.weights[node] = 2 * ranges.length;
      return node;
    };
    /** `known` bounds the selector on the way here. */
    const decide = (part: Case[], known: Range): number => {
      const targets = [...new Set(part.map(({ target }) => target))];
      const covered = part.reduce((count, { low, high }) => count + high - low + 1n, 0n);
      const isExhaustive = covered === known.high - known.low + 1n;
      if (part.length <= MAX_CHAINED_CASES && targets.length <= (isExhaustive ? 3 : MAX_CHAINED_TARGETS)) {
        const casesOf = (target: number): Case[] => part.filter((each) => each.target === target);
        const last = isExhaustive ? targets.pop()! : fallback;
        return targets.reduceRight((rest, target) => branch(casesOf(target), target, rest), last);
      }
      const middle = part.length >> 1;
      const below = { low: known.low, high: part[middle].low - 1n };
      const above = { low: part[middle].low, high: known.high };
      return branch([{ ...below, low: 0n }], decide(part.slice(0, middle), below), decide(part.slice(middle), above));
    };
    return decide(cases, { low: 0n, high: (1n << BigInt(bitSize)) - 1n });
  }
}

const isLine = (each?: SpirvInstruction): boolean => each?.opcode === Op.Line || each?.opcode === Op.NoLine;
