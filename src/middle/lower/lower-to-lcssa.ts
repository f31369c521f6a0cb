/**
 * Loop-closed SSA: a value leaves its loop only through a phi, which is where lanes that left at different times meet.
 * Vectors, narrow values and packed addresses leave as the 32-bit values that they are made of.
 */

import { type Attrs, type Instr, NO_ATTRS, type Op } from '../../nir/instr.ts';
import { type Block, type CfList, firstBlock, type NirFunction } from '../../nir/shader.ts';

interface LoopScope {
  readonly outer: LoopScope | null;
  readonly exit: Block;
  readonly exitPhis: Map<Instr, Instr>;
  breakCount: number;
  isOpen: boolean;
}

interface Home {
  readonly loop: LoopScope | null;
  readonly block: Block;
}

const takesApart = ({ op, info }: Instr): boolean => op === 'mov' || info.alu?.kind === 'pickHalf';
const putsTogether = ({ op, info }: Instr): boolean => op === 'vec' || info.alu?.kind === 'joinHalves';

class LoopCloser {
  changed = false;
  private readonly fn: NirFunction;
  private readonly homes: (Home | undefined)[];

  constructor(fn: NirFunction) {
    this.fn = fn;
    this.homes = new Array(fn.idCount).fill(undefined);
  }

  private escapes(value: Instr): boolean {
    return this.homes[value.id]?.loop?.isOpen === false;
  }

  private place(instr: Instr, home: Home): Instr {
    (instr.op === 'phi' ? home.block.phis : home.block.instrs).push(instr);
    this.homes[instr.id] = home;
    return instr;
  }

  private add(home: Home, op: Op, srcs: Instr[], bitSize: number, attrs: Attrs = NO_ATTRS): Instr {
    const instr = this.fn.create(op, srcs, bitSize, op === 'vec' ? srcs.length : 1, attrs);
    instr.position = srcs[0].position;
    this.changed = true;
    return this.place(instr, home);
  }

  private throughPhis(value: Instr): Instr {
    if (!this.escapes(value)) return value;
    const { exit, exitPhis, breakCount, outer } = this.homes[value.id]!.loop!;
    if (!exitPhis.has(value)) {
      exitPhis.set(
        value,
        this.add({ loop: outer, block: exit }, 'phi', new Array(breakCount).fill(value), value.bitSize),
      );
    }
    return this.throughPhis(exitPhis.get(value)!);
  }

  /** The value as an instruction about to be placed `here` may use it. */
  private closed(value: Instr, here: Home): Instr {
    if (!this.escapes(value)) return value;
    const { op, bitSize, components } = value;
    const home = this.homes[value.id]!;
    const rebuild = (join: Op, parts: Instr[]): Instr =>
      this.add(
        here,
        join,
        parts.map((part) => this.closed(part, here)),
        bitSize,
      );
    if (putsTogether(value)) return rebuild(op, value.srcs);
    if (components > 1) {
      return rebuild(
        'vec',
        Array.from({ length: components }, (_, component) => this.add(home, 'mov', [value], bitSize, { component })),
      );
    }
    if (bitSize === 8 || bitSize === 16) return rebuild(`u2u${bitSize}`, [this.add(home, 'u2u32', [value], 32)]);
    return this.throughPhis(value);
  }

  private closeEdge(phis: Instr[], edge: number): void {
    for (const phi of phis) phi.srcs[edge] = this.throughPhis(phi.srcs[edge]);
  }

  private visitBlock(here: Home): void {
    const { block, loop } = here;
    const { instrs } = block;
    block.instrs = [];
    for (const phi of block.phis) this.homes[phi.id] = here;
    for (const instr of instrs) {
      const { srcs } = instr;
      if (srcs.length === 1 && this.escapes(srcs[0]) && takesApart(instr)) {
        this.place(instr, this.homes[srcs[0].id]!);
        this.changed = true;
        continue;
      }
      for (let i = 0; i < srcs.length; i++) srcs[i] = this.closed(srcs[i], here);
      this.place(instr, here);
    }
    if (block.breaks) this.closeEdge(loop!.exit.phis, loop!.breakCount++);
  }

  visitList(list: CfList, loop: LoopScope | null): void {
    for (const [i, node] of list.entries()) {
      const next = list[i + 1] as Block;
      if (node.kind === 'block') this.visitBlock({ loop, block: node });
      else if (node.kind === 'if') {
        node.condition = this.throughPhis(node.condition);
        this.visitList(node.thenList, loop);
        this.closeEdge(next.phis, 0);
        this.visitList(node.elseList, loop);
        this.closeEdge(next.phis, 1);
      } else {
        const inner: LoopScope = { outer: loop, exit: next, exitPhis: new Map(), breakCount: 0, isOpen: true };
        const { phis } = firstBlock(node.body);
        this.closeEdge(phis, 0);
        this.visitList(node.body, inner);
        this.closeEdge(phis, 1);
        inner.isOpen = false;
      }
    }
  }
}

export function lowerToLcssa(fn: NirFunction): boolean {
  const closer = new LoopCloser(fn);
  closer.visitList(fn.body, null);
  return closer.changed;
}
