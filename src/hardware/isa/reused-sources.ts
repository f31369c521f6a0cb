/** Wa_18035690555: when a product takes its second source from the instruction before it, and not from the register. */

import type { Target } from '../targets.ts';
import type { Instruction } from './instruction.ts';
import { sourceChannelBytes, strideOf, TYPE_BYTES } from './operand.ts';
import { executionPipe } from './pipes.ts';

const PRODUCT_STEPS: Partial<Record<Instruction['opcode'], string>> = {
  mul: 'first',
  mac: 'first',
  mach: 'last',
  macl: 'last',
};

/** Whether each channel of the second source lies where that of the destination does. */
function isSecondSourceFlat({ dst, srcs: [, src] }: Instruction): boolean {
  const strideBytes = (strideOf(src) ?? 0) * TYPE_BYTES[src.type];
  return strideBytes === dst.hstride * TYPE_BYTES[dst.type] && src.offsetBytes === dst.offsetBytes;
}

function secondSourceGrfs({ srcs: [, src], execSize }: Instruction, { grfBytes }: Target): number[] {
  if (src?.file !== 'grf') return [];
  return src.offsetBytes + sourceChannelBytes(src, execSize - 1) < grfBytes ? [src.reg] : [src.reg, src.reg + 1];
}

/** Whether instruction `index` is a product that would reuse what the integer pipe last read as a second source. */
export function reusesSecondSource(
  at: (index: number) => Instruction | undefined,
  index: number,
  target: Target,
): boolean {
  const isInteger = (each: Instruction): boolean => executionPipe(each, target) === 'int' && each.srcs.length > 0;
  const inst = at(index)!;
  const step = PRODUCT_STEPS[inst.opcode];
  if (!step || !isInteger(inst) || !isSecondSourceFlat(inst)) return false;
  let before = index - 1;
  while (before >= 0 && !isInteger(at(before)!)) before--;
  const previous = at(before);
  if (!previous || !secondSourceGrfs(previous, target).some((reg) => secondSourceGrfs(inst, target).includes(reg)))
    return false;
  const previousStep = PRODUCT_STEPS[previous.opcode];
  return previousStep ? previousStep === step && !isSecondSourceFlat(previous) : step === 'last';
}
