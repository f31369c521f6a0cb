/** Checks each access for bounds and races, and keeps track of which bytes are unset. */

import type { ValueLayout } from '../../kernel/kernel.ts';
import type { ProbedAccess, ProbedVariable, Site } from '../../kernel/probes.ts';
import type { FaultPlace, SimulationError } from '../errors.ts';
import { fault, placeOf } from './faults.ts';
import type { Access } from './races.ts';
import { type Pointer, type Storage, type StorageMap, titleOf } from './storage.ts';
import type { WorkItem } from './work-items.ts';

type Plain = Site<'read' | 'write' | 'update'>;

/** One work-item at one site. */
export interface Event<At extends Site = Site> {
  readonly item: WorkItem;
  readonly site: At;
  readonly time: number;
}

function actionOf({ writes, isAtomic }: Access): string {
  return !writes ? 'read' : isAtomic ? 'updated atomically' : 'written';
}

/** Padding and the bytes of a union need not be set. */
function holdsValue(layout: ValueLayout, offset: number): boolean {
  if (offset < 0 || offset >= layout.size) return false;
  if (layout.kind === 'array') return holdsValue(layout.element, offset % layout.element.size);
  if (layout.kind === 'struct') return layout.fields.some((field) => holdsValue(field.layout, offset - field.offset));
  if (layout.kind === 'vector') return layout.length !== 3 || offset < 0.75 * layout.size;
  return layout.kind === 'scalar';
}

export class MemoryChecker {
  /**
   * A fault that may only be the sign of another: a race where a barrier diverges, or an unset value in local memory
   * where its write races. It waits until the work-group next meets or ends.
   */
  suspected: SimulationError | undefined = undefined;
  private readonly storage: StorageMap;
  private readonly variables: readonly ProbedVariable[];
  /** For each running work-item, where it last read an unset value of each origin. */
  private readonly unsetReads = new Map<WorkItem, Map<number, Site>>();

  constructor(storage: StorageMap, variables: readonly ProbedVariable[]) {
    this.storage = storage;
    this.variables = variables;
  }

  endGroup(): void {
    this.storage.endGroup();
    this.unsetReads.clear();
  }

  /** Returns an unset word. */
  read(event: Event<Plain>, pointer: Pointer): number {
    const { item, site, time } = event;
    const { componentBytes, components, isAtomic } = site;
    const sizeBytes = componentBytes * components;
    const access = { item, site, time, writes: false, isAtomic, digest: undefined };
    const [{ origins }, offset] = this.touch(access, site, pointer, sizeBytes);
    let word = 0;
    for (let i = 0; origins && i < sizeBytes; i++) {
      const origin = origins[offset + i];
      if (origin) word = (word & ~0xffff) | (1 << (16 + Math.floor(i / componentBytes))) | origin;
    }
    if (word) this.unsetReads.set(item, (this.unsetReads.get(item) ?? new Map()).set(word & 0xffff, site));
    return word;
  }

  write(event: Event<Plain>, pointer: Pointer, digest: number, unsetWord: number): void {
    const { item, site, time } = event;
    const { componentBytes, components, isAtomic } = site;
    const access = { item, site, time, writes: true, isAtomic, digest: isAtomic ? undefined : digest };
    const [{ origins, title }, offset] = this.touch(access, site, pointer, componentBytes * components);
    if (!origins && unsetWord >>> 16) this.use(event, unsetWord & 0xffff, `stored to ${title}`);
    for (let i = 0; origins && i < components; i++) {
      const start = offset + i * componentBytes;
      origins.fill((unsetWord >>> (16 + i)) & 1 ? unsetWord & 0xffff : 0, start, start + componentBytes);
    }
  }

  update(event: Event<Plain>, pointer: Pointer): void {
    const { item, site, time } = event;
    const access = { item, site, time, writes: true, isAtomic: true, digest: undefined };
    const [{ origins }, offset] = this.touch(access, site, pointer, site.componentBytes);
    const origin = origins?.subarray(offset, offset + site.componentBytes).find(Boolean);
    if (origin) this.use(event, origin, 'updated atomically');
  }

  copy(event: Event<Site<'copy'>>, to: Pointer, from: Pointer, sizeBytes: number): void {
    if (sizeBytes === 0) return;
    const access = { ...event, isAtomic: false, digest: undefined };
    const [source, start] = this.touch({ ...access, writes: false }, event.site.source, from, sizeBytes);
    const [target, offset] = this.touch({ ...access, writes: true }, event.site.target, to, sizeBytes);
    const origins = source.origins?.subarray(start, start + sizeBytes) ?? new Uint16Array(sizeBytes);
    if (target.origins) {
      target.origins.set(origins, offset);
      return;
    }
    const { layout, title } = target;
    const origin =
      layout?.kind === 'struct'
        ? origins.find((each, i) => each > 0 && holdsValue(layout, (offset + i) % layout.size))
        : origins.every(Boolean) && origins[0];
    if (origin) this.use(event, origin, `copied to ${title}`);
  }

  use({ item, site }: Event, origin: number, action: string): void {
    const variable = this.variables[origin - 1];
    const read = this.unsetReads.get(item)?.get(origin);
    const places: FaultPlace[] = [placeOf(action, site, item)];
    if (read) places.push(placeOf('read', read, item));
    if (variable.declared) places.push({ ...variable.declared, action: 'declared', callers: [] });
    const reason = `uninitialised value: it comes from ${titleOf(variable)}, which was read before it was set`;
    this.suspected ??= fault(reason, 'uninitialized', places, variable.name);
    if (variable.space === 'private') throw this.suspected;
  }

  private touch(access: Access, side: ProbedAccess, pointer: Pointer, sizeBytes: number): [Storage, offset: number] {
    const { item, site } = access;
    const places = (...accesses: Access[]) => accesses.map((each) => placeOf(actionOf(each), each.site, each.item));
    const found = this.storage.find(item, side, pointer);
    if (!found) {
      const reason = 'out of bounds: the pointer is null, or leads to no buffer or variable';
      throw fault(reason, 'out-of-bounds', [placeOf(actionOf(access), site, item)]);
    }
    const [storage, offset] = found;
    const { title, name, shared } = storage;
    if (offset < 0 || offset + sizeBytes > storage.sizeBytes) {
      const reason = `out of bounds: ${sizeBytes} bytes at offset ${offset} of ${title}, which has ${storage.sizeBytes} bytes`;
      throw fault(reason, 'out-of-bounds', places(access), name);
    }
    if (pointer[0] & (side.alignBytes - 1)) {
      throw fault(
        `offset ${offset} of ${title} is not aligned to ${side.alignBytes} bytes`,
        'other',
        places(access),
        name,
      );
    }
    const race = shared?.races.record(access, shared.base + offset, sizeBytes);
    if (race && this.suspected?.kind !== 'data-race') {
      const isOneGroup = race.other.item.teams['work-group'] === item.teams['work-group'];
      const who = isOneGroup ? 'two work-items, with no barrier between them' : 'two work-groups';
      const reason = `data race: offset ${race.at - shared!.base} of ${title} is accessed by ${who}`;
      this.suspected = fault(reason, 'data-race', places(access, race.other), name);
    }
    return found;
  }
}
