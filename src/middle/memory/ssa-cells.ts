/**
 * Puts mutable cells into SSA form in one walk over structured control flow, after Brandis and Mössenböck,
 * "Single-Pass Generation of Static Single-Assignment Form for Structured Languages". Some phis are needless, and are
 * left to the optimiser.
 */

import { Builder } from '../../nir/builder.ts';
import { type Instr, resolveSrcs } from '../../nir/instr.ts';
import type { Rewriter } from '../../nir/rewrite.ts';
import {
  type Block,
  type CfList,
  firstBlock,
  type If,
  type Loop,
  lastBlock,
  type NirFunction,
} from '../../nir/shader.ts';
import { applyReplacements, forEachInstr } from '../../nir/walk.ts';

export interface Cell {
  /** Its value where the walk is now. */
  value: Instr;
}

export class SsaCells {
  private readonly b: Builder;
  /** Each write, with the value before it. */
  private readonly trail: [Cell, Instr][] = [];
  private loop: { cells: Cell[]; exits: Instr[][] } | null = null;
  private writesOf: (instr: Instr) => Iterable<Cell> = () => [];
  private rewriter: Rewriter = () => undefined;

  constructor(fn: NirFunction) {
    this.b = new Builder(fn);
  }

  write(cell: Cell, value: Instr): void {
    this.trail.push([cell, cell.value]);
    cell.value = value;
  }

  /** `rewriter` reads and writes cells, and emits no control flow. `writesOf` tells beforehand which it will write. */
  run(writesOf: (instr: Instr) => Iterable<Cell>, rewriter: Rewriter): void {
    this.writesOf = writesOf;
    this.rewriter = rewriter;
    this.walkList(this.b.fn.body);
    applyReplacements(this.b.fn);
  }

  private walkList(list: CfList): void {
    for (const [i, node] of list.entries()) {
      if (node.kind === 'block') this.walkBlock(node);
      else if (node.kind === 'if') this.walkIf(node, list[i + 1] as Block);
      else this.walkLoop(node, list[i + 1] as Block);
    }
  }

  private walkBlock(block: Block): void {
    const { b } = this;
    const { instrs } = block;
    block.instrs = [];
    b.list = [block];
    for (const instr of instrs) {
      resolveSrcs(instr);
      b.position = instr.position;
      const result = this.rewriter(b, instr);
      if (result === undefined) block.instrs.push(instr);
      else instr.replacement = result;
    }
    if (block.breaks) this.loop!.exits.push(this.loop!.cells.map((cell) => cell.value));
  }

  /** Walks a list and undoes its writes. Returns the values that they left. */
  private walkAndUndo(list: CfList): Map<Cell, Instr> {
    const start = this.trail.length;
    this.walkList(list);
    const writes = this.trail.splice(start);
    const values = new Map(writes.map(([cell]) => [cell, cell.value]));
    for (const [cell, before] of writes.reverse()) cell.value = before;
    return values;
  }

  private walkIf({ thenList, elseList }: If, after: Block): void {
    const ends = [thenList, elseList].flatMap((list) => {
      const values = this.walkAndUndo(list);
      return lastBlock(list).breaks ? [] : [values];
    });
    for (const cell of new Set(ends.flatMap((values) => [...values.keys()]))) {
      this.join(
        cell,
        after,
        ends.map((values) => values.get(cell) ?? cell.value),
      );
    }
  }

  private walkLoop({ body }: Loop, after: Block): void {
    const written = new Set<Cell>();
    forEachInstr(body, (instr) => {
      for (const cell of this.writesOf(instr)) written.add(cell);
    });
    const outer = this.loop;
    const cells = [...written];
    const exits: Instr[][] = [];
    const phis = cells.map((cell) => this.addPhi(firstBlock(body), [cell.value]));
    for (const [i, cell] of cells.entries()) this.write(cell, phis[i]);
    this.loop = { cells, exits };
    const repeated = this.walkAndUndo(body);
    this.loop = outer;
    for (const [i, cell] of cells.entries()) {
      phis[i].srcs.push(repeated.get(cell) ?? phis[i]);
      this.join(
        cell,
        after,
        exits.map((values) => values[i]),
      );
    }
  }

  private join(cell: Cell, block: Block, srcs: Instr[]): void {
    this.write(cell, srcs.every((src) => src === srcs[0]) ? srcs[0] : this.addPhi(block, srcs));
  }

  private addPhi(block: Block, srcs: Instr[]): Instr {
    const phi = this.b.fn.create('phi', srcs, srcs[0].bitSize);
    block.phis.push(phi);
    return phi;
  }
}
