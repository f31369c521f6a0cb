/** The casts that fit an import to an export whose type is compatible, though not the same. */

import { Op } from '../op.ts';
import type { Item, Program } from './program.ts';

/** Turns an imported variable into a constant cast of the exported one. */
export function castVariable(program: Program, variable: Item, target: Item): void {
  Object.assign(variable, { opcode: Op.SpecConstantOp, operands: [Op.Bitcast, target.id], idSlots: [1] });
  program.decorations = program.decorations.filter(({ operands }) => operands[0] !== variable.id);
}

/** Fits the arguments and result of each call of a key of `newTypes` to the function type that is its value. */
export function castCalls(program: Program, newTypes: Map<number, number>, definitions: Map<number, Item>): void {
  if (newTypes.size === 0) return;
  const castCall = (call: Item): Item[] => {
    const newType = call.opcode === Op.FunctionCall && newTypes.get(call.operands[0]);
    if (!newType) return [call];
    const cast = (type: number, id: number, value: number): Item => ({
      opcode: Op.Bitcast,
      type,
      id,
      operands: [value],
      idSlots: [0],
      file: call.file,
    });
    const signature = definitions.get(newType)!.operands;
    const items: Item[] = [];
    for (let i = 1; i < Math.min(signature.length, call.operands.length); i++) {
      if (definitions.get(call.operands[i])?.type === signature[i]) continue;
      items.push(cast(signature[i], program.bound, call.operands[i]));
      call.operands[i] = program.bound++;
    }
    if (call.type === signature[0]) return [...items, call];
    const result = program.bound++;
    return [...items, { ...call, type: signature[0], id: result }, cast(call.type, call.id, result)];
  };
  program.functions = program.functions.map((body) => body.flatMap(castCall));
}
