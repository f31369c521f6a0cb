import { Builder } from './builder.ts';
import { type Instr, resolve, resolveSrcs } from './instr.ts';
import type { Block, CfList, NirFunction } from './shader.ts';
import { applyReplacements } from './walk.ts';

/**
 * Returns the value that replaces `instr`, `null` to remove one without uses, or `undefined` to keep it. What the
 * builder emits, control flow included, lands just before the instruction and inherits its position. Returning the
 * instruction itself keeps it and reports progress, for a change made in place.
 */
export type Rewriter<B extends Builder = Builder> = (b: B, instr: Instr) => Instr | null | undefined;

/**
 * Offers each instruction but the phis to `rewriter`, in program order and with its sources up to date. New
 * instructions are not offered. Returns whether anything changed.
 */
export function rewrite(fn: NirFunction, rewriter: Rewriter): boolean {
  return rewriteWith(new Builder(fn), rewriter);
}

export function rewriteWith<B extends Builder>(b: B, rewriter: Rewriter<B>): boolean {
  let changed = false;

  function rewriteBlock(block: Block): void {
    const { instrs, breaks } = block;
    block.instrs = [];
    block.breaks = false;
    b.list.push(block);
    for (let i = 0; i < block.phis.length; i++) resolveSrcs(block.phis[i]);
    for (let i = 0; i < instrs.length; i++) {
      const instr = instrs[i];
      resolveSrcs(instr);
      b.position = instr.position;
      const result = rewriter(b, instr);
      if (result === undefined || result === instr) b.block.instrs.push(instr);
      else instr.replacement = result;
      changed ||= result !== undefined;
    }
    b.block.breaks = breaks;
  }

  function rewriteList(old: CfList): CfList {
    const list: CfList = [];
    for (const node of old) {
      b.list = list;
      if (node.kind === 'block') {
        rewriteBlock(node);
        continue;
      }
      list.push(node);
      if (node.kind === 'loop') node.body = rewriteList(node.body);
      else {
        node.condition = resolve(node.condition);
        node.thenList = rewriteList(node.thenList);
        node.elseList = rewriteList(node.elseList);
      }
    }
    return list;
  }

  b.fn.body = rewriteList(b.fn.body);
  if (changed) applyReplacements(b.fn);
  return changed;
}
