/** Buffers of a kernel's own types, from JavaScript values and back. The kernel's layouts supply the padding. */

import { isLayout } from '../kernel/is-layout.ts';
import type { KernelArg, ScalarName, ValueLayout } from '../kernel/kernel.ts';
import type { ArgsOf, ElementsOf, Unpacked } from '../kernel/typed-kernel.ts';
import { halfToNumber, numberToHalf } from '../support/float16.ts';
import { LaunchError } from './errors.ts';
import { readElements } from './read-value.ts';
import { bytesOf, mismatch, SCALARS, writeValue } from './values.ts';

type HasArgs = { args: readonly Partial<KernelArg>[] };
type BufferOf<K, Name> = string extends keyof ArgsOf<K> ? ArrayBufferView : ArgsOf<K>[Name & keyof ArgsOf<K>];

type ScalarArray = { new (buffer: ArrayBufferLike): ArrayBufferView };

const arrayOf = (scalar: ScalarName): ScalarArray => Reflect.get(globalThis, SCALARS[scalar].arrays[0]);

function elementLayout({ args }: HasArgs, name: string): ValueLayout {
  const buffers = args.filter(({ addressSpace, image }) => !image && /^(global|constant)$/.test(addressSpace ?? ''));
  const buffer = buffers.find((arg) => arg.name === name);
  if (!buffer) {
    throw new LaunchError(
      `the kernel has no buffer ${name}; it has ${buffers.map((arg) => arg.name).join(', ') || 'none'}`,
    );
  }
  const { layout, type } = buffer;
  if (layout && isLayout(layout) && layout.kind !== 'opaque' && layout.size > 0) return layout;
  throw new LaunchError(`argument ${name} is a ${type}, and the kernel does not say what its elements are`);
}

/** The kind of array that a launch takes for such elements. */
function viewOf(buffer: ArrayBufferLike, layout: ValueLayout): ArrayBufferView {
  if (layout.kind === 'array') return viewOf(buffer, layout.element);
  return 'scalar' in layout ? new (arrayOf(layout.scalar))(buffer) : new Uint8Array(buffer);
}

/** A buffer for the argument `name` that holds `elements`, or that many zeroed ones. */
export function packArray<K extends HasArgs, Name extends keyof ElementsOf<K> & string>(
  kernel: K,
  name: Name,
  elements: ArrayLike<NoInfer<ElementsOf<K>[Name]>> | number,
): BufferOf<K, Name> {
  const layout = elementLayout(kernel, name);
  const count = typeof elements === 'number' ? elements : elements?.length;
  if (!Number.isInteger(count) || count < 0) throw mismatch(name, 'an array of elements, or their count', elements);
  const view = new DataView(new ArrayBuffer(count * layout.size));
  if (typeof elements !== 'number') {
    for (let i = 0; i < count; i++) writeValue(view, i * layout.size, layout, elements[i], `${name}[${i}]`);
  }
  return viewOf(view.buffer, layout) as BufferOf<K, Name>;
}

/** The elements of a buffer for the argument `name`. */
export function unpackArray<K extends HasArgs, Name extends keyof ElementsOf<K> & string>(
  kernel: K,
  name: Name,
  buffer: ArrayBufferView,
): Unpacked<ElementsOf<K>[Name]>[] {
  const layout = elementLayout(kernel, name);
  if (!ArrayBuffer.isView(buffer)) throw mismatch(name, 'a typed array or a DataView', buffer);
  const bytes = bytesOf(buffer);
  if (bytes.length % layout.size !== 0) {
    throw new LaunchError(`argument ${name} has ${bytes.length} bytes, but each element takes ${layout.size}`);
  }
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  return readElements(view, 0, layout, bytes.length / layout.size) as Unpacked<ElementsOf<K>[Name]>[];
}

/** The bits of the nearest `half` to each value. */
export function packHalves(values: ArrayLike<number>): Uint16Array {
  return Uint16Array.from(values, (value) => numberToHalf(value));
}

export function unpackHalves(bits: Uint16Array): Float32Array {
  return Float32Array.from(bits, halfToNumber);
}
