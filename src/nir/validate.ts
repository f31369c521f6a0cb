/** Checks the normal form of shader.ts, operand widths, and that each definition dominates its uses. */

import { InternalError } from '../support/errors.ts';
import type { Instr } from './instr.ts';
import { ANY_COUNT, addressBitsOf } from './intrinsics.ts';
import { printInstr } from './print.ts';
import {
  type Block,
  type CfList,
  firstBlock,
  type If,
  type Loop,
  lastBlock,
  type NirFunction,
  type Shader,
} from './shader.ts';

const BIT_SIZES = [0, 1, 8, 16, 32, 64];
const COMPONENT_COUNTS = [1, 2, 3, 4, 8, 16];

/** A block's place in the dominator tree. */
interface Dominator {
  readonly parent: Dominator | null;
  readonly depth: number;
}

const below = (parent: Dominator | null): Dominator => ({ parent, depth: (parent?.depth ?? 0) + 1 });

function commonAncestor(a: Dominator, b: Dominator): Dominator {
  while (a !== b) {
    if (a.depth > b.depth) a = a.parent!;
    else b = b.parent!;
  }
  return a;
}

function shapeFault(instr: Instr, shader: Shader | null): string | null {
  const { op, srcs, bitSize, components, attrs } = instr;
  const { alu, intrinsic } = instr.info;
  if (!BIT_SIZES.includes(bitSize) || !COMPONENT_COUNTS.includes(components)) return 'no such type';
  if (instr.isFloating) return 'a constant inside a block';
  if (srcs.some((src) => src.bitSize === 0)) return 'a source has no value';
  if (alu) {
    if (srcs.length !== alu.srcs.length) return 'wrong number of sources';
    const values = [instr, ...srcs];
    const types = [alu.result, ...alu.srcs];
    const width = values[types.findIndex((type) => type.bitSize === 0)]?.bitSize;
    if (values.some((value) => value.components > 1)) return 'ALU operations are scalar';
    if (values.some((value, i) => types[i].base === 'float' && value.bitSize < 16)) return 'no such float';
    return values.every((value, i) => value.bitSize === (types[i].bitSize || width)) ? null : 'widths do not match';
  }
  if (intrinsic) {
    if (srcs.length !== intrinsic.srcCount && intrinsic.srcCount !== ANY_COUNT) return 'wrong number of sources';
    if ((intrinsic.result === 'none') !== (bitSize === 0)) return 'wrong kind of result';
    const address = srcs[intrinsic.addressSrc];
    const addressBits = attrs.surface === undefined ? addressBitsOf(intrinsic) : 32;
    if (address && (address.bitSize !== addressBits || address.components > 1)) return 'wrong type of address';
    return intrinsic.space === 'pointer' && !attrs.mode ? 'no mode' : null;
  }
  if (op === 'mov') {
    const isInside = srcs.length === 1 && srcs[0].components > Math.max(1, attrs.component ?? 0);
    return isInside && srcs[0].bitSize === bitSize && components === 1 ? null : 'no such component';
  }
  if (op === 'call') {
    const params = shader?.functions.get(attrs.callee ?? '')?.params ?? srcs;
    const matches = params.every(
      (param, i) => param.bitSize === srcs[i]?.bitSize && param.components === srcs[i].components,
    );
    return attrs.callee && matches && params.length === srcs.length ? null : 'arguments do not match the callee';
  }
  if (op === 'deref_var') return attrs.variable && bitSize === 64 ? null : 'not the address of a variable';
  if (components !== (op === 'vec' ? srcs.length : 1)) return 'wrong number of components';
  return srcs.every((src) => src.bitSize === bitSize && src.components === 1) ? null : 'widths do not match';
}

class Validator {
  private readonly fn: NirFunction;
  private readonly shader: Shader | null;
  private readonly after: string;
  private readonly homes: Map<Instr, Dominator> = new Map();
  /** Each use, and the block at whose end or in which it happens. Checked once the dominator tree is whole. */
  private readonly uses: [user: Instr, value: Instr, place: Dominator][] = [];
  private readonly children = new Map<Dominator | null, Dominator[]>();

  constructor(fn: NirFunction, shader: Shader | null, after: string) {
    this.fn = fn;
    this.shader = shader;
    this.after = after;
  }

  private fail(message: string, instr?: Instr): never {
    const place = instr ? `: ${printInstr(this.fn, instr)}` : '';
    throw new InternalError(`invalid NIR in ${this.fn.name} after ${this.after}: ${message}${place}`);
  }

  run(): void {
    this.checkPhis(firstBlock(this.fn.body), []);
    this.checkList(this.fn.body, null, null);
    const spans = this.numberTree();
    for (const [user, value, place] of this.uses) {
      const home = this.homes.get(value) ?? this.fail('a source is defined nowhere', user);
      const [start, end] = spans.get(home)!;
      const [at] = spans.get(place)!;
      if (at < start || at > end) this.fail('a source does not dominate its use', user);
    }
  }

  /** Each block's first and last descendant, in preorder. */
  private numberTree(): Map<Dominator, [number, number]> {
    const spans = new Map<Dominator, [number, number]>();
    const stack = [...this.children.get(null)!];
    while (stack.length > 0) {
      const node = stack[stack.length - 1];
      if (spans.has(node)) spans.get(stack.pop()!)![1] = spans.size - 1;
      else {
        spans.set(node, [spans.size, 0]);
        stack.push(...(this.children.get(node) ?? []));
      }
    }
    return spans;
  }

  private use(user: Instr, value: Instr, place: Dominator): void {
    if (value.replacement) this.fail('a source awaits replacement', user);
    if (!value.isFloating) {
      if (!this.homes.has(value)) this.fail('a source is not defined before its use', user);
      this.uses.push([user, value, place]);
      return;
    }
    const interned = value.isConst ? this.fn.constant(value.value, value.bitSize) : this.fn.undef(value.bitSize);
    if (interned !== value) this.fail("a source is another function's constant", user);
  }

  private checkPhis(block: Block, predecessors: Dominator[]): void {
    for (const phi of block.phis) {
      if (phi.op !== 'phi' || phi.srcs.length !== predecessors.length) this.fail('not one source per edge', phi);
      for (const [i, src] of phi.srcs.entries()) this.use(phi, src, predecessors[i]);
    }
  }

  private checkBlock(block: Block, dominator: Dominator | null): Dominator {
    const here = below(dominator);
    this.children.set(dominator, [...(this.children.get(dominator) ?? []), here]);
    if (block.instrs.some((instr) => instr.op === 'phi')) this.fail('a phi among the instructions');
    for (const instr of [...block.phis, ...block.instrs]) {
      const fault = shapeFault(instr, this.shader);
      if (fault) this.fail(fault, instr);
      if (this.homes.has(instr) || instr.id >= this.fn.idCount) this.fail('placed twice, or foreign', instr);
      if (instr.op !== 'phi') for (const src of instr.srcs) this.use(instr, src, here);
      this.homes.set(instr, here);
    }
    return here;
  }

  /** Returns the list's last block. `breaks` collects those that leave the enclosing loop. */
  private checkList(list: CfList, dominator: Dominator | null, breaks: Dominator[] | null): Dominator {
    if (list.length % 2 === 0 || list.some((node, i) => (node.kind === 'block') !== (i % 2 === 0))) {
      this.fail('a list does not alternate blocks with ifs and loops');
    }
    let here = this.checkBlock(firstBlock(list), dominator);
    for (let i = 1; i < list.length; i += 2) {
      if ((list[i - 1] as Block).breaks) this.fail('code after a break');
      const node = list[i] as If | Loop;
      const next = list[i + 1] as Block;
      const predecessors = node.kind === 'if' ? this.checkIf(node, here, breaks) : this.checkLoop(node, here);
      if (node.kind === 'if' && predecessors.length === 1 && next.phis.length > 0) this.fail('a phi after a break');
      this.checkPhis(next, predecessors);
      here = this.checkBlock(next, predecessors.reduce(commonAncestor));
    }
    if (lastBlock(list).breaks) (breaks ?? this.fail('a break outside a loop')).push(here);
    return here;
  }

  private checkIf(node: If, here: Dominator, breaks: Dominator[] | null): Dominator[] {
    const { condition } = node;
    if (condition.bitSize !== 1 || condition.components !== 1) this.fail('a condition is not a boolean', condition);
    this.use(condition, condition, here);
    const ends = [node.thenList, node.elseList].flatMap((list) => {
      this.checkPhis(firstBlock(list), []);
      const end = this.checkList(list, here, breaks);
      return lastBlock(list).breaks ? [] : [end];
    });
    return ends.length > 0 ? ends : this.fail('an if breaks in both branches');
  }

  private checkLoop(node: Loop, here: Dominator): Dominator[] {
    const breaks: Dominator[] = [];
    const end = this.checkList(node.body, here, breaks);
    if (lastBlock(node.body).breaks || breaks.length === 0) this.fail('a loop must be able both to repeat and to end');
    this.checkPhis(firstBlock(node.body), [here, end]);
    return breaks;
  }
}

/** Throws an InternalError that names the pass `after` and the instruction. */
export function validateFunction(fn: NirFunction, after = 'building', shader: Shader | null = null): void {
  new Validator(fn, shader, after).run();
}

export function validateNir(shader: Shader, after = 'building'): void {
  for (const fn of shader.functions.values()) validateFunction(fn, after, shader);
}
