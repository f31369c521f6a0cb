/** Puts a probe before each load, store, atomic and copy, and carries origins to memory and back. */

import type { ProbedAccess } from '../../kernel/probes.ts';
import type { Builder } from '../../nir/builder.ts';
import {
  ACCESS,
  type Attrs,
  alignmentOf,
  type Instr,
  isBlockAccess,
  isVolatile,
  type MemoryMode,
} from '../../nir/instr.ts';
import type { NirFunction } from '../../nir/shader.ts';
import { forEachInstr } from '../../nir/walk.ts';
import { analyzeVariableAddresses } from '../memory/variable-addresses.ts';
import { systemValue } from '../spirv-to-nir/instructions/built-in-values.ts';
import { mayLoadUnset, type Origins } from './origins.ts';
import type { Prober } from './prober.ts';
import { SPACES, type VariableTable } from './variable-table.ts';

/** The hardware takes any vector that is aligned to a dword. */
const MAX_ALIGN_BYTES = 4;
const DIGEST_FACTOR = 0x9e37_79b1;

/** The loads that only guess what a compare-and-swap will find. */
function analyzeGuesses(fn: NirFunction): Set<Instr> {
  const guesses = new Set<Instr>();
  forEachInstr(fn.body, ({ op, srcs }) => {
    if (op === 'deref_atomic_swap') guesses.add(srcs[1]);
  });
  for (const { op, srcs } of guesses) if (op === 'phi') for (const src of srcs) guesses.add(src);
  return guesses;
}

/** With these, an access is neither merged with another nor moved before its probe. */
const pinned = ({ attrs }: Instr): Attrs => ({ ...attrs, access: (attrs.access ?? 0) | ACCESS.volatile });

/** Equal for equal values, and for one dword or less only for those. */
function digestOf(b: Builder, scalars: Instr[]): Instr {
  const dwords = scalars.flatMap((scalar) => (scalar.op === 'undef' ? [] : b.repack([scalar], 32)));
  return dwords.reduce((digest, dword) => b.alu('iadd', b.alu('imul', digest, DIGEST_FACTOR), dword), b.int(0));
}

/** Components that one probe stands for. They lie side by side, which those of a sub-group block do not. */
function partsOf(b: Builder, access: Instr, { bitSize, components }: Instr): [address: Instr, components: number[]][] {
  const all = Array.from({ length: components }, (_, i) => i);
  if (!isBlockAccess(access)) return [[access.srcs[0], all]];
  const [lane, width] = [systemValue(b, 'load_subgroup_invocation'), systemValue(b, 'load_subgroup_size')];
  return all.map((component) => {
    const offset = b.alu('imul', b.alu('iadd', lane, b.alu('imul', width, component)), bitSize / 8);
    return [b.alu('iadd', access.srcs[0], b.u2u(offset, 64)), [component]];
  });
}

export class AccessProber {
  private readonly prober: Prober;
  private readonly origins: Origins;
  private readonly guesses: Set<Instr>;
  /** For each access, the variable in global or constant memory that each of its sources is known to point into. */
  private readonly untagged = new Map<Instr, (number | undefined)[]>();

  constructor(fn: NirFunction, prober: Prober, origins: Origins, variables: VariableTable) {
    this.prober = prober;
    this.origins = origins;
    this.guesses = analyzeGuesses(fn);
    const addresses = analyzeVariableAddresses(fn);
    const variableAt = (pointer: Instr): number | undefined => {
      const { variable, viaInteger } = addresses.get(pointer) ?? {};
      return variable?.initializer && !viaInteger ? variables.numberOf(variable) : undefined;
    };
    forEachInstr(fn.body, (instr) => {
      if (instr.info.access) this.untagged.set(instr, instr.srcs.map(variableAt));
    });
  }

  /** Returns what replaces the access, if anything does. */
  probe(b: Builder, access: Instr): Instr | undefined {
    const { info } = access;
    let result: Instr | undefined;
    if (info.access === 'copy') this.copy(b, access);
    else if (info.access === 'atomic') this.update(b, access);
    else if (access.bitSize === 0) this.write(b, access);
    else result = this.read(b, access);
    access.attrs = pinned(access);
    return result;
  }

  private side(access: Instr, src: number, mode: MemoryMode, alignBytes: number): ProbedAccess {
    const variable = this.untagged.get(access)![src];
    return { space: SPACES[mode], variable, alignBytes: Math.min(alignBytes, MAX_ALIGN_BYTES) };
  }

  private shape(access: Instr, { bitSize }: Instr, components: number) {
    const side = this.side(
      access,
      0,
      access.attrs.mode!,
      Math.min(alignmentOf(access.attrs), isBlockAccess(access) ? bitSize / 8 : Infinity),
    );
    return { ...side, componentBytes: bitSize / 8, components };
  }

  private copy(b: Builder, copy: Instr): void {
    const { mode, alignMul = 1, srcMode, srcAlignMul = 1 } = copy.attrs;
    const [target, source] = [this.side(copy, 0, mode!, alignMul), this.side(copy, 1, srcMode!, srcAlignMul)];
    this.prober.send(b, { event: 'copy', target, source }, copy.srcs);
  }

  private update(b: Builder, atomic: Instr): void {
    // An exchange may be the first to set its target.
    const event = atomic.attrs.atomicOp === 'xchg' ? 'write' : 'update';
    const operands = event === 'write' ? [b.int(0), b.int(0)] : [];
    this.prober.send(b, { event, ...this.shape(atomic, atomic, 1), isAtomic: true }, [atomic.srcs[0], ...operands]);
  }

  private write(b: Builder, store: Instr): void {
    const value = store.srcs[1];
    const [scalars, origins] = [b.channels(value), this.origins.of(value)];
    const isAtomic = ((store.attrs.access ?? 0) & ACCESS.coherent) !== 0;
    for (const [address, components] of partsOf(b, store, value)) {
      const digest = digestOf(b, store.attrs.mode === 'function_temp' ? [] : components.map((i) => scalars[i]));
      const unset = components.reduce(
        (word, i, bit) => b.alu('ior', word, b.alu('ishl', b.alu('umin', origins[i], 1), 16 + bit)),
        this.origins.ofAny(b, [value]) ?? b.int(0),
      );
      const shape = this.shape(store, value, components.length);
      this.prober.send(b, { event: 'write', ...shape, isAtomic }, [address, digest, unset]);
    }
  }

  private read(b: Builder, load: Instr): Instr | undefined {
    const isAtomic = isVolatile(load) || this.guesses.has(load);
    const origins = partsOf(b, load, load).flatMap(([address, components]) => {
      this.prober.send(b, { event: 'read', ...this.shape(load, load, components.length), isAtomic }, [address]);
      if (!mayLoadUnset(load)) return [];
      const word = this.prober.reply(b);
      const isUnset = (bit: number): Instr => b.alu('ine', b.alu('iand', word, 1 << (16 + bit)), 0);
      return components.map((_, bit) => b.alu('bcsel', isUnset(bit), b.alu('iand', word, 0xffff), 0));
    });
    if (origins.length === 0) return undefined;
    // Junk would soon lead out of bounds, before the race that left the value unset has shown.
    const loaded = b.channels(b.emit(load.op, load.srcs, load.bitSize, load.components, pinned(load)));
    const result = b.vec(loaded.map((scalar, i) => b.alu('bcsel', b.alu('ieq', origins[i], 0), scalar, 0)));
    this.origins.set(result, origins);
    return result;
  }
}
