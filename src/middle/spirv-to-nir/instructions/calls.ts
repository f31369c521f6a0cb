/**
 * Calls, in Mesa's convention: a result goes through a pointer in parameter 0, and a struct or array is passed as
 * its scalars and vectors.
 */

import { ALU_OPS, isAluOp } from '../../../nir/alu-ops.ts';
import type { Builder } from '../../../nir/builder.ts';
import type { Instr } from '../../../nir/instr.ts';
import type { Param } from '../../../nir/shader.ts';
import { Op } from '../../../spirv/op.ts';
import { unsupportedFeatureOf } from '../../../support/unsupported-import.ts';
import type { FunctionContext, Handlers } from '../function-context.ts';
import { refuseCall, sourceName } from '../refusals.ts';
import { forEachLeaf, type Operand, type SpirvType } from '../types.ts';
import { ballotOf } from './groups.ts';
import { loadValue, pointerOf, storeValue } from './pointers.ts';
import { atomicUpdate } from './synchronization.ts';

const NIR_PREFIX = '__nir_';

export function paramsOf(type: SpirvType): Param[] {
  const params: Param[] = [];
  forEachLeaf(type, ({ bitSize, length }) => params.push({ bitSize, components: length }));
  return params;
}

function argumentsOf(b: Builder, { type, values }: Operand): Instr[] {
  const rest = [...values];
  return paramsOf(type).map(({ components }) => b.vec(rest.splice(0, components)));
}

// Mesa keeps a returned bool in 32 bits.
export function storeResult(b: Builder, address: Instr, { type, values }: Operand): void {
  const mode = 'function_temp';
  if (type.kind === 'bool')
    b.intrinsic('store_deref', [address, b.alu('bcsel', values[0], -1, 0)], { mode, alignMul: 4 });
  else storeValue(b, address, type, values, { mode, alignMul: type.align });
}

function call(b: Builder, callee: string, args: Instr[], type: SpirvType): Instr[] {
  if (type.kind === 'bool') return [b.alu('ine', b.callForValue(callee, args, 32), 0)];
  if (type.kind === 'void') {
    b.call(callee, args);
    return [];
  }
  const address = b.addressOf(b.local('return_tmp', type.size, type.align));
  b.call(callee, [address, ...args]);
  return loadValue(b, address, type, { mode: 'function_temp', alignMul: type.align });
}

/** Lets the built-in library use an ALU opcode that OpenCL C has no word for. A C `int` stands for a boolean. */
function nirOperation(context: FunctionContext, op: string, ids: number[], type: SpirvType): Instr[] {
  const { b } = context;
  const srcTypes = ALU_OPS.get(op)?.srcs;
  if (!isAluOp(op) || srcTypes?.length !== ids.length)
    throw context.invalid(`calls ${NIR_PREFIX}${op}, which is no opcode`);
  const args = ids.map((id) => context.components(id, undefined, type.length));
  return args[0].map((_, i) => {
    const srcs = args.map((arg, n) =>
      srcTypes[n].base === 'bool' && arg[i].bitSize > 1 ? b.alu('ine', arg[i], 0) : arg[i],
    );
    const result = b.alu(op, ...srcs);
    return result.bitSize === 1 && type.bitSize > 1 ? b.u2u(b.alu('b2i32', result), type.bitSize) : result;
  });
}

/** Functions that kernels declare and the compiler supplies. */
function suppliedFunction(context: FunctionContext, name: string, ids: number[], type: SpirvType): Instr[] | undefined {
  const { b } = context;
  if (name.startsWith(NIR_PREFIX)) return nirOperation(context, name.slice(NIR_PREFIX.length), ids, type);
  if (name === 'intel_sub_group_ballot' && ids.length === 1) {
    const [value] = context.components(ids[0], undefined, 1);
    return [ballotOf(b, value.bitSize === 1 ? value : b.alu('ine', value, 0))];
  }
  if ((name === 'atomic_min' || name === 'atomic_max') && ids.length === 2 && type.kind === 'float') {
    const pointer = { ...pointerOf(context, ids[0]), pointee: type };
    return [atomicUpdate(context, pointer, name === 'atomic_min' ? 'fmin' : 'fmax', context.scalar(ids[1], 'float'))];
  }
  return undefined;
}

export const CALLS: Handlers = {
  [Op.FunctionCall]: (context, { operands: [id, ...ids] }, type) => {
    const { b, index, module } = context;
    const callee = index.functions.get(id);
    if (!callee) throw context.invalid(`calls %${id}, which is not a function`);
    let name = index.nameOf(id) ?? `function${id}`;
    if (callee.start === 0) {
      const supplied = suppliedFunction(context, sourceName(name), ids, type);
      if (supplied) return supplied;
      if (!module.keepsImports || unsupportedFeatureOf(name)) throw refuseCall(name, context.position);
    } else {
      name = module.require(id);
    }
    context.expect(ids.length === callee.parameters.length && context.valueType(callee.header.type) === type);
    const args = ids.flatMap((arg, i) => {
      const parameter = context.valueType(callee.parameters[i].type);
      return argumentsOf(b, { type: parameter, values: context.checkShape(context.operand(arg).values, parameter) });
    });
    return call(b, name, args, type);
  },
};
