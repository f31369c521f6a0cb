/**
 * Reshapes loads and stores into the fewest messages that the hardware has: up to four aligned dwords (16 where a
 * block load serves a uniform address), or one scalar of up to 32 bits. Neighbouring accesses share a message.
 */

import type { Target } from '../../hardware/targets.ts';
import { type Piece, piecesOf, readPieces } from '../../middle/memory/byte-pieces.ts';
import { analyzeDivergence } from '../../middle/opt/analyze-divergence.ts';
import { rewriteSimplified } from '../../middle/opt/simplifier.ts';
import type { Builder } from '../../nir/builder.ts';
import { type Attrs, alignmentOf, attrsAtOffset, type Instr, resolve } from '../../nir/instr.ts';
import type { IntrinsicOp } from '../../nir/intrinsics.ts';
import type { NirFunction, Shader } from '../../nir/shader.ts';
import { forEachBlock } from '../../nir/walk.ts';
import { type Access, findAccessRuns, isStore } from './access-runs.ts';

interface Message {
  readonly offset: number;
  readonly bitSize: number;
  readonly components: number;
  readonly attrs: Attrs;
}

interface Run {
  readonly messages: Message[];
  /** The first load or the last store, where the messages go. */
  readonly anchor: Instr;
  readonly pieces: Piece[];
}

const DWORD_COUNTS = [16, 8, 4, 3, 2, 1];
const isScratch = ({ info }: Instr): boolean => info.space === 'scratch';

function planMessages(accesses: Access[], maxBytes: number): Message[] {
  const best = accesses.reduce((a, b) => ((b.instr.attrs.alignMul ?? 1) > (a.instr.attrs.alignMul ?? 1) ? b : a));
  const end = Math.max(...accesses.map((access) => access.end));
  const messages: Message[] = [];
  for (let offset = accesses[0].offset; offset < end; ) {
    const attrs = attrsAtOffset(best.instr.attrs, offset - best.offset);
    const alignment = alignmentOf(attrs);
    // Lanes' private memory is interleaved by dword, so no access may straddle two.
    const limit = Math.min(end - offset, alignment >= 4 ? maxBytes : isScratch(best.instr) ? alignment : 4);
    const components = DWORD_COUNTS.find((count) => count * 4 <= limit) ?? 1;
    const bytes = limit >= 4 ? 4 : limit >= 2 ? 2 : 1;
    const next = offset + bytes * components;
    if (accesses.some((access) => access.offset < next && access.end > offset)) {
      messages.push({ offset, bitSize: bytes * 8, components, attrs });
    }
    offset = next;
  }
  return messages;
}

function addressOf(b: Builder, { instr, base }: Access, offset: number): Instr {
  return base
    ? b.addOffset(resolve(base), offset)
    : b.int(offset, instr.srcs[instr.info.intrinsic!.addressSrc].bitSize);
}

function lowerAccess(b: Builder, access: Access, { messages, anchor, pieces }: Run): Instr | null {
  const { instr } = access;
  const op = instr.op as IntrinsicOp;
  if (isStore(instr)) pieces.push(...piecesOf(b, instr.srcs[0], access.offset));
  for (const { offset, bitSize, components, attrs } of instr === anchor ? messages : []) {
    const address = addressOf(b, access, offset);
    if (isStore(instr)) b.intrinsic(op, [readPieces(b, pieces, offset, bitSize, components), address], attrs);
    else pieces.push(...piecesOf(b, b.intrinsic(op, [address], attrs, bitSize, components), offset));
  }
  return isStore(instr) ? null : readPieces(b, pieces, access.offset, instr.bitSize, instr.components);
}

/** The function must be in loop-closed form, for an address to be known as uniform. */
export function lowerMemoryAccesses(fn: NirFunction, shader: Shader, target: Target): boolean {
  analyzeDivergence(fn);
  const maxBytes = ({ instr }: Access): number =>
    (target.port.hasScalarBlocks || instr.info.space !== 'shared') && !isStore(instr) && !instr.divergent ? 64 : 16;
  const plans = new Map<Instr, [Access, Run]>();
  forEachBlock(fn.body, (block) => {
    for (const accesses of findAccessRuns(block, maxBytes)) {
      const inOrder = accesses.toSorted((a, b) => a.index - b.index);
      const anchor = inOrder.at(isStore(accesses[0].instr) ? -1 : 0)!.instr;
      const run: Run = { messages: planMessages(accesses, maxBytes(accesses[0])), anchor, pieces: [] };
      for (const access of accesses) plans.set(access.instr, [access, run]);
    }
  });
  return rewriteSimplified(fn, shader, (b, instr) => {
    const plan = instr.info.intrinsic && plans.get(instr);
    return plan ? lowerAccess(b, ...plan) : b.simplify(instr);
  });
}
