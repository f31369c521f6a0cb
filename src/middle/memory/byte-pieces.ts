import type { Builder } from '../../nir/builder.ts';
import type { Instr } from '../../nir/instr.ts';

/** A scalar of at most 32 bits, and where its bytes lie in some range of memory. */
export interface Piece {
  readonly offset: number;
  readonly value: Instr;
}

export const sizeInBytes = ({ bitSize, components }: Instr): number => (bitSize / 8) * components;

export function piecesOf(b: Builder, value: Instr, offset: number): Piece[] {
  const bitSize = Math.min(value.bitSize, 32);
  return b.repack(b.channels(value), bitSize).map((part, i) => ({ offset: offset + (i * bitSize) / 8, value: part }));
}

function readScalar(b: Builder, pieces: Piece[], offset: number, bitSize: number): Instr {
  if (bitSize === 64)
    return b.repack(
      [offset, offset + 4].map((at) => readScalar(b, pieces, at, 32)),
      64,
    )[0];
  let joined = b.int(0);
  for (const { offset: start, value } of pieces) {
    const lead = start - offset;
    if (lead === 0 && value.bitSize === bitSize) return value;
    if (lead * 8 >= bitSize || lead + sizeInBytes(value) <= 0) continue;
    joined = b.alu('ior', joined, b.alu(lead < 0 ? 'ushr' : 'ishl', b.u2u(value, 32), Math.abs(lead) * 8));
  }
  return b.u2u(joined, bitSize);
}

/** The value that lies at `offset` among pieces that do not overlap. */
export function readPieces(b: Builder, pieces: Piece[], offset: number, bitSize: number, components: number): Instr {
  return b.vec(
    Array.from({ length: components }, (_, i) => readScalar(b, pieces, offset + (i * bitSize) / 8, bitSize)),
  );
}
