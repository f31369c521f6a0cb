/** Makes a whole test case from a seed: a well-defined kernel, its launch, and its input. */
import { seededRandom } from '../../src/sim/random.ts';
import { ATOMICS, Statements } from './statements.ts';
import { bitsOf, code, elementOf, lengthOf, render, SCALARS, separated, statement } from './syntax.ts';

const INPUT_BYTES = 256;
/** Each work-item owns this many bytes of the output: hashes first, and then room for stores. */
const HASHES = 4;
const OWN_BYTES = 48;
const LOCAL_SIZES = [[5], [8], [12], [16], [20], [33], [40], [6, 3], [4, 2, 3]];
const SIZES = ['get_num_groups(0)', 'get_local_size(0)', 'get_group_id(0)'];

const times = (count, make) => Array.from({ length: count }, (_, i) => make(i));
const variable = (type, name, isUniform = false) => ({ type, isUniform, isWritable: true, text: () => name });
const counterDeclarations = ({ counters }) => counters.map((name) => statement`uint ${name} = 0;`);

class KernelWriter extends Statements {
  globals = [];
  declarations = [];
  /** What the kernel hashes at its end, as `[type, text]`. */
  results = [];

  indexed(type, length, text, fields = {}) {
    this.places.push({ type, isIndexed: true, isWritable: true, text: () => text(this.index(length)), ...fields });
  }

  declare(type, name, isUniform) {
    this.declarations.push(
      statement`${type} ${name} = ${this.uniformly(isUniform, () => this.of(type, this.random(2)))};`,
    );
    this.places.push(variable(type, name, isUniform));
    this.results.push([type, name]);
  }

  addHelper(index) {
    const inner = new Statements(this.random);
    const [returned, ...parameters] = times(2 + this.random(3), () => this.scalarType());
    inner.places = parameters.map((type, i) => variable(type, `p${i}`));
    inner.functions = this.functions;
    inner.budget = 1;
    inner.extraRows = [[4, () => statement`if (${inner.condition(1)}) return ${inner.of(returned, 1)};`]];
    const body = inner.block(2, false);
    const result = inner.of(returned, 2);
    const inlining = this.pick(['', '__attribute__((noinline)) ']);
    const signature = `${inlining}static ${returned} f${index}(${parameters.map((type, i) => `${type} p${i}`).join(', ')})`;
    this.globals.push(statement`${signature} {\n${counterDeclarations(inner)}${body}return ${result};\n}`);
    this.functions = [...this.functions, { name: `f${index}`, parameters }];
  }

  addInputs() {
    const readOnly = { isWritable: false, isUniform: true };
    for (const text of ['a', ...SIZES.map((size) => `(uint)${size}`)])
      this.places.push({ type: 'uint', ...readOnly, text: () => text });
    this.places.push({ type: 'long', ...readOnly, text: () => 'b' });
    for (const text of ['gid', 'lid', 'noise', 'noise']) this.places.push({ type: 'uint', text: () => text });
    for (const type of times(2, () => this.pick(SCALARS))) {
      const length = (8 * INPUT_BYTES) / bitsOf(type);
      this.indexed(type, length, (i) => code`((global const ${type} *)in)[${i}]`, readOnly);
      this.indexed(`${type}4`, length - 4, (i) => code`vload4(0, (global const ${type} *)in + ${i})`, readOnly);
    }
    if (this.random(3)) return;
    const [type, length] = [this.scalarType(), 3 + this.random(20)];
    this.globals.push(statement`constant ${type} TABLE[] = { ${times(length, () => this.literal(type)).join(', ')} };`);
    this.indexed(type, length, (i) => code`TABLE[${i}]`, readOnly);
  }

  addArray(name) {
    const [type, length] = [
      this.random(5) ? this.scalarType() : `${this.scalarType()}2`,
      2 + this.random(this.pick([4, 18])),
    ];
    this.declarations.push(
      statement`${type} ${name}[${length}] = { ${separated(times(Math.min(length, 3), () => this.of(type, 0)))} };`,
    );
    this.indexed(type, length, (i) => code`${name}[${i}]`);
    this.results.push(...times(3, () => [type, `${name}[${this.random(length)}]`]));
  }

  addStruct() {
    const [first, second, element] = times(3, () => this.pick(SCALARS));
    const isPacked = this.random(3) === 0;
    const last = isPacked ? this.scalarType() : this.vectorType();
    const fields = `${first} x; ${second} y; ${element} list[3]; ${last} z;`;
    this.globals.push(statement`typedef struct ${isPacked ? '__attribute__((packed)) ' : ''}{ ${fields} } Record;`);
    this.declarations.push(
      statement`Record records[2] = { { ${this.of(first, 0)}, ${this.of(second, 0)}, { 1, 2 } } };`,
    );
    for (const [type, field] of [
      [first, 'x'],
      [second, 'y'],
      [last, 'z'],
      [element, 'list[1]'],
    ]) {
      this.indexed(type, 2, (i) => code`records[${i}].${field}`);
      this.results.push([type, `records[${this.random(2)}].${field}`]);
    }
    this.indexed(element, 3, (i) => code`records[0].list[${i}]`);
    this.extraRows.push([1, () => statement`records[${this.index(2)}] = records[${this.index(2)}];`]);
  }

  addUnion() {
    this.globals.push(statement`typedef union { ulong whole; uchar b[8]; short h[4]; uint w[2]; ushort4 v; } Pun;`);
    this.declarations.push(statement`Pun pun = { ${this.of('ulong', 1)} };`);
    this.places.push(variable('ulong', 'pun.whole'), variable('ushort4', 'pun.v'));
    for (const [type, field] of [
      ['uchar', 'b'],
      ['short', 'h'],
      ['uint', 'w'],
    ]) {
      this.indexed(type, 64 / bitsOf(type), (i) => code`pun.${field}[${i}]`);
    }
    this.results.push(['ulong', 'pun.whole']);
  }

  addPointer() {
    const type = this.scalarType();
    for (const name of ['left', 'right']) this.declare(type, name, false);
    this.declarations.push(statement`${type} *pointer = &left;`);
    this.places.push(variable(type, '(*pointer)'));
    this.extraRows.push([1, () => statement`pointer = ${this.condition(1)} ? &left : &right;`]);
  }

  addGlobalEffects() {
    const type = this.pick(SCALARS);
    const length = ((OWN_BYTES - 4 * HASHES) * 8) / bitsOf(type);
    this.indexed(type, length, (i) => code`((global ${type} *)(own + ${HASHES}))[${i}]`);
    const atomic = () => {
      const cell = this.random(ATOMICS.length);
      return statement`atomic_${ATOMICS[cell]}(out + ${cell}, ${this.of('uint', 1)});`;
    };
    this.extraRows.push([1, atomic]);
    if (this.random(3) === 0)
      this.extraRows.push([1, () => statement`if (${this.condition(0)} && ${this.condition(0)}) goto done;`]);
  }

  /** Every work-item publishes a value, and then reads another's. */
  exchange(groupSize) {
    const type = this.random(4) ? this.scalarType() : this.vectorType();
    const name = `tile${this.declarations.length}`;
    this.declarations.push(statement`local ${type} ${name}[${groupSize}];`);
    const published = this.of(type, 1);
    const index = this.index(groupSize);
    this.declare(type, `got${this.declarations.length}`, false);
    const barrier = 'barrier(CLK_LOCAL_MEM_FENCE);\n';
    const once = code`${name}[lid] = ${published};\n${barrier}${this.results.at(-1)[1]} ^= ${name}[${index}];\n${barrier}`;
    if (this.random(2)) return statement`${once}`;
    const round = this.counter();
    return statement`for (${round} = 0; ${round} < a % 3 + 1; ${round}++) {\n${once}${this.any(1, false)}}`;
  }

  hashes() {
    return this.results.flatMap(([type, text], i) => {
      const scalars = lengthOf(type) > 1 ? times(lengthOf(type), (lane) => `${text}.s${lane}`) : [text];
      const dwords = scalars.flatMap((each) => (bitsOf(elementOf(type)) === 64 ? [each, `(${each} >> 32)`] : [each]));
      return dwords.map((dword) => statement`h${i % HASHES} = h${i % HASHES} * 33 + (uint)${dword};`);
    });
  }

  kernel(local) {
    const groupSize = local.reduce((product, size) => product * size);
    for (const index of times(this.pick([0, 0, 1, 2]), Number)) this.addHelper(index);
    this.addInputs();
    const isCrowded = this.random(6) === 0;
    for (const i of times(isCrowded ? 20 + this.random(30) : 3 + this.random(6), Number)) {
      this.declare(this.random(6) ? this.scalarType() : this.vectorType(), `v${i}`, this.random(4) === 0);
    }
    for (const i of times(this.pick([0, 1, 1, 2]), Number)) this.addArray(`array${i}`);
    for (const add of [this.addStruct, this.addUnion, this.addPointer]) if (this.random(4) === 0) add.call(this);
    this.budget = 2 + this.random(6);
    const usesBarriers = this.random(3) === 0;
    // Nothing may jump past a barrier, so early exits come only after the last one.
    const body = times(usesBarriers ? 1 + this.random(2) : 0, () => [
      this.any(2, false),
      this.exchange(groupSize),
    ]).flat();
    if (this.random(2)) this.addGlobalEffects();
    body.push(...times(3 + this.random(6), () => this.any(3, false)));
    const required = this.random(2)
      ? `__attribute__((reqd_work_group_size(${[...local, 1, 1].slice(0, 3).join(', ')})))\n`
      : '';
    return code`#pragma OPENCL FP_CONTRACT OFF
${this.globals}${required}kernel void test(global uint *out, global const uint *in, uint a, long b) {
uint lid = (get_local_id(2) * get_local_size(1) + get_local_id(1)) * get_local_size(0) + get_local_id(0);
uint gid = get_group_id(0) * ${groupSize} + lid, noise = in[gid % ${INPUT_BYTES / 4}], h0 = 0, h1 = 0, h2 = 0, h3 = 0;
global uint *own = out + (gid + 1) * ${OWN_BYTES / 4};
${counterDeclarations(this)}${this.declarations}${body}done:;
${this.hashes()}vstore4((uint4)(h0, h1, h2, h3), 0, own);
}
`;
  }
}

/** The launch and the input of a seed, which stay the same while its source shrinks. */
export function launchOf(seed) {
  const random = seededRandom(~seed);
  const local = LOCAL_SIZES[random(LOCAL_SIZES.length)];
  const global = [2 * local[0], ...local.slice(1)];
  const dword = () => [random(2 ** 32), random(2 ** 32), random(2 ** 32), random(9), -random(9), 2 ** 31][random(6)];
  return {
    global,
    local,
    outputDwords: ((global.reduce((product, size) => product * size) + 1) * OWN_BYTES) / 4,
    input: Uint32Array.from(times(INPUT_BYTES / 4, dword)),
    a: Uint32Array.of(dword()),
    b: Uint32Array.of(dword(), dword()),
  };
}

export const generateTree = (seed) => new KernelWriter(seededRandom(seed)).kernel(launchOf(seed).local);
export const generateSource = (seed) => render(generateTree(seed));
