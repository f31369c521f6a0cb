/** Only the matrix unit has these: bfloat16, and integers of 4 and 2 bits. */
export type MatrixOnlyType = 'bf' | 'u4' | 's4' | 'u2' | 's2';

/** `uv` and `v` are immediates of eight 4-bit integers; `vf` is an immediate of four 8-bit floats. */
export type DataType =
  'ub' | 'b' | 'uw' | 'w' | 'ud' | 'd' | 'uq' | 'q' | 'hf' | 'f' | 'df' | 'uv' | 'v' | 'vf' | MatrixOnlyType;

/** The bytes of one channel. */
// biome-ignore format: a table
export const TYPE_BYTES: Readonly<Record<DataType, number>> = {
  ub: 1, b: 1, uw: 2, w: 2, ud: 4, d: 4, uq: 8, q: 8, hf: 2, f: 4, df: 8, uv: 2, v: 2, vf: 4,
  bf: 2, u4: 1 / 2, s4: 1 / 2, u2: 1 / 4, s2: 1 / 4,
};

export function isFloatType(type: DataType): boolean {
  return type === 'f' || type === 'hf' || type === 'df' || type === 'vf' || type === 'bf';
}

export function isSignedType(type: DataType): boolean {
  return type === 'd' || type === 'w' || type === 'b' || type === 'q' || type === 'v' || type === 's4' || type === 's2';
}

/** Architecture register numbers. `acc1` is `ARF.acc + 1`, and `f1` is `ARF.flag + 1`. `mask` is `ce0`. */
export const ARF = {
  null: 0x00,
  address: 0x10,
  acc: 0x20,
  flag: 0x30,
  mask: 0x40,
  message: 0x50,
  state: 0x70,
  control: 0x80,
  timestamp: 0xc0,
} as const;

/** Bits of `cr0.0`, all zero when a thread starts: round to nearest even, and flush denormals. */
export const CR0 = {
  roundingShift: 4,
  roundingMask: 0x30,
  keepDoubleDenormals: 0x40,
  keepFloatDenormals: 0x80,
  keepHalfDenormals: 0x400,
  keepBfloatDenormals: 0x4000_0000,
} as const;

/** As a vertical stride: every row of an indirect region has an address register of its own. */
export const VXH = -1;

/** `<vstride;width,hstride>` in elements. A destination uses `hstride` alone. */
export type Region = readonly [vstride: number, width: number, hstride: number];

export const SCALAR: Region = [0, 1, 0];
export const PACKED: Region = [8, 8, 1];

export interface Operand {
  file: 'grf' | 'arf' | 'indirect' | 'imm';
  type: DataType;
  /** The register's number; for `indirect`, the first word of `a0` that holds an address. */
  reg: number;
  /** Bytes into the register; for `indirect`, a signed offset that is added to the address. */
  offsetBytes: number;
  vstride: number;
  width: number;
  hstride: number;
  /** In a logic instruction, a bitwise not. */
  negate: boolean;
  abs: boolean;
  /** The bits of an immediate, unsigned and no wider than its type; of a 64-bit one, the low half. */
  bits: number;
  highBits: number;
}

function operand(file: Operand['file'], type: DataType, reg: number, offsetBytes: number, region: Region): Operand {
  const [vstride, width, hstride] = region;
  return { file, type, reg, offsetBytes, vstride, width, hstride, negate: false, abs: false, bits: 0, highBits: 0 };
}

export function grf(reg: number, type: DataType = 'ud', offsetBytes = 0, region: Region = PACKED): Operand {
  return operand('grf', type, reg, offsetBytes, region);
}

/** The operand that starts `address` bytes into a file of registers of `grfBytes`. */
export function grfAt(address: number, grfBytes: number, type: DataType = 'ud', region: Region = PACKED): Operand {
  return operand('grf', type, Math.floor(address / grfBytes), address % grfBytes, region);
}

export function arf(reg: number, type: DataType = 'ud', offsetBytes = 0, region: Region = PACKED): Operand {
  return operand('arf', type, reg, offsetBytes, region);
}

export function nullRegister(type: DataType = 'ud'): Operand {
  return arf(ARF.null, type);
}

/** The register file at the byte address in word `addressWord` of `a0`, plus `offsetBytes` (-512 to 511). */
export function indirect(addressWord: number, type: DataType, offsetBytes: number, region: Region): Operand {
  return operand('indirect', type, addressWord, offsetBytes, region);
}

/** Takes an integer of either sign, or a float's bits. */
export function immediate(type: DataType, bits: number, highBits = 0): Operand {
  const result = operand('imm', type, 0, 0, SCALAR);
  result.bits = isWordImmediate(type) ? bits & 0xffff : bits >>> 0;
  result.highBits = highBits >>> 0;
  return result;
}

export function retyped(original: Operand, type: DataType): Operand {
  return Object.assign(operand(original.file, type, 0, 0, SCALAR), original, { type });
}

export function isWordImmediate(type: DataType): boolean {
  return type === 'uw' || type === 'w' || type === 'hf';
}

export function isNull({ file, reg }: Operand): boolean {
  return file === 'arf' && reg === ARF.null;
}

export function isAccumulator({ file, reg }: Operand): boolean {
  return file === 'arf' && (reg & 0xf0) === ARF.acc;
}

export function isScalar({ file, vstride, hstride }: Operand): boolean {
  return file === 'imm' || (vstride === 0 && hstride === 0);
}

/** The elements from each channel of a source to the next, if that is the same throughout. */
export function strideOf({ vstride, width, hstride }: Operand): number | undefined {
  if (width === 1) return vstride;
  return vstride === width * hstride ? hstride : undefined;
}

/** Bytes from a source's first channel to `channel`. */
export function sourceChannelBytes({ type, vstride, width, hstride }: Operand, channel: number): number {
  return (Math.floor(channel / width) * vstride + (channel % width) * hstride) * TYPE_BYTES[type];
}
