/** The variables and buffers that accesses must stay inside, and which of them a pointer was made from. */

import { POINTER_TAG } from '../../kernel/abi.ts';
import type { AddressSpace, ValueLayout } from '../../kernel/kernel.ts';
import { type ProbedAccess, type ProbedVariable, VARIABLE_TAG } from '../../kernel/probes.ts';
import type { DeclaredArg } from '../../launch/arguments.ts';
import type { PreparedLaunch } from '../../launch/prepare-launch.ts';
import type { Allocation } from '../../launch/walker.ts';
import { RaceDetector } from './races.ts';
import type { WorkItem } from './work-items.ts';

/** The two dwords of a pointer. */
export type Pointer = readonly [low: number, high: number];

export interface Storage {
  /** As a message calls it, and as the source does. */
  readonly title: string;
  readonly name: string;
  readonly start: Pointer;
  readonly sizeBytes: number;
  /** For each byte of private or local memory: the variable that it is unset since, or 0. */
  readonly origins?: Uint16Array;
  /** For memory that work-items share. Buffers may overlap, so the detector counts from `base`. */
  readonly shared?: { readonly races: RaceDetector; readonly base: number };
  /** What an argument points to. */
  readonly layout?: ValueLayout | undefined;
}

export function titleOf({ name, space, argument }: ProbedVariable): string {
  if (argument !== undefined) return `local argument ${name}`;
  return name ? `${space} variable ${name}` : `an unnamed ${space} variable`;
}

const addressOf = ([low, high]: Pointer): number => high * 2 ** 32 + (low >>> 0);

function spaceOf([, high]: Pointer): AddressSpace {
  return high >>> 30 === POINTER_TAG.local ? 'local' : high >>> 30 === POINTER_TAG.private ? 'private' : 'global';
}

export class StorageMap {
  private readonly launch: PreparedLaunch;
  private readonly args: readonly DeclaredArg[];
  private readonly variables: readonly ProbedVariable[];
  /** By the variable's number: for each running work-item, for the running group, and for the launch. */
  private readonly ofItem = new Map<WorkItem, Map<number, Storage>>();
  private readonly ofGroup = new Map<number, Storage>();
  private readonly ofLaunch = new Map<number, Storage>();
  private readonly buffers = new Map<Allocation, Storage>();
  private readonly detectors = new Map<ArrayBufferLike, RaceDetector>();

  constructor(launch: PreparedLaunch, args: readonly DeclaredArg[], variables: readonly ProbedVariable[]) {
    this.launch = launch;
    this.args = args;
    this.variables = variables;
  }

  endGroup(): void {
    this.ofItem.clear();
    this.ofGroup.clear();
  }

  declare(item: WorkItem, number: number, start: Pointer): void {
    const variable = this.variables[number - 1];
    const { name, space, argument } = variable;
    const known = this.variablesIn(space, item);
    if (space !== 'private' && known.has(number)) return;
    const given = argument === undefined ? undefined : this.launch.args[argument];
    const sizeBytes = given?.kind === 'local' ? given.sizeBytes : variable.sizeBytes;
    const storage = { title: titleOf(variable), name, start, sizeBytes };
    if (known === this.ofLaunch) {
      const { shared, start: segment } = this.bufferAt(start)!;
      const base = shared && shared.base + addressOf(start) - addressOf(segment);
      known.set(number, { ...storage, ...(shared && { shared: { ...shared, base: base! } }) });
      return;
    }
    const origins = new Uint16Array(sizeBytes).fill(number);
    known.set(number, {
      ...storage,
      origins,
      ...(space === 'local' && { shared: { races: new RaceDetector(space), base: 0 } }),
    });
  }

  /** The offset may lie outside. */
  find(item: WorkItem, access: ProbedAccess, pointer: Pointer): [Storage, offset: number] | undefined {
    const [low, high] = pointer;
    const space = access.space ?? spaceOf(pointer);
    const known = this.variablesIn(space, item);
    const isGlobal = known === this.ofLaunch;
    const tag = (high >>> (VARIABLE_TAG.shift - 32)) & (2 ** VARIABLE_TAG.bits - 1);
    const storage = isGlobal ? (known.get(access.variable ?? 0) ?? this.bufferAt(pointer)) : known.get(tag);
    if (storage) return [storage, addressOf([low, (high - storage.start[1]) | 0]) - (storage.start[0] >>> 0)];
    // A pointer loses its tag when it is cut to 32 bits, which is all that these memories need.
    const around = [...known.values()].find(({ start, sizeBytes }) => (low - start[0]) >>> 0 < sizeBytes);
    return around && !isGlobal ? [around, (low - around.start[0]) >>> 0] : undefined;
  }

  private variablesIn(space: AddressSpace, item: WorkItem): Map<number, Storage> {
    if (space !== 'private') return space === 'local' ? this.ofGroup : this.ofLaunch;
    if (!this.ofItem.has(item)) this.ofItem.set(item, new Map());
    return this.ofItem.get(item)!;
  }

  private bufferAt([low, high]: Pointer): Storage | undefined {
    const allocation = this.launch.memory.find(addressOf([low, high]));
    if (!allocation) return undefined;
    if (!this.buffers.has(allocation)) this.buffers.set(allocation, this.storageOf(allocation));
    return this.buffers.get(allocation);
  }

  private storageOf({ name: title, start, bytes, isReadOnly }: Allocation): Storage {
    const index = this.launch.args.findIndex((arg) => arg.kind === 'buffer' && arg.buffer === bytes);
    const races = this.detectors.get(bytes.buffer) ?? new RaceDetector('global');
    this.detectors.set(bytes.buffer, races);
    return {
      title,
      name: this.launch.args[index]?.name ?? '',
      start: [start | 0, Math.floor(start / 2 ** 32)],
      sizeBytes: bytes.length,
      layout: this.args[index]?.layout,
      ...(!isReadOnly && { shared: { races, base: bytes.byteOffset } }),
    };
  }
}
