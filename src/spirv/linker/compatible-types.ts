/**
 * One C type has several spellings in SPIR-V. A producer with opaque pointers declares every pointer as one to bytes;
 * a declaration may leave out a struct's members or an array's length; and a length is a constant of any width.
 */

import { Op } from '../op.ts';
import { arrayLength, type TypeContext } from '../type-name.ts';
import type { LinkSymbol } from './symbols.ts';

/** The specification's limit on the nesting of types. */
const MAX_DEPTH = 255;

export class CompatibleTypes {
  private readonly types: TypeContext;
  private readonly isPacked: (id: number) => boolean;
  /** A pair counts as compatible while it is being compared, which ends the walk of a recursive type. */
  private readonly answers = new Map<string, boolean>();

  constructor(types: TypeContext, isPacked: (id: number) => boolean) {
    this.types = types;
    this.isPacked = isPacked;
  }

  /** Whether casts of pointers can make `symbol` stand for `target`. */
  canCast(symbol: LinkSymbol, target: LinkSymbol): boolean {
    const [ours, theirs] = [this.types.definition(symbol.type), this.types.definition(target.type)];
    if (!ours || !theirs || symbol.item.opcode !== target.item.opcode) return false;
    this.answers.clear();
    if (symbol.item.opcode === Op.Variable) {
      const pointees = this.pointeesOf(symbol.type, target.type);
      return pointees !== undefined && this.declares(pointees[0], pointees[1]);
    }
    const matches = (type: number, i: number): boolean =>
      type === theirs.operands[i] || this.arePointersAlike(type, theirs.operands[i], 0);
    return ours.operands.length === theirs.operands.length && ours.operands.every(matches);
  }

  /** Whether a variable of the type `defined` may be declared with the other. */
  private declares(declared: number, defined: number): boolean {
    const [a, b] = [this.types.definition(declared), this.types.definition(defined)];
    if (a?.opcode === Op.TypeOpaque) return true;
    // Clang types a variable by its initializer: `int a[100] = {1}`, or a union, becomes a struct of the parts.
    if ((a?.opcode === Op.TypeArray || a?.opcode === Op.TypeStruct) && this.holdsStructs(defined)) return true;
    if (a?.opcode !== Op.TypeArray || b?.opcode !== Op.TypeArray) return this.areAlike(declared, defined, 0);
    // SPIR-V has no arrays of unknown length for kernels, so `extern int table[]` comes as one element, or one byte.
    if ((arrayLength(a, this.types) ?? 0) > 1) return this.areAlike(declared, defined, 0);
    return this.isUntyped(a.operands[0]) || this.areAlike(a.operands[0], b.operands[0], 0);
  }

  private holdsStructs(id: number): boolean {
    let type = this.types.definition(id);
    for (let depth = 0; type?.opcode === Op.TypeArray && depth < MAX_DEPTH; depth++) {
      type = this.types.definition(type.operands[0]);
    }
    return type?.opcode === Op.TypeStruct;
  }

  private areAlike(first: number, second: number, depth: number): boolean {
    if (first === second) return true;
    const key = `${first} ${second}`;
    if (!this.answers.has(key)) {
      this.answers.set(key, true);
      this.answers.set(key, depth < MAX_DEPTH && this.havePartsAlike(first, second, depth + 1));
    }
    return this.answers.get(key)!;
  }

  private havePartsAlike(first: number, second: number, depth: number): boolean {
    const [a, b] = [this.types.definition(first), this.types.definition(second)];
    if (!a || a.opcode !== b?.opcode || a.operands.length !== b.operands.length) return false;
    const isPartAlike = (part: number, i: number): boolean => this.areAlike(part, b.operands[i], depth);
    if (a.opcode === Op.TypeStruct)
      return this.isPacked(first) === this.isPacked(second) && a.operands.every(isPartAlike);
    if (a.opcode !== Op.TypeArray) return this.arePointersAlike(first, second, depth);
    return arrayLength(a, this.types) === arrayLength(b, this.types) && isPartAlike(a.operands[0], 0);
  }

  private arePointersAlike(first: number, second: number, depth: number): boolean {
    const pointees = this.pointeesOf(first, second);
    if (!pointees) return false;
    return pointees.some((id) => this.isUntyped(id)) || this.areAlike(pointees[0], pointees[1], depth);
  }

  /** What two pointer types point to, if they are in the same storage class. */
  private pointeesOf(first: number, second: number): number[] | undefined {
    const [a, b] = [this.types.definition(first), this.types.definition(second)];
    if (a?.opcode !== Op.TypePointer || b?.opcode !== Op.TypePointer) return undefined;
    return a.operands[0] === b.operands[0] ? [a.operands[1], b.operands[1]] : undefined;
  }

  private isUntyped(id: number): boolean {
    const type = this.types.definition(id);
    return type?.opcode === Op.TypeOpaque || (type?.opcode === Op.TypeInt && type.operands[0] === 8);
  }
}
