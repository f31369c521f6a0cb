/** Builds the push data of a launch: system values, then arguments. docs/abi.md describes it. */

import { PUSH } from '../abi/mesa/push-layout.ts';
import type { Target } from '../hardware/targets.ts';
import { POINTER_TAG } from '../kernel/abi.ts';
import type { Kernel, KernelArg } from '../kernel/kernel.ts';
import type { Geometry } from '../launch/geometry.ts';
import { bytesOf, classOf, mismatch, SCALARS, writeInteger, writeValue } from '../launch/values.ts';
import { alignUp } from '../support/align-up.ts';
import { LaunchError } from './errors.ts';
import { type AddressMap, BUFFER_ALIGNMENT } from './memory.ts';

/** As much of a kernel as a launch needs. Arguments by name also need each argument's name and layout. */
export interface LaunchableKernel extends Pick<Kernel, 'platform' | 'code' | 'progData' | 'relocs' | 'argsSize'> {
  args: readonly (Pick<KernelArg, 'offset' | 'size'> & Partial<KernelArg>)[];
}

/** An argument by position: a buffer, the bytes of a value, or the size of what a `local` pointer points to. */
export type PositionalArg = { buffer: ArrayBufferView } | { bytes: ArrayBufferView } | { local: number };

export interface PushData {
  bytes: Uint8Array;
  /** The kernel's own shared memory, and that of its `local` arguments. */
  sharedBytes: number;
}

type Arg = LaunchableKernel['args'][number];

class PushDataBuilder implements PushData {
  readonly bytes: Uint8Array;
  sharedBytes: number;
  private readonly view: DataView;
  /** Without it, buffers are given as GPU addresses. */
  private readonly memory: AddressMap | undefined;

  constructor({ argsSize, progData }: LaunchableKernel, memory: AddressMap | undefined) {
    this.bytes = new Uint8Array(Math.max(PUSH.args + argsSize, progData.push.crossThread.size));
    this.sharedBytes = progData.totalShared;
    this.view = new DataView(this.bytes.buffer);
    this.memory = memory;
  }

  addSystemValues({ groupCounts, local, offset, dimensions }: Geometry): void {
    for (const axis of [0, 1, 2]) {
      this.view.setUint32(PUSH.groupCounts + 4 * axis, groupCounts[axis], true);
      this.view.setUint16(PUSH.localSize + 2 * axis, local[axis], true);
      this.view.setUint32(PUSH.globalOffset + 4 * axis, offset[axis], true);
    }
    this.view.setUint16(PUSH.workDim, dimensions, true);
  }

  addPositional(arg: Arg, value: unknown, name: string): void {
    const form = classOf(value) === 'Object' ? (value as Record<string, unknown>) : {};
    if ('bytes' in form) this.addBytes(arg, form.bytes, name);
    else if (arg.size !== 8 || arg.addressSpace === 'private') throw mismatch(name, '{ bytes }', value);
    else if (arg.addressSpace ? arg.addressSpace === 'local' : 'local' in form) this.addLocal(arg, value, name);
    else if ('buffer' in form) this.addBuffer(arg, form.buffer, name);
    else throw mismatch(name, arg.addressSpace ? '{ buffer }' : '{ buffer }, { bytes } or { local }', value);
  }

  addNamed(arg: KernelArg, value: unknown): void {
    const { name, layout, addressSpace } = arg;
    if (addressSpace === 'local') {
      this.addLocal(arg, value, name);
    } else if (addressSpace !== 'private') {
      const arrays = 'scalar' in layout && this.memory && value !== null ? SCALARS[layout.scalar].arrays : undefined;
      if (arrays && ![...arrays, 'DataView'].includes(classOf(value))) throw mismatch(name, `a ${arrays[0]}`, value);
      this.addBuffer(arg, value, name);
    } else if (layout.kind === 'opaque') {
      this.addBytes(arg, value, name);
    } else {
      const laidOut = new DataView(new ArrayBuffer(Math.max(layout.size, arg.size)));
      writeValue(laidOut, 0, layout, value, name);
      this.addBytes(arg, laidOut, name);
    }
  }

  private addBytes({ offset, size }: Arg, value: unknown, name: string): void {
    if (!ArrayBuffer.isView(value) || bytesOf(value).length < size)
      throw mismatch(name, `at least ${size} bytes`, value);
    this.bytes.set(bytesOf(value).subarray(0, size), PUSH.args + offset);
  }

  private addBuffer({ offset }: Arg, value: unknown, name: string): void {
    if (value === null) return;
    if (this.memory && !ArrayBuffer.isView(value)) throw mismatch(name, 'a typed array', value);
    const address = this.memory?.add(`argument ${name}`, bytesOf(value as ArrayBufferView), true) ?? value;
    writeInteger(this.view, PUSH.args + offset, 8, address, name);
  }

  private addLocal({ offset, layout }: Arg, value: unknown, name: string): void {
    const size = (value as { local?: number } | null | undefined)?.local ?? -1;
    if (!Number.isSafeInteger(size) || size < 0) throw mismatch(name, '{ local: byteCount }', value);
    // A type's alignment divides its size.
    const alignment = layout?.size
      ? Math.min(Math.max(layout.size & -layout.size, 16), BUFFER_ALIGNMENT)
      : BUFFER_ALIGNMENT;
    const start = alignUp(this.sharedBytes, alignment);
    this.sharedBytes = start + size;
    this.view.setBigUint64(PUSH.args + offset, (BigInt(POINTER_TAG.local) << 62n) | BigInt(start), true);
  }
}

function addNamedArgs(builder: PushDataBuilder, declared: LaunchableKernel['args'], args: object): void {
  if (declared.some(({ name, layout }) => name === undefined || !layout)) {
    throw new LaunchError('this kernel does not describe its arguments, so args must be an array');
  }
  const given = new Map(Object.entries(args));
  const names = declared.map(({ name }) => name!);
  const unknown = [...given.keys()].find((name) => !names.includes(name));
  if (unknown !== undefined) throw new LaunchError(`unknown argument ${unknown}; the kernel takes ${names.join(', ')}`);
  for (const arg of declared as KernelArg[]) {
    if (!given.has(arg.name)) throw new LaunchError(`argument ${arg.name} (${arg.type}) is missing`);
    builder.addNamed(arg, given.get(arg.name));
  }
}

export function buildPushData(
  kernel: LaunchableKernel,
  args: unknown,
  geometry: Geometry,
  target: Target,
  memory?: AddressMap,
): PushData {
  const builder = new PushDataBuilder(kernel, memory);
  builder.addSystemValues(geometry);
  if (Array.isArray(args)) {
    if (args.length !== kernel.args.length) {
      throw new LaunchError(`the kernel takes ${kernel.args.length} arguments, not ${args.length}`);
    }
    for (const [i, arg] of kernel.args.entries()) builder.addPositional(arg, args[i], arg.name || String(i));
  } else if (classOf(args) === 'Object') {
    addNamedArgs(builder, kernel.args, args as object);
  } else {
    throw new LaunchError('args must be an object or an array');
  }
  const { bytes, sharedBytes } = builder;
  if (sharedBytes > target.maxSharedBytes) {
    throw new LaunchError(
      `the launch needs ${sharedBytes} bytes of shared memory, and the most is ${target.maxSharedBytes}`,
    );
  }
  return { bytes, sharedBytes };
}
