import type { Target } from '../../hardware/targets.ts';
import { type Instr, loadsMemory } from '../../nir/instr.ts';
import type { Shader } from '../../nir/shader.ts';
import { forEachBlock } from '../../nir/walk.ts';

/** Fewer vectors are mostly the kernel's whole input, and then count as pressure already. */
const MIN_LOADS = 5;
/** What the scheduler does not give to loads. */
const KEPT_GRFS = 12;
const ADDRESS_DWORDS = 2;

const loadsByLane = (instr: Instr): boolean => instr.divergent && (loadsMemory(instr) || instr.op === 'image_sample');

/** How often a thread waits for memory in blocks that load only vectors, as only so many fit beside `pressure`. */
export function estimateWaits({ entry }: Shader, pressure: number, simd: number, target: Target): number {
  const room = Math.max(0, ((target.grfCount - KEPT_GRFS) * target.grfDwords) / simd - pressure);
  let waits = 0;
  forEachBlock(entry!.body, ({ instrs }) => {
    const loads = instrs.filter(loadsByLane);
    if (loads.length < MIN_LOADS || loads.some(({ components }) => components < 3)) return;
    const atOnce = 1 + Math.floor(room / (loads[0].components + ADDRESS_DWORDS));
    waits += Math.ceil(loads.length / atOnce);
  });
  return waits;
}
