/** All that the back end knows of a launch ABI. Each folder of src/abi implements it. */

import type { Target } from '../hardware/targets.ts';
import type { SimdWidth } from '../kernel/abi.ts';
import type { KernelArg } from '../kernel/kernel.ts';
import type { Builder } from '../nir/builder.ts';
import type { Instr } from '../nir/instr.ts';
import type { Pass } from '../nir/pass.ts';
import type { Shader } from '../nir/shader.ts';
import type { Cursor } from './ir/builder.ts';
import type { Operand, Program } from './ir/ir.ts';

/** Facts of a launch that all its threads share. Each has three axes, but `workDim`. */
export type SystemValue = 'groupCount' | 'localSize' | 'globalOffset' | 'workDim';
/** The same, for an ABI that allows ragged groups. `localSize` is then that of the thread's own group. */
export type RaggedValue = 'enqueuedLocalSize' | 'globalSize';

/** What the finished NIR reads of a thread's inputs. */
export interface InputReads {
  /** The dwords that `load_uniform` names, in ascending order. */
  readonly dwords: readonly number[];
  readonly threadIndex: boolean;
  /** How many axes of the given local ids, from x on. */
  readonly localIdAxes: number;
}

/** Where those are, once the thread's first instructions have run. */
export interface InputRegisters {
  /** By dword. */
  readonly uniforms: readonly Operand[];
  /** By axis: a word for each lane. */
  readonly localIds: readonly Operand[];
  /** For launches that do not supply all of these: code that makes up for that, and then runs into the rest. */
  readonly preamble?: Program;
  threadIndex(at: Cursor): Operand;
}

/** Surfaces for buffer arguments, which are named by their offset. */
export interface BufferSurfaces {
  isPointer(offset: number): boolean;
  /** Its index in the binding table, if there is room. `mayGoBack`: an access may lie before the pointer. */
  bind(offset: number, mayGoBack: boolean): number | undefined;
  /** The pointer's offset in its surface. */
  loadStart(b: Builder, surface: number): Instr;
}

/** How the threads of one kernel start, on one GPU and at one width. */
export interface ThreadSetup<Payload = unknown> {
  readonly target: Target;
  readonly simd: SimdWidth;
  /** Local ids come with the thread. Otherwise they are derived from its index in the group. */
  readonly givesLocalIds: boolean;
  /** That index comes with the thread. Otherwise it is derived from the given ids of the first lane. */
  readonly givesThreadIndex: boolean;
  /** The given ids may run through the group in tiles, and not row by row. */
  readonly mayTileLocalIds: boolean;
  /** Present if the ABI has a binding table. */
  readonly buffers?: BufferSurfaces;
  /** A 32-bit value, made of `load_uniform`s. */
  loadSystemValue(b: Builder, value: SystemValue, axis: number): Instr;
  /** Present if the ABI allows ragged groups. */
  loadRaggedValue?(b: Builder, value: RaggedValue, axis: number): Instr;
  /** Present if the ABI's passes leave `load_runtime_value`s. */
  loadRuntimeValue?(b: Builder, item: string, index: number): Instr;
  /** The dword at `offset` in the arguments, which are laid out as `KernelArg` says. */
  loadArgument(b: Builder, offset: number): Instr;
  /** Emits the first instructions, and settles the payload. */
  startThread(at: Cursor, reads: InputReads): InputRegisters;
  /** Valid after `startThread`. `preambleBytes` is where the code after the preamble starts. */
  describePayload(preambleBytes: number): Payload;
}

export interface LaunchAbi<Payload = unknown> {
  /** They lower or refuse what needs a runtime's help: images, `printf` and writable program-scope variables. */
  readonly runtimePasses: Record<string, Pass>;
  readonly allowsRaggedGroups: boolean;
  /** A kernel can tell the driver that it needs 256 registers. */
  readonly allowsLargeFile: boolean;
  /** No launch has a global id past 32 bits. */
  readonly hasNarrowIds: boolean;
  setUpThreads(shader: Shader, args: readonly KernelArg[], target: Target, simd: SimdWidth): ThreadSetup<Payload>;
}
