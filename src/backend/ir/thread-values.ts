import { Cursor } from './builder.ts';
import { imm, type Operand, type Program, part, type Reg, view } from './ir.ts';

/** Values that belong to the thread. Each is computed in the first block, when it is first asked for. */
export class ThreadValues {
  private readonly program: Program;
  private readonly known = new Map<string, Operand>();

  constructor(program: Program) {
    this.program = program;
  }

  private once(name: string, make: (at: Cursor) => Operand): Operand {
    if (!this.known.has(name)) this.known.set(name, make(new Cursor(this.program, this.program.blocks[0].insts)));
    return this.known.get(name)!;
  }

  private pinnedBlock(dwords: number): Reg {
    return this.program.newReg({ kind: 'block', components: dwords, pinned: true });
  }

  private wordPerLane(): Operand {
    return view(part(this.pinnedBlock(this.program.simd / 2)), { type: 'uw', strideBytes: 2 });
  }

  /** A dword of `r0`. */
  header(dword: number): Operand {
    return part(this.program.threadHeader, dword);
  }

  /** Each lane's index, as a word. */
  laneIndices(): Operand {
    return this.once('laneIndices', (at) => {
      const lanes = this.wordPerLane();
      at.channels(8).mov(lanes, imm(0x76543210, 'uv'));
      for (let done = 8; done < this.program.simd; done *= 2) {
        at.channels(done).emit('add', view(lanes, { offsetBytes: done * 2 }), [lanes, imm(done, 'uw')]);
      }
      return lanes;
    });
  }

  /** Four times each lane's index, as a word. */
  laneBytes(): Operand {
    return this.once('laneBytes', (at) => {
      const lanes = this.laneIndices();
      return at.channels(this.program.simd).emit('shl', this.wordPerLane(), [lanes, imm(2, 'uw')]).dst;
    });
  }

  /** What tells a message where the thread's scratch is: a surface's offset, or else a header. */
  scratchBase(): Operand {
    return this.once('scratchBase', (at) => {
      const locate = (dst: Operand): Operand => at.scalar.emit('and', dst, [this.header(5), imm(~0x3ff)]).dst;
      if (this.program.target.port.hasScratchSurface)
        return locate(part(this.program.newReg({ kind: 'scalar', pinned: true })));
      const header = zeroedGrf(at);
      at.scalar.emit('and', part(header, 3), [this.header(3), imm(15)]);
      locate(part(header, 5));
      return part(header);
    });
  }

  barrierPayload(): Operand {
    return this.once('barrierPayload', (at) => {
      const payload = zeroedGrf(at);
      const { countsBarrierThreads, barrierBits } = this.program.target;
      if (countsBarrierThreads) {
        if (barrierBits) at.scalar.mov(part(payload, 2), imm(barrierBits));
        // Every thread of the group both signals and waits, so its count goes in the top two bytes.
        const counts = view(part(payload, 2), { type: 'ub', offsetBytes: 2, strideBytes: 1 });
        at.channels(2).mov(counts, view(this.header(2), { type: 'ub', offsetBytes: 3 }));
      } else at.scalar.emit('and', part(payload, 2), [this.header(2), imm(0x7f000000)]);
      return part(payload);
    });
  }
}

/** A GRF as a channel for each dword. */
export const dwordsOf = (reg: Reg): Operand => view(part(reg), { strideBytes: 4 });

export function zeroedGrf(at: Cursor): Reg {
  const { grfDwords } = at.program.target;
  const reg = at.program.newReg({ kind: 'block', components: grfDwords, pinned: true });
  at.channels(grfDwords).mov(dwordsOf(reg), imm(0));
  return reg;
}
