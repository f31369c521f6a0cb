/**
 * Replaces an if whose condition is constant by the branch that it takes, and a loop that always leaves in its first
 * iteration by its body. An if stays where removing it would break the normal form, as in a loop that never ends.
 */

import { type Instr, resolve } from '../../nir/instr.ts';
import {
  appendList,
  type Block,
  type CfList,
  firstBlock,
  type If,
  type Loop,
  lastBlock,
  type NirFunction,
} from '../../nir/shader.ts';
import { applyReplacements, breaksIn, breaksOf } from '../../nir/walk.ts';

/** The innermost loop's breaks that are still there. */
type Breaks = Set<Block>;

function choose(phis: Instr[], edge: number): void {
  for (const phi of phis) phi.replacement = phi.srcs[edge];
  phis.length = 0;
}

class Folder {
  changed = false;
  /** Where a break went when its block was merged into another. */
  private readonly moved = new Map<Block, Block>();

  /** `mayBreak`: the list is a branch whose sibling goes on, so it can be made to end in a break. */
  foldList(old: CfList, breaks: Breaks, mayBreak: boolean): CfList {
    const list: CfList = [old[0]];
    for (let i = 1; i < old.length; i += 2) {
      const node = old[i] as If | Loop;
      const next = old[i + 1] as Block;
      const kept = node.kind === 'loop' ? this.foldLoop(node, next) : this.foldIf(node, next, breaks, mayBreak);
      if (!kept) {
        list.push(node, next);
        continue;
      }
      this.changed = true;
      const ends = lastBlock(kept).breaks;
      this.append(list, kept);
      if (ends) {
        for (const dead of breaksIn(old.slice(i + 1))) breaks.delete(dead);
        break;
      }
      this.append(list, [next]);
    }
    return list;
  }

  private append(list: CfList, tail: CfList): void {
    if (firstBlock(tail).breaks) this.moved.set(firstBlock(tail), lastBlock(list));
    appendList(list, tail);
  }

  /** Returns the code that replaces the if, when it goes. */
  private foldIf(node: If, next: Block, breaks: Breaks, mayBreak: boolean): CfList | null {
    const condition = resolve(node.condition);
    if (condition.isFloating) {
      const [taken, skipped] = condition.low ? [node.thenList, node.elseList] : [node.elseList, node.thenList];
      const dead = breaksIn(skipped);
      if ((dead.length === 0 || dead.length < breaks.size) && (mayBreak || !lastBlock(taken).breaks)) {
        for (const block of dead) breaks.delete(block);
        choose(next.phis, condition.low ? 0 : 1);
        return this.foldList(taken, breaks, mayBreak);
      }
    }
    node.thenList = this.foldList(node.thenList, breaks, !lastBlock(node.elseList).breaks);
    node.elseList = this.foldList(node.elseList, breaks, !lastBlock(node.thenList).breaks);
    if (lastBlock(node.thenList).breaks) choose(next.phis, 1);
    else if (lastBlock(node.elseList).breaks) choose(next.phis, 0);
    return null;
  }

  private foldLoop(loop: Loop, next: Block): CfList | null {
    const before = breaksOf(loop);
    loop.body = this.foldList(loop.body, new Set(before), false);
    const after = new Set(breaksOf(loop));
    if (after.size < before.length) {
      const survives = before.map((block) => after.has(this.homeOf(block)));
      for (const phi of next.phis) phi.srcs = phi.srcs.filter((_, edge) => survives[edge]);
    }
    return after.size === 1 ? this.unwrap(loop, next) : null;
  }

  private homeOf(block: Block): Block {
    let home = block;
    while (this.moved.has(home)) home = this.moved.get(home)!;
    return home;
  }

  /** The body of a loop whose only break is always taken. */
  private unwrap({ body }: Loop, next: Block): CfList | null {
    for (const [i, node] of body.entries()) {
      if (node.kind !== 'if' || !resolve(node.condition).isFloating) continue;
      const taken = resolve(node.condition).low ? node.thenList : node.elseList;
      if (!lastBlock(taken).breaks) continue;
      lastBlock(taken).breaks = false;
      choose(firstBlock(body).phis, 0);
      choose(next.phis, 0);
      const once = body.slice(0, i);
      appendList(once, taken);
      return once;
    }
    return null;
  }
}

export function optConstantIfs(fn: NirFunction): boolean {
  const folder = new Folder();
  fn.body = folder.foldList(fn.body, new Set(), false);
  if (folder.changed) applyReplacements(fn);
  return folder.changed;
}
