/** Who has run, and what each is ordered after. Times count the probes of the launch, from 1. */

import type { AddressSpace } from '../../kernel/kernel.ts';
import type { Site } from '../../kernel/probes.ts';

/** A work-group or a sub-group: the work-items that meet at one kind of barrier. */
export class Team {
  readonly size: number;
  /** Those that have started, while the group runs. */
  members: WorkItem[] = [];
  /** When they last met, and when they last did so with a fence on each memory. */
  metAt = 0;
  readonly fencedAt: Partial<Record<AddressSpace, number>> = {};
  /** What they did before this time has been released to other work-items. */
  releasedUntil = 0;
  /** The first to reach the barrier that is not yet complete, and how many have. */
  waiting: { site: Site; item: WorkItem; count: number } | undefined = undefined;
  firstToEnd: WorkItem | undefined = undefined;

  constructor(size: number) {
    this.size = size;
  }
}

export class WorkItem {
  /** Its global id. */
  readonly id: number[];
  readonly teams: Readonly<Record<'work-group' | 'sub-group', Team>>;
  /** The team that it waits for. */
  waitsFor: Team | undefined = undefined;
  /** Its last fence or barrier. */
  fencedAt = 0;
  releasedUntil = 0;
  /** The latest release that it has seen, through an atomic of its own or of a work-item that it has met. */
  acquiredUntil = 0;

  constructor(id: number[], group: Team, subGroup: Team) {
    this.id = id;
    this.teams = { 'work-group': group, 'sub-group': subGroup };
    group.members.push(this);
    subGroup.members.push(this);
  }
}
