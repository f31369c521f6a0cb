/** cl_khr_integer_dot_product and cl_khr_extended_bit_ops. */

import { Capability, PackedVectorFormat } from '../../../spirv/enums.ts';
import { Op } from '../../../spirv/op.ts';
import { type Builtin, type BuiltinTable, idsOf, tableOf } from './builtin-call.ts';

/** By the signs of the two vectors: the plain instruction, and the one that accumulates. */
const DOT_OPCODES: Record<string, [number, number]> = {
  uu: [Op.UDot, Op.UDotAccSat],
  ss: [Op.SDot, Op.SDotAccSat],
  su: [Op.SUDot, Op.SUDotAccSat],
  us: [Op.SUDot, Op.SUDotAccSat],
};

function dotWithSigns(signs: string): Builtin {
  return ({ e, args, type }) => {
    const [x, y, ...accumulator] = idsOf(args);
    const isPacked = args[0].type.kind !== 'vector';
    e.module.requireExtension('SPV_KHR_integer_dot_product');
    e.module.require(Capability.DotProduct);
    e.module.require(isPacked ? Capability.DotProductInput4x8BitPacked : Capability.DotProductInput4x8Bit);
    const vectors = signs === 'us' ? [y, x] : [x, y];
    const format = isPacked ? [PackedVectorFormat.PackedVectorFormat4x8Bit] : [];
    return e.value(DOT_OPCODES[signs][accumulator.length], type, ...vectors, ...accumulator, ...format);
  };
}

/** A mangled name spells out the second vector only if it differs from the first. */
export const integerDot: Builtin = (call) => {
  const signs = [...call.parameters.matchAll(/Dv4_(.)/g)].map(([, code]) => (code === 'h' ? 'u' : 's'));
  return dotWithSigns(signs[0] + signs.at(-1))(call);
};

const BIT_OPCODES = {
  bitfield_insert: Op.BitFieldInsert,
  bitfield_extract_signed: Op.BitFieldSExtract,
  bitfield_extract_unsigned: Op.BitFieldUExtract,
  bit_reverse: Op.BitReverse,
};

export const INTEGER_EXTENSION_FUNCTIONS: BuiltinTable = {
  dot_acc_sat: integerDot,
  ...Object.fromEntries(
    Object.keys(DOT_OPCODES).flatMap((signs) =>
      ['dot', 'dot_acc_sat'].map((stem) => [
        `${stem}_4x8packed_${signs}_${signs === 'uu' ? 'uint' : 'int'}`,
        dotWithSigns(signs),
      ]),
    ),
  ),
  ...tableOf(BIT_OPCODES, (opcode) => ({ e, args, type }) => {
    e.module.requireExtension('SPV_KHR_bit_instructions');
    e.module.require(Capability.BitInstructions);
    return e.value(opcode, type, ...idsOf(args));
  }),
};
