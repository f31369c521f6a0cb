/** Accesses whose order matters: those that overlap within a work-item, and atomics that race between work-items. */

import { Arguments } from './arguments.ts';
import { OWN_BYTES } from './launch.ts';
import { FREE_START } from './memory.ts';
import { bitsOf, code, SCALARS, statement, times } from './syntax.ts';

const PATCH_BYTES = OWN_BYTES - 4 * FREE_START;
const BARRIER = 'barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);\n';

const freeBytesOf = (buffer, item) => `(${buffer} + (${item} + 1) * ${OWN_BYTES / 4} + ${FREE_START})`;

const ATOMIC_STORE = `#if __OPENCL_C_VERSION__ >= 300
#define STORE(space, cell, value) atomic_store_explicit((space atomic_ulong *)cell, value, memory_order_relaxed, memory_scope_work_group)
#else
#define STORE(space, cell, value) atom_xchg(cell, value)
#endif`;

export class Hazards extends Arguments {
  /** The ways to one run of bytes that the work-item owns, as `{ space, written, read }`. */
  patch() {
    const global = (written, read) => ({
      space: 'global',
      written: written.map((buffer) => freeBytesOf(buffer, 'gid')),
      read: read.map((buffer) => freeBytesOf(buffer, 'gid')),
    });
    const declared = (space, index) => {
      const length = PATCH_BYTES / 8;
      const start = `(patch + ${length} * ${index})`;
      this.declarations.push(statement`${space} ulong patch[${length * 40}];
for (uint k = 0; k < ${length}; k++) ${start}[k] = noise * u64 + k;`);
      this.results.push(...times(length, (i) => ['ulong', `${start}[${i}]`]));
      return { space, written: [start], read: [start] };
    };
    const twice = ['out', 'AGAIN(twin)'];
    return this.choose([
      [3, () => global(['out'], ['out'])],
      [3, () => global(twice, [...twice, 'AGAIN(view)'])],
      [2, () => declared('local', 'lid')],
      [1, () => declared('private', '(lid % 5)')],
    ]);
  }

  /** A load or store of `count` elements. LLVM cannot see into `vload` and `vstore`, and leaves them to us. */
  patchAccess({ space, written, read }, { isStore, type, index, count }) {
    const start = this.pick(isStore ? written : read);
    const at = `(${space} ${isStore ? '' : 'const '}${type} *)${start} + ${index}`;
    if (isStore) {
      const value = `(${type})(${this.pick(['noise', 'seen', 'a'])} + ${this.random(1000)})`;
      return count > 1
        ? statement`vstore${count}((${type}${count})(${value}), 0, ${at});`
        : statement`*(${at}) = ${value};`;
    }
    const sum = count > 1 ? times(count, (i) => `${2 * i + 1} * (ulong)vload${count}(0, ${at}).s${i}`) : [`*(${at})`];
    return statement`seen = seen * 31 + ${sum.join(' + ')};`;
  }

  /** Accesses of mixed widths, anywhere in a few words. */
  scatter() {
    const usualType = this.pick(SCALARS);
    const end = Math.min(this.pick([4, 6, 8]) * Math.max(bitsOf(usualType) / 8, 2), PATCH_BYTES) & -8;
    return times(5 + this.random(8), () => {
      const type = this.random(3) ? usualType : this.pick(SCALARS);
      const room = (8 * end) / bitsOf(type);
      const count = Math.min(this.pick([1, 1, 1, 2, 2, 3, 4]), room);
      return { isStore: this.random(2) === 0, type, index: this.random(room - count + 1), count };
    });
  }

  /** Stores that could merge take turns with loads that could, and each kind covers the same elements in its own order. */
  weave() {
    const type = this.pick(['uint', 'uint', 'int', 'ushort', 'ulong']);
    const length = Math.min(this.pick([4, 4, 6]), (8 * PATCH_BYTES) / bitsOf(type));
    const cover = (isStore, counts) => {
      const pieces = [];
      for (let index = 0; index < length; ) {
        const count = Math.min(this.pick(counts), length - index);
        pieces.splice(this.random(pieces.length + 1), 0, { isStore, type, index, count });
        index += count;
      }
      return pieces;
    };
    const [stores, loads] = [cover(true, [1, 2]), cover(false, [1, 2, 2, 2])];
    return times(length, (i) => [stores[i] ?? [], loads[i] ?? []]).flat(2);
  }

  addOverlaps() {
    const patch = this.patch();
    this.declare('ulong', 'seen', false);
    const burst = (accesses) => statement`${accesses.map((access) => this.patchAccess(patch, access))}`;
    this.declarations.push(burst(this.weave()), burst(this.scatter()));
    this.extraRows.push([3, () => burst(this.random(2) ? this.weave() : this.scatter())]);
  }

  /** What all work-items do to the cells `x` and `y`, and an outcome that is the same in any order. */
  contest(space, type) {
    const atomic = bitsOf(type) === 64 ? 'atom' : 'atomic';
    const value = () => this.of(type, 1);
    const commuting = () => `${atomic}_${this.pick(['add', 'sub', 'xor', 'and', 'or', 'min', 'max'])}`;
    const store = () => {
      this.globals.push(statement`${ATOMIC_STORE}`);
      return [code`if (lid == a % 37) STORE(${space}, x, 1UL << 32); else atom_add(x, 1UL);`, '*x >> 32'];
    };
    return this.choose([
      [3, () => [code`if (${this.condition(0)}) ${commuting()}(x, ${value()});`, '*x']],
      [2, () => [code`if (${this.condition(0)}) ${atomic}_xor(y, ${atomic}_inc(x) * (${type})40503);`, '*x ^ *y']],
      [2, () => [code`${atomic}_xor(y, ${atomic}_xchg(x, ${value()}));`, '*x ^ *y']],
      [
        1,
        () => [
          code`for (${type} guess = 0, found; (found = ${atomic}_cmpxchg(x, guess, guess ^ (${type})noise)) != guess; ) guess = found;`,
          '*x',
        ],
      ],
      [type === 'ulong' ? 3 : 0, store],
    ]);
  }

  race(groupSize) {
    const [space, type] = [
      this.pick(['local', 'local', 'global']),
      this.pick(['int', 'uint', 'long', 'ulong', 'ulong']),
    ];
    const [cells, got] = ['cells', 'got'].map((name) => name + this.declarations.length);
    this.declarations.push(statement`local ${type} ${cells}[2];`);
    this.declare(type, got, false);
    const [contest, outcome] = this.contest(space, type);
    const start = space === 'local' ? cells : freeBytesOf('out', `get_group_id(0) * ${groupSize}`);
    const reset = 'if (lid == 0) { *x = 5; *y = 0; }\n';
    return statement`{ volatile ${space} ${type} *x = (${space} ${type} *)${start}, *y = x + 1;
${reset}${BARRIER}${contest}\n${BARRIER}${got} ^= ${outcome};\n${BARRIER}${reset}}`;
  }
}
