/** How Intel's runtime launches a kernel of a zebin. */

import { type Target, withLargeFile } from '../../hardware/targets.ts';
import type { ZebinKernel } from '../../kernel/zebin-kernel.ts';
import { checkFields, checkPlatform, isDeclaredArg, isListOf } from '../../launch/check-fields.ts';
import { LaunchError } from '../../launch/errors.ts';
import type { Executable } from '../../launch/executable.ts';
import { classOf } from '../../launch/values.ts';
import { alignUp } from '../../support/align-up.ts';
import { SECTION } from './format.ts';
import { readArguments } from './read-arguments.ts';
import { damaged, readSections, type Section } from './read-elf.ts';
import { readPayload } from './read-payload.ts';
import { readSegments } from './read-segments.ts';
import { readZeInfo } from './read-ze-info.ts';
import { selectPlatform } from './select-platform.ts';
import { inlineBytesOf, startThreads } from './start-threads.ts';
import type { ZeKernel, ZeMemoryBuffer } from './ze-info.ts';

const PAYLOAD_ALIGNMENT = 32;
const PAGE_BYTES = 4096;
const MIN_SCRATCH_BYTES = 1024;

function allowsRaggedGroups(sections: Section[]): boolean {
  const options = new TextDecoder().decode(sections.find(({ name }) => name === SECTION.buildOptions)?.bytes);
  return Number(/-cl-std=CL(\d)/.exec(options)?.[1]) >= 2 && !options.includes('-cl-uniform-work-group-size');
}

function memoryOf({ execution_env, per_thread_memory_buffers: buffers = [] }: ZeKernel, target: Target) {
  const bytesOf = ({ size, is_simt_thread }: ZeMemoryBuffer) => size * (is_simt_thread ? execution_env.simd_size : 1);
  const total = (wanted: string) => Math.max(0, ...buffers.filter(({ type }) => type === wanted).map(bytesOf));
  const scratch = total('scratch') && 2 ** Math.ceil(Math.log2(Math.max(total('scratch'), MIN_SCRATCH_BYTES)));
  if (scratch > target.maxScratchBytes)
    throw new LaunchError(`the kernel needs more scratch than ${target.platform} has`);
  return {
    scratchBytesPerThread: scratch,
    privateBytesPerThread: total('global'),
    sharedBytes: execution_env.slm_size ?? 0,
  };
}

function checkSupported({ name, execution_env, per_thread_memory_buffers = [] }: ZeKernel, target: Target): void {
  const [feature] =
    Object.entries({
      'calls through a stack': execution_env.has_stack_calls,
      [`${execution_env.grf_count} registers`]: (execution_env.grf_count ?? 0) > target.grfCount,
      'a second scratch space': per_thread_memory_buffers.some(({ slot }) => slot),
    }).find(([, isUsed]) => isUsed) ?? [];
  if (feature) throw new LaunchError(`kernel ${name} uses ${feature}, which is not supported`);
}

function readExecutable(zebin: Uint8Array, name: string, gpu: Target): Executable {
  const sections = readSections(selectPlatform(zebin, gpu.platform));
  const info = readZeInfo(sections);
  const kernel = info.kernels.find((each) => String(each.name) === name);
  const text = sections.find((section) => section.name === SECTION.textPrefix + name);
  if (!kernel || !text) throw new LaunchError(`the zebin has no kernel ${name}`);
  const target = ((kernel.execution_env.grf_count ?? 0) > gpu.grfCount && withLargeFile(gpu)) || gpu;
  checkSupported(kernel, target);
  const { simd_size: simd, required_work_group_size: required, barrier_count: barriers = 0 } = kernel.execution_env;
  const ends = (kernel.payload_arguments ?? []).map(({ offset, size }) => offset + size);
  const inlineBytes = inlineBytesOf(kernel, target);
  const payloadBytes = alignUp(Math.max(inlineBytes, ...ends), PAYLOAD_ALIGNMENT);
  const pushedBytes = target.pushesRegisters
    ? payloadBytes + (kernel.per_thread_payload_arguments?.[0]?.size ?? target.grfBytes)
    : 0;
  if (pushedBytes > (target.grfCount - 1) * target.grfBytes) throw damaged('its payload does not fit in the registers');
  return {
    target,
    args: readArguments(info, kernel),
    requiredLocal: required?.[0] ? required : undefined,
    allowsRaggedGroups: allowsRaggedGroups(sections),
    hasNarrowIds: true,
    code: text.bytes,
    programs: [{ simd, entry: 0, spills: false }],
    dataAlignment: PAGE_BYTES,
    payloadBytes,
    ...readSegments(sections, text, payloadBytes - inlineBytes),
    ...readPayload(kernel),
    ...memoryOf(kernel, target),
    hasBarrier: barriers > 0,
    startThreads: (payload, local) => startThreads(kernel, target, payload, local),
  };
}

const known = new WeakMap<Uint8Array, { copy: Uint8Array; executables: Map<string, Executable> }>();

/** Parsing takes longer than many a launch, so it is only done again when the bytes have changed. */
function cachedExecutable(zebin: Uint8Array, name: string, target: Target): Executable {
  const last = known.get(zebin)?.copy;
  if (last?.length !== zebin.length || last.some((byte, i) => byte !== zebin[i])) {
    known.set(zebin, { copy: new Uint8Array(zebin), executables: new Map() });
  }
  const { copy, executables } = known.get(zebin)!;
  const key = `${target.platform} ${name}`;
  if (!executables.has(key)) executables.set(key, readExecutable(copy, name, target));
  return executables.get(key)!;
}

/** `platform` picks among the kernel's own, of which the first is the default. */
export function toExecutable(kernel: ZebinKernel, platform?: string): Executable {
  const { name, zebin, args } = kernel;
  checkFields({
    name: typeof name === 'string',
    platform: typeof kernel.platform === 'string',
    zebin: classOf(zebin) === 'Uint8Array',
    args: isListOf(args, isDeclaredArg),
  });
  const executable = cachedExecutable(zebin, name, checkPlatform(platform ?? kernel.platform.split(',')[0]));
  checkFields({ args: args.length >= executable.args.length });
  // The compiler knows more of the arguments than the file says.
  return { ...executable, args };
}
