import type { Instr, PrintedKind } from '../../../nir/instr.ts';
import type { FunctionContext } from '../function-context.ts';
import { componentOf } from '../types.ts';
import { pointerOf } from './pointers.ts';

function kindOf(context: FunctionContext, id: number): PrintedKind {
  const { type } = context.operand(id);
  if (type.kind === 'pointer') return pointerOf(context, id).mode === 'mem_constant' ? 'string' : 'pointer';
  const { kind } = componentOf(type);
  if (kind !== 'int' && kind !== 'float')
    throw context.unsupported('an argument of printf that is no number or pointer');
  return kind;
}

/** A float that C has promoted prints the same without the conversion, which takes a call. */
const unpromoted = (value: Instr): Instr => (value.op === 'f2f64' ? value.srcs[0] : value);

/** The format is read only after inlining, as it may come from a caller. */
export function translatePrintf(context: FunctionContext, [format, ...ids]: number[]): Instr[] {
  const printedKinds = ids.map((id) => kindOf(context, id));
  const printedLengths = ids.map((id) => context.components(id).length);
  const srcs = [context.scalar(format, 'pointer'), ...ids.flatMap((id) => context.components(id).map(unpromoted))];
  return [context.b.intrinsic('printf', srcs, { printedKinds, printedLengths }, 32)];
}
