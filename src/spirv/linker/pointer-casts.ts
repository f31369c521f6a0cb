// A producer with opaque pointers cannot tell what an imported function's pointers point to, and declares them as
// pointers to bytes; C lets a declaration leave out a struct's members or an array's length. Such an import still
// matches its export, through casts.
import { Op } from '../op.ts';
import { arrayLength, type TypeContext } from '../type-name.ts';
import type { Item, Program } from './program.ts';
import type { LinkSymbol } from './symbols.ts';

export function differsOnlyInPointees(symbol: LinkSymbol, target: LinkSymbol, types: TypeContext): boolean {
  const [ours, theirs] = [types.definition(symbol.type), types.definition(target.type)];
  if (!ours || !theirs || symbol.item.opcode !== target.item.opcode) return false;
  if (symbol.item.opcode === Op.Variable) {
    const pointees = pointeesOf(symbol.type, target.type, types);
    return pointees !== undefined && lacksOnlyLength(pointees[0], pointees[1], types);
  }
  const matches = (type: number, i: number): boolean =>
    type === theirs.operands[i] ||
    pointeesOf(type, theirs.operands[i], types)?.some((id) => isUntyped(id, types)) === true;
  return ours.operands.length === theirs.operands.length && ours.operands.every(matches);
}

/** What two pointer types point to, if they are in the same storage class. */
function pointeesOf(first: number, second: number, types: TypeContext): number[] | undefined {
  const [a, b] = [types.definition(first), types.definition(second)];
  if (a?.opcode !== Op.TypePointer || b?.opcode !== Op.TypePointer || a.operands[0] !== b.operands[0]) return undefined;
  return [a.operands[1], b.operands[1]];
}

function isUntyped(id: number, types: TypeContext): boolean {
  const type = types.definition(id);
  return type?.opcode === Op.TypeOpaque || (type?.opcode === Op.TypeInt && type.operands[0] === 8);
}

/** SPIR-V has no arrays of unknown length for kernels, so `extern int table[]` comes with the least length. */
function lacksOnlyLength(declared: number, defined: number, types: TypeContext): boolean {
  const [a, b] = [types.definition(declared), types.definition(defined)];
  if (a?.opcode !== Op.TypeArray || b?.opcode !== Op.TypeArray) return a?.opcode === Op.TypeOpaque;
  return a.operands[0] === b.operands[0] && (arrayLength(a, types) ?? 0) <= 1;
}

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
