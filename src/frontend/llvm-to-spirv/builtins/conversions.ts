/** The families whose names carry their types and modes: `convert_*`, `vload*` and `vstore*`. */

import { Decoration, FPRoundingMode } from '../../../spirv/enums.ts';
import { Op } from '../../../spirv/op.ts';
import { OpenCLStd } from '../../../spirv/opencl-std.ts';
import { floatType, laneCount, scalarBitsOf, scalarOf, VOID } from '../../llvm/types.ts';
import type { Builtin, BuiltinCall } from './builtin-call.ts';

const HALF = floatType(16);

const ROUNDING_MODES: Record<string, number> = {
  rte: FPRoundingMode.RTE,
  rtz: FPRoundingMode.RTZ,
  rtp: FPRoundingMode.RTP,
  rtn: FPRoundingMode.RTN,
};

function conversionOpcode(from: BuiltinCall['kind'], to: BuiltinCall['kind'], saturates: boolean): number {
  if (to === 'float') return { float: Op.FConvert, signed: Op.ConvertSToF, unsigned: Op.ConvertUToF }[from];
  if (from === 'float') return to === 'signed' ? Op.ConvertFToS : Op.ConvertFToU;
  if (saturates && from !== to) return from === 'signed' ? Op.SatConvertSToU : Op.SatConvertUToS;
  return from === 'signed' ? Op.SConvert : Op.UConvert;
}

function conversion(toUnsigned: boolean, saturates: boolean, rounding: string | undefined): Builtin {
  return ({ e, args: [value], type, kind: from }) => {
    const integerKind = toUnsigned ? 'unsigned' : 'signed';
    const to = scalarOf(type).kind === 'float' ? 'float' : integerKind;
    const opcode = conversionOpcode(from, to, saturates);
    const changesSign = opcode === Op.SatConvertSToU || opcode === Op.SatConvertUToS;
    if (value.type.key === type.key && !changesSign) return value;

    const result = e.value(opcode, type, value.ids[0]);
    const widens = (from === 'float') === (to === 'float') && scalarBitsOf(type) > scalarBitsOf(value.type);
    if (widens) return result;
    if (saturates && !changesSign) e.decorate(result.ids[0], Decoration.SaturatedConversion);
    if (rounding && (from === 'float' || to === 'float'))
      e.decorate(result.ids[0], Decoration.FPRoundingMode, ROUNDING_MODES[rounding]);
    return result;
  };
}

function vectorLoad(isHalf: boolean, isAligned: boolean): Builtin {
  return ({ e, args: [offset, pointer], type }) => {
    const operands = [offset.ids[0], e.pointer(pointer, isHalf ? HALF : scalarOf(type))];
    if (type.kind !== 'vector') return e.extended(OpenCLStd.vload_half, type, ...operands);
    const halfOpcode = isAligned ? OpenCLStd.vloada_halfn : OpenCLStd.vload_halfn;
    return e.extended(isHalf ? halfOpcode : OpenCLStd.vloadn, type, ...operands, laneCount(type));
  };
}

function vectorStore(isHalf: boolean, isAligned: boolean, rounding: string | undefined): Builtin {
  return ({ e, args: [value, offset, pointer] }) => {
    const vectorName = isAligned ? 'vstorea_halfn' : 'vstore_halfn';
    const halfName = value.type.kind === 'vector' ? vectorName : 'vstore_half';
    const halfOpcode = OpenCLStd[rounding ? (`${halfName}_r` as const) : halfName];
    const operands = [value.ids[0], offset.ids[0], e.pointer(pointer, isHalf ? HALF : scalarOf(value.type))];
    e.extended(
      isHalf ? halfOpcode : OpenCLStd.vstoren,
      VOID,
      ...operands,
      ...(rounding ? [ROUNDING_MODES[rounding]] : []),
    );
    return undefined;
  };
}

export function findConversion(name: string): Builtin | undefined {
  const convert = /^convert_(u?)(?:char|short|int|long|half|float|double)\d*(_sat)?(?:_(rt[ezpn]))?$/.exec(name);
  if (convert) return conversion(convert[1] === 'u', convert[2] !== undefined, convert[3]);
  const access = /^v(load|store)(?:\d+|(a?)(_half)\d*(?:_(rt[ezpn]))?)$/.exec(name);
  if (!access) return undefined;
  const [, direction, aligned, half, rounding] = access;
  return (direction === 'load' ? vectorLoad : vectorStore)(half !== undefined, aligned === 'a', rounding);
}
