import type { DataType } from '../../hardware/isa/operand.ts';
import type { Instr } from '../../nir/instr.ts';
import { type Operand, type Reg, retype, view } from '../ir/ir.ts';
import { laneMask } from './booleans.ts';
import type { Selector } from './selector.ts';

interface Copy {
  readonly phi: Instr;
  src: Operand;
}

/** A phi of 64 bits holds a double or an address, on a GPU that can move those whole. */
export const phiType = ({ bitSize }: Instr): DataType => (bitSize === 64 ? 'uq' : 'ud');

/**
 * Gives each phi its source number `index`, as if all at once: a phi is written only after every copy that reads it,
 * and a cycle is broken with a temporary.
 */
export function copyPhiSources(s: Selector, phis: Instr[], index: number): void {
  const bitsOf = (value: Instr): Operand => s.value(value, phiType(value));
  const pending = new Map<Reg, Copy>();
  const readers = new Map<Reg | null, Copy[]>();
  for (const phi of phis) {
    const dst = bitsOf(phi);
    const value = phi.srcs[index];
    if (value.op === 'undef') continue;
    const copy = { phi, src: phi.bitSize === 1 ? retype(laneMask(s, value), 'ud') : bitsOf(value) };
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
      s.builderFor(phi).mov(bitsOf(phi), src);
      pending.delete(reg);
      reg = src.reg;
      if (reg && waiting.has(reg)) waiting.set(reg, waiting.get(reg)! - 1);
    }
  };
  for (const reg of pending.keys()) copyChain(reg);
  for (const [reg, { phi }] of pending) {
    const saved = s.builderFor(phi).copy(bitsOf(phi), phiType(phi));
    for (const reader of readers.get(reg)!) reader.src = view(reader.src, { reg: saved.reg });
    waiting.set(reg, 0);
    copyChain(reg);
  }
  for (const phi of phis) if (phi.srcs[index].op === 'undef') s.builderFor(phi).emit('define', bitsOf(phi), []);
}
