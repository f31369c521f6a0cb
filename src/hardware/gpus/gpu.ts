import type { SimdWidth } from '../../kernel/abi.ts';
import type { Encoding } from '../isa/encoding/encoding.ts';
import type { ExecutionPipe } from '../isa/swsb.ts';
import type { Latencies } from '../latencies.ts';
import type { MemoryPort } from '../memory-port.ts';
import type { RegisterFile } from '../register-file.ts';
import type { Errata } from './errata.ts';

/** What a GPU can do. Code asks for a capability by name; only this folder knows which GPU has it. */
export interface Gpu extends RegisterFile {
  /** The graphics version times ten. It names the default symbol prefix. */
  readonly verx10: 120 | 125 | 200;
  readonly encoding: Encoding;
  /** The lanes that a thread may have, narrowest first. */
  readonly simdWidths: readonly SimdWidth[];
  /** Messages to memory have the descriptors of the load/store cache; otherwise those of the data ports. */
  readonly hasLsc: boolean;
  readonly port: MemoryPort;
  readonly latencies: Latencies;
  /** The scoreboard's tokens. */
  readonly tokenCount: number;
  /** Even the message that ends the thread takes one. */
  readonly endTakesToken: boolean;
  /** Push data arrives in registers from r1 on; otherwise the code loads it itself. */
  readonly pushesRegisters: boolean;
  /** A barrier message counts the group's threads; otherwise it names a barrier that the hardware assigned. */
  readonly countsBarrierThreads: boolean;
  /** What else a barrier message holds: on Xe2, that only threads which have not ended count. */
  readonly barrierBits: number;
  /** Integer and float instructions run in separate pipes, which a scoreboard distance must name. */
  readonly hasSplitPipes: boolean;
  /** What the offset of a three-source destination in its register must be a multiple of. */
  readonly ternaryDstAlignBytes: number;
  /** A load can be told to pass the L1 cache by. Otherwise only an atomic is sure to. */
  readonly hasUncachedLoads: boolean;
  /** The in-order pipes. Without one of its own, math runs out of order and takes a token. */
  readonly pipes: readonly ExecutionPipe[];
  /** 64-bit integers can be moved, added and shifted. */
  readonly hasInt64: boolean;
  /** Doubles run in the `long` pipe, or without one slowly, out of order, in the math unit. */
  readonly hasDoubles: boolean;
  /** Otherwise an integer narrower than a dword can be packed only from certain strides and offsets. */
  readonly hasByteCrossbar: boolean;
  /** `vf`: an immediate of four small floats. */
  readonly hasVectorFloats: boolean;
  /** The math unit divides 32-bit integers. */
  readonly hasIntegerDivision: boolean;
  readonly hasAdd3: boolean;
  /** `bfn`: any Boolean function of three operands. */
  readonly hasBfn: boolean;
  /** `dpas`, on as many lanes as a register has dwords. */
  readonly hasMatrixUnit: boolean;
  /** A bit of `cr0` says whether the matrix unit keeps denormal bfloats. */
  readonly hasBfloatDenormalMode: boolean;
  /** Atomic addition of floats in global memory. No GPU here has it in shared memory. */
  readonly hasGlobalFloatAtomicAdd: boolean;
  /** The bits of `sr0.0` that tell threads apart. A group's threads all lie in one subslice, which `msg0` names. */
  readonly threadIdMask: number;
  readonly maxThreadsPerGroup: number;
  /** The threads that share one shared memory. */
  readonly threadsPerSubslice: number;
  /** The work-items of a group whose threads have fewer than 32 lanes. */
  readonly maxNarrowGroupSize: number;
  /** What changes when a kernel asks for twice the registers, which halves the threads of each EU. Null if it cannot. */
  readonly largeFile: Pick<Gpu, 'grfCount' | 'maxNarrowGroupSize' | 'threadsPerSubslice' | 'tokenCount'> | null;
  readonly maxSharedBytes: number;
  /** The sizes of shared memory that a work-group can be given. */
  readonly sharedKibSteps: readonly number[];
  /** For each thread. On Gfx12.5 it is the pitch of a surface, which has 18 bits. */
  readonly maxScratchBytes: number;
  readonly errata: Errata;
}
