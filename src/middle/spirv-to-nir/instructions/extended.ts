/** OpExtInst: hands the instructions of OpenCL.std to ../opencl, and skips those that only describe the source. */

import type { Instr } from '../../../nir/instr.ts';
import { OPENCL_STD_INSTRUCTIONS } from '../../../spirv/grammar.ts';
import { Op } from '../../../spirv/op.ts';
import type { FunctionContext, Handlers } from '../function-context.ts';
import { translateOpenCl } from '../opencl/index.ts';
import type { SpirvType } from '../types.ts';
import { pointerOf } from './pointers.ts';
import { translatePrintf } from './printf.ts';
import { fitsSignature } from './signatures.ts';

const DESCRIPTIVE_SETS = /^(NonSemantic\.|OpenCL\.DebugInfo|SPIRV\.debug|DebugInfo)/;

export function callOpenCl(
  context: FunctionContext,
  name: string,
  ids: number[],
  literals: number[],
  type: SpirvType,
): Instr[] {
  const { b } = context;
  const pointer = ids.find((id) => context.operand(id).type.kind === 'pointer');
  const attrsAt = (alignMul: number) => {
    if (!pointer) throw context.mismatch();
    return { mode: pointerOf(context, pointer).mode, alignMul };
  };
  const args = ids.map((id) => b.vec(context.components(id)));
  const result = translateOpenCl(b, name, args, {
    components: type.scalarCount,
    bitSize: type.bitSize,
    literals,
    memory: {
      load: (address, components, bitSize, alignBytes) =>
        b.intrinsic('load_deref', [address], attrsAt(alignBytes), bitSize, components),
      store: (address, value, alignBytes) => void b.intrinsic('store_deref', [address, value], attrsAt(alignBytes)),
    },
  });
  return result ? b.channels(result) : [];
}

export const EXTENDED: Handlers = {
  [Op.ExtInst]: (context, { operands: [setId, number, ...operands] }, type) => {
    const set = context.index.strings.get(setId) ?? '';
    if (DESCRIPTIVE_SETS.test(set)) return [];
    const syntax = set === 'OpenCL.std' && OPENCL_STD_INSTRUCTIONS.get(number);
    if (!syntax) throw context.unsupported(`instruction ${number} of the extended set '${set}'`);
    if (syntax.name === 'printf') return translatePrintf(context, operands);
    const idCount = syntax.operands.filter(({ kind }) => kind === 'id').length;
    const ids = operands.slice(0, idCount);
    context.expect(fitsSignature(syntax.name, [type, ...ids.map((id) => context.operand(id).type)]));
    return callOpenCl(context, syntax.name, ids, operands.slice(idCount), type);
  },
};
