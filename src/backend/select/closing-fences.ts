/** The fences that a GPU's errata demand between a thread's writes and its end. */

import { isUnawaitedSharedWrite, isUncachedWrite, writtenSpace } from '../../hardware/isa/errata-rules.ts';
import type { Fence, Message } from '../../hardware/messages/message.ts';
import type { Program } from '../ir/ir.ts';

const isSharedFence = (message: Message): boolean => message.kind === 'fence' && message.space === 'shared';

/** Searches back from the end, along the paths of lanes and in the order of the text, as far as a fence. */
function endsWithSharedWrite({ blocks }: Program): boolean {
  const reached = new Set(blocks.slice(-1));
  for (const { insts, preds, index } of reached) {
    const last = insts.findLast(
      ({ message }) => message && (isSharedFence(message) || isUnawaitedSharedWrite(message)),
    );
    if (last && !isSharedFence(last.message!)) return true;
    if (!last && index > 0) for (const before of [blocks[index - 1], ...preds]) reached.add(before);
  }
  return false;
}

export function closingFences(program: Program): Fence[] {
  const { errata } = program.target;
  const spaces = new Set<string | undefined>();
  let hasUncachedWrite = false;
  program.forEachInst(({ message }) => {
    if (!message) return;
    spaces.add(writtenSpace(message));
    hasUncachedWrite ||= isUncachedWrite(message);
  });
  const fences: Fence[] = [];
  if (errata.fenceWritesBeforeEnd && spaces.has('global')) fences.push({ kind: 'fence', space: 'global' });
  if (errata.fenceUncachedBeforeEnd && hasUncachedWrite)
    fences.push({
      kind: 'fence',
      space: 'global',
      scope: 'tile',
      flush: errata.emptyFlushNarrowsFence ? 'none6' : 'none',
    });
  if (
    spaces.has('shared') &&
    (errata.fenceWritesBeforeEnd || (errata.fenceSharedBeforeEnd && endsWithSharedWrite(program)))
  )
    fences.push({ kind: 'fence', space: 'shared' });
  return fences;
}
