/**
 * Finds the loops of any control-flow graph, after Steensgaard, "Sequentializing Program Dependence
 * Graphs for Irreducible Programs": a loop is a strongly connected component, its entries are the
 * blocks reached from outside, and its inner loops are what remains without the edges to its entries.
 */

import { checkLimit } from '../../../support/limits.ts';

/** Block 0 is the start. A block has two successors (taken when true, when false), one, or none. */
export interface FlowGraph {
  readonly successors: readonly (readonly number[])[];
  /** What running a block once more would cost; infinite where it matters which lanes run it together. */
  readonly weights: readonly number[];
}

/** A loop, or the whole function, which has no parent and no entries. */
export interface Region {
  readonly parent: Region | null;
  readonly depth: number;
  /** More than one in an irreducible loop. */
  readonly entries: number[];
  /**
   * In an irreducible loop, for each block, the index of the last entry that leads to it without passing another. An
   * edge to a still later entry closes no cycle, so a lane can take it within the same iteration.
   */
  readonly stages: Map<number, number>;
}

export interface LoopForest {
  readonly root: Region;
  /** The innermost region of each block; absent for a block that cannot be reached. */
  readonly regionOf: (Region | undefined)[];
  readonly isEntry: Uint8Array;
  /** Blocks that lie in a loop's body only on the way out of it. */
  readonly isLeaving: Uint8Array;
}

/**
 * Code that leads out of a loop runs once for each iteration in which a lane leaves, if it stays in
 * the body. Up to this weight, that is cheaper than the flag which would select it after the loop.
 */
const MAX_LEAVING_WEIGHT = 16;

export function findLoops(graph: FlowGraph): LoopForest {
  return new LoopFinder(graph).run();
}

class LoopFinder {
  private readonly graph: FlowGraph;
  private readonly forest: LoopForest;
  private readonly predecessors: number[][];
  private readonly visitOrder: Int32Array;
  private readonly lowLink: Int32Array;

  constructor(graph: FlowGraph) {
    const count = graph.successors.length;
    this.graph = graph;
    this.forest = {
      root: { parent: null, depth: 0, entries: [], stages: new Map() },
      regionOf: new Array(count),
      isEntry: new Uint8Array(count),
      isLeaving: new Uint8Array(count),
    };
    this.predecessors = graph.successors.map(() => []);
    this.visitOrder = new Int32Array(count);
    this.lowLink = new Int32Array(count);
  }

  run(): LoopForest {
    const reached = new Set([0]);
    for (const block of reached) {
      this.forest.regionOf[block] = this.forest.root;
      for (const next of this.graph.successors[block]) {
        this.predecessors[next].push(block);
        reached.add(next);
      }
    }
    this.split(this.forest.root, [...reached]);
    return this.forest;
  }

  private split(region: Region, blocks: number[]): void {
    checkLimit('nestingDepth', region.depth);
    const { regionOf, isEntry } = this.forest;
    const loops = this.findCycles(region, blocks).map((members) => {
      const loop: Region = { parent: region, depth: region.depth + 1, entries: [], stages: new Map() };
      for (const block of members) regionOf[block] = loop;
      for (const block of members) {
        if (block !== 0 && this.predecessors[block].every((from) => regionOf[from] === loop)) continue;
        loop.entries.push(block);
        isEntry[block] = 1;
      }
      return { loop, members };
    });
    for (const { loop, members } of loops) this.adoptExits(loop, members);
    for (const { loop } of loops) if (loop.entries.length > 1) this.findStages(loop);
    for (const { loop, members } of loops) this.split(loop, members);
  }

  private findStages(loop: Region): void {
    const { entries, stages } = loop;
    for (let stage = entries.length - 1; stage >= 0; stage--) {
      const work = [entries[stage]];
      for (const block of work) {
        if (stages.has(block)) continue;
        stages.set(block, stage);
        work.push(...this.graph.successors[block].filter((next) => this.isInterior(next, loop)));
      }
    }
  }

  private isInterior(block: number, region: Region): boolean {
    return this.forest.regionOf[block] === region && !this.forest.isEntry[block];
  }

  /** Tarjan's strongly connected components, with an explicit stack. */
  private findCycles(region: Region, blocks: number[]): number[][] {
    const { visitOrder, lowLink } = this;
    const FINISHED = 0x7fffffff;
    const cycles: number[][] = [];
    const open: number[] = [];
    const path: { block: number; next: number; height: number }[] = [];
    let visits = 0;
    const visit = (block: number): void => {
      visitOrder[block] = lowLink[block] = ++visits;
      path.push({ block, next: 0, height: open.push(block) - 1 });
    };
    for (const block of blocks) visitOrder[block] = 0;
    for (const start of blocks) {
      if (visitOrder[start] === 0 && this.isInterior(start, region)) visit(start);
      while (path.length > 0) {
        const step = path[path.length - 1];
        const { block } = step;
        const successors = this.graph.successors[block];
        if (step.next < successors.length) {
          const next = successors[step.next++];
          if (!this.isInterior(next, region)) continue;
          if (visitOrder[next] === 0) visit(next);
          else lowLink[block] = Math.min(lowLink[block], visitOrder[next]);
          continue;
        }
        path.pop();
        if (lowLink[block] < visitOrder[block]) {
          const caller = path[path.length - 1].block;
          lowLink[caller] = Math.min(lowLink[caller], lowLink[block]);
          continue;
        }
        const component = open.splice(step.height);
        for (const member of component) visitOrder[member] = FINISHED;
        if (component.length > 1 || successors.includes(block)) cycles.push(component);
      }
    }
    return cycles;
  }

  /** Moves short paths out of a loop into its body, where that leaves fewer places to go after it. */
  private adoptExits(loop: Region, members: number[]): void {
    const exits = new Map<number, { edges: number; weight: number }>();
    const candidates: number[] = [];
    const addExitsOf = (block: number, pathWeight: number): void => {
      for (const next of this.graph.successors[block]) {
        if (this.forest.regionOf[next] === loop) continue;
        const exit = exits.get(next) ?? { edges: 0, weight: 0 };
        exits.set(next, exit);
        exit.weight = Math.max(exit.weight, pathWeight + this.graph.weights[next]);
        const onlyFromHere = ++exit.edges === this.predecessors[next].length;
        const movable = this.isInterior(next, loop.parent!) && this.graph.successors[next].length > 0;
        if (onlyFromHere && movable && exit.weight <= MAX_LEAVING_WEIGHT) candidates.push(next);
      }
    };
    for (const block of members) addExitsOf(block, 0);

    let fewestExits = exits.size;
    let bestCount = 0;
    for (let i = 0; i < candidates.length && fewestExits > 1; i++) {
      const { weight } = exits.get(candidates[i])!;
      exits.delete(candidates[i]);
      addExitsOf(candidates[i], weight + 1);
      if (exits.size >= fewestExits) continue;
      fewestExits = exits.size;
      bestCount = i + 1;
    }
    for (const block of candidates.slice(0, bestCount)) {
      this.forest.regionOf[block] = loop;
      this.forest.isLeaving[block] = 1;
      members.push(block);
    }
  }
}
