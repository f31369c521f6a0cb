/** How a generated kernel uses global, constant and local memory. No two work-items race here. */

import { INPUT_BYTES, OWN_BYTES } from './launch.ts';
import { bitsOf, code, SCALARS, statement, times } from './syntax.ts';
import { Variables } from './variables.ts';

/** Dwords at the start of a work-item's part of the output. Then come a cell for its own atomics, and free stores. */
export const HASHES = 4;
export const FREE_START = HASHES + 4;
/** Their order does not matter, so all work-items may share a cell for each. */
const COMMUTING_ATOMICS = ['add', 'xor', 'min', 'max', 'or'];
const SIZES = ['get_num_groups(0)', 'get_local_size(0)', 'get_group_id(0)', 'get_global_size(0)'];
const IDS = ['gid', 'lid', 'noise', 'noise', '(uint)get_global_id(0)', '(uint)get_local_id(1)'];
export const BARRIER = 'barrier(CLK_LOCAL_MEM_FENCE);\n';

export class Memory extends Variables {
  addInputs() {
    const readOnly = { isWritable: false, isUniform: true };
    const uniforms = [
      ['uint', 'a'],
      ['long', 'b'],
      ['short', 'c'],
      ['uchar4', 'd'],
      ...SIZES.map((size) => ['uint', `(uint)${size}`]),
    ];
    for (const [type, text] of uniforms) this.places.push({ type, ...readOnly, text: () => text });
    for (const text of IDS) this.places.push({ type: 'uint', text: () => text });
    for (const type of times(2, () => this.pick(SCALARS))) {
      const length = (8 * INPUT_BYTES) / bitsOf(type);
      const [input, count] = [`((global const ${type} *)in)`, this.pick([2, 3, 4, 4, 8])];
      this.indexed(type, length, (i) => code`${input}[${i}]`, readOnly);
      this.indexed(type + count, length - count, (i) => code`vload${count}(0, ${input} + ${i})`, readOnly);
      // What real kernels do: neighbours of an id, and offsets of either sign.
      const id = this.pick(['gid', '(int)lid', 'get_global_id(0)']);
      this.places.push({ type, text: () => `${input}[${id} + ${this.random(4)}]` });
      this.indexed(type, 100, (i) => code`(${input} + 110)[(int)(${i}) - 100 - ${this.random(4)}]`, readOnly);
    }
    if (this.random(3)) return;
    const [type, length] = [this.scalarType(), 3 + this.random(20)];
    this.globals.push(statement`constant ${type} TABLE[] = { ${times(length, () => this.literal(type)).join(', ')} };`);
    this.indexed(type, length, (i) => code`TABLE[${i}]`, readOnly);
  }

  /** Two views of the same bytes, so that a load may not pass a store of another type. */
  addGlobalStores() {
    for (const type of times(2, () => this.pick(SCALARS))) {
      const length = ((OWN_BYTES - 4 * FREE_START) * 8) / bitsOf(type);
      const [start, count] = [`((global ${type} *)(own + ${FREE_START}))`, this.pick([2, 3])];
      const at = () => this.index(length - count + 1);
      this.indexed(type, length, (i) => code`${start}[${i}]`);
      this.extraRows.push([1, () => statement`vstore${count}(${this.of(type + count, 1)}, 0, ${start} + ${at()});`]);
    }
  }

  /** Cells that all share, and cells that one work-item owns, whose old values are therefore known. */
  addAtomics() {
    const shared = () => {
      const cell = this.random(COMMUTING_ATOMICS.length + 2);
      if (cell < COMMUTING_ATOMICS.length)
        return statement`atomic_${COMMUTING_ATOMICS[cell]}(out + ${cell}, ${this.of('uint', 1)});`;
      if (this.random(2)) return statement`atomic_${this.pick(['inc', 'dec'])}(out + 7);`;
      return statement`atom_add((global ulong *)out + 4, ${this.of('ulong', 1)});`;
    };
    const owned = () => {
      const type = this.pick(['int', 'uint']);
      const cell = this.random(2) ? `(global ${type} *)own + ${HASHES}` : `(local ${type} *)lent + lid`;
      if (this.random(5) === 0)
        return statement`old ^= atomic_cmpxchg(${cell}, ${this.of(type, 0)} & 1, ${this.of(type, 1)});`;
      return statement`old += atomic_${this.pick([...COMMUTING_ATOMICS, 'sub', 'and', 'xchg'])}(${cell}, ${this.of(type, 1)});`;
    };
    this.declare('uint', 'old', false);
    this.extraRows.push([1, shared], [2, owned]);
  }

  addLocalCell() {
    this.places.push({ type: 'uint', isWritable: true, text: () => 'lent[lid]' });
    this.results.push(['uint', 'lent[lid]']);
  }

  /** Oclgrind has no generic pointers, so it gets the same effect from branches. */
  addGenericPointer() {
    const cells = ['near', 'lent[lid]', `own[${HASHES + 1}]`];
    this.declare('uint', 'near', false);
    this.globals.push(statement`#ifdef __opencl_c_generic_address_space
#define BUMP(k, v) *((k) == 0 ? (uint *)&${cells[0]} : (k) == 1 ? (uint *)&${cells[1]} : (uint *)&${cells[2]}) += (v)
#else
#define BUMP(k, v) if ((k) == 0) ${cells[0]} += (v); else if ((k) == 1) ${cells[1]} += (v); else ${cells[2]} += (v)
#endif`);
    this.extraRows.push([2, () => statement`{ BUMP(${this.index(3)}, ${this.of('uint', 0)}); }`]);
  }

  /** Every work-item publishes a value, and then reads another's. */
  exchange(groupSize) {
    const type = this.random(4) ? this.scalarType() : this.vectorType();
    const [tile, got] = ['tile', 'got'].map((name) => name + this.declarations.length);
    this.declarations.push(statement`local ${type} ${tile}[${groupSize}];`);
    const [published, index] = [this.of(type, 1), this.index(groupSize)];
    this.declare(type, got, false);
    const once = code`${tile}[lid] = ${published};\n${BARRIER}${got} ^= ${tile}[${index}];\n${BARRIER}`;
    const round = this.counter();
    return this.choose([
      [2, () => statement`${once}`],
      [1, () => statement`if ((a + get_group_id(0)) % 3) {\n${once}}`],
      [2, () => statement`for (${round} = 0; ${round} < a % 3 + 1; ${round}++) {\n${once}${this.any(1, false)}}`],
    ]);
  }
}
