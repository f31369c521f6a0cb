/** Turns the structurizer's statements into NIR: ifs, loops, flags, and the phis along each route. */

import type { Builder } from '../../../nir/builder.ts';
import type { Instr } from '../../../nir/instr.ts';
import { type Block, If, Loop } from '../../../nir/shader.ts';
import type {
  BlockStatement,
  BreakStatement,
  Condition,
  IfStatement,
  LoopStatement,
  Route,
  RouteSource,
  Statement,
} from './structurize.ts';

/** What the blocks of the graph hold. */
export interface BlockContents {
  /** The scalars that the phis of `to` take on this edge. */
  phiSources(from: number, to: number): Instr[];
  phiSizes(block: number): number[];
  /** Appends a block's instructions, given the values of its phis. */
  emit(block: number, phis: Instr[]): void;
  /** The condition that ends a block, which has just been appended. */
  condition(block: number): Instr;
}

type Edge = Extract<Route, { kind: 'edge' }>;
type Header = Extract<Route, { kind: 'header' }>;
type Join = Extract<Route, { kind: 'join' }>;

/** Scalars that travel together; `null` where no lane brings any. */
type Values = Instr[] | null;

/** Says which values start at each edge. */
type Seed = (edge: Edge) => Values;

interface JoinPoint {
  block: Block;
  predecessorCount: number;
  /** Of an if. */
  condition: Instr | null;
}

export function emitControlFlow(b: Builder, statements: Statement[], contents: BlockContents): void {
  new Emitter(b, contents).emitList(statements);
}

class Emitter {
  private readonly b: Builder;
  private readonly contents: BlockContents;
  private readonly joins = new Map<IfStatement | LoopStatement, JoinPoint>();
  private readonly breakIndexes = new Map<BreakStatement, number>();
  /** The innermost loop. Its header's phis get their second sources once its body is whole. */
  private loop: {
    header: Block;
    carried: { phis: Instr[]; seed: Seed }[];
    shared?: Instr[];
    breakCount: number;
  } | null = null;

  constructor(b: Builder, contents: BlockContents) {
    this.b = b;
    this.contents = contents;
  }

  emitList(statements: Statement[]): void {
    for (const statement of statements) {
      if (statement.kind === 'block') {
        this.contents.emit(statement.block, this.phisOf(statement));
      } else if (statement.kind === 'if') {
        this.emitIf(statement);
      } else if (statement.kind === 'loop') {
        this.emitLoop(statement);
      } else {
        this.b.block.breaks = true;
        this.breakIndexes.set(statement, this.loop!.breakCount++);
      }
    }
  }

  private phisOf({ block, route }: BlockStatement): Instr[] {
    const seed: Seed = ({ from, to }) => (to === block ? this.contents.phiSources(from, to) : null);
    const atHeader = (header: Header): Instr[] =>
      header.loop.entries.length > 1 ? this.phisOfEntry(header) : this.carry(header, seed);
    return this.fold(route, (start) => (start.kind === 'edge' ? seed(start) : atHeader(start)), null) ?? [];
  }

  /** A lane comes to one entry of an irreducible loop at a time, so the entries share the header's phis. */
  private phisOfEntry(route: Header): Instr[] {
    const sizes: number[] = [];
    const placesOf = new Map<number, number[]>();
    for (const each of route.loop.entries) {
      const places: number[] = [];
      for (const bitSize of this.contents.phiSizes(each)) {
        const free = sizes.findIndex((size, place) => size === bitSize && !places.includes(place));
        places.push(free >= 0 ? free : sizes.push(bitSize) - 1);
      }
      placesOf.set(each, places);
    }
    this.loop!.shared ??= this.carry(route, ({ from, to }) => {
      const [sources, places] = [this.contents.phiSources(from, to), placesOf.get(to)!];
      return sizes.map((bitSize, place) => sources[places.indexOf(place)] ?? this.b.undef(bitSize));
    });
    return placesOf.get(route.entry)!.map((place) => this.loop!.shared![place]);
  }

  private emitIf(statement: IfStatement): void {
    const { b } = this;
    const node = b.append(new If(this.conditionOf(statement.condition)));
    b.inside(node.thenList, () => this.emitList(statement.branches[0]));
    b.inside(node.elseList, () => this.emitList(statement.branches[1]));
    this.joins.set(statement, { block: b.block, predecessorCount: 2, condition: node.condition });
  }

  private emitLoop(statement: LoopStatement): void {
    const { b, loop: outer } = this;
    b.inside(b.append(new Loop()).body, () => {
      this.loop = { header: b.block, carried: [], breakCount: 0 };
      this.emitList(statement.body);
    });
    for (const { phis, seed } of this.loop!.carried) {
      const repeated = this.valuesAlong(statement.repeat, seed);
      for (const [i, phi] of phis.entries()) phi.srcs.push(repeated[i] ?? b.undef(phi.bitSize));
    }
    this.joins.set(statement, { block: b.block, predecessorCount: this.loop!.breakCount, condition: null });
    this.loop = outer;
  }

  private conditionOf(condition: Condition): Instr {
    if (condition.kind === 'branch') return this.contents.condition(condition.block);
    if (condition.kind === 'never') return this.b.bool(false);
    const [yes, no] = [[this.b.bool(true)], [this.b.bool(false)]];
    const atHeader = (header: Header): Instr[] => this.carry(header, ({ to }) => (to === header.entry ? yes : no));
    return this.fold(condition.route, (start) => (start.kind === 'edge' ? yes : atHeader(start)), no)![0];
  }

  /** For a route into a loop or round it, which starts at edges alone. */
  private valuesAlong(route: Route, seed: Seed): Instr[] {
    return this.fold(route, (start) => seed(start as Edge), null) ?? [];
  }

  /** Gives the innermost loop's header phis for the seed's values. */
  private carry(route: Header, seed: Seed): Instr[] {
    const { header, carried } = this.loop!;
    const phis = this.valuesAlong(route.loop.enter, seed).map((value) => this.addPhi(header, [value]));
    if (phis.length > 0) carried.push({ phis, seed });
    return phis;
  }

  /**
   * Joins the seed's values along a route, which may be too long to recurse over. For a flag, `offRoute` is the value
   * of lanes that are going elsewhere, and a source that is certain needs no closer look.
   */
  private fold(route: Route, seed: (start: Edge | Header) => Values, offRoute: Values): Values {
    const isSettled = (source: RouteSource): boolean => offRoute !== null && source.certain;
    const order = [route];
    for (const step of order) {
      if (step.kind !== 'join') continue;
      for (const source of step.sources) if (!isSettled(source)) order.push(source.route);
    }
    const results = new Map<Route, Values>();
    for (const step of order.reverse()) {
      if (step.kind !== 'join') {
        results.set(step, seed(step));
        continue;
      }
      const values = step.sources.map((source) =>
        isSettled(source) ? [this.b.bool(true)] : results.get(source.route)!,
      );
      results.set(step, this.merge(step, values, offRoute));
    }
    return results.get(route)!;
  }

  private merge({ after, sources }: Join, values: Values[], offRoute: Values): Values {
    const any = values.find((each) => each !== null);
    if (!any?.length) return any ?? null;
    const point = this.joins.get(after)!;
    const incoming = new Array<Values>(point.predecessorCount).fill(offRoute);
    for (const [i, { through }] of sources.entries()) {
      incoming[typeof through === 'number' ? through : this.breakIndexes.get(through)!] = values[i];
    }
    return any.map((value, i) => {
      // If one value is all that arrives, it needs a phi only where it does not dominate; repairSsa sees to that.
      if (incoming.every((each) => each === null || each[i] === value)) return value;
      const srcs = incoming.map((each) => each?.[i] ?? this.b.undef(value.bitSize));
      const isCondition = point.condition && srcs[0] === this.b.bool(true) && srcs[1] === this.b.bool(false);
      return isCondition ? point.condition! : this.addPhi(point.block, srcs);
    });
  }

  private addPhi(block: Block, srcs: Instr[]): Instr {
    const phi = this.b.fn.create('phi', srcs, srcs[0].bitSize);
    block.phis.push(phi);
    return phi;
  }
}
