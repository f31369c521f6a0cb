/** Receives the probes of a checked build, and throws at the first bug. kernel/probes.ts has the protocol. */

import { MAILBOX, type Probes, type Site } from '../../kernel/probes.ts';
import type { DeclaredArg } from '../../launch/arguments.ts';
import type { PreparedLaunch } from '../../launch/prepare-launch.ts';
import type { Allocation } from '../../launch/walker.ts';
import { SimulationError } from '../errors.ts';
import { arrive, end, pass } from './barriers.ts';
import { type Event, MemoryChecker } from './memory-checker.ts';
import { StorageMap } from './storage.ts';
import { Team, WorkItem } from './work-items.ts';

const MAILBOX_DWORDS = MAILBOX.sizeBytes / 4;

export class Checker {
  /** Put it in the launch's memory. */
  readonly mailboxes: Allocation;
  /** Those of the running group, by mailbox. */
  items: WorkItem[] = [];
  private readonly dwords: Int32Array;
  private readonly sites: readonly Site[];
  private readonly simd: number;
  private readonly storage: StorageMap;
  private readonly memory: MemoryChecker;
  private group = { id: -1, team: new Team(0), subGroups: [] as Team[] };
  private time = 0;

  constructor({ sites, variables }: Probes, args: readonly DeclaredArg[], launch: PreparedLaunch) {
    const threads = Math.max(0, ...launch.walkers.map(({ threadsPerGroup }) => threadsPerGroup));
    this.sites = sites;
    this.simd = launch.simd;
    this.storage = new StorageMap(launch, args, variables);
    this.memory = new MemoryChecker(this.storage, variables);
    this.dwords = new Int32Array(threads * launch.simd * MAILBOX_DWORDS);
    this.mailboxes = {
      name: "the checker's mailboxes",
      start: MAILBOX.address,
      bytes: new Uint8Array(this.dwords.buffer),
      onStore: (offset) => {
        if (offset % MAILBOX.sizeBytes === 4 * MAILBOX.siteDword) this.receive(Math.floor(offset / MAILBOX.sizeBytes));
      },
    };
  }

  /** Runs the launch. What goes wrong after a race or an unset value is put down to that. */
  watch(run: () => void): void {
    try {
      run();
    } catch (error) {
      if (!(error instanceof SimulationError) || error.kind === 'barrier-divergence') throw error;
      throw this.memory.suspected ?? error;
    }
    this.reportSuspected();
  }

  private reportSuspected(): void {
    if (this.memory.suspected) throw this.memory.suspected;
  }

  private start(mailbox: number, globalId: number[], groupId: number, groupSize: number): void {
    if (groupId !== this.group.id) {
      this.reportSuspected();
      this.memory.endGroup();
      this.group = { id: groupId, team: new Team(groupSize), subGroups: [] };
      this.items = [];
    }
    const { team, subGroups } = this.group;
    const index = Math.floor(mailbox / this.simd);
    subGroups[index] ??= new Team(Math.min(this.simd, groupSize - index * this.simd));
    this.items[mailbox] = new WorkItem(globalId, team, subGroups[index]);
  }

  private receive(mailbox: number): void {
    const { dwords, memory } = this;
    const at = mailbox * MAILBOX_DWORDS;
    const operand = (index: number): number => dwords[at + index + Number(index >= MAILBOX.siteDword)];
    const site = this.sites[dwords[at + MAILBOX.siteDword]];
    const item = this.items[mailbox];
    const time = ++this.time;
    const pointer = [operand(0), operand(1)] as const;
    const event = <At extends Site>(narrowed: At): Event<At> => ({ item, site: narrowed, time });
    switch (site.event) {
      case 'start':
        this.start(
          mailbox,
          [0, 1, 2].map((axis) => operand(axis) >>> 0),
          operand(3) >>> 0,
          operand(4),
        );
        break;
      case 'end':
        end(item);
        break;
      case 'declare':
        this.storage.declare(item, site.variable, pointer);
        break;
      case 'use':
        memory.use(event(site), operand(0), site.action);
        break;
      case 'read':
        dwords[at] = memory.read(event(site), pointer);
        break;
      case 'write':
        memory.write(event(site), pointer, operand(2), operand(3));
        break;
      case 'update':
        memory.update(event(site), pointer);
        break;
      case 'copy':
        memory.copy(event(site), pointer, [operand(2), operand(3)], (operand(4) >>> 0) + 2 ** 32 * (operand(5) >>> 0));
        break;
      case 'fence':
        item.fencedAt = time;
        break;
      case 'arrive':
        if (arrive(item, site, time) && site.scope === 'work-group') this.reportSuspected();
        break;
      case 'pass':
        pass(item);
    }
  }
}
