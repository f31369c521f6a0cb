/** Makes a well-defined kernel from a seed. */

import { seededRandom } from '../../src/sim/random.ts';
import { ARGUMENT_TYPES } from './arguments.ts';
import { Hazards } from './hazards.ts';
import { INPUT_BYTES, launchOf, OWN_BYTES } from './launch.ts';
import { HASHES } from './memory.ts';
import { bitsOf, code, lengthOf, render, statement, times } from './syntax.ts';
import { counterDeclarations } from './variables.ts';

class KernelWriter extends Hazards {
  hashes() {
    const results = [...this.results, ...this.counters.filter(() => this.random(2)).map((name) => ['uint', name])];
    return results.flatMap(([type, text], i) => {
      const scalars = lengthOf(type) > 1 ? times(lengthOf(type), (lane) => `${text}.s${lane}`) : [text];
      const dwords = scalars.flatMap((each) => (bitsOf(type) === 64 ? [each, `(${each} >> 32)`] : [each]));
      return dwords.map((dword) => statement`h${i % HASHES} = h${i % HASHES} * 33 + (uint)${dword};`);
    });
  }

  addData(hasTable) {
    for (const index of times(this.pick([0, 0, 1, 2]), Number)) this.addHelper(index);
    this.addInputs();
    const isCrowded = this.random(8) === 0;
    for (const i of times(isCrowded ? 20 + this.random(30) : 3 + this.random(5), Number)) {
      this.declare(this.random(6) ? this.scalarType() : this.vectorType(), `v${i}`, this.random(4) === 0);
    }
    if (hasTable) this.addTable();
    else for (const i of times(this.pick([0, 0, 1, 1, 2]), Number)) this.addArray(`array${i}`);
    const { addStruct, addUnion, addPointer, addFloats, addGlobalStores, addAtomics, addLocalCell, addGenericPointer } =
      this;
    const others = [addFloats, addGlobalStores, addAtomics, addLocalCell];
    for (const add of hasTable ? others : [addStruct, addUnion, addPointer, ...others, addGenericPointer]) {
      if (this.random(add === addGenericPointer ? 8 : 4) === 0) add.call(this);
    }
  }

  kernel({ local, groupSize, signature }, hasTable) {
    this.addData(hasTable);
    if (this.random(2)) this.addExtras();
    if (this.random(2)) this.addScalarArithmetic();
    if (this.random(2)) this.addOverlaps();
    this.budget = 2 + this.random(6);
    const exchanges = this.pick([0, 0, 0, 0, 1, 1, 2]);
    const body = times(exchanges, () => [this.any(2, false), this.exchange(groupSize)]).flat();
    if (this.random(8) === 0) body.push(this.any(2, false), this.collective(groupSize));
    if (this.random(4) === 0) body.push(this.race(groupSize));
    // Nothing may jump past a barrier, so early exits come only after the last one.
    const earlyExit = () =>
      statement`if (${this.condition(0)} && ${this.condition(0)}) ${this.pick(['goto done', 'return'])};`;
    if (this.random(4) === 0) this.extraRows.push([1, earlyExit]);
    body.push(...times(3 + this.random(5), () => this.any(3, false)));
    const required = this.random(2)
      ? `__attribute__((reqd_work_group_size(${[...local, 1, 1].slice(0, 3).join(', ')})))\n`
      : '';
    return code`#pragma OPENCL FP_CONTRACT OFF
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable
${ARGUMENT_TYPES}${this.globals}${required}kernel void test(${signature}) {
uint lid = (get_local_id(2) * get_local_size(1) + get_local_id(1)) * get_local_size(0) + get_local_id(0);
uint gid = get_group_id(0) * ${groupSize} + lid, noise = in[gid % ${INPUT_BYTES / 4}], h0 = 0, h1 = 0, h2 = 0, h3 = 0;
global uint *own = out + (gid + 1) * ${OWN_BYTES / 4};
lent[lid] = 0;
${counterDeclarations(this)}${this.declarations}${body}done:;
${this.hashes()}vstore4((uint4)(h0, h1, h2, h3), 0, own);
}
`;
  }
}

export const generateTree = (seed) => new KernelWriter(seededRandom(seed)).kernel(launchOf(seed), seed % 5 === 2);
export const generateSource = (seed) => render(generateTree(seed));
