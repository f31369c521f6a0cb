/** One kernel of a SPIR-V module, down to machine code, for one GPU and one launch ABI. */

import { type CodeOptions, generateCode, type MachineCode } from '../backend/generate-code.ts';
import type { LaunchAbi, ThreadSetup } from '../backend/launch-abi.ts';
import { estimatePressure } from '../backend/lower/estimate-pressure.ts';
import { estimateWaits } from '../backend/lower/estimate-waits.ts';
import { looksUpPrivateTable, prefersPrivateRegisters } from '../backend/select/analyze-private-memory.ts';
import { maxThreadsAt, type Target, withLargeFile } from '../hardware/targets.ts';
import type { SimdWidth } from '../kernel/abi.ts';
import type { Binary } from '../kernel/binary.ts';
import type { KernelArg } from '../kernel/kernel.ts';
import { analyzeDivergence } from '../middle/opt/analyze-divergence.ts';
import { spirvToNir, type TranslatedKernel } from '../middle/spirv-to-nir/spirv-to-nir.ts';
import { cloneShader } from '../nir/clone.ts';
import { isVolatile } from '../nir/instr.ts';
import type { PassHooks } from '../nir/pass.ts';
import type { Shader, ShaderInfo } from '../nir/shader.ts';
import { hasInstr } from '../nir/walk.ts';
import type { SpirvModule } from '../spirv/module.ts';
import { InternalError, type SourcePosition, withPlace } from '../support/errors.ts';
import { flattenShader, lowerForTarget, prepareKernel } from './nir-stages.ts';
import { fitsInRegisters, groupSizeOf, simdWidths } from './simd-widths.ts';

export interface KernelOptions<Payload> extends PassHooks {
  target: Target;
  abi: LaunchAbi<Payload>;
  /** By default, the widest that needs no spills. */
  simd?: SimdWidth;
  /** Buffers may pass 4 GiB, so every access uses a 64-bit address. */
  largeBuffers?: boolean;
  /** 256 registers, where the GPU and the ABI have them. By default, only for a kernel that would otherwise spill. */
  largeFile?: boolean;
  stress?: CodeOptions['stress'];
}

export interface CompiledKernel<Payload = unknown> extends Pick<MachineCode, 'listing' | 'spillPosition'> {
  binary: Binary<Payload>;
  /** With the registers that the kernel got. */
  target: Target;
  /** The NIR before it is lowered for a width and an ABI, and as the back end received it. */
  prepared: Shader;
  lowered: Shader;
  /** The kernel's own place in the source. */
  position: SourcePosition;
}

/** Lowering learns more of an image than its type says. */
function withImageUses(args: KernelArg[], { images }: ShaderInfo): KernelArg[] {
  return images.reduce((all, { argIndex, ...image }) => all.with(argIndex, { ...all[argIndex], image }), args);
}

export function binaryOf<Payload>(
  { name, info, entry, constantData, globalData, stringData }: Shader,
  args: KernelArg[],
  setup: ThreadSetup<Payload>,
  { listing: _listing, spillPosition: _spillPosition, preambleBytes, ...machine }: MachineCode,
): Binary<Payload> {
  return {
    ...machine,
    name,
    platform: setup.target.platform,
    simd: setup.simd,
    segments: { constants: constantData, globals: globalData.bytes, strings: stringData },
    globalPointers: globalData.pointers,
    args: withImageUses(args, info),
    argsSize: info.argsSize,
    groupSize: info.workgroupSize,
    allowsRaggedGroups: info.allowsRaggedGroups,
    sharedBytes: info.sharedSize,
    usesVolatile: hasInstr(entry!.body, isVolatile),
    payload: setup.describePayload(preambleBytes),
  };
}

type Attempt = readonly [target: Target, simd: SimdWidth];

/** From the best to the last resort. Twice the registers halve the threads that hide latency, but spills cost more. */
function attemptsFor(info: ShaderInfo, { target, abi, simd, largeFile }: KernelOptions<unknown>): Attempt[] {
  const large = abi.allowsLargeFile && largeFile !== false ? withLargeFile(target) : undefined;
  const first = (largeFile && large) || target;
  const attempts = simdWidths(info, first, simd).map((width): Attempt => [first, width]);
  const [, narrowest] = attempts.at(-1)!;
  const canGrow = large && large !== first && groupSizeOf(info) <= narrowest * maxThreadsAt(narrowest, large);
  return canGrow ? [...attempts, [large, narrowest]] : attempts;
}

interface Lowering {
  readonly lowered: Shader;
  readonly setup: ThreadSetup;
  readonly pressure: number;
}

/** Whether registers should hold its private memory, and at this width are likely to. */
const holdsPrivateMemory = ({ lowered, setup: { target }, pressure }: Lowering, simd: SimdWidth): boolean =>
  prefersPrivateRegisters(lowered, target) && fitsInRegisters(pressure + lowered.info.scratchSize / 4, simd, target);

/** Twice the threads pay if each then has room for its table, or waits less than half as often. */
function isBetterAtHalfWidth(lowering: Lowering): boolean {
  const { lowered, setup, pressure } = lowering;
  const waitsAt = (simd: SimdWidth): number => estimateWaits(lowered, pressure, simd, setup.target);
  const gainsTable = !holdsPrivateMemory(lowering, 32) && holdsPrivateMemory(lowering, 16);
  return (gainsTable && looksUpPrivateTable(lowered, setup.target)) || waitsAt(32) > 2 * waitsAt(16);
}

/** Lowering frees some registers, as addresses shrink to offsets. */
const PRESSURE_LEFT_BY_LOWERING = 0.8;

function likeliestAttempt(prepared: Shader, attempts: Attempt[]): Attempt {
  if (attempts.length === 1) return attempts[0];
  analyzeDivergence(prepared.entry!);
  const pressure = PRESSURE_LEFT_BY_LOWERING * estimatePressure(prepared);
  const [, narrowest] = attempts.at(-1)!;
  return attempts.find(([target, simd]) => simd === narrowest || fitsInRegisters(pressure, simd, target))!;
}

/** Lowering depends on the width, so each attempt starts from a copy. The first to be lowered rules out others. */
function generateAtBestWidth<Payload>(
  { shader: prepared, args, position }: TranslatedKernel,
  options: KernelOptions<Payload>,
): CompiledKernel<Payload> {
  const lower = (attempt: Attempt) => {
    const lowered = cloneShader(prepared);
    const setup = options.abi.setUpThreads(lowered, args, ...attempt);
    lowerForTarget(lowered, setup, options);
    return { attempt, lowered, setup, pressure: estimatePressure(lowered) };
  };
  const attempts = attemptsFor(prepared.info, options);
  const first = lower(likeliestAttempt(prepared, attempts));
  let latest = first;
  for (const attempt of attempts) {
    const [target, simd] = attempt;
    const mayFit = (): boolean => simd === attempts.at(-1)![1] || fitsInRegisters(latest.pressure, simd, target);
    if (!mayFit()) continue;
    latest = attempt === first.attempt ? first : lower(attempt);
    const { lowered, setup } = latest;
    const allowSpills = attempt === attempts.at(-1);
    const mayHalve = simd === 32 && attempts.some(([, width]) => width === 16);
    if (!mayFit() || (mayHalve && isBetterAtHalfWidth(latest))) continue;
    // Registers for private memory are not worth spills.
    const machine =
      (holdsPrivateMemory(latest, simd) &&
        generateCode(lowered, setup, { ...options, allowSpills: false, privateRegisters: true })) ||
      generateCode(lowered, setup, { ...options, allowSpills });
    if (!machine) continue;
    const { listing, spillPosition } = machine;
    return {
      binary: binaryOf(lowered, args, setup, machine),
      target,
      prepared,
      lowered,
      position,
      listing,
      spillPosition,
    };
  }
  throw new InternalError(`no code was generated for ${prepared.name}`);
}

export function compileKernel<Payload>(
  module: SpirvModule,
  entry: string,
  options: KernelOptions<Payload>,
): CompiledKernel<Payload> {
  return compileTranslated(spirvToNir(module, entry, options.abi), options);
}

export function compileTranslated<Payload>(
  kernel: TranslatedKernel,
  options: KernelOptions<Payload>,
): CompiledKernel<Payload> {
  const { shader, position } = kernel;
  return withPlace(position, () => {
    flattenShader(shader, options, options.target);
    prepareKernel(shader, options.target, options.abi, options);
    return generateAtBestWidth(kernel, options);
  });
}
