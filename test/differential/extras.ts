/** Rarer features. Where Oclgrind lacks one, it gets the same effect another way. */

import { INPUT_BYTES } from './launch.ts';
import { BARRIER, Memory } from './memory.ts';
import { code, SCALARS, statement, times } from './syntax.ts';

const FOLDS = {
  add: (type) => `(${type})((ulong)sum + (ulong)next)`,
  min: () => 'min(sum, next)',
  max: () => 'max(sum, next)',
};

export class Extras extends Memory {
  addExtras() {
    const common = [this.addBooleans, this.addGuardedLoads, this.addCursor, this.addAggregates, this.addWideVector];
    for (const add of common) if (this.random(3) === 0) add.call(this);
    for (const add of [this.addPackedLanes, this.addUniformRun]) if (this.random(4) === 0) add.call(this);
    if (this.random(8) === 0) this.addHalves();
    if (this.random(16) === 0) this.addDouble();
  }

  /** More than there are flag registers. */
  addBooleans() {
    const names = times(2 + this.random(7), (i) => `flag${i}`);
    const flag = () => this.pick(['', '!']) + this.pick(names);
    for (const name of names) this.declarations.push(statement`bool ${name} = ${this.condition(0)};`);
    this.results.push(...names.map((name) => ['uint', `(${name} ? noise : a)`]));
    const operand = () => (this.random(2) ? flag() : this.condition(0));
    this.extraRows.push(
      [6, () => statement`${this.pick(names)} = ${operand()} ${this.pick(['&', '|', '^', '==', '&&'])} ${operand()};`],
      [
        4,
        () =>
          statement`if (${flag()}) {\n${this.assignment()}${this.pick(names)} = ${this.pick(['true', 'false', flag()])};\n}`,
      ],
    );
  }

  /** Out of bounds wherever the guard fails, so they may not be hoisted, nor run for a lane that skips them. */
  addGuardedLoads() {
    for (const isUniform of [false, true]) {
      const name = isUniform ? 'commonKey' : 'key';
      this.declare('uint', name, isUniform);
      const text = () => `(${name} < ${INPUT_BYTES / 4} ? in[${name}] : ${this.random(9)}u)`;
      this.places.push(...times(3, () => ({ type: 'uint', isUniform, text })));
    }
  }

  /** A pointer that moves, and a loop too long to unroll. */
  addCursor() {
    const type = this.pick(SCALARS);
    const start = `(global const ${type} *)in`;
    this.declarations.push(statement`global const ${type} *cursor = ${start} + ${this.index(40)};`);
    this.declare(type, 'total', false);
    this.places.push(
      { type, text: () => `cursor[${this.random(4)}]` },
      { type: 'long', text: () => `(cursor - ${start})` },
    );
    this.extraRows.push(
      [2, () => statement`cursor = cursor < ${start} + 60 ? cursor + ${this.index(9)} : cursor - 50;`],
      [
        1,
        () =>
          statement`for (global const ${type} *p = cursor; p < ${start} + 70; p += ${1 + this.random(5)}) total ^= *p ^ ${this.of(type, 0)};`,
      ],
    );
  }

  /** Structs that are passed, returned, cleared, and copied through local memory. */
  addAggregates() {
    const [first, second] = times(2, () => this.pick(SCALARS));
    this.globals.push(statement`typedef struct { ${first} head; ${second} grid[2][3]; } Box;
static Box turned(Box box, Box *other, uint k) { other->grid[k & 1][k % 3] ^= box.head; box.head = other->grid[1][k % 3]; return box; }`);
    this.declarations.push(
      statement`local Box shelf[40];\nBox box = { ${this.of(first, 0)} }, spare = { 1, { { 2, 3 }, { 4 } } };\nshelf[lid] = spare;`,
    );
    for (const name of ['box', 'spare', 'shelf[lid]']) {
      this.indexed(second, 3, (i) => code`${name}.grid[${this.index(2)}][${i}]`);
      this.results.push([first, `${name}.head`], [second, `${name}.grid[1][${this.random(3)}]`]);
    }
    const copies = ['shelf[lid] = box', 'spare = shelf[lid]', 'box = spare', 'spare = (Box){ 0 }'];
    this.extraRows.push(
      [2, () => statement`box = turned(box, &spare, ${this.of('uint', 0)});`],
      [2, () => statement`${this.pick(copies)};`],
    );
  }

  addWideVector() {
    const type = this.pick(['char', 'uchar', 'short', 'uint']);
    this.declarations.push(statement`${type}16 wide = vload16(0, (global const ${type} *)in + ${this.index(99)});`);
    for (const part of ['lo', 'odd'])
      this.places.push({ type: `${type}8`, isWritable: true, text: () => `wide.${part}` });
    this.indexed(type, 16, (i) => code`wide[${i}]`);
    this.results.push([`${type}8`, '(wide.lo ^ wide.hi)']);
    this.extraRows.push([1, () => statement`wide = wide.sfedc0123ba984567 ^ (${type}16)(${this.of(type, 0)});`]);
  }

  /** Bytes or words that share a dword, and change places in it. */
  addPackedLanes() {
    const type = this.pick(['char4', 'uchar4', 'short2', 'ushort2']);
    const count = Number(type.at(-1));
    const cut = () => `as_${type}(packed).s${times(count, () => this.random(count)).join('')}`;
    // Oclgrind crashes on arithmetic with a constant that is cast to a vector.
    const operand = () => (this.random(3) ? cut() : code`as_${type}(${this.of('uint', 0)} ^ noise)`);
    const mixed = (depth) => {
      if (depth === 0) return operand();
      const [x, y] = [mixed(depth - 1), mixed(this.random(depth))];
      return this.choose([
        [3, () => code`(${x} ${this.pick(['+', '-', '*', '^', '&'])} ${y})`],
        [3, () => code`${this.pick(['min', 'max', 'rhadd', 'hadd', 'add_sat'])}(${x}, ${y})`],
        [2, () => code`(${x} ${this.pick(['<<', '>>'])} (${type})(${this.random(16)}))`],
      ]);
    };
    this.declare('uint', 'packed', false);
    const widened = () => `(int)as_${this.pick(['char4', 'uchar4', 'short2', 'ushort2'])}(packed).s${this.random(2)}`;
    const step = () =>
      statement`packed = as_uint(${mixed(this.random(3))}) ^ noise;
packed += ${this.pick(['min', 'max', 'rhadd'])}(${widened()}, ${widened()}) >> ${this.random(4)};`;
    this.declarations.push(statement`packed += noise * 0x9e3779b9u;`, step(), step());
    this.extraRows.push([6, step]);
  }

  /** Neighbours at a place that all work-items share. */
  addUniformRun() {
    this.declare('uint', 'runStart', true);
    const text = () =>
      `(${times(4 + this.random(14), (i) => `(in + runStart % 32)[${i}] * ${2 * i + 1}u`).join(' + ')})`;
    this.places.push(...times(3, () => ({ type: 'uint', isUniform: true, text })));
  }

  addHalves() {
    this.declare('ushort', 'bits', false);
    const store = () => `vstore_half${this.pick(['', '_rtz', '_rtp', '_rtn'])}`;
    this.extraRows.push([
      3,
      () => statement`${store()}(clamp(fabs(${this.float(0)}), 1e-4f, 6e4f), 0, (private half *)&bits);`,
    ]);
  }

  addDouble() {
    const operand = () => code`(double)(${this.of(this.pick(['int', 'ulong']), 0)} | 1)`;
    this.declarations.push(statement`double real = ${operand()};`);
    this.results.push(['ulong', 'as_ulong(real)']);
    // Sums keep it finite however often they run.
    this.extraRows.push([2, () => statement`real += ${operand()} ${this.pick(['*', '/', '-'])} 3.7;`]);
  }

  /** A work-group function, or a shuffle among eight neighbours, which is the same at every width. */
  collective(groupSize) {
    const shuffles = groupSize % 8 === 0 && this.random(2) === 0;
    const type = this.pick(shuffles ? SCALARS : ['int', 'uint', 'long', 'ulong']);
    const [tile, got] = ['tile', 'got'].map((name) => name + this.declarations.length);
    const [operation, fold] = this.pick(Object.entries(FOLDS));
    const [kind, end] = this.pick([
      ['reduce', groupSize],
      ['scan_inclusive', 'lid + 1'],
    ]);
    // Signed sums may not overflow.
    const value = code`(${type})(${this.of(type, 1)} >> ${shuffles || operation !== 'add' ? 0 : 6})`;
    const lane = this.index(8);
    this.declarations.push(statement`local ${type} ${tile}[${groupSize}];`);
    this.declare(type, got, false);
    const [native, emulated] = shuffles
      ? [
          code`sub_group_shuffle(${value}, get_sub_group_local_id() ^ (${lane}))`,
          code`${got} ^= ${tile}[lid ^ (${lane})];`,
        ]
      : [
          code`work_group_${kind}_${operation}(${value})`,
          `{ ${type} sum = ${tile}[0]; for (uint k = 1; k < ${end}; k++) { ${type} next = ${tile}[k]; sum = ${fold(type)}; } ${got} ^= sum; }`,
        ];
    return statement`#ifdef cl_khr_subgroup_shuffle
${got} ^= ${native};
#else
${tile}[lid] = ${value};\n${BARRIER}${emulated}\n${BARRIER}#endif`;
  }
}
