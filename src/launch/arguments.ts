/** Checks the arguments of a launch, given by name or by position, against those that the kernel declares. */

import type { Sampler } from '../kernel/image.ts';
import type { KernelArg } from '../kernel/kernel.ts';
import { LaunchError } from './errors.ts';
import { type CheckedImage, checkImage, checkSampler, type ImageArg } from './images.ts';
import { bytesOf, classOf, mismatch, SCALARS, writeValue } from './values.ts';

/** Mesa's own binaries say only where each argument goes. Arguments by name need the rest too. */
export type DeclaredArg = Pick<KernelArg, 'offset' | 'size'> & Partial<KernelArg>;

/** An argument by position: a buffer, the bytes of a value, or the size of what a `local` pointer points to. */
export type PositionalArg =
  { buffer: ArrayBufferView } | { bytes: ArrayBufferView } | { local: number } | ImageArg | Sampler;

export type Argument<Buffer = Uint8Array> = { name: string } & (
  | { kind: 'value'; bytes: Uint8Array }
  | { kind: 'buffer'; buffer: Buffer | null }
  | { kind: 'local'; sizeBytes: number }
  | { kind: 'image'; image: CheckedImage }
  | { kind: 'sampler'; sampler: Sampler }
);

/** Checks what was given for a pointer that is not null. `arrays` names the typed arrays that fit, if any is wrong. */
export type BufferCheck<Buffer> = (value: unknown, name: string, arrays: readonly string[] | undefined) => Buffer;

export const checkTypedArray: BufferCheck<Uint8Array> = (value, name, arrays) => {
  if (arrays && ![...arrays, 'DataView'].includes(classOf(value))) throw mismatch(name, `a ${arrays[0]}`, value);
  if (!ArrayBuffer.isView(value)) throw mismatch(name, 'a typed array', value);
  return bytesOf(value);
};

function byValue({ size }: DeclaredArg, value: unknown, name: string): Argument<never> {
  if (!ArrayBuffer.isView(value) || bytesOf(value).length < size) throw mismatch(name, `at least ${size} bytes`, value);
  return { name, kind: 'value', bytes: bytesOf(value).slice(0, size) };
}

function local(value: unknown, name: string): Argument<never> {
  const sizeBytes = (value as { local?: number } | null | undefined)?.local ?? -1;
  if (!Number.isSafeInteger(sizeBytes) || sizeBytes < 0) throw mismatch(name, '{ local: byteCount }', value);
  return { name, kind: 'local', sizeBytes };
}

/** Images and samplers look the same by name and by position. */
function handle({ image, sampler }: DeclaredArg, value: unknown, name: string): Argument<never> | undefined {
  if (image) return { name, kind: 'image', image: checkImage(image, value, name) };
  return sampler && { name, kind: 'sampler', sampler: checkSampler(value, name) };
}

function positional<Buffer>(
  arg: DeclaredArg,
  value: unknown,
  name: string,
  check: BufferCheck<Buffer>,
): Argument<Buffer> {
  const form = classOf(value) === 'Object' ? (value as Record<string, unknown>) : {};
  if ('bytes' in form) return byValue(arg, form.bytes, name);
  if (arg.size !== 8 || arg.addressSpace === 'private') throw mismatch(name, '{ bytes }', value);
  if (arg.addressSpace ? arg.addressSpace === 'local' : 'local' in form) return local(value, name);
  if (!('buffer' in form))
    throw mismatch(name, arg.addressSpace ? '{ buffer }' : '{ buffer }, { bytes } or { local }', value);
  return { name, kind: 'buffer', buffer: form.buffer === null ? null : check(form.buffer, name, undefined) };
}

function named<Buffer>(arg: KernelArg, value: unknown, check: BufferCheck<Buffer>): Argument<Buffer> {
  const { name, layout, addressSpace } = arg;
  if (addressSpace === 'local') return local(value, name);
  if (addressSpace !== 'private') {
    const arrays = 'scalar' in layout ? SCALARS[layout.scalar].arrays : undefined;
    return { name, kind: 'buffer', buffer: value === null ? null : check(value, name, arrays) };
  }
  if (layout.kind === 'opaque') return byValue(arg, value, name);
  const laidOut = new DataView(new ArrayBuffer(Math.max(layout.size, arg.size)));
  writeValue(laidOut, 0, layout, value, name);
  return byValue(arg, laidOut, name);
}

function checkNamed<Buffer>(
  declared: readonly DeclaredArg[],
  args: object,
  check: BufferCheck<Buffer>,
): Argument<Buffer>[] {
  if (declared.some(({ name, layout }) => name === undefined || !layout)) {
    throw new LaunchError('this kernel does not describe its arguments, so args must be an array');
  }
  const given = new Map(Object.entries(args));
  const names = declared.map(({ name }) => name!);
  const unknown = [...given.keys()].find((name) => !names.includes(name));
  if (unknown !== undefined) throw new LaunchError(`unknown argument ${unknown}; the kernel takes ${names.join(', ')}`);
  return (declared as KernelArg[]).map((arg) => {
    if (!given.has(arg.name)) throw new LaunchError(`argument ${arg.name} (${arg.type}) is missing`);
    return handle(arg, given.get(arg.name), arg.name) ?? named(arg, given.get(arg.name), check);
  });
}

/** Returns one entry for each of `declared`, in its order. */
export function checkArguments<Buffer>(
  declared: readonly DeclaredArg[],
  args: unknown,
  checkBuffer: BufferCheck<Buffer>,
): Argument<Buffer>[] {
  if (classOf(args) === 'Object') return checkNamed(declared, args as object, checkBuffer);
  if (!Array.isArray(args)) throw new LaunchError('args must be an object or an array');
  if (args.length !== declared.length) {
    throw new LaunchError(`the kernel takes ${declared.length} arguments, not ${args.length}`);
  }
  return declared.map((arg, i) => {
    const name = arg.name || String(i);
    return handle(arg, args[i], name) ?? positional(arg, args[i], name, checkBuffer);
  });
}
