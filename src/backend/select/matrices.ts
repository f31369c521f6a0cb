/** Matrix products. A kernel that has one runs with a lane for each dword of a GRF, so a component is one register. */

import type { DataType } from '../../hardware/isa/operand.ts';
import type { Instr, MatrixFactor } from '../../nir/instr.ts';
import { discard, type Operand, part, retype, whole } from '../ir/ir.ts';
import { gather } from '../ir/messages.ts';
import type { Rules, Selector } from './selector.ts';

const FACTOR_TYPES: Record<MatrixFactor, DataType> = { i8: 'b', u8: 'ub', i4: 's4', u4: 'u4', f16: 'hf', bf16: 'bf' };

const keyOf = (values: Operand[]): string =>
  values.map(({ reg, component, bits }) => (reg ? `${reg.id}.${component}` : bits)).join();

/** A tile takes part in several products, which share its registers. */
function factor(s: Selector, values: Operand[]): Operand {
  return s.reuse(`factor ${keyOf(values)}`, () =>
    gather(s.lanes, values, { kind: 'vector', components: values.length, laneGroup: s.program.simd }),
  );
}

/** Where a lane has a word of each row, two rows fill a register. */
function packRows(s: Selector, rows: Operand[]): Operand[] {
  const { lanes } = s;
  const dense = (row: Operand): Operand => (row.reg?.paired ? lanes.copy(row) : row);
  return s.reuse(`rows ${keyOf(rows)}`, () =>
    rows.flatMap((row, i) =>
      i % 2 ? [] : lanes.emit('packWords', lanes.temp(), [row, rows[i + 1] ?? row].map(dense)).dst,
    ),
  );
}

const isZero = ({ reg, bits }: Operand): boolean => !reg && bits === 0;

export const MATRIX_RULES: Rules = {
  dpas_intel(s, b, { srcs, attrs, components }: Instr) {
    const [rowsOfA, columnOfB, addends] = srcs.map((src) => s.dwords(src));
    const [typeOfA, typeOfB] = attrs.matrixFactors!.map((name) => FACTOR_TYPES[name]);
    const type = typeOfA === 'hf' || typeOfA === 'bf' ? 'f' : 'd';
    const shape = { kind: 'vector', components, laneGroup: s.program.simd } as const;
    const operands = [
      addends.every(isZero) ? discard(type) : retype(gather(b, addends, shape), type),
      retype(factor(s, columnOfB), typeOfB),
      retype(factor(s, attrs.matrixLaneBits === 16 ? packRows(s, rowsOfA) : rowsOfA), typeOfA),
    ];
    s.program.usesMatrixUnit = true;
    const result = s.program.newReg(shape);
    b.emit('dpas', retype(whole(result), type), operands).func = components;
    return addends.map((_, row) => part(result, row));
  },
};
