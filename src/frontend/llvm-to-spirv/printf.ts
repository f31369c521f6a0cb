import { OpenCLStd } from '../../spirv/opencl-std.ts';
import { unsupported } from '../../support/errors.ts';
import { I8, type Type } from '../llvm/types.ts';
import type { Emitter } from './emitter.ts';
import { isLegal, type Val } from './legal-types.ts';

/** The one variadic function. Its format is checked against its arguments when a kernel that reaches it is compiled. */
export function translatePrintf(e: Emitter, [format, ...values]: Val[], type: Type): Val {
  if (format?.type.kind !== 'pointer' || type.key !== 'i32') throw unsupported('printf with a declaration of its own');
  const odd = values.find((value) => !isLegal(value.type));
  if (odd) throw unsupported(`an argument of type ${odd.type.key} to printf`);
  return e.extended(OpenCLStd.printf, type, e.pointer(format, I8), ...values.flatMap((value) => value.ids));
}
