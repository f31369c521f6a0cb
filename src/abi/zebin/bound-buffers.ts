/** The buffer arguments that a kernel reaches through its binding table. */

import type { BufferSurfaces } from '../../backend/launch-abi.ts';
import { loadPayload } from '../../backend/lower/load-payload.ts';
import type { KernelArg } from '../../kernel/kernel.ts';
import type { Builder } from '../../nir/builder.ts';
import type { Instr } from '../../nir/instr.ts';
import type { CrossThreadData } from './cross-thread-data.ts';
import { describeArgument } from './describe-arguments.ts';
import type { ZeKernel, ZePayloadArgument } from './ze-info.ts';

/** Well below the indices that mean something else. */
const MAX_SURFACES = 192;

const isBuffer = ({ addressSpace, image }: KernelArg): boolean =>
  !image && (addressSpace === 'global' || addressSpace === 'constant');

/** A surface starts at a multiple of four bytes, so only such a pointer can be its start. */
const isDwordAligned = ({ layout }: KernelArg): boolean => 'scalar' in layout && layout.size >= 4;

export class BoundBuffers implements BufferSurfaces {
  private readonly args: readonly KernelArg[];
  private readonly data: CrossThreadData;
  private readonly firstSurface: number;
  private readonly bound: { index: number; startsSurface: boolean }[] = [];

  constructor(args: readonly KernelArg[], data: CrossThreadData, firstSurface: number) {
    this.args = args;
    this.data = data;
    this.firstSurface = firstSurface;
  }

  private indexAt(offset: number): number {
    return this.args.findIndex((arg) => arg.offset === offset && isBuffer(arg));
  }

  isPointer(offset: number): boolean {
    return this.indexAt(offset) >= 0;
  }

  bind(offset: number, mayGoBack: boolean): number | undefined {
    const [index, surface] = [this.indexAt(offset), this.firstSurface + this.bound.length];
    if (surface >= MAX_SURFACES) return undefined;
    this.bound.push({ index, startsSurface: !mayGoBack && isDwordAligned(this.args[index]) });
    return surface;
  }

  /** Unless the kernel asks for `buffer_offset`, the runtime starts the surface at the pointer. */
  loadStart(b: Builder, surface: number): Instr {
    const { index, startsSurface } = this.bound[surface - this.firstSurface];
    return startsSurface
      ? b.int(0)
      : loadPayload(b, this.data.allot({ arg_type: 'buffer_offset', size: 4, arg_index: index }));
  }

  get payloadArguments(): ZePayloadArgument[] {
    return this.bound.map(({ index }) => ({
      ...describeArgument(this.args, index),
      offset: 0,
      size: 0,
      addrmode: 'stateful',
    }));
  }

  get tableEntries(): NonNullable<ZeKernel['binding_table_indices']> {
    return this.bound.map(({ index }, i) => ({ bti_value: this.firstSurface + i, arg_index: index }));
  }
}
