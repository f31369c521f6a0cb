import type { AluOp } from '../../nir/alu-ops.ts';
import { Builder } from '../../nir/builder.ts';
import { evaluate } from '../../nir/evaluate.ts';
import { FLAG, type Instr } from '../../nir/instr.ts';
import { type Rewriter, rewriteWith } from '../../nir/rewrite.ts';
import type { NirFunction, Shader } from '../../nir/shader.ts';
import { FLOAT_RULES } from './float-rules.ts';
import { INTEGER_RULES } from './integer-rules.ts';
import { Ranges } from './ranges.ts';
import { RuleSet } from './rule.ts';

export const ALGEBRA: RuleSet = new RuleSet([...INTEGER_RULES, ...FLOAT_RULES]);

/** A builder that applies algebra to all it is asked for, so a lowering can emit its general form and get a lean one. */
export class Simplifier extends Builder {
  readonly ranges: Ranges;

  constructor(fn: NirFunction, shader: Shader) {
    super(fn);
    this.ranges = new Ranges(fn, shader.info);
  }

  protected override emitAlu(op: AluOp, srcs: Instr[], bitSize: number): Instr {
    const instr = this.fn.create(op, srcs, bitSize);
    instr.flags = this.flags;
    instr.position = this.position;
    const simpler = this.simplify(instr);
    if (!simpler) this.block.instrs.push(instr);
    return simpler ?? instr;
  }

  /** A simpler value that equals `instr`, if there is one. */
  simplify(instr: Instr): Instr | undefined {
    const { op, srcs } = instr;
    const { alu } = instr.info;
    if (op === 'mov') return srcs[0].op === 'vec' ? srcs[0].srcs[instr.attrs.component ?? 0] : undefined;
    if (op === 'vec') return wholeVector(instr);
    if (!alu) return undefined;

    if (op === 'bcsel' && srcs[1].op === 'undef') return srcs[2];
    if (op === 'bcsel' && srcs[2].op === 'undef') return srcs[1];
    let allConst = true;
    let width = 32;
    for (let i = 0; i < srcs.length; i++) {
      // Any value will do for an undef, as long as every use of this result sees the same one.
      if (srcs[i].op === 'undef') srcs[i] = this.int(0, srcs[i].bitSize);
      allConst &&= srcs[i].isConst;
      if (alu.srcs[i].bitSize === 0) width = srcs[i].bitSize;
    }
    const folded = allConst ? evaluate(op as AluOp, width, srcs) : null;
    return folded === null ? ALGEBRA.apply(this, instr, this.ranges) : this.int(folded, instr.bitSize);
  }
}

/** The vector whose components `vec` lists in order. */
function wholeVector({ srcs }: Instr): Instr | undefined {
  const vector = srcs[0].op === 'mov' ? srcs[0].srcs[0] : undefined;
  const inOrder = (src: Instr, i: number): boolean =>
    src.op === 'mov' && src.srcs[0] === vector && (src.attrs.component ?? 0) === i;
  return vector?.components === srcs.length && srcs.every(inOrder) ? vector : undefined;
}

/** `rewrite` with a Simplifier. New float instructions may assume what the old one could. */
export function rewriteSimplified(fn: NirFunction, shader: Shader, rewriter: Rewriter<Simplifier>): boolean {
  return rewriteWith(new Simplifier(fn, shader), (b, instr) => {
    b.flags = instr.flags & (FLAG.contract | FLAG.fastMath);
    return rewriter(b, instr);
  });
}

/** Folds constants and applies the rules of integer and float algebra. */
export function optAlgebraic(fn: NirFunction, shader: Shader): boolean {
  return rewriteSimplified(fn, shader, (b, instr) => b.simplify(instr));
}
