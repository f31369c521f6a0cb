/**
 * Rewrite rules as text, such as `rule('umod(x, #n)', 'iand(x, isub(n, 1))', { when })`.
 *
 * In a pattern, `x` is any value, `#n` a constant, `x@32` a value of that width, and `1` or `1.0` that constant.
 * `op@32(...)` limits a result's width. `u2u`, `i2i`, `b2i` and `b2f` stand for the conversion to any width, and in a
 * replacement, to the width of the value being replaced. Commutative sources match in either order.
 */

import { ALU_OPS, type AluOp, isAluOp } from '../../nir/alu-ops.ts';
import type { Builder, Operand } from '../../nir/builder.ts';
import { floatToBits } from '../../nir/evaluate.ts';
import { FLAG, type Instr } from '../../nir/instr.ts';
import { invariant } from '../../support/errors.ts';
import type { Ranges } from './ranges.ts';

export interface Pattern {
  readonly kind: 'op' | 'any' | 'constant' | 'integer' | 'float';
  /** The opcode or family, the variable, or the literal. */
  readonly name: string;
  readonly ops: readonly AluOp[];
  readonly bitSize: number;
  readonly srcs: readonly Pattern[];
  /** Which bit of an attempt's number swaps the first two sources; 0 if they are never swapped. */
  readonly swapBit: number;
  /** A variable's index, or a literal's value. */
  readonly number: number;
}

/** The values that a pattern's variables stand for. `root` is the whole. */
export type Match = Record<string, Instr>;

export interface RuleOptions {
  when?(match: Match, ranges: Ranges): boolean;
  /** Changes some results, so it needs FLAG.fastMath. */
  inexact?: boolean;
}

export type Replacement = string | ((b: Builder, match: Match) => Instr);

export interface Rule extends RuleOptions {
  readonly text: string;
  readonly pattern: Pattern;
  readonly variables: readonly string[];
  readonly attempts: number;
  readonly replacement: Pattern | ((b: Builder, match: Match) => Instr);
}

const FAMILY_WIDTHS = [8, 16, 32, 64];

function parsePattern(text: string, variables: string[]): { pattern: Pattern; attempts: number } {
  const tokens = text.match(/[^\s(),]+|[()]/g)!;
  let at = 0;
  let attempts = 1;

  function parse(): Pattern {
    const [word, width = '0'] = tokens[at++].split('@');
    const name = word.replace('#', '');
    const srcs: Pattern[] = [];
    let [kind, ops, swapBit, number]: [Pattern['kind'], AluOp[], number, number] = ['op', [], 0, Number(name)];
    if (tokens[at] === '(') {
      for (at++; tokens[at] !== ')'; ) srcs.push(parse());
      at++;
      ops = [name, ...FAMILY_WIDTHS.map((bits) => name + bits)].filter(isAluOp);
      invariant(ops.length > 0, `no opcode ${name} in rule ${text}`);
      // Constants are always moved to the right, so such a pattern has one order.
      if (ALU_OPS.get(ops[0])!.commutative && (srcs[1].kind === 'op' || srcs[1].kind === 'any')) {
        swapBit = attempts;
        attempts *= 2;
      }
    } else if (Number.isNaN(number)) {
      kind = word === name ? 'any' : 'constant';
      number = variables.includes(name) ? variables.indexOf(name) : variables.push(name) - 1;
    } else kind = name.includes('.') ? 'float' : 'integer';
    return { kind, name, ops, bitSize: Number(width), srcs, swapBit, number };
  }

  return { pattern: parse(), attempts };
}

export function rule(text: string, replacement: Replacement, { when, inexact }: RuleOptions = {}): Rule {
  const variables: string[] = [];
  const { pattern, attempts } = parsePattern(text, variables);
  const parsed = typeof replacement === 'string' ? parsePattern(replacement, variables).pattern : replacement;
  return { text, pattern, variables, attempts, replacement: parsed, when, inexact };
}

const bound: (Instr | null)[] = new Array(8).fill(null);

function matches(pattern: Pattern, value: Instr, attempt: number): boolean {
  if (pattern.bitSize && pattern.bitSize !== value.bitSize) return false;
  switch (pattern.kind) {
    case 'op': {
      if (!pattern.ops.includes(value.op as AluOp)) return false;
      const swap = attempt & pattern.swapBit ? 1 : 0;
      for (let i = 0; i < pattern.srcs.length; i++) {
        if (!matches(pattern.srcs[i], value.srcs[i < 2 ? i ^ swap : i], attempt)) return false;
      }
      return true;
    }
    case 'integer':
      if (!value.isConst) return false;
      if (value.bitSize === 64) return value.signedValue === BigInt(pattern.number);
      return value.low === (pattern.number & (-1 >>> (32 - value.bitSize))) >>> 0;
    case 'float':
      return value.isConst && value.bitSize >= 16 && value.value === floatToBits(pattern.number, value.bitSize);
    default:
      if (pattern.kind === 'constant' && !value.isConst) return false;
      bound[pattern.number] ??= value;
      return bound[pattern.number] === value;
  }
}

function build(b: Builder, pattern: Pattern, match: Match): Operand {
  if (pattern.kind === 'any' || pattern.kind === 'constant') return match[pattern.name];
  if (pattern.kind !== 'op') return pattern.bitSize ? b.int(pattern.number, pattern.bitSize) : pattern.number;
  const srcs = pattern.srcs.map((src) => build(b, src, match));
  if (pattern.ops[0] === pattern.name) return b.alu(pattern.ops[0], ...srcs);
  const bitSize = pattern.bitSize || match.root.bitSize;
  if (pattern.name === 'u2u' || pattern.name === 'i2i') return b[pattern.name](srcs[0] as Instr, bitSize);
  return b.alu((pattern.name + bitSize) as AluOp, ...srcs);
}

function replace(b: Builder, { replacement }: Rule, match: Match): Instr {
  if (typeof replacement === 'function') return replacement(b, match);
  const result = build(b, replacement, match);
  if (typeof result === 'object') return result;
  return replacement.kind === 'float'
    ? b.float(replacement.number, match.root.bitSize)
    : b.int(result, match.root.bitSize);
}

function mayMatch(pattern: Pattern | undefined, value: Instr): boolean {
  if (!pattern || pattern.kind === 'any') return true;
  return pattern.kind === 'op' ? pattern.ops.includes(value.op as AluOp) : value.isConst;
}

/** Goes by the opcodes of the first two sources alone. */
function mayApply({ pattern }: Rule, root: Instr): boolean {
  const [x, y] = root.srcs;
  const fits = (first: Instr, second: Instr): boolean =>
    mayMatch(pattern.srcs[0], first) && mayMatch(pattern.srcs[1], second);
  return fits(x, y) || (pattern.swapBit !== 0 && fits(y, x));
}

/** Three indices of opcodes make a key that V8 holds as a small integer. */
const OP_INDEX_BITS = 10;

/** Rules by the opcode at their root. The first that matches wins. */
export class RuleSet {
  readonly rules: readonly Rule[];
  private readonly byOp = new Map<string, Rule[]>();
  /** Those that are worth trying, by the opcodes of a root and its first two sources. Most lists are empty. */
  private readonly candidates = new Map<number, Rule[]>();

  constructor(rules: readonly Rule[]) {
    this.rules = rules;
    for (const rule of rules)
      for (const op of rule.pattern.ops) this.byOp.set(op, [...(this.byOp.get(op) ?? []), rule]);
  }

  private candidatesFor(root: Instr): Rule[] {
    const { info, srcs } = root;
    const second = srcs.length > 1 ? srcs[1].info.index : 0;
    const key = (((info.index << OP_INDEX_BITS) | srcs[0].info.index) << OP_INDEX_BITS) | second;
    let rules = this.candidates.get(key);
    if (!rules) {
      rules = this.byOp.get(root.op)!.filter((rule) => mayApply(rule, root));
      this.candidates.set(key, rules);
    }
    return rules;
  }

  /** Builds what replaces the ALU instruction `root`, if a rule applies. */
  apply(b: Builder, root: Instr, ranges: Ranges): Instr | undefined {
    if (!this.byOp.has(root.op)) return undefined;
    const { srcs } = root;
    if (root.info.alu!.commutative && srcs[0].isConst) [srcs[0], srcs[1]] = [srcs[1], srcs[0]];
    const rules = this.candidatesFor(root);
    for (let i = 0; i < rules.length; i++) {
      const rule = rules[i];
      if (rule.inexact && !(root.flags & FLAG.fastMath)) continue;
      for (let attempt = 0; attempt < rule.attempts; attempt++) {
        for (let slot = 0; slot < rule.variables.length; slot++) bound[slot] = null;
        if (!matches(rule.pattern, root, attempt)) continue;
        const match: Match = { root };
        for (let slot = 0; slot < rule.variables.length; slot++) match[rule.variables[slot]] = bound[slot]!;
        if (!rule.when || rule.when(match, ranges)) return replace(b, rule, match);
      }
    }
    return undefined;
  }
}
