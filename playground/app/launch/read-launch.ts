/** The launch of a kernel that the page has never seen: what the user has set, and a likely value for the rest. */

import type { Image, KernelArg } from 'unplugin-clc';
import type { PositionalArg, Sizes } from 'unplugin-clc/sim';
import { type Element, elementOf, isFloat, type Scalar, vectorOf, write } from './columns.ts';
import { filled, listFiller, PATTERNS, type Pattern, patternFiller } from './contents.ts';
import type { Form } from './form.ts';
import { FieldError, parseInteger, parseScalars, parseSizes } from './numbers.ts';

/** A buffer or an image. */
export interface Memory {
  name: string;
  element: Element;
  /** The elements in a row of its picture. */
  width: number;
  /** Whether it likely holds a picture. */
  hasRows: boolean;
  bytes: Uint8Array;
}

export interface Launch extends Sizes {
  args: PositionalArg[];
  /** Their bytes are those in `args`. */
  memories: Memory[];
}

const PICTURE_SIZE = [256, 192];
const ROW_SIZE = [64];
const MOST_BYTES = 2 ** 26;
const LOCAL_ELEMENTS = 256;

// biome-ignore format: a table
const CHANNEL_SCALARS: Record<Image['type'], Scalar> = {
  unormInt8: 'uchar', unormInt16: 'ushort', snormInt8: 'char', snormInt16: 'short', halfFloat: 'half', float: 'float',
  unsignedInt8: 'uchar', unsignedInt16: 'ushort', unsignedInt32: 'uint',
  signedInt8: 'char', signedInt16: 'short', signedInt32: 'int',
};
const LIKELY_CHANNELS = { float: 'unormInt8', integer: 'signedInt32' } as const;
const IMAGE_DIMENSIONS = { '1d': 1, '1dBuffer': 1, '1dArray': 2, '2d': 2, '2dArray': 3, '3d': 3 };

const product = (sizes: readonly number[]): number => sizes.reduce((all, size) => all * size, 1);

class LaunchReader {
  readonly memories: Memory[] = [];
  readonly #form: Form;
  readonly #global: readonly number[];

  constructor(form: Form, global: readonly number[]) {
    this.#form = form;
    this.#global = global;
  }

  argument(arg: KernelArg, isOutput: boolean): PositionalArg {
    const { name, type, addressSpace, image } = arg;
    this.#form.startGroup(name, addressSpace === 'private' || image ? type : `${addressSpace} ${type}`);
    if (image) return this.#image(name, image);
    if (arg.sampler) return this.#sampler(name);
    if (addressSpace === 'private') return this.#value(arg);
    const element = elementOf(arg.layout);
    if (addressSpace === 'local') return { local: this.#length(name, element, LOCAL_ELEMENTS) * element.bytes };
    const length = this.#length(name, element, product(this.#global));
    return { buffer: this.#memory(name, element, length, this.#global[0], isOutput) };
  }

  #length(name: string, element: Element, likely: number): number {
    const most = Math.floor(MOST_BYTES / element.bytes);
    const parse = (text: string): number => Number(parseInteger(text, 1n, BigInt(most)));
    return this.#form.text(`${name} length`, String(Math.min(likely, most)), parse);
  }

  #memory(name: string, element: Element, length: number, rowLength: number, isOutput: boolean): Uint8Array {
    const width = Math.min(rowLength, length);
    const input: Pattern = this.#global.length > 1 ? 'test card' : '0, 1, 2…';
    const pattern = this.#form.choice(`${name} contents`, [...PATTERNS, 'typed'], isOutput ? 'zeros' : input);
    const zeros = element.columns.flatMap(({ offsets }) => offsets.map(() => 0)).join(', ');
    const filler =
      pattern === 'typed'
        ? this.#form.text(`${name} values`, zeros, (text) => listFiller(text, element, length))
        : patternFiller(pattern, element, length, width);
    const bytes = filled(element, length, filler);
    this.memories.push({ name, element, width, hasRows: this.#global.length > 1 && length > width, bytes });
    return bytes;
  }

  #likelyValue(name: string, scalar: Scalar): number {
    const [width, height = 1] = this.#global;
    if (isFloat(scalar)) return 2;
    if (/char|short/.test(scalar)) return 1;
    if (/width|pitch|stride|^w$|^cols$/i.test(name)) return width;
    if (/height|^h$|^rows$/i.test(name)) return height;
    return /^(n|count|size|len|length)$/i.test(name) ? Math.min(product(this.#global), MOST_BYTES) : 1;
  }

  #value({ name, layout, size }: KernelArg): PositionalArg {
    const bytes = new DataView(new ArrayBuffer(Math.max(size, layout.size)));
    for (const { path, scalar, offsets } of elementOf(layout).columns) {
      const likely = offsets.map(() => this.#likelyValue(name, scalar)).join(', ');
      const values = this.#form.text(name + path, likely, (text) => parseScalars(text, scalar, offsets.length));
      for (const [i, offset] of offsets.entries()) write(bytes, offset, scalar, values[i]);
    }
    return { bytes };
  }

  #image(name: string, { kind, access, values = 'float' }: NonNullable<KernelArg['image']>): Image {
    const order = this.#form.choice(`${name} order`, ['r', 'rg', 'rgba'], 'rgba');
    const types = Object.keys(CHANNEL_SCALARS) as Image['type'][];
    const type = this.#form.choice(`${name} type`, types, LIKELY_CHANNELS[values]);
    const element = vectorOf(CHANNEL_SCALARS[type], order.length);
    const fits = (size: number[]): boolean => product(size) * element.bytes <= MOST_BYTES;
    const likely = [...(fits([...this.#global]) ? this.#global : PICTURE_SIZE), 1, 1].slice(0, IMAGE_DIMENSIONS[kind]);
    const size = this.#form.text(`${name} size`, likely.join(', '), (text) => {
      const given = parseSizes(text, [likely.length]);
      if (!fits(given)) throw new FieldError(`must take at most ${MOST_BYTES / 2 ** 20} MiB`);
      return given;
    });
    return { pixels: this.#memory(name, element, product(size), size[0], access === 'writeOnly'), size, order, type };
  }

  #sampler(name: string): PositionalArg {
    const modes = ['clampToEdge', 'clamp', 'repeat', 'mirroredRepeat', 'none'] as const;
    return {
      normalized: this.#form.choice(`${name} coordinates`, ['pixels', 'normalized'], 'pixels') === 'normalized',
      addressing: this.#form.choice(`${name} addressing`, modes, 'clampToEdge'),
      filter: this.#form.choice(`${name} filter`, ['linear', 'nearest'], 'linear'),
    };
  }
}

/** A kernel is taken to make a picture if it has images, a width and a height, or a second dimension. */
function likelyGlobalSize(args: KernelArg[], source: string): number[] {
  const has = (name: string): boolean => args.some((arg) => arg.name === name);
  const isPicture =
    args.some(({ image }) => image) || (has('width') && has('height')) || /_id\s*\(\s*1\s*\)/.test(source);
  const required = /reqd_work_group_size\s*\(([\d\s,]+)\)/.exec(source)?.[1].split(',').map(Number) ?? [];
  return (isPicture ? PICTURE_SIZE : ROW_SIZE).map(
    (size, axis) => Math.ceil(size / (required[axis] || 1)) * (required[axis] || 1),
  );
}

/** The launch means nothing if `form` has errors afterwards. */
export function readLaunch(form: Form, declared: KernelArg[], source: string): Launch {
  form.startGroup('launch', 'in work-items');
  const global = form.text('global size', likelyGlobalSize(declared, source).join(', '), (text) =>
    parseSizes(text, [1, 2, 3]),
  );
  const optional = (least: bigint) => (text: string) =>
    text.trim() ? parseSizes(text, [global.length], least) : undefined;
  const local = form.text('local size', '', optional(1n));
  const offset = form.text('global offset', '', optional(0n));
  const reader = new LaunchReader(form, global);
  const args = declared.map((arg) => reader.argument(arg, /^(dst|dest|out|result|sum$)/.test(arg.name)));
  return { global, local, offset, args, memories: reader.memories };
}
