import type { ImageKind, ImageType } from '../kernel/image.ts';
import type { FieldLayout, KernelArg, ScalarName, ValueLayout } from '../kernel/kernel.ts';
import { nameLiteral } from './js-syntax.ts';

const TYPED_ARRAYS: Record<ScalarName, string> = {
  char: 'Int8Array',
  uchar: 'Uint8Array | Uint8ClampedArray',
  short: 'Int16Array',
  ushort: 'Uint16Array',
  int: 'Int32Array',
  uint: 'Uint32Array',
  long: 'BigInt64Array',
  ulong: 'BigUint64Array',
  half: 'Uint16Array',
  float: 'Float32Array',
  double: 'Float64Array',
};

/** Longer arrays lose their length, as a tuple that long makes errors unreadable. */
const LONGEST_TUPLE = 16;

const IMAGE_DIMENSIONS: Record<ImageKind, number> = {
  '1d': 1,
  '1dBuffer': 1,
  '1dArray': 2,
  '2d': 2,
  '2dArray': 3,
  '3d': 3,
};

export function isBuffer({ addressSpace, image }: KernelArg): boolean {
  return !image && (addressSpace === 'global' || addressSpace === 'constant');
}

/** The TypeScript type of what `dispatch` takes for an argument. */
export function argumentType(arg: KernelArg): string {
  if (arg.image) return imageType(arg.image);
  if (arg.sampler) return 'Sampler';
  if (arg.addressSpace === 'local') return '{ local: number }';
  return isBuffer(arg) ? bufferType(arg.layout) : valueType(arg.layout);
}

function imageType({ kind, values }: ImageType): string {
  const type = values ? `; type: ${values === 'float' ? 'FloatChannels' : 'IntegerChannels'}` : '';
  const image = `ImagePixels & { size: ${listType('number', IMAGE_DIMENSIONS[kind], undefined)}${type} }`;
  return kind === '2d' && values !== 'integer' ? `(${image}) | ImageDataLike` : image;
}

function bufferType(layout: ValueLayout): string {
  if (layout.kind === 'array') return bufferType(layout.element);
  return 'scalar' in layout ? TYPED_ARRAYS[layout.scalar] : 'ArrayBufferView';
}

export function valueType(layout: ValueLayout): string {
  switch (layout.kind) {
    case 'scalar':
      return scalarType(layout.scalar);
    case 'vector':
      return listType(scalarType(layout.scalar), layout.length, layout.scalar);
    case 'array': {
      const { element, length } = layout;
      return listType(valueType(element), length, element.kind === 'scalar' ? element.scalar : undefined);
    }
    case 'struct':
      return `{ ${layout.fields.map(fieldType).join('; ')} }`;
    case 'union':
      return layout.fields.map((field) => `{ ${fieldType(field)} }`).join(' | ') || '{}';
    case 'opaque':
      return 'ArrayBufferView';
  }
}

function scalarType(scalar: ScalarName): string {
  return scalar === 'long' || scalar === 'ulong' ? 'bigint | number' : 'number';
}

function fieldType({ name, layout }: FieldLayout): string {
  return `${nameLiteral(name)}: ${valueType(layout)}`;
}

function listType(element: string, length: number, scalar: ScalarName | undefined): string {
  const isTuple = length <= LONGEST_TUPLE && !element.includes('[');
  const list = isTuple ? `readonly [${Array(length).fill(element).join(', ')}]` : `ReadonlyArray<${element}>`;
  // Halves are passed by value as numbers, and a Uint16Array holds their bits.
  return scalar && scalar !== 'half' ? `${list} | ${TYPED_ARRAYS[scalar]}` : list;
}
