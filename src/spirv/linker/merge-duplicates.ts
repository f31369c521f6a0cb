import { annotationsByTarget } from '../decorations.ts';
import { opName } from '../grammar.ts';
import { Op } from '../op.ts';
import { type Item, type Program, replaceIds } from './program.ts';

/**
 * Leaves one of each capability, extension, string, type and constant. Types are equal when their structure and
 * decorations are, so afterwards two types match exactly when their ids do.
 */
export function mergeDuplicates(program: Program): void {
  for (const section of ['capabilities', 'extensions', 'memoryModel', 'processes'] as const) {
    program[section] = distinct(program[section], () => true);
  }
  // An OpSource with a file may be continued by the instruction after it.
  const standsAlone = ({ opcode, operands }: Item): boolean =>
    opcode === Op.SourceExtension || (opcode === Op.Source && operands.length === 2);
  program.sources = distinct(program.sources, standsAlone);

  const candidates = [...program.sets, ...program.sources, ...program.globals].filter(isMergeable);
  const firstEqual = partition(candidates, annotationsByTarget([...program.names, ...program.decorations]));
  replaceIds(program, new Map([...firstEqual].filter(([id, first]) => id !== first)));
  dropNeedlessForwardPointers(program);
}

function distinct(items: Item[], mayDrop: (item: Item) => boolean): Item[] {
  const seen = new Set<string>();
  return items.filter((item) => !mayDrop(item) || seen.size < seen.add(`${item.opcode} ${item.operands}`).size);
}

function isMergeable({ opcode, id }: Item): boolean {
  return id !== 0 && /^Op(Type|Constant|Undef$|String$|ExtInstImport$)/.test(opName(opcode));
}

/**
 * Maps each id to the first that is equal to it. A recursive type refers ahead to a pointer; such pointers are
 * taken to be equal until a round tells them apart, which finds the coarsest partition, as in DFA minimisation.
 */
function partition(items: Item[], annotations: Map<number, Item[]>): Map<number, number> {
  let previous = new Map(items.map(({ id }) => [id, 0]));
  for (let classCount = 0; ; ) {
    const current = new Map<number, number>();
    const firstByKey = new Map<string, number>();
    let looksAhead = false;
    const classOf = (id: number): number => {
      looksAhead ||= !current.has(id) && previous.has(id);
      return current.get(id) ?? previous.get(id) ?? id;
    };
    for (const item of items) {
      const key = `${previous.get(item.id)} ${structureKey(item, classOf)} ${annotationKey(annotations.get(item.id))}`;
      if (!firstByKey.has(key)) firstByKey.set(key, item.id);
      current.set(item.id, firstByKey.get(key)!);
    }
    if (!looksAhead || firstByKey.size === classCount) return current;
    [previous, classCount] = [current, firstByKey.size];
  }
}

function structureKey({ opcode, type, operands, idSlots }: Item, classOf: (id: number) => number): string {
  const words = [...operands];
  for (const slot of idSlots) words[slot] = classOf(words[slot]);
  return `${opcode} ${classOf(type)} ${words}`;
}

/** LLVM renames structs freely, so a name counts only beside members' names, which a shader's interface depends on. */
function annotationKey(annotations: Item[] = []): string {
  const keepsName = annotations.some(({ opcode }) => opcode === Op.MemberName);
  return annotations
    .filter(({ opcode }) => keepsName || opcode !== Op.Name)
    .map(({ opcode, operands }) => `${opcode} ${operands.slice(1)}`)
    .sort()
    .join(';');
}

function dropNeedlessForwardPointers(program: Program): void {
  const declared = new Set<number>();
  program.globals = program.globals.filter(({ opcode, id, operands }) => {
    const isNeedless = opcode === Op.TypeForwardPointer && declared.has(operands[0]);
    declared.add(opcode === Op.TypeForwardPointer ? operands[0] : id);
    return !isNeedless;
  });
}
