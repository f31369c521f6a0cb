/**
 * Private memory that is small enough can be one array of registers, with a vector for each dword. A run-time offset
 * goes through `a0`, and is first brought into the array, so that no index can name another register.
 */

import type { Instr } from '../../nir/instr.ts';
import { Cursor, predicated } from '../ir/builder.ts';
import { discard, imm, type Operand, part, type Reg, whole } from '../ir/ir.ts';
import type { Rules, Selector } from './selector.ts';

/** The dwords at which a store may start, and still write one of the first `dwords`. */
export function possibleStarts({ srcs: [data], attrs }: Instr, dwords: number): number[] {
  const { alignMul = 1, alignOffset = 0 } = attrs;
  const starts = Array.from({ length: dwords + data.components - 1 }, (_, i) => i - data.components + 1);
  return starts.filter((dword) => (4 * dword - alignOffset) % alignMul === 0);
}

/** Its life starts outside any branch or loop, just before the first access. */
function arrayOf({ program, shader }: Selector): Reg {
  if (program.privateArray) return program.privateArray;
  program.privateArray = program.newReg({ kind: 'vector', components: shader.info.scratchSize / 4, pinned: true });
  const { insts } = program.blocks.findLast(({ nested }) => !nested)!;
  const branch = insts.at(-1)?.op === 'branch' ? insts.splice(-1) : [];
  new Cursor(program, insts).lanes.emit('define', whole(program.privateArray), []);
  insts.push(...branch);
  return program.privateArray;
}

/** `offset + bytes` as `index * scale + constant`. */
function termsOf(offset: Instr, bytes: number): [index: Instr, scale: number, constant: number] {
  const [x, y] = offset.srcs;
  if (offset.op === 'iadd' && y.isConst) return termsOf(x, (bytes + y.low) | 0);
  return offset.op === 'ishl' && y.isConst && y.low < 8 ? [x, 1 << y.low, bytes] : [offset, 1, bytes];
}

/**
 * The bytes from the start of the array to the wanted vector, or to each lane's dword of it. Disabled lanes need a
 * valid address too, so none of this is masked.
 */
function distanceOf(s: Selector, index: Instr, scale: number, constant: number): Operand {
  const { simd } = s.program;
  const b = s.isPerLane(index) ? s.channels(simd) : s.scalar;
  const distance = part(s.program.newReg({ kind: b.isScalar ? 'scalar' : 'vector', pinned: true }));
  const value = b.inRegister(s.value(index));
  const shifted = imm(Math.imul(constant, simd));
  if (b.isScalar && constant === 0) b.emit('shl', distance, [value, imm(Math.log2(scale * simd))]);
  else
    b.emit('mad', distance, [
      b.isScalar ? b.inRegister(shifted) : s.thread.laneBytes(),
      value,
      imm(scale * simd, 'uw'),
    ]);
  if (!b.isScalar && constant !== 0) b.emit('add', distance, [distance, shifted]);

  const unit = b.isScalar ? 4 * simd : 4;
  const size = 4 * arrayOf(s).sizeDwords;
  const wrap = 2 ** Math.ceil(Math.log2(size));
  const isAligned = !b.isScalar || (scale | constant) % 4 === 0;
  if (size === wrap || !isAligned) b.emit('and', distance, [distance, imm(wrap - unit)]);
  if (size < wrap) b.extreme('l', distance, distance, imm(size - unit));
  return distance;
}

/** The second source of `readElement` and `writeElement`, for one component of an access. */
function locate(s: Selector, offset: Instr, component: number): Operand {
  if (offset.isFloating) {
    const dword = (offset.low + 4 * component) >>> 2;
    return imm(4 * s.program.simd * Math.min(dword, arrayOf(s).components - 1));
  }
  const [index, scale, constant] = termsOf(offset, 4 * component);
  return s.reuse(`distance ${index.id} ${scale} ${constant}`, () => distanceOf(s, index, scale, constant));
}

/** A destination has one address for all its lanes, so where they differ, each vector takes the lanes that name it. */
function storeByLane(s: Selector, store: Instr, array: Reg): void {
  const [data, offset] = store.srcs;
  const { lanes: b } = s;
  for (const start of possibleStarts(store, array.components)) {
    const test = b.setsFlag(
      b.emit('cmp', discard('uw'), [s.value(offset, 'uw'), imm((4 * start) & 0xffff, 'uw')]),
      'z',
    );
    for (const [i, value] of s.dwords(data).entries()) {
      if (start + i < 0 || start + i >= array.components) continue;
      const element = part(array, start + i);
      predicated(b.emit('sel', element, [element, value]), { reg: test.flagOut!, inverted: true });
    }
  }
}

/** They replace the rules for scratch, and expect whole, aligned dwords. */
export const PRIVATE_REGISTER_RULES: Rules = {
  load_scratch(s, b, { srcs: [offset], components }) {
    const array = arrayOf(s);
    return Array.from({ length: components }, (_, i) => {
      const distance = locate(s, offset, i);
      if (!distance.reg) return b.copy(part(array, distance.bits / (4 * s.program.simd)));
      return b.emit('readElement', b.temp(), [whole(array), distance]).dst;
    });
  },
  store_scratch(s, _, store) {
    const [data, offset] = store.srcs;
    const array = arrayOf(s);
    if (s.isPerLane(offset)) storeByLane(s, store, array);
    else {
      for (const [i, value] of s.dwords(data).entries())
        s.lanes.emit('writeElement', whole(array), [whole(array), locate(s, offset, i), value]);
    }
    return null;
  },
};
