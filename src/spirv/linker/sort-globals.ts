import { moduleError } from '../module.ts';
import { Op } from '../op.ts';
import { type Item, namesIn, type Program, usedIds } from './program.ts';

/**
 * Moves each global ahead of its first user. An initializer can take the address of a variable that a later module
 * defines, and SPIR-V lets only a forward pointer be used before its definition.
 */
export function sortGlobals(program: Program): void {
  const unplaced = new Map(program.globals.filter(({ id }) => id).map((item) => [item.id, item]));
  const forwardPointers = program.globals.filter(({ opcode }) => opcode === Op.TypeForwardPointer);
  const mayComeLater = new Set(forwardPointers.map(({ operands }) => operands[0]));
  const sorted = new Set<Item>();
  const open = new Set<Item>();
  const needs = (item: Item): Item[] =>
    usedIds(item).flatMap((id) => (mayComeLater.has(id) && id !== item.type ? [] : (unplaced.get(id) ?? [])));

  for (const root of program.globals) {
    const stack = [root];
    while (stack.length > 0) {
      const item = stack.at(-1)!;
      const needed = sorted.has(item) ? [] : needs(item);
      if (needed.length === 0) {
        sorted.add(stack.pop()!);
        unplaced.delete(item.id);
      } else if (open.has(item)) {
        const name = namesIn(program).get(item.id) ?? `%${item.id}`;
        throw moduleError(item.file, `cannot link: the definition of "${name}" depends on itself`);
      } else {
        open.add(item);
        for (const each of needed) stack.push(each);
      }
    }
  }
  program.globals = [...sorted];
}
