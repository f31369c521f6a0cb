import { alignUp } from '../../support/align-up.ts';
import type { Liveness } from '../analyze/analyze-liveness.ts';
import { addRange, type LiveRange, overlaps } from '../analyze/live-range.ts';
import type { Program, Reg } from '../ir/ir.ts';

/**
 * - `rotate` goes round the file, so that a register rests before it is reused and the scoreboard has less to wait for.
 * - `pack` places the large registers first and everything as high as it fits, which wastes the least.
 */
export type Placement = 'rotate' | 'pack';

class RegisterFile {
  private readonly program: Program;
  private readonly ranges: LiveRange[];
  /** When each GRF is in use at all, when by anything but scalars, and when each of its dwords is by a scalar. */
  private readonly grfs: LiveRange[];
  private readonly reserved: LiveRange[];
  private readonly dwords: LiveRange[] = [];
  /** By register id: what its address must be a multiple of, beyond what its kind demands. */
  private readonly alignBytes: Uint8Array;
  private next = 0;

  constructor(program: Program, ranges: LiveRange[]) {
    this.program = program;
    this.grfs = Array.from({ length: program.target.grfCount }, () => []);
    this.reserved = this.grfs.map(() => []);
    this.ranges = ranges;
    this.alignBytes = new Uint8Array(program.regs.length).fill(1);
    program.forEachInst(({ isTernary, dst }) => {
      if (isTernary) this.alignBytes[dst.reg!.id] = program.target.ternaryDstAlignBytes;
    });
  }

  private grfsOf(reg: Reg): number {
    return Math.ceil(reg.sizeDwords / this.program.target.grfDwords);
  }

  /** Takes the place if it is free. */
  tryAt(reg: Reg, address: number): boolean {
    if (address % this.alignBytes[reg.id] !== 0) return false;
    const { grfBytes, grfCount } = this.program.target;
    const range = this.ranges[reg.id];
    const first = Math.floor(address / grfBytes);
    const end = first + this.grfsOf(reg);
    if (reg.kind === 'scalar') {
      this.dwords[address / 4] ??= [];
      if (overlaps(range, this.dwords[address / 4]) || overlaps(range, this.reserved[first])) return false;
      addRange(this.dwords[address / 4], range);
    } else {
      if (end > grfCount) return false;
      for (let grf = first; grf < end; grf++) if (overlaps(range, this.grfs[grf])) return false;
    }
    for (let grf = first; grf < end; grf++) addRange(this.grfs[grf], range);
    if (reg.fixed) for (let grf = first; grf < end; grf++) addRange(this.reserved[grf], range);
    reg.address = address;
    return true;
  }

  place(reg: Reg, placement: Placement): boolean {
    const { grfBytes, grfDwords, grfCount } = this.program.target;
    if (reg.kind === 'scalar') {
      for (let address = grfBytes; address < grfCount * grfBytes; address += 4)
        if (this.tryAt(reg, address)) return true;
      return false;
    }
    // Vectors are aligned, so two of them overlap either lane for lane or not at all.
    const align = reg.kind === 'vector' ? this.program.simd / grfDwords : 1;
    const start = alignUp(this.next, align);
    for (let step = 0; step < grfCount; step += align) {
      let grf = (start + step) % grfCount;
      if (placement === 'pack') grf = reg.kind === 'vector' ? grfCount - align - step : step;
      if (!this.tryAt(reg, grf * grfBytes)) continue;
      this.next = grf + this.grfsOf(reg);
      return true;
    }
    return false;
  }
}

/** Linear scan over ranges with holes. It never moves a value, and so may fail; it then returns false. */
export function assignRegisters(program: Program, { ranges }: Liveness, placement: Placement): boolean {
  const partners: Reg[] = new Array(program.regs.length);
  program.forEachInst((inst) => {
    const keepsLowField = inst.op === 'pack' && inst.dst.reg!.isSimple && inst.srcs[0].reg?.kind === 'vector';
    if (keepsLowField && inst.srcs[0].reg!.isSimple) partners[inst.dst.reg!.id] ??= inst.srcs[0].reg!;
    if (!inst.isCopy) return;
    const [dst, src] = [inst.dst.reg!, inst.srcs[0].reg!];
    partners[dst.id] ??= src;
    partners[src.id] ??= dst;
  });

  // Scalars come early, so that they share a few GRFs at the bottom of the file.
  const turnOf = (reg: Reg): number => {
    if (reg.fixed || reg.kind === 'scalar') return reg.fixed ? 0 : 1;
    return placement === 'pack' && !reg.isSimple ? 2 : 3;
  };
  const turns: Reg[][] = [[], [], [], []];
  for (const reg of program.regs) {
    if (ranges[reg.id].length === 0) continue;
    if (!reg.fixed) reg.address = -1;
    turns[turnOf(reg)].push(reg);
  }

  const file = new RegisterFile(program, ranges);
  return turns.every((regs) =>
    regs
      .sort((a, b) => ranges[a.id][0] - ranges[b.id][0])
      .every((reg) => {
        if (reg.fixed) return file.tryAt(reg, reg.address);
        const hint = partners[reg.id]?.address ?? -1;
        return (hint >= 0 && file.tryAt(reg, hint)) || file.place(reg, placement);
      }),
  );
}
