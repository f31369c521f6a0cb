/** Every work-item of a team must reach the same barrier. These throw where one does not. */

import type { Site } from '../../kernel/probes.ts';
import type { SimulationError } from '../errors.ts';
import { fault, placeOf } from './faults.ts';
import type { Team, WorkItem } from './work-items.ts';

type Barrier = Site<'arrive' | 'pass'>;

function missedBy(team: Team, absent: WorkItem): SimulationError {
  const { site, item } = team.waiting!;
  const { scope } = site as Barrier;
  const reason = `barrier divergence: work-item (${absent.id.join(', ')}) does not reach a barrier that others of its ${scope} wait at`;
  return fault(reason, 'barrier-divergence', [placeOf('reached', site, item)]);
}

/** Returns whether the item is the last of its team. */
export function arrive(item: WorkItem, site: Barrier, now: number): boolean {
  const team = item.teams[site.scope];
  team.waiting ??= { site, item, count: 0 };
  const { waiting } = team;
  if (team.firstToEnd) throw missedBy(team, team.firstToEnd);
  if (waiting.site !== site) {
    const places = [placeOf('one is reached', waiting.site, waiting.item), placeOf('another is reached', site, item)];
    throw fault(
      `barrier divergence: the work-items of a ${site.scope} wait at different barriers`,
      'barrier-divergence',
      places,
    );
  }
  item.waitsFor = team;
  if (++waiting.count < team.size) return false;
  team.waiting = undefined;
  team.metAt = now;
  for (const space of site.fences) team.fencedAt[space] = now;
  const acquiredUntil = Math.max(...team.members.map((member) => member.acquiredUntil));
  for (const member of team.members) Object.assign(member, { waitsFor: undefined, fencedAt: now, acquiredUntil });
  return true;
}

/** The hardware counts threads, so it lets a barrier complete while some of their lanes are elsewhere. */
export function pass({ waitsFor: team }: WorkItem): void {
  if (team) throw missedBy(team, team.members.find(({ waitsFor }) => waitsFor !== team)!);
}

export function end(item: WorkItem): void {
  for (const team of Object.values(item.teams)) {
    if (team.waiting) throw missedBy(team, item);
    team.firstToEnd ??= item;
  }
}
