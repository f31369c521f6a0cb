/**
 * Lays out the data that all threads of a launch share. While the kernel is compiled, the arguments lie as `KernelArg`
 * says and each other item gets the next free place. Once it is known what the code reads, that moves to the front,
 * where it arrives soonest.
 */

import type { KernelArg } from '../../kernel/kernel.ts';
import { alignUp } from '../../support/align-up.ts';
import { describeArgument } from './describe-arguments.ts';
import type { ZePayloadArgument } from './ze-info.ts';

export type PayloadItem = Omit<ZePayloadArgument, 'offset'>;

/** Whole dwords that move as one. Offsets are the provisional ones. */
interface Piece {
  readonly start: number;
  end: number;
  readonly entries: ZePayloadArgument[];
  /** The runtime needs to hear of it, even if the code never reads it. */
  readonly isArgument: boolean;
  /** Its last dwords may be left out. */
  readonly hasAxes: boolean;
}

export interface SettledData {
  readonly entries: ZePayloadArgument[];
  /** The real place of each provisional dword that is read. */
  readonly dwords: ReadonlyMap<number, number>;
  readonly sizeBytes: number;
}

const POINTER_BYTES = 8;

export class CrossThreadData {
  private readonly pieces: Piece[] = [];
  private readonly allotted = new Map<string, number>();
  /** Past the arguments, their padding and all that has been allotted. */
  private free: number;

  constructor(args: readonly KernelArg[]) {
    args.forEach((arg, index) => {
      const entry = { ...describeArgument(args, index), offset: arg.offset };
      const [start, end] = [arg.offset & ~3, alignUp(arg.offset + entry.size, 4)];
      // Bytes and words that share a dword are read together.
      if (start >= this.end) this.pieces.push({ start, end, entries: [], isArgument: true, hasAxes: false });
      this.pieces.at(-1)!.end = end;
      this.pieces.at(-1)!.entries.push(entry);
    });
    const last = args.at(-1);
    this.free = last ? alignUp(last.offset + Math.max(last.size, last.layout.size), 4) : 0;
  }

  private get end(): number {
    return this.pieces.at(-1)?.end ?? 0;
  }

  /** The provisional offset of an item. One with axes has a dword for each. */
  allot(item: PayloadItem, hasAxes = false): number {
    const key = `${item.arg_type} ${item.arg_index}`;
    if (!this.allotted.has(key)) {
      const start = this.free;
      this.free += alignUp(item.size, 4);
      this.pieces.push({ start, end: this.free, entries: [{ ...item, offset: start }], isArgument: false, hasAxes });
      this.allotted.set(key, start);
    }
    return this.allotted.get(key)!;
  }

  /** `read` are provisional dwords, in ascending order. */
  settle(read: readonly number[]): SettledData {
    const readIn = ({ start, end }: Piece): number[] => read.filter((dword) => 4 * dword >= start && 4 * dword < end);
    const rank = (piece: Piece): number => (readIn(piece).length === 0 ? 2 : Number(piece.isArgument));
    const kept = this.pieces.filter((piece) => piece.isArgument || readIn(piece).length > 0);
    const entries: ZePayloadArgument[] = [];
    const dwords = new Map<number, number>();
    let sizeBytes = 0;
    let gap: number | undefined;
    for (const piece of kept.sort((a, b) => rank(a) - rank(b))) {
      const bytes = (piece.hasAxes ? 4 * readIn(piece).at(-1)! + 4 : piece.end) - piece.start;
      let start = alignUp(sizeBytes, piece.entries[0].size === POINTER_BYTES ? POINTER_BYTES : 4);
      if (start > sizeBytes) gap = sizeBytes;
      if (bytes === 4 && gap !== undefined) [start, gap] = [gap, undefined];
      sizeBytes = Math.max(sizeBytes, start + bytes);
      for (const dword of readIn(piece)) dwords.set(dword, dword + (start - piece.start) / 4);
      for (const entry of piece.entries) {
        const size = Math.min(entry.size, bytes);
        entries.push({ ...entry, offset: size && entry.offset + start - piece.start, size });
      }
    }
    // What is read and lies in no piece is padding, and any dword will do for it.
    for (const dword of read) if (!dwords.has(dword)) dwords.set(dword, 0);
    return { entries, dwords, sizeBytes };
  }
}
