/**
 * All lanes give a block access the same address, even where divergence cannot show it. So arithmetic that serves only
 * such addresses is done once, on the first lane's values. The function must be in loop-closed form: a lane's values
 * then come from a place that all lanes passed together.
 */

import { analyzeDivergence } from '../../middle/opt/analyze-divergence.ts';
import { type Instr, isBlockAccess } from '../../nir/instr.ts';
import { rewrite } from '../../nir/rewrite.ts';
import type { NirFunction } from '../../nir/shader.ts';
import { countUses, forEachInstr } from '../../nir/walk.ts';

const isDword = ({ bitSize, components }: Instr): boolean => bitSize === 32 && components === 1;

function isArithmetic(instr: Instr): boolean {
  const { op, info, srcs, divergent } = instr;
  const makesAddress = info.alu?.kind === 'joinHalves' || op === 'offset_address' || op === 'offset_address_signed';
  return (
    divergent && (makesAddress || (!!info.alu && isDword(instr))) && srcs.every((src) => !src.divergent || isDword(src))
  );
}

export function optBlockAddresses(fn: NirFunction): boolean {
  const work: Instr[] = [];
  forEachInstr(fn.body, (instr) => {
    if (isBlockAccess(instr)) work.push(instr.srcs.at(-1)!);
  });
  if (work.length === 0) return false;

  analyzeDivergence(fn);
  const otherUses = countUses(fn);
  const once = new Set<Instr>();
  for (let value = work.pop(); value; value = work.pop()) {
    if (!isArithmetic(value) || --otherUses[value.id] > 0) continue;
    once.add(value);
    work.push(...value.srcs);
  }
  return rewrite(fn, (b, instr) => {
    if (!once.has(instr)) return undefined;
    instr.srcs = instr.srcs.map((src) =>
      src.divergent && !once.has(src) ? b.intrinsic('read_first_invocation', [src], undefined, 32) : src,
    );
    return instr;
  });
}
