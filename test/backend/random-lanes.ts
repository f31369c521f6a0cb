// Random programs whose lanes do not interact, so the NIR interpreter can run them one at a time. They mix uniform and
// divergent values, branches and loop exits, and keep many values alive.

import { ALU_OPS } from '../../src/nir/alu-ops.ts';
import { If, Loop, lastBlock } from '../../src/nir/shader.ts';
import { Dice } from '../support/dice.ts';
import { interpret, Memory } from '../support/interpret.ts';
import { emptyKernel } from '../support/random-nir.ts';

export const INPUT_DWORDS = 64;
export const OUTPUTS = 32;
const SCRATCH_BYTES = 32;

const words = (text) => text.split(' ');
const COMMON = words('iadd iadd isub imul iand ior ixor ishl ushr bcsel b2i32 inot ineg uadd_carry');
const RARE = words(
  'iabs imul_high umul_high imin umax imax umin iadd_sat uadd_sat usub_sat irhadd urhadd usub_borrow iadd3 ' +
    'bitfield_select imul_32x16 umul_32x16 ishr urol uror uclz bitfield_reverse bit_count find_lsb ufind_msb ' +
    'sdot_4x8_iadd sudot_4x8_iadd udot_4x8_uadd sdot_4x8_iadd_sat sudot_4x8_iadd_sat udot_4x8_uadd_sat ' +
    'extract_u8 extract_i8 extract_u16 extract_i16',
);
const COMPARISONS = words('ieq ine ilt ige ult uge');
const FLOAT_OPS = words('fadd fsub fmul ffma fneg fabs fsat fmin fmax ffloor fceil ftrunc fround_even');

class Generator {
  values = [];

  constructor(b, dice, simd, arrayDwords) {
    Object.assign(this, { b, dice, arrayDwords, scratchBytes: 4 * arrayDwords || SCRATCH_BYTES });
    const thread = b.alu('imul', b.intrinsic('load_subgroup_id', [], {}, 32), simd);
    this.item = b.alu('iadd', thread, b.intrinsic('load_subgroup_invocation', [], {}, 32));
    this.reach = dice.pick([4, 8, 40]);
    for (let at = 0; at < this.scratchBytes; at += 4)
      b.intrinsic('store_scratch', [b.alu('iadd', this.item, at), b.int(at)], { alignMul: 4 });
  }

  address(argument, offset) {
    const { b } = this;
    const [low, high] = [0, 4].map((at) =>
      b.intrinsic('load_uniform', [b.int(0)], { base: 32 + 8 * argument + at }, 32),
    );
    const carry = b.alu('uadd_carry', low, offset);
    return b.alu('pack_64_2x32_split', b.alu('iadd', low, offset), b.alu('iadd', high, carry));
  }

  input(index, components = 1) {
    const { b } = this;
    const offset = b.alu('ishl', b.alu('iand', index, INPUT_DWORDS / 2 - 1), 2);
    return b.channels(b.intrinsic('load_global_constant', [this.address(0, offset)], { alignMul: 4 }, 32, components));
  }

  value(bitSize = 32) {
    const { b, dice } = this;
    const candidates = this.values.filter((value) => value.bitSize === bitSize).slice(-this.reach);
    if (dice.oneIn(bitSize === 1 ? 20 : 6)) return b.int(dice.bits(bitSize), bitSize);
    if (candidates.length > 0 && !dice.oneIn(4)) return dice.pick(candidates);
    if (bitSize === 1) return b.alu(dice.pick(COMPARISONS), this.value(), this.value());
    if (dice.oneIn(2)) return this.expression(dice.pick(COMMON));
    return this.input(dice.oneIn(2) ? this.item : b.int(dice.below(32)))[0];
  }

  expression(op, width = 32) {
    const srcs = ALU_OPS.get(op).srcs.map(({ bitSize }) => this.value(bitSize || width));
    if (op.startsWith('extract')) srcs[1] = this.b.int(this.dice.below(32 / Number(op.slice(9))));
    return this.b.alu(op, ...srcs);
  }

  /** Small whole numbers, so that no result is rounded or a NaN. */
  floats() {
    const { b, dice } = this;
    const size = dice.pick([16, 32]);
    const leaf = () => b.alu(`i2f${size}`, b.alu('ishr', this.value(), 29));
    const node = (src) => ((op) => b.alu(op, ...ALU_OPS.get(op).srcs.map(src)))(dice.pick(FLOAT_OPS));
    const tree = () =>
      node(() => (dice.oneIn(3) ? b.float(dice.below(5) / 2, size) : dice.oneIn(2) ? node(leaf) : leaf()));
    return dice.oneIn(2) ? b.alu('f2i32', tree()) : b.alu(dice.pick(words('flt fge feq fneu')), tree(), leaf());
  }

  scratch() {
    const { b, dice } = this;
    const bytes = dice.pick([1, 2, 4, 4]);
    const offset = b.alu('iand', this.value(), SCRATCH_BYTES - bytes);
    if (dice.oneIn(2)) b.intrinsic('store_scratch', [b.u2u(this.value(), bytes * 8), offset], { alignMul: bytes });
    else this.values.push(b.u2u(b.intrinsic('load_scratch', [offset], { alignMul: bytes }, bytes * 8), 32));
  }

  /** Whole dwords, at an index that is a constant, the same in all lanes, or any value. */
  element() {
    const { b, dice } = this;
    const components = dice.pick([1, 1, 2, 4]);
    const [scale, skipped] = [dice.pick([1, 1, 2]), dice.below(3)];
    const last = Math.floor((this.arrayDwords - components - skipped) / scale);
    const any = dice.oneIn(3) ? this.input(b.int(dice.below(32)))[0] : this.value();
    const scaled = b.alu('ishl', b.alu('umin', b.alu('iand', any, 15), last), 1 + scale);
    const computed = b.alu('iadd', dice.oneIn(4) ? b.alu('iand', scaled, 0xff) : scaled, 4 * skipped);
    const offset = dice.oneIn(5) ? b.int(4 * (scale * dice.below(last + 1) + skipped)) : computed;
    const attrs = { alignMul: 4 * scale, alignOffset: 4 * (skipped % scale) };
    const data = dice.oneIn(2) && b.vec(Array.from({ length: components }, () => this.value()));
    if (data) b.intrinsic('store_scratch', [data, offset], attrs);
    else this.values.push(...b.channels(b.intrinsic('load_scratch', [offset], attrs, 32, components)));
  }

  output(slot = this.dice.below(OUTPUTS - 4)) {
    const { b, dice } = this;
    const offset = b.alu('iadd', b.alu('imul', this.item, OUTPUTS * 4), slot * 4);
    const data = b.vec(Array.from({ length: dice.pick([1, 1, 2, 4]) }, () => this.value()));
    b.intrinsic('store_global', [data, this.address(1, offset)], { alignMul: 4 });
  }

  scoped(list, build) {
    const outer = [...this.values];
    const result = this.b.inside(list, build);
    this.values = outer;
    return result;
  }

  phiWidths() {
    return Array.from({ length: this.dice.below(5) }, () => this.dice.pick([32, 32, 32, 1]));
  }

  leave(list, loop) {
    loop.exits.push(loop.widths.map((width) => this.value(width)));
    lastBlock(list).breaks = true;
  }

  branch(depth, loop) {
    const { b, dice } = this;
    const node = b.append(new If(this.value(1)));
    const widths = this.phiWidths();
    const breaking = loop && dice.oneIn(2) ? dice.below(2) : -1;
    const sides = [node.thenList, node.elseList].map((list, side) =>
      this.scoped(list, () => {
        this.statements(dice.below(4), depth + 1, loop);
        return side === breaking ? this.leave(list, loop) : widths.map((width) => this.value(width));
      }),
    );
    if (breaking < 0) this.values.push(...widths.map((_, i) => b.phi([sides[0][i], sides[1][i]])));
  }

  loop(depth) {
    const { b, dice } = this;
    const loop = { widths: this.phiWidths(), exits: [] };
    const count = b.alu('iand', this.value(), 3);
    const initial = [b.int(0), ...this.phiWidths().map((width) => this.value(width))];
    b.inside(b.append(new Loop()).body, () => {
      const phis = initial.map((value) => b.phi([value, value]));
      this.values.push(...phis);
      this.statements(dice.below(3), depth + 1, null);
      const visibleAfter = this.values.length;
      this.statements(dice.below(4), depth + 1, loop);
      const next = phis.map((phi, i) => (i ? this.value(phi.bitSize) : b.alu('iadd', phi, 1)));
      const { thenList } = b.append(new If(b.alu('ult', count, next[0])));
      this.scoped(thenList, () => this.leave(thenList, loop));
      this.statements(dice.below(2), depth + 1, loop);
      for (const [i, phi] of phis.entries()) phi.srcs[1] = next[i];
      this.values.length = visibleAfter;
    });
    this.values.push(...loop.widths.map((_, i) => b.phi(loop.exits.map((values) => values[i]))));
  }

  statements(count, depth, loop) {
    const { dice, values } = this;
    for (let i = 0; i < count; i++) {
      const kind = dice.below(depth < 3 ? 16 : 12);
      if (this.arrayDwords && (kind < 3 || kind === 9)) this.element();
      else if (kind < 5) values.push(this.expression(dice.pick(kind < 3 ? COMMON : RARE)));
      else if (kind < 7) values.push(this.expression(dice.pick(words('iand ior ixor inot ieq bcsel')), 1));
      else if (kind < 8) values.push(this.floats());
      else if (kind < 9) values.push(...this.input(this.value(), 1 + dice.below(4)));
      else if (kind < 10) this.scratch();
      else if (kind < 12) this.output();
      else if (kind < 14) this.branch(depth, loop);
      else this.loop(depth);
    }
  }
}

/** With `arrayDwords`, private memory has that size, is used often, and could be kept in registers. */
export function randomLanesKernel(seed, simd, arrayDwords = 0) {
  const { shader, b } = emptyKernel();
  const generator = new Generator(b, new Dice(seed), simd, arrayDwords);
  generator.statements(25, 0, null);
  for (let slot = 0; slot < 16; slot += 4) generator.output(slot);
  for (let dword = 0; dword < arrayDwords; dword++) {
    const offset = b.alu('iadd', b.alu('imul', generator.item, OUTPUTS * 4), 4 * (OUTPUTS - 1 - dword));
    const element = b.intrinsic('load_scratch', [b.int(4 * dword)], { alignMul: 4 }, 32);
    b.intrinsic('store_global', [element, generator.address(1, offset)], { alignMul: 4 });
  }
  shader.info.scratchSize = generator.scratchBytes;
  return shader;
}

export function randomInput(seed) {
  const dice = new Dice(seed);
  return Uint32Array.from({ length: INPUT_DWORDS }, () => Number(dice.bits(32)));
}

export function expectedOutput(shader, simd, items, input) {
  const [inputAt, outputAt] = [0x1000n, 0x10000n];
  const memory = new Memory();
  memory.fill(inputAt, new Uint8Array(input.buffer));
  memory.fill(outputAt, new Uint8Array(items * OUTPUTS * 4));
  for (let item = 0; item < items; item++) {
    const intrinsics = {
      load_subgroup_id: () => BigInt(Math.floor(item / simd)),
      load_subgroup_invocation: () => BigInt(item % simd),
      load_uniform: ({ attrs }) => ({ 32: inputAt, 40: outputAt })[attrs.base] ?? 0n,
    };
    interpret(shader, { memory, intrinsics });
  }
  return Uint32Array.from({ length: items * OUTPUTS }, (_, i) => Number(memory.read(outputAt + BigInt(i * 4), 32)));
}
