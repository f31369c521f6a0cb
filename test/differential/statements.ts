/** Random statements that always end, and whose results do not depend on how work-items are scheduled. */

import { Expressions } from './expressions.ts';
import { code, elementOf, lengthOf, statement } from './syntax.ts';

export class Statements extends Expressions {
  /** Statements that the enclosing function allows, as rows for `choose`. */
  extraRows = [];
  /** Loop counters, which the function must declare. */
  counters = [];
  /** Labels a little past the enclosing loops. */
  exits = [];
  budget = 0;
  labels = 0;

  counter() {
    const name = `step${this.counters.length}`;
    this.counters.push(name);
    return name;
  }

  assignment() {
    const place = this.pick(this.places.filter(({ isWritable }) => isWritable));
    const depth = 1 + this.random(lengthOf(place.type) > 1 ? 2 : 3);
    const isPartial = lengthOf(place.type) > 1 && this.random(3) === 0;
    const target = isPartial ? code`${place.text()}.s${this.random(lengthOf(place.type))}` : place.text();
    const value = this.uniformly(place.isUniform, () => this.of(isPartial ? elementOf(place.type) : place.type, depth));
    return statement`${target} ${this.pick(['=', '=', '^='])} ${value};`;
  }

  block(depth, inLoop) {
    return Array.from({ length: 1 + this.random(3) }, () => this.any(depth, inLoop));
  }

  loop(depth) {
    const name = this.counter();
    const bound = this.uniformly(this.random(2) === 0, () => this.index(2 + this.random(5)));
    // It stays readable: the lanes agree on it inside the loop, and after a divergent exit they do not.
    this.places.push({ type: 'uint', isUniform: true, text: () => name });
    const exit = this.random(3) ? '' : `L${this.labels++}`;
    if (exit) this.exits.push(exit);
    const body = this.block(depth, true);
    if (exit) this.exits.pop();
    const loop = this.random(3)
      ? code`for (${name} = 0; ${name} < ${bound}; ${name}++) {\n${body}}`
      : code`${name} = 0;\ndo {\n${body}} while (++${name} < 5 && ${this.condition(1)});`;
    return exit ? statement`${loop}\n${this.assignment()}${exit}:;` : statement`${loop}`;
  }

  switchOver(depth, inLoop) {
    const labels = ['case 0', 'case 1', 'case 3', 'default', 'case 6'].filter(() => this.random(4));
    const cases = labels.map(
      (label) => statement`${label}:;\n${this.any(depth, inLoop)}${this.random(3) ? 'break;' : ''}`,
    );
    return statement`switch (${this.index(7)}) {\n${cases}}`;
  }

  /** Blocks that jump among themselves in any direction, which often makes a loop with several entries. */
  tangle(depth, inLoop) {
    const fuel = this.counter();
    const names = Array.from({ length: 2 + this.random(3) }, () => `L${this.labels++}`);
    const jump = () => statement`if (${this.condition(1)} && ${fuel}++ < 5) goto ${this.pick(names)};`;
    const blocks = names.map((name) => code`${name}:;\n${this.any(depth, inLoop)}${jump()}`);
    return statement`${fuel} = 0;\n${jump()}${blocks}`;
  }

  any(depth, inLoop) {
    const nests = depth > 0 && this.budget-- > 0 ? 1 : 0;
    const leave = () => this.pick(['break', 'break', 'continue', ...this.exits.map((exit) => `goto ${exit}`)]);
    const block = () => this.block(depth - 1, inLoop);
    return this.choose([
      [14, () => this.assignment()],
      [3 * nests, () => statement`if (${this.condition(1)}) {\n${block()}}`],
      [3 * nests, () => statement`if (${this.condition(2)}) {\n${block()}} else {\n${block()}}`],
      [4 * nests, () => this.loop(depth - 1)],
      [nests, () => this.switchOver(depth - 1, inLoop)],
      [2 * nests, () => this.tangle(depth - 1, inLoop)],
      [inLoop ? 6 : 0, () => statement`if (${this.condition(1)}) {\n${this.assignment()}${leave()};\n}`],
      ...this.extraRows,
    ]);
  }
}
