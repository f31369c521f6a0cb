/**
 * Turns private variables into SSA values. A variable is cut into aligned slices, fine enough that each access covers
 * whole ones, so it does not matter as which type its bytes are written or read.
 */

import type { Builder } from '../../nir/builder.ts';
import type { Instr, Variable } from '../../nir/instr.ts';
import type { NirFunction, Shader } from '../../nir/shader.ts';
import { timesRun } from '../../support/times-run.ts';
import { analyzePrivateAccesses, type PrivateAccess, possibleOffsets } from './private-accesses.ts';
import { type Cell, SsaCells } from './ssa-cells.ts';

const WIDEST_SLICE = 8;

/** A larger variable that is indexed at run time would crowd everything else out of the registers. */
const MAX_INDEXED_BYTES = 128;
/** A library's functions are linked into shaders that have no scratch, so there it is worth much more. */
const MAX_INDEXED_BYTES_IN_LIBRARY = 1024;
/** What a scalar's trip to scratch costs, in selects, with its address and an allowance for its latency. */
const SCRATCH_COST = 8;
/** Dwords that are not promoted may still become an array of registers, where a constant index costs little. */
const ELEMENT_COST = 2;

/** The cells of one variable. */
class Slices {
  private readonly fn: NirFunction;
  private readonly cuts = new Set<number>();
  private readonly cells = new Map<number, Cell>();

  constructor(fn: NirFunction, accesses: PrivateAccess[]) {
    this.fn = fn;
    for (const access of accesses) {
      for (const offset of possibleOffsets(access)) {
        for (let i = 0; i <= access.components; i++) this.cuts.add(offset + (i * access.bitSize) / 8);
      }
    }
  }

  /** The cells of component `i` of an access that starts at `offset`. */
  cellsOf({ bitSize }: PrivateAccess, offset: number, i: number): Cell[] {
    const cells: Cell[] = [];
    const start = offset + (i * bitSize) / 8;
    for (let at = start; at < start + bitSize / 8; at += cells[cells.length - 1].value.bitSize / 8) {
      if (!this.cells.has(at)) this.cells.set(at, { value: this.fn.undef(8 * this.sizeAt(at)) });
      cells.push(this.cells.get(at)!);
    }
    return cells;
  }

  private sizeAt(offset: number): number {
    let room = 1;
    while (room < WIDEST_SLICE && !this.cuts.has(offset + room)) room++;
    let size = WIDEST_SLICE;
    while (size > room || offset % size !== 0) size /= 2;
    return size;
  }
}

const narrowest = (cells: Cell[]): number => Math.min(...cells.map(({ value }) => value.bitSize));

function gather(b: Builder, cells: Cell[], bitSize: number): Instr {
  if (cells.every(({ value }) => value.op === 'undef')) return b.undef(bitSize);
  // Bits that were never written must not make the others undefined.
  const parts = cells.map(({ value }) => (value.op === 'undef' ? b.int(0, value.bitSize) : value));
  const unit = narrowest(cells);
  return b.repack(
    parts.flatMap((part) => b.repack([part], unit)),
    bitSize,
  )[0];
}

function scatter(b: Builder, cells: Cell[], value: Instr): Instr[] {
  const unit = narrowest(cells);
  const parts = b.repack([value], unit);
  return cells.map(({ value: { bitSize } }) => b.repack(parts.splice(0, bitSize / unit), bitSize)[0]);
}

/** Picks the value whose offset `index` is. Offsets differ in some bit, so a tree of bit tests tells them apart. */
function selectByOffset(b: Builder, index: Instr, choices: { offset: number; value: Instr }[]): Instr {
  if (choices.length === 1) return choices[0].value;
  const differing = choices.reduce((bits, { offset }) => bits | (offset ^ choices[0].offset), 0);
  const bit = differing & -differing;
  const [set, clear] = [bit, 0].map((wanted) => choices.filter(({ offset }) => (offset & bit) === wanted));
  const [ifSet, ifClear] = [selectByOffset(b, index, set), selectByOffset(b, index, clear)];
  return b.alu('bcsel', b.alu('ine', b.alu('iand', index, bit), 0), ifSet, ifClear);
}

interface Plan {
  access: PrivateAccess;
  /** The cells of each component, for each offset at which the access may start. */
  choices: { offset: number; components: Cell[][] }[];
}

/** The variable itself has become address 0, so an address is its offset. */
const indexOf = (b: Builder, { access }: Plan): Instr => b.u2u(access.instr.srcs[0], 32);

function load(b: Builder, plan: Plan): Instr {
  const { bitSize, components } = plan.access;
  if (plan.choices.length === 0) return b.undef(bitSize, components);
  const index = indexOf(b, plan);
  const scalars = Array.from({ length: components }, (_, i) => {
    const choices = plan.choices.map(({ offset, components }) => ({
      offset,
      value: gather(b, components[i], bitSize),
    }));
    return selectByOffset(b, index, choices);
  });
  return b.vec(scalars);
}

function store(b: Builder, plan: Plan, ssa: SsaCells): void {
  const scalars = b.channels(plan.access.instr.srcs[1]);
  for (const { offset, components } of plan.choices) {
    const isChosen = plan.choices.length > 1 && b.alu('ieq', indexOf(b, plan), offset);
    for (const [i, cells] of components.entries()) {
      for (const [n, value] of scatter(b, cells, scalars[i]).entries()) {
        ssa.write(cells[n], isChosen ? b.alu('bcsel', isChosen, value, cells[n].value) : value);
      }
    }
  }
}

function planAccesses(fn: NirFunction, accesses: PrivateAccess[], plans: Map<Instr, Plan>): void {
  const isRead = accesses.some(({ instr }) => instr.op === 'load_deref');
  const slices = new Slices(fn, isRead ? accesses : []);
  for (const access of accesses) {
    const choices = (isRead ? possibleOffsets(access) : []).map((offset) => ({
      offset,
      components: Array.from({ length: access.components }, (_, i) => slices.cellsOf(access, offset, i)),
    }));
    plans.set(access.instr, { access, choices });
  }
}

/** Promotes the wanted ones among the variables whose address goes nowhere but into loads and stores. */
export function promote(
  fn: NirFunction,
  isWanted: (variable: Variable, accesses: PrivateAccess[]) => boolean,
): boolean {
  if (fn.locals.length === 0) return false;
  const promoted = new Set<Variable>();
  const plans = new Map<Instr, Plan>();
  for (const [variable, accesses] of analyzePrivateAccesses(fn)) {
    if (!isWanted(variable, accesses)) continue;
    promoted.add(variable);
    planAccesses(fn, accesses, plans);
  }
  if (promoted.size === 0) return false;

  const ssa = new SsaCells(fn);
  const writesOf = (instr: Instr): Cell[] =>
    (instr.op === 'store_deref' && plans.get(instr)?.choices.flatMap(({ components }) => components.flat())) || [];
  ssa.run(writesOf, (b, instr) => {
    if (instr.op === 'deref_var') return promoted.has(instr.attrs.variable!) ? b.int(0, 64) : undefined;
    const plan = plans.get(instr);
    if (!plan) return undefined;
    if (instr.op === 'load_deref') return load(b, plan);
    store(b, plan, ssa);
    return null;
  });
  fn.locals = fn.locals.filter((variable) => !promoted.has(variable));
  return true;
}

const needsNoSelects = (accesses: PrivateAccess[]): boolean =>
  accesses.every(({ address }) => address.stride === 0) || accesses.every(({ instr }) => instr.op === 'store_deref');

/** Promotes the variables that are only accessed at constant offsets, and drops those that are never read. */
export function promoteVariables(fn: NirFunction): boolean {
  let changed = false;
  // Promoting a variable that holds a pointer may free the variable that it points to.
  while (promote(fn, (_, accesses) => needsNoSelects(accesses))) changed = true;
  return changed;
}

/** How many selects it would save to keep a variable in registers and not in scratch. */
function gainOf(accesses: PrivateAccess[]): number {
  return accesses.reduce((gain, access) => {
    const { instr, components, bitSize, loopDepth } = access;
    const dwords = components * Math.ceil(bitSize / 32);
    const count = possibleOffsets(access).length;
    const tests = instr.op === 'load_deref' ? 2 * Math.log2(count) : count;
    const selects = count > 1 ? count * dwords + tests : 0;
    const cost = count === 1 && bitSize >= 32 ? ELEMENT_COST : SCRATCH_COST;
    return gain + (cost * dwords - selects) * timesRun(loopDepth);
  }, 0);
}

/** Also promotes small arrays with run-time indices, where selecting among registers beats going to scratch. */
export function promoteIndexedVariables(fn: NirFunction, shader: Shader): boolean {
  return promote(fn, ({ sizeBytes }, accesses) => {
    if (needsNoSelects(accesses)) return true;
    if (!shader.entry) return sizeBytes <= MAX_INDEXED_BYTES_IN_LIBRARY;
    return sizeBytes <= MAX_INDEXED_BYTES && gainOf(accesses) >= 0;
  });
}
