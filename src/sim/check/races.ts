/**
 * Finds two accesses to one byte that nothing orders. It asks what the source guarantees, so the order in which the
 * simulator happens to run them does not matter, and the lanes of a thread are as unordered as its threads.
 */

import type { AddressSpace } from '../../kernel/kernel.ts';
import type { Site } from '../../kernel/probes.ts';
import type { Team, WorkItem } from './work-items.ts';

export interface Access {
  readonly item: WorkItem;
  readonly site: Site;
  readonly time: number;
  readonly writes: boolean;
  readonly isAtomic: boolean;
  /** Of the value that a plain store writes. */
  readonly digest: number | undefined;
}

/** What later accesses to a byte must be ordered after. It never changes, so neighbouring bytes share one. */
interface History {
  /** The last plain write. */
  readonly write: Access | undefined;
  /** Some of the reads and of the atomic writes since then. */
  readonly reads: readonly Access[];
  readonly updates: readonly Access[];
  /** When one of those atomics last released what its work-item had done or seen. */
  readonly releasedAt: number;
}

const UNTOUCHED: History = { write: undefined, reads: [], updates: [], releasedAt: 0 };
const PAGE_BYTES = 1024;
/** Beside the newest. The oldest are kept, as they are the likeliest to be another group's. */
const KEPT_ACCESSES = 2;

/** Any barrier will do after a read, whose value has arrived by then. */
function metSince({ time, writes }: Access, team: Team, space: AddressSpace): boolean {
  return time < (writes ? (team.fencedAt[space] ?? 0) : team.metAt);
}

function isOrdered(earlier: Access, item: WorkItem, space: AddressSpace): boolean {
  const { time, item: other } = earlier;
  const { 'work-group': group, 'sub-group': subGroup } = other.teams;
  if (other === item) return true;
  if (group === item.teams['work-group'] && metSince(earlier, group, space)) return true;
  if (subGroup === item.teams['sub-group'] && metSince(earlier, subGroup, space)) return true;
  // Which atomic did the releasing is not kept, so this errs on the side of silence.
  return time < item.acquiredUntil && time < Math.max(other.releasedUntil, group.releasedUntil, subGroup.releasedUntil);
}

function conflicts(a: Access, b: Access): boolean {
  if (!(a.writes || b.writes) || (a.isAtomic && b.isAtomic)) return false;
  return a.digest === undefined || a.digest !== b.digest;
}

/** An atomic write after a fence releases what came before the fence. Returns the time, if there is anything to pass on. */
function release({ item, time }: Access): number {
  item.releasedUntil = item.fencedAt;
  for (const team of Object.values(item.teams)) team.releasedUntil = team.metAt;
  return item.fencedAt > 0 || item.acquiredUntil > 0 ? time : 0;
}

export class RaceDetector {
  private readonly space: AddressSpace;
  private readonly pages = new Map<number, History[]>();

  constructor(space: AddressSpace) {
    this.space = space;
  }

  /** Returns an earlier access that this one races with, and the first byte that they share. */
  record(access: Access, start: number, sizeBytes: number): { other: Access; at: number } | undefined {
    let race: { other: Access; at: number } | undefined;
    let page: History[] | undefined;
    let [before, after]: (History | undefined)[] = [];
    for (let at = start; at < start + sizeBytes; at++) {
      const index = at % PAGE_BYTES;
      if (!page || index === 0) page = this.pageAt(at - index);
      if (page[index] !== before) {
        before = page[index];
        const other = this.rivalOf(access, before);
        race ??= other && { other, at };
        after = this.extend(before, access);
      }
      page[index] = after!;
    }
    return race;
  }

  private pageAt(start: number): History[] {
    const page = this.pages.get(start) ?? new Array<History>(PAGE_BYTES).fill(UNTOUCHED);
    this.pages.set(start, page);
    return page;
  }

  private rivalOf(access: Access, { write, reads, updates }: History): Access | undefined {
    const races = (other: Access): boolean => conflicts(access, other) && !isOrdered(other, access.item, this.space);
    return write && races(write) ? write : (updates.find(races) ?? reads.find(races));
  }

  private extend(history: History, access: Access): History {
    const { write, reads, updates, releasedAt } = history;
    const { item, writes, isAtomic } = access;
    if (writes && !isAtomic)
      return { write: access, reads: UNTOUCHED.reads, updates: UNTOUCHED.updates, releasedAt: 0 };
    const added = (list: readonly Access[]): Access[] => [
      ...list.filter((other) => !isOrdered(other, item, this.space)).slice(0, KEPT_ACCESSES),
      access,
    ];
    if (isAtomic) item.acquiredUntil = Math.max(item.acquiredUntil, releasedAt);
    if (!writes) return { write, reads: added(reads), updates, releasedAt };
    return { write, reads, updates: added(updates), releasedAt: Math.max(releasedAt, release(access)) };
  }
}
