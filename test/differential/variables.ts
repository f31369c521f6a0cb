/** The private data of a generated kernel: variables, arrays, structs, unions, pointers and helper functions. */

import { Statements } from './statements.ts';
import { bitsOf, code, lengthOf, SCALARS, separated, statement, times } from './syntax.ts';

const variable = (type, name, isUniform = false) => ({ type, isUniform, isWritable: true, text: () => name });
export const counterDeclarations = ({ counters }) => counters.map((name) => statement`uint ${name} = 0;`);

export class Variables extends Statements {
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

  addArray(name) {
    const [type, length] = [
      this.random(5) ? this.scalarType() : `${this.scalarType()}2`,
      2 + this.random(this.pick([4, 4, 18, 18, 70])),
    ];
    this.declarations.push(
      statement`${type} ${name}[${length}] = { ${separated(times(Math.min(length, 3), () => this.of(type, 0)))} };`,
    );
    this.indexed(type, length, (i) => code`${name}[${i}]`);
    this.results.push(...times(3, () => [type, `${name}[${this.random(length)}]`]));
  }

  /** An array of whole dwords that loops read and write. Alone, it can be indexed in registers. */
  addTable() {
    const type = this.pick(['uint', 'uint', 'int', 'ulong', 'uint2']);
    const length = 7 + this.random(bitsOf(type) * lengthOf(type) > 32 ? 2 : 10);
    const element = (isUniform) => code`table[${this.uniformly(isUniform, () => this.index(length))}]`;
    const walk = () => {
      const [i, next] = [this.counter(), 1 + this.random(length - 1)];
      const count = this.uniformly(this.random(3) > 0, () => this.index(length));
      const step = code`table[${i}] ^= table[(${i} + ${next}) % ${length}] ^ ${element(false)} ^ ${this.of(type, 1)};`;
      return statement`for (${i} = 0; ${i} < ${count}; ${i}++) ${step}`;
    };
    this.declarations.push(
      statement`${type} table[${length}] = { ${separated(times(length, () => this.of(type, 0)))} };`,
    );
    this.extraRows.push([5, walk], [2, () => statement`${element(this.random(2) === 0)} = ${this.of(type, 1)};`]);
    this.results.push(...times(length, (i) => [type, `table[${i}]`]));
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

  addFloats() {
    const names = times(1 + this.random(3), (i) => `x${i}`);
    this.globals.push(statement`static float tame(float x) { return fabs(x) < 1e-9f ? 0.0f : clamp(x, -1e9f, 1e9f); }`);
    for (const name of names) {
      this.declarations.push(statement`float ${name} = tame(${this.float(0)});`);
      this.floats.push(name);
      this.results.push(['uint', `as_uint(${name})`]);
    }
    this.extraRows.push([4, () => statement`${this.pick(names)} = tame(${this.float(this.random(2))});`]);
  }
}
