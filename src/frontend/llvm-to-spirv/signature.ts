/** How LLVM's parameters and results are passed in SPIR-V. */

import { Op } from '../../spirv/op.ts';
import type { LlvmFunction, Parameter } from '../llvm/ir.ts';
import { type PointerType, structType, type Type, VOID } from '../llvm/types.ts';
import { partsOf, storageType } from './legal-types.ts';
import type { ModuleBuilder } from './module-builder.ts';

/** A result of several parts is returned as a struct of them. */
export function returnedType(type: Type): Type {
  const parts = partsOf(type);
  return parts.length > 1 ? structType(parts) : (parts[0] ?? VOID);
}

/** A parameter of several parts becomes several parameters. */
export function parameterTypeIds(module: ModuleBuilder, { type, byValue }: Parameter): number[] {
  if (byValue) return [module.pointerTo((type as PointerType).addressSpace, storageType(byValue))];
  return partsOf(type).map((part) => module.type(part));
}

export function functionTypeId(module: ModuleBuilder, fn: LlvmFunction): number {
  const parameters = fn.parameters.flatMap((parameter) => parameterTypeIds(module, parameter));
  return module.declare(Op.TypeFunction, 0, [module.type(returnedType(fn.returnType)), ...parameters]);
}
