import type { Instr } from '../../nir/instr.ts';
import { type Operand, type Reg, retype } from '../ir/ir.ts';
import { laneMask } from './booleans.ts';
import type { Selector } from './selector.ts';

interface Copy {
  readonly phi: Instr;
  src: Operand;
}

/**
 * Gives each phi its source number `index`, as if all at once: a phi is written only after every copy that reads it,
 * and a cycle is broken with a temporary.
 */
export function copyPhiSources(s: Selector, phis: Instr[], index: number): void {
  const pending = new Map<Reg, Copy>();
  const readers = new Map<Reg | null, Copy[]>();
  for (const phi of phis) {
    const dst = s.value(phi);
    const value = phi.srcs[index];
    if (value.op === 'undef') continue;
    const copy = { phi, src: phi.bitSize === 1 ? retype(laneMask(s, value), 'ud') : s.value(value) };
    if (copy.src.reg === dst.reg) continue;
    pending.set(dst.reg!, copy);
    readers
      .set(copy.src.reg, readers.get(copy.src.reg) ?? [])
      .get(copy.src.reg)!
      .push(copy);
  }

  const waiting = new Map([...pending.keys()].map((reg) => [reg, readers.get(reg)?.length ?? 0]));
  const copyChain = (start: Reg): void => {
    for (let reg: Reg | null = start; reg && pending.has(reg) && waiting.get(reg) === 0; ) {
      const { phi, src }: Copy = pending.get(reg)!;
      s.builderFor(phi).mov(s.value(phi), src);
      pending.delete(reg);
      reg = src.reg;
      if (reg && waiting.has(reg)) waiting.set(reg, waiting.get(reg)! - 1);
    }
  };
  for (const reg of pending.keys()) copyChain(reg);
  for (const [reg, { phi }] of pending) {
    const saved = s.builderFor(phi).copy(s.value(phi));
    for (const reader of readers.get(reg)!) reader.src = saved;
    waiting.set(reg, 0);
    copyChain(reg);
  }
  for (const phi of phis) if (phi.srcs[index].op === 'undef') s.builderFor(phi).emit('define', s.value(phi), []);
}
