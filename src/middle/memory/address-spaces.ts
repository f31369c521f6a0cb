/** Works out where generic pointers point, and dispatches at run time on those that stay unknown. */

import { POINTER_TAG } from '../../kernel/abi.ts';
import type { Builder } from '../../nir/builder.ts';
import { type Instr, isBlockAccess, isVolatile, type MemoryMode, type VariableMode } from '../../nir/instr.ts';
import { rewrite } from '../../nir/rewrite.ts';
import type { NirFunction, Shader } from '../../nir/shader.ts';
import { forEachInstr } from '../../nir/walk.ts';

/** Sets of address spaces. Constant memory is the part of global memory that nothing writes. */
const SPACES: Record<MemoryMode, number> = {
  function_temp: 1,
  mem_shared: 2,
  mem_constant: 4,
  mem_global: 4 | 8,
  mem_generic: 15,
};
const UNKNOWN = SPACES.mem_generic;
const NARROWEST_FIRST: MemoryMode[] = ['mem_constant', 'mem_global', 'mem_shared', 'function_temp', 'mem_generic'];

/** For each 64-bit value, by id, the spaces that it may point to: none for null, and all for what is no known pointer. */
function analyzeSpaces(fn: NirFunction): Uint8Array {
  const spaces = new Uint8Array(fn.idCount);
  const values: Instr[] = [];
  forEachInstr(fn.body, (instr) => {
    if (instr.bitSize === 64) values.push(instr);
  });

  function spacesOf({ op, srcs, attrs }: Instr): number {
    switch (op) {
      case 'deref_var':
        return SPACES[attrs.variable!.mode];
      case 'deref_cast':
        return (attrs.mode !== 'mem_generic' && spaces[srcs[0].id] & SPACES[attrs.mode!]) || SPACES[attrs.mode!];
      case 'phi':
      case 'bcsel':
        return srcs.reduce((all, src) => all | spaces[src.id], 0);
      case 'isub':
        return srcs[1].isConst ? spaces[srcs[0].id] : UNKNOWN;
      case 'iadd': {
        // One source is the pointer and the other its offset.
        const [a, b] = [spaces[srcs[0].id], spaces[srcs[1].id]];
        if (a === 0 || b === 0) return a | b;
        return a === UNKNOWN ? b : b === UNKNOWN ? a : UNKNOWN;
      }
      default:
        return UNKNOWN;
    }
  }

  for (let changed = true; changed; ) {
    changed = false;
    for (const value of values) {
      const grown = spaces[value.id] | spacesOf(value);
      changed ||= grown !== spaces[value.id];
      spaces[value.id] = grown;
    }
  }
  return spaces;
}

const isAccess = ({ info }: Instr): boolean => info.space === 'pointer' && info.access !== null;

function narrowed(mode: MemoryMode, spaces: number, isPlainLoad: boolean): MemoryMode {
  if (spaces === 0 || spaces & ~SPACES[mode]) return mode;
  const narrowest = NARROWEST_FIRST.find((each) => (spaces & ~SPACES[each]) === 0)!;
  return narrowest === 'mem_constant' && !isPlainLoad && mode !== narrowest ? 'mem_global' : narrowest;
}

/** Gives each access the narrowest mode that its pointer allows, and answers `deref_mode_is` where it can. */
export function inferAddressSpaces(fn: NirFunction): boolean {
  const spaces = analyzeSpaces(fn);
  return rewrite(fn, (b, instr) => {
    const { op, srcs, attrs } = instr;
    if (op === 'deref_mode_is') {
      const [possible, asked] = [spaces[srcs[0].id], SPACES[attrs.mode!]];
      return possible && !(possible & asked) ? b.bool(false) : possible & ~asked ? undefined : b.bool(true);
    }
    if (!isAccess(instr)) return undefined;
    const mode = narrowed(attrs.mode!, spaces[srcs[0].id], op === 'load_deref' && !isVolatile(instr));
    const srcMode = attrs.srcMode && narrowed(attrs.srcMode, spaces[srcs[1].id], !isVolatile(instr));
    if (mode === attrs.mode && srcMode === attrs.srcMode) return undefined;
    instr.attrs = srcMode ? { ...attrs, mode, srcMode } : { ...attrs, mode };
    return instr;
  });
}

function pointsTo(b: Builder, address: Instr, mode: MemoryMode): Instr {
  const high = b.alu('unpack_64_2x32_split_y', address);
  if (mode === 'mem_shared') return b.alu('ieq', b.alu('ushr', high, 30), POINTER_TAG.local);
  if (mode === 'function_temp') return b.alu('ieq', b.alu('ushr', high, 30), POINTER_TAG.private);
  // Adding 01 to the tags 11 and 00 leaves the sign clear.
  return b.alu('ige', b.alu('iadd', high, 1 << 30), 0);
}

/** The spaces that an unknown pointer can point to. In a kernel, those are the ones that it has pointers into. */
function spacesInUse(fn: NirFunction, shader: Shader): number {
  let spaces = shader.entry ? SPACES.mem_global : UNKNOWN;
  forEachInstr(fn.body, ({ op, attrs }) => {
    if (op === 'deref_var') spaces |= SPACES[attrs.variable!.mode];
    if (op === 'deref_cast' && attrs.mode === 'mem_shared') spaces |= SPACES.mem_shared;
  });
  return spaces;
}

function dispatch(b: Builder, access: Instr, [mode, ...others]: VariableMode[]): Instr[] {
  const { op, srcs, attrs, bitSize, components } = access;
  const direct = (): Instr[] => {
    const result = b.emit(op, [...srcs], bitSize, components, { ...attrs, mode });
    return bitSize ? b.channels(result) : [];
  };
  if (others.length === 0) return direct();
  return b.ifElse(pointsTo(b, srcs[0], mode), direct, () => dispatch(b, access, others));
}

/** Leaves no generic access, `deref_mode_is` or `deref_cast`. Copies must be lowered already. */
export function lowerGenericPointers(fn: NirFunction, shader: Shader): boolean {
  const spaces = analyzeSpaces(fn);
  const inUse = spacesInUse(fn, shader);
  // Removing a cast changes the sources of what follows, so each access is looked at first.
  const modes = new Map<Instr, VariableMode[]>();
  forEachInstr(fn.body, (instr) => {
    if (!isAccess(instr) || instr.attrs.mode !== 'mem_generic') return;
    const possible = spaces[instr.srcs[0].id] & inUse || SPACES.mem_global;
    const all: VariableMode[] = ['mem_shared', 'function_temp', 'mem_global'];
    const isBlock = isBlockAccess(instr);
    modes.set(
      instr,
      all.filter((mode) => possible & SPACES[mode] && !(isBlock && mode === 'function_temp')),
    );
  });
  return rewrite(fn, (b, instr) => {
    if (instr.op === 'deref_cast') return instr.srcs[0];
    if (instr.op === 'deref_mode_is') return pointsTo(b, instr.srcs[0], instr.attrs.mode!);
    if (!modes.has(instr)) return undefined;
    const results = dispatch(b, instr, modes.get(instr)!.length > 0 ? modes.get(instr)! : ['function_temp']);
    return instr.bitSize ? b.vec(results) : null;
  });
}
