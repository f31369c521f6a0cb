import { expandDecorationGroups, isAnnotation } from '../decorations.ts';
import { INSTRUCTIONS, opName } from '../grammar.ts';
import { invalidSpirv, moduleError, type SpirvInstruction, type SpirvModule } from '../module.ts';
import { Op } from '../op.ts';
import { OperandWalker } from '../operand-walker.ts';
import { decodeString } from '../strings.ts';

/** An instruction that can be renumbered without the module that it came from. */
export interface Item extends SpirvInstruction {
  /** The indices of the operands that are ids. */
  idSlots: number[];
  file: string;
}

/** The sections before the functions, in the order of the specification's logical layout. */
const SECTIONS = [
  'capabilities',
  'extensions',
  'sets',
  'memoryModel',
  'entryPoints',
  'modes',
  'sources',
  'names',
  'processes',
  'decorations',
  'globals',
] as const;

type Section = (typeof SECTIONS)[number];

/** Several modules in one space of ids. Each function runs from its OpFunction to its OpFunctionEnd. */
export type Program = Record<Section, Item[]> & { functions: Item[][]; bound: number };

const SECTION_OF: Readonly<Record<number, Section>> = {
  [Op.Capability]: 'capabilities',
  [Op.Extension]: 'extensions',
  [Op.ExtInstImport]: 'sets',
  [Op.MemoryModel]: 'memoryModel',
  [Op.EntryPoint]: 'entryPoints',
  [Op.ExecutionMode]: 'modes',
  [Op.ExecutionModeId]: 'modes',
  [Op.String]: 'sources',
  [Op.Source]: 'sources',
  [Op.SourceContinued]: 'sources',
  [Op.SourceExtension]: 'sources',
  [Op.Name]: 'names',
  [Op.MemberName]: 'names',
  [Op.ModuleProcessed]: 'processes',
};

/** These sets mix ids with literals that the grammar does not describe. They carry no meaning, so they are dropped. */
const DEBUG_SETS = new Set(['DebugInfo', 'OpenCL.DebugInfo.100', 'SPIRV.debug']);

/** Whatever their enumerant, the specification lets only literals follow it. */
const LITERAL_TAILS = new Set<number>([Op.Decorate, Op.MemberDecorate, Op.DecorateString, Op.ExecutionMode]);

export function emptyProgram(): Program {
  const sections = Object.fromEntries(SECTIONS.map((section) => [section, [] as Item[]])) as Record<Section, Item[]>;
  return { ...sections, functions: [], bound: 1 };
}

/** Adds a copy of a module, with its ids moved above those of the modules before it. */
export function appendModule(program: Program, module: SpirvModule & { file: string }): void {
  const walker = new OperandWalker(module);
  const shift = program.bound - 1;
  program.bound += module.bound - 1;
  let body: Item[] | undefined;
  for (const each of expandDecorationGroups(module.instructions)) {
    if (each.opcode === Op.ExtInst && DEBUG_SETS.has(walker.setOf(each)!)) continue;
    const item: Item = {
      ...each,
      operands: [...each.operands],
      idSlots: idSlotsOf(each, walker, module),
      file: module.file,
    };
    renumber(item, (id) => id + shift);
    if (item.opcode === Op.Function) {
      if (body) break;
      body = [];
      program.functions.push(body);
    }
    (body ?? program[SECTION_OF[item.opcode] ?? (isAnnotation(item) ? 'decorations' : 'globals')]).push(item);
    if (item.opcode === Op.FunctionEnd) body = undefined;
  }
  if (body) throw invalidSpirv(module.file, 'a function has no OpFunctionEnd');
}

function idSlotsOf(each: SpirvInstruction, walker: OperandWalker, { file }: SpirvModule): number[] {
  const slots: number[] = [];
  walker.walk(each, (kind, start) => {
    if (kind === 'id') slots.push(start);
    if (kind !== 'opaque' || LITERAL_TAILS.has(each.opcode)) return;
    const owner = each.opcode === Op.ExtInst ? `an instruction of "${walker.setOf(each)}"` : opName(each.opcode);
    const reason = INSTRUCTIONS.has(each.opcode) ? 'has operands that the linker does not know' : 'is not known';
    throw moduleError(file, `cannot link: ${owner} ${reason}`);
  });
  return slots;
}

export function renumber(item: Item, newId: (id: number) => number): void {
  if (item.type) item.type = newId(item.type);
  if (item.id) item.id = newId(item.id);
  for (const slot of item.idSlots) item.operands[slot] = newId(item.operands[slot]);
}

export function usedIds({ type, operands, idSlots }: Item): number[] {
  const ids = idSlots.map((slot) => operands[slot]);
  return type ? [type, ...ids] : ids;
}

function isDeclaration(body: Item[]): boolean {
  return !body.some(({ opcode }) => opcode === Op.Label);
}

/** Everything, in the order of the binary, where declarations come before definitions. */
export function itemsOf(program: Program): Item[] {
  const definitions = program.functions.filter((body) => !isDeclaration(body));
  return [
    ...SECTIONS.map((section) => program[section]),
    ...program.functions.filter(isDeclaration),
    ...definitions,
  ].flat();
}

export function definitionsIn(program: Program): Map<number, Item> {
  return new Map(itemsOf(program).map((item) => [item.id, item]));
}

export function decoratedIds({ decorations }: Program, decoration: number): Set<number> {
  const matching = decorations.filter(({ opcode, operands }) => opcode === Op.Decorate && operands[1] === decoration);
  return new Set(matching.map(({ operands }) => operands[0]));
}

export function namesIn(program: Program): Map<number, string> {
  const names = program.names.filter(({ opcode }) => opcode === Op.Name);
  return new Map(names.map(({ operands }) => [operands[0], decodeString(operands, 1)]));
}

/** Deletes the definition of each key, with its names and decorations, and makes its users use the value. */
export function replaceIds(program: Program, replacements: ReadonlyMap<number, number>): void {
  program.functions = program.functions.filter(([{ id }]) => !replacements.has(id));
  for (const section of SECTIONS) program[section] = program[section].filter(({ id }) => !replacements.has(id));
  dropOrphanAnnotations(program);
  for (const item of itemsOf(program)) renumber(item, (id) => replacements.get(id) ?? id);
}

function dropOrphanAnnotations(program: Program): void {
  const defined = definitionsIn(program);
  program.names = program.names.filter(({ operands }) => defined.has(operands[0]));
  program.decorations = program.decorations.filter(({ operands }) => defined.has(operands[0]));
}
