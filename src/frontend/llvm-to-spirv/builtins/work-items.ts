/** The work-item functions, which read SPIR-V's built-in variables. */

import { BuiltIn, Decoration, LinkageType, StorageClass } from '../../../spirv/enums.ts';
import { Op } from '../../../spirv/op.ts';
import { I32, type Type, vectorType } from '../../llvm/types.ts';
import { compareWith, extractLane, select } from '../arithmetic.ts';
import { extractMember } from '../composites.ts';
import type { Emitter } from '../emitter.ts';
import type { Val } from '../legal-types.ts';
import { type BuiltinTable, tableOf } from './builtin-call.ts';

type VariableName = keyof typeof BuiltIn;

/** Each function's variable, and its value for a dimension past the third. */
const PER_DIMENSION: Record<string, [VariableName, number]> = {
  get_global_id: ['GlobalInvocationId', 0],
  get_local_id: ['LocalInvocationId', 0],
  get_group_id: ['WorkgroupId', 0],
  get_global_offset: ['GlobalOffset', 0],
  get_global_size: ['GlobalSize', 1],
  get_local_size: ['WorkgroupSize', 1],
  get_enqueued_local_size: ['EnqueuedWorkgroupSize', 1],
  get_num_groups: ['NumWorkgroups', 1],
};

const WHOLE: Record<string, VariableName> = {
  get_work_dim: 'WorkDim',
  get_global_linear_id: 'GlobalLinearId',
  get_local_linear_id: 'LocalInvocationIndex',
  get_sub_group_size: 'SubgroupSize',
  get_max_sub_group_size: 'SubgroupMaxSize',
  get_num_sub_groups: 'NumSubgroups',
  get_enqueued_num_sub_groups: 'NumEnqueuedSubgroups',
  get_sub_group_id: 'SubgroupId',
  get_sub_group_local_id: 'SubgroupLocalInvocationId',
};

export function readVariable(e: Emitter, name: VariableName, type: Type): Val {
  const { module } = e;
  const variable = module.once(`BuiltIn ${name}`, () => {
    const typeId = module.declare(Op.TypePointer, 0, [StorageClass.Input, module.type(type)]);
    const id = module.declareNew(Op.Variable, typeId, [StorageClass.Input]);
    module.name(id, `__spirv_BuiltIn${name}`);
    module.decorate(id, Decoration.BuiltIn, [BuiltIn[name]]);
    module.decorate(id, Decoration.Constant);
    module.link(id, `__spirv_BuiltIn${name}`, LinkageType.Import);
    return id;
  });
  e.inputs.add(variable);
  return e.value(Op.Load, type, variable);
}

export const WORK_ITEM_FUNCTIONS: BuiltinTable = {
  ...tableOf(
    WHOLE,
    (name) =>
      ({ e, type }) =>
        readVariable(e, name, type),
  ),
  ...tableOf(PER_DIMENSION, ([name, beyond]) => ({ e, args: [dimension] }) => {
    const known = e.known(dimension);
    if (known !== undefined && known >= 3) return e.constant(e.module.sizeType, beyond);
    const values = readVariable(e, name, vectorType(e.module.sizeType, 3));
    if (known !== undefined) return extractMember(e, values, [known]);
    const exists = compareWith(e, 'ult', dimension, 3);
    const value = extractLane(e, values, select(e, exists, dimension, e.constant(I32, 0)));
    return select(e, exists, value, e.constant(e.module.sizeType, beyond));
  }),
};
