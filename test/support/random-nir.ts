// Random, well-defined NIR programs that read and write shared memory, and a way to compare their results.

import { ALU_OPS } from '../../src/nir/alu-ops.ts';
import { Builder } from '../../src/nir/builder.ts';
import { If, Loop, lastBlock, NirFunction, Shader } from '../../src/nir/shader.ts';
import { Dice } from './dice.ts';
import { interpret, Memory } from './interpret.ts';

export const SHARED = 1n << 62n;
const WIDTHS = [8, 16, 32, 32, 32, 64];
const INPUT_BYTES = 256;
const INTEGER_OPS = [...ALU_OPS].filter(([, { srcs, result }]) =>
  [result, ...srcs].every(({ base }) => base !== 'float'),
);
const COMMON = ['iadd', 'isub', 'imul', 'iand', 'ior', 'ishl', 'ushr', 'bcsel', 'ult', 'ilt', 'ieq', 'u2u32', 'u2u64'];

export function emptyKernel() {
  const shader = new Shader('test');
  shader.entry = shader.addFunction(new NirFunction('test'));
  return { shader, b: new Builder(shader.entry) };
}

class Generator {
  values = [];
  nextOutput = 1024;

  constructor(b, dice) {
    this.b = b;
    this.dice = dice;
  }

  value(bitSize) {
    const { b, dice } = this;
    const candidates = this.values.filter((value) => value.bitSize === bitSize).slice(-6);
    if (dice.oneIn(5)) return b.int(dice.bits(bitSize), bitSize);
    if (candidates.length > 0 && !dice.oneIn(6)) return dice.pick(candidates);
    if (bitSize === 1) return b.alu(dice.pick(['ult', 'ilt', 'ine']), this.value(32), this.value(32));
    return b.intrinsic('load_shared', [b.int(dice.below(INPUT_BYTES / 8) * 8)], { alignMul: 8 }, bitSize);
  }

  alu() {
    const { b, dice } = this;
    const [op, info] = dice.oneIn(2)
      ? dice.pick(INTEGER_OPS)
      : ((name) => [name, ALU_OPS.get(name)])(dice.pick(COMMON));
    const width = /^(iand|ior|ixor|inot|bcsel|ine|ieq)$/.test(op) && dice.oneIn(4) ? 1 : dice.pick(WIDTHS);
    const srcs = info.srcs.map(({ bitSize }) => this.value(bitSize || width));
    if (/div|mod|rem/.test(op)) srcs[1] = b.alu('umax', srcs[1], 1);
    if (op.startsWith('extract')) {
      const count = width / Number(op.slice(9));
      if (count < 2) return;
      srcs[1] = b.int(dice.below(count), width);
    }
    this.values.push(b.alu(op, ...srcs));
  }

  /** Accesses near one another, so that some merge and some alias. */
  access(isStore) {
    const { b, dice } = this;
    const [bitSize, components] = [dice.pick(WIDTHS), dice.pick([1, 1, 1, 2, 3, 4])];
    const offset = dice.below(24) * dice.pick([1, 4]);
    const space = dice.pick(['shared', 'shared', 'scratch', 'global']);
    const index = dice.oneIn(2) ? this.index : b.alu('iand', this.value(32), 3);
    const wide = space === 'global' || dice.oneIn(2);
    const scaled = b.alu('ishl', b.u2u(index, wide ? 64 : 32), 4);
    const address =
      space === 'global' ? b.alu('iadd', scaled, offset + 2 ** 32 - 32) : b.u2u(b.alu('iadd', scaled, offset), 32);
    const attrs = dice.oneIn(4) ? { alignMul: 1 } : { alignMul: 16, alignOffset: offset % 16 };
    if (!isStore)
      return this.values.push(...b.channels(b.intrinsic(`load_${space}`, [address], attrs, bitSize, components)));
    b.intrinsic(
      `store_${space}`,
      [b.vec(Array.from({ length: components }, () => this.value(bitSize))), address],
      attrs,
    );
  }

  output() {
    const { b } = this;
    const value = this.values.at(-1 - this.dice.below(3)) ?? this.value(32);
    this.nextOutput += 8;
    b.intrinsic('store_shared', [value.bitSize > 1 ? value : b.alu('b2i32', value), b.int(this.nextOutput)], {
      alignMul: 8,
    });
  }

  /** Builds in a nested list, whose values are out of scope afterwards. */
  scoped(list, build) {
    const outer = [...this.values];
    const result = this.b.inside(list, build);
    this.values = outer;
    return result;
  }

  branch(depth, loop) {
    const { b, dice } = this;
    const node = b.append(new If(this.value(1)));
    const widths = [dice.pick(WIDTHS), 1];
    const breaking = loop && dice.oneIn(2) ? dice.below(2) : -1;
    const sides = [node.thenList, node.elseList].map((list, side) =>
      this.scoped(list, () => {
        this.statements(dice.below(4), depth + 1, loop);
        if (side !== breaking) return widths.map((width) => this.value(width));
        loop.exits.push(loop.widths.map((width) => this.value(width)));
        lastBlock(list).breaks = true;
      }),
    );
    if (breaking < 0) this.values.push(...widths.map((_, i) => b.phi([sides[0][i], sides[1][i]])));
  }

  loop(depth) {
    const { b, dice } = this;
    const loop = { widths: [dice.pick(WIDTHS), 32], exits: [] };
    const [start, step, count] = [dice.below(3), 1 + dice.below(3), 1 + dice.below(3)];
    const initial = [b.int(start), ...loop.widths.map((width) => this.value(width))];
    b.inside(b.append(new Loop()).body, () => {
      const outer = this.values.length;
      const phis = initial.map((value) => b.phi([value, value]));
      this.values.push(...phis);
      // Values from before the first break dominate the exit.
      this.statements(dice.below(3), depth + 1, null);
      const visibleAfter = dice.oneIn(2) ? outer : this.values.length;
      this.statements(dice.below(4), depth + 1, loop);
      const next = b.alu('iadd', phis[0], step);
      const done = b.alu(dice.pick(['ieq', 'uge', 'ige']), dice.pick([next, phis[0]]), start + step * count);
      loop.exits.push(loop.widths.map((width) => this.value(width)));
      lastBlock(b.append(new If(done)).thenList).breaks = true;
      this.statements(dice.below(2), depth + 1, loop);
      for (const [i, phi] of phis.entries()) phi.srcs[1] = i ? this.value(phi.bitSize) : next;
      this.values.length = visibleAfter;
    });
    this.values.push(...loop.widths.map((_, i) => b.phi(loop.exits.map((values) => values[i]))));
  }

  statements(count, depth, loop) {
    for (let i = 0; i < count; i++) {
      const kind = this.dice.below(depth < 3 ? 16 : 13);
      if (kind < 7) this.alu();
      else if (kind < 10) this.access(this.dice.oneIn(2));
      else if (kind < 13) this.output();
      else if (kind < 15) this.branch(depth, loop);
      else this.loop(depth);
    }
  }
}

export function randomKernel(seed) {
  const { shader, b } = emptyKernel();
  const generator = new Generator(b, new Dice(seed));
  generator.index = b.alu('iand', b.intrinsic('load_scratch', [b.int(0)], { alignMul: 4 }, 32), 3);
  generator.values.push(generator.index);
  generator.statements(30, 0, null);
  for (let i = 0; i < 4; i++) generator.output();
  return shader;
}

/** All of memory after a run on seeded inputs. */
export function resultOf(shader, seed) {
  const dice = new Dice(seed);
  const memory = new Memory();
  for (let at = 0n; at < INPUT_BYTES; at += 8n) memory.write(SHARED + at, 64, dice.bits(dice.pick([32, 64])));
  return interpret(shader, { memory }).bytes;
}
