/**
 * Arranges any control-flow graph as nested `if`, `loop` and `break`, without copying a block.
 *
 * Every point of the result has a set of pending destinations: the blocks that its lanes are on their
 * way to. A block is placed as soon as all the edges to it have come together, so lanes reconverge at
 * the earliest point, and never later than at a post-dominator. If other destinations are pending too,
 * the block is guarded by a flag; a graph that came from structured code never needs one.
 *
 * No `if` breaks in both branches, every loop has a break, and no loop's body ends in one. A block
 * comes after the blocks that dominated it, but they may no longer dominate it.
 */

import { checkLimit } from '../../../support/limits.ts';
import { type FlowGraph, findLoops, type LoopForest, type Region } from './find-loops.ts';

export type Statement = BlockStatement | IfStatement | LoopStatement | BreakStatement;

export interface BlockStatement {
  kind: 'block';
  block: number;
  route: Route;
}

export interface IfStatement {
  kind: 'if';
  condition: Condition;
  branches: [Statement[], Statement[]];
}

export interface LoopStatement {
  kind: 'loop';
  entries: number[];
  body: Statement[];
  /** How lanes come to an entry from outside, and from the end of the body. */
  enter: Route;
  repeat: Route;
}

export interface BreakStatement {
  kind: 'break';
}

export type Condition =
  /** The condition with which a block of the graph ends. */
  | { kind: 'branch'; block: number }
  /** Whether a lane came along the route. */
  | { kind: 'flag'; route: Route }
  | { kind: 'never' };

/** The ways by which lanes come to one destination. Its phis, and its flag, take their values along them. */
export type Route =
  | { kind: 'edge'; from: number; to: number }
  | { kind: 'header'; loop: LoopStatement; entry: number }
  | { kind: 'join'; after: IfStatement | LoopStatement; sources: RouteSource[] };

export interface RouteSource {
  /** A branch of the `if` (0 or 1), or a break of the loop. */
  through: number | BreakStatement;
  route: Route;
  /** Every lane that comes through here is on this route. */
  certain: boolean;
}

/** The `from` of the edge into block 0, and the `to` of the edge out of a block without successors. */
export const OUTSIDE = -1;

/** Past this depth within one loop body, flags replace nesting, so that a long chain of early exits stays shallow. */
const MAX_IF_DEPTH = 40;

interface Destination {
  /** `repeat` is the end of a region's body, and is never placed. */
  readonly kind: 'block' | 'loop' | 'repeat';
  readonly block: number;
  /** The region in whose body it stands. */
  readonly region: Region;
  edges: number;
}

interface Arrival {
  route: Route;
  edges: number;
}

interface Exit extends Arrival {
  destination: Destination;
  statement: BreakStatement;
}

interface Body {
  readonly region: Region;
  readonly exits: Exit[];
  /** How deeply the body itself is nested. */
  readonly depth: number;
}

/** A list of statements being written, and where the lanes at its end are going. */
class Sequence {
  readonly statements: Statement[] = [];
  readonly pending = new Map<Destination, Arrival>();
  /** Pending destinations that can be placed here; the last goes first. */
  readonly ready: Destination[] = [];
  readonly body: Body;
  readonly depth: number;

  constructor(body: Body, depth: number) {
    this.body = body;
    this.depth = depth;
  }

  set(destination: Destination, arrival: Arrival): this {
    const isExit = destination.region !== this.body.region;
    if (isExit && !this.pending.has(destination)) this.ready.push(destination);
    if (!isExit && destination.kind !== 'repeat' && arrival.edges === destination.edges) {
      // Exits go first: after the breaks, what is left may need no guard.
      this.ready.unshift(destination);
    }
    this.pending.set(destination, arrival);
    return this;
  }

  takeReady(): [Destination, Arrival] {
    const destination = this.ready.pop()!;
    const arrival = this.pending.get(destination)!;
    this.pending.delete(destination);
    return [destination, arrival];
  }

  branch(): Sequence {
    return new Sequence(this.body, this.depth + 1);
  }

  adopt(other: Sequence): void {
    for (const [destination, arrival] of other.pending) this.set(destination, arrival);
  }
}

export function structurize(graph: FlowGraph): Statement[] {
  return new Structurizer(graph).run();
}

class Structurizer {
  private readonly graph: FlowGraph;
  private readonly forest: LoopForest;
  private readonly blocks: Destination[] = [];
  private readonly loops = new Map<Region, { enter: Destination; repeat: Destination }>();
  private readonly end: Destination;

  constructor(graph: FlowGraph) {
    this.graph = graph;
    this.forest = findLoops(graph);
    this.end = { kind: 'repeat', block: OUTSIDE, region: this.forest.root, edges: 0 };
    const { regionOf, isEntry } = this.forest;
    regionOf.forEach((region, block) => {
      this.blocks[block] = { kind: 'block', block, region: region!, edges: isEntry[block] };
      if (region!.entries[0] !== block) return;
      this.loops.set(region!, {
        enter: { kind: 'loop', block, region: region!.parent!, edges: 0 },
        repeat: { kind: 'repeat', block, region: region!, edges: 0 },
      });
    });
    this.destinationOf(OUTSIDE, 0).edges++;
    regionOf.forEach((_, from) => {
      for (const to of graph.successors[from]) this.destinationOf(from, to).edges++;
    });
  }

  run(): Statement[] {
    const sequence = new Sequence({ region: this.forest.root, exits: [], depth: 0 }, 0);
    this.fill(this.follow(OUTSIDE, 0, sequence));
    return sequence.statements;
  }

  private destinationOf(from: number, to: number): Destination {
    if (to === OUTSIDE) return this.end;
    if (!this.forest.isEntry[to]) return this.blocks[to];
    const loop = this.forest.regionOf[to]!;
    let region = this.forest.regionOf[from];
    while (region && region.depth > loop.depth) region = region.parent!;
    if (region !== loop) return this.loops.get(loop)!.enter;
    const goesOnward = loop.entries.length > 1 && loop.stages.get(from)! < loop.stages.get(to)!;
    return goesOnward ? this.blocks[to] : this.loops.get(loop)!.repeat;
  }

  private follow(from: number, to: number, sequence: Sequence): Sequence {
    return sequence.set(this.destinationOf(from, to), { route: { kind: 'edge', from, to }, edges: 1 });
  }

  /** Places whatever is ready. Under a guard the first destination must be placed, at any depth. */
  private fill(sequence: Sequence, guarded = false): void {
    checkLimit('nestingDepth', sequence.body.depth + sequence.depth);
    if (guarded) this.place(...sequence.takeReady(), sequence);
    while (sequence.ready.length > 0 && sequence.depth < MAX_IF_DEPTH) {
      const [destination, arrival] = sequence.takeReady();
      if (sequence.pending.size === 0) this.place(destination, arrival, sequence);
      else this.guard(destination, arrival, sequence);
    }
  }

  /** Places a destination that every lane is going to. */
  private place(destination: Destination, arrival: Arrival, sequence: Sequence): void {
    if (destination.region !== sequence.body.region) {
      const statement: BreakStatement = { kind: 'break' };
      sequence.statements.push(statement);
      sequence.body.exits.push({ ...arrival, destination, statement });
    } else if (destination.kind === 'loop') {
      this.placeLoop(this.forest.regionOf[destination.block]!, arrival.route, sequence);
    } else {
      const { block } = destination;
      const successors = this.graph.successors[block];
      sequence.statements.push({ kind: 'block', block, route: arrival.route });
      if (successors.length < 2) {
        this.follow(block, successors[0] ?? OUTSIDE, sequence);
      } else {
        const sides = successors.map((to) => this.follow(block, to, sequence.branch()));
        this.fork({ kind: 'branch', block }, sides, sequence);
      }
    }
  }

  private guard(destination: Destination, arrival: Arrival, sequence: Sequence): void {
    const condition: Condition = { kind: 'flag', route: arrival.route };
    const taken = sequence.branch().set(destination, arrival);
    if (sequence.pending.size === 1 && sequence.ready.length === 1) {
      this.fork(condition, [taken, sequence.branch().set(...sequence.takeReady())], sequence);
      return;
    }
    const statement: IfStatement = { kind: 'if', condition, branches: [taken.statements, []] };
    sequence.statements.push(statement);
    this.fill(taken, true);
    this.join(statement, [taken, sequence], taken.pending.keys(), sequence);
  }

  /** Writes an `if` whose sides start with one destination each. */
  private fork(condition: Condition, sides: Sequence[], sequence: Sequence): void {
    const statement: IfStatement = { kind: 'if', condition, branches: [sides[0].statements, sides[1].statements] };
    sequence.statements.push(statement);
    const [first, second] = this.leavesLoop(sides[1]) && !this.leavesLoop(sides[0]) ? sides.toReversed() : sides;
    const guarded = condition.kind === 'flag';
    this.fill(first, guarded);
    // After a side that breaks, the other needs no nesting.
    if (first.pending.size === 0) {
      sequence.adopt(second);
      return;
    }
    this.fill(second, guarded);
    if (second.pending.size === 0) sequence.adopt(first);
    else this.join(statement, sides, new Set([...first.pending.keys(), ...second.pending.keys()]), sequence);
  }

  private leavesLoop(side: Sequence): boolean {
    const [destination] = side.pending.keys();
    return destination.region !== side.body.region || this.forest.isLeaving[destination.block] === 1;
  }

  private join(after: IfStatement, sides: Sequence[], destinations: Iterable<Destination>, into: Sequence): void {
    const sizes = sides.map((side) => side.pending.size);
    for (const destination of destinations) {
      const sources: RouteSource[] = [];
      let edges = 0;
      for (const [through, side] of sides.entries()) {
        const arrival = side.pending.get(destination);
        if (!arrival) continue;
        sources.push({ through, route: arrival.route, certain: sizes[through] === 1 });
        edges += arrival.edges;
      }
      into.set(destination, { route: { kind: 'join', after, sources }, edges });
    }
  }

  private placeLoop(region: Region, enter: Route, sequence: Sequence): void {
    const body = new Sequence({ region, exits: [], depth: sequence.body.depth + sequence.depth + 1 }, 0);
    const loop: LoopStatement = { kind: 'loop', entries: region.entries, body: body.statements, enter, repeat: enter };
    sequence.statements.push(loop);
    for (const entry of region.entries)
      body.set(this.blocks[entry], { route: { kind: 'header', loop, entry }, edges: 1 });
    this.fill(body);
    loop.repeat = body.pending.get(this.loops.get(region)!.repeat)!.route;

    const { exits } = body.body;
    if (exits.length === 0) {
      // An endless loop gets a break that is never taken, so that what follows it counts as reachable.
      const statement: BreakStatement = { kind: 'break' };
      loop.body.push({ kind: 'if', condition: { kind: 'never' }, branches: [[statement], []] });
      exits.push({ destination: this.end, statement, route: { kind: 'edge', from: OUTSIDE, to: OUTSIDE }, edges: 1 });
    }
    const joins = new Map<Destination, { sources: RouteSource[]; edges: number }>();
    for (const { destination, statement, route, edges } of exits) {
      const join = joins.get(destination) ?? { sources: [], edges: 0 };
      joins.set(destination, join);
      join.sources.push({ through: statement, route, certain: true });
      join.edges += edges;
    }
    for (const [destination, { sources, edges }] of joins) {
      sequence.set(destination, { route: { kind: 'join', after: loop, sources }, edges });
    }
  }
}
