import { readPieces } from '../../middle/memory/byte-pieces.ts';
import type { Builder } from '../../nir/builder.ts';
import type { Instr } from '../../nir/instr.ts';

/** The scalar at `offset` in the payload, which lies within one dword. */
export function loadPayload(b: Builder, offset: number, bitSize = 32): Instr {
  const base = offset & ~3;
  const value = b.intrinsic('load_uniform', [b.int(0)], { base }, 32);
  return readPieces(b, [{ offset: base, value }], offset, bitSize, 1);
}
