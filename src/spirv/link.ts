import { badInput } from '../support/errors.ts';
import { parseEntryPoint } from './entry-points.ts';
import { Capability, LinkageType, MemoryModel, StorageClass } from './enums.ts';
import { enumName } from './grammar.ts';
import { mergeDuplicates } from './linker/merge-duplicates.ts';
import { appendModule, emptyProgram, type Item, itemsOf, type Program, renumber, usedIds } from './linker/program.ts';
import { resolveSymbols } from './linker/resolve-symbols.ts';
import { sortGlobals } from './linker/sort-globals.ts';
import { isLinkage } from './linker/symbols.ts';
import { instruction, invalidSpirv, moduleError, type SpirvModule, spirvVersion } from './module.ts';
import { Op } from './op.ts';
import { reachableIds } from './reachable-ids.ts';
import { readSpirv } from './read-spirv.ts';
import { stringEnd } from './strings.ts';
import { writeSpirv } from './write-spirv.ts';

export interface LinkOptions {
  /** Keep the exports, and the imports that no module defines, so that the result can be linked again. */
  createLibrary?: boolean;
}

/** Links SPIR-V binaries into one. Errors call them "module 1", "module 2" and so on. */
export function link(modules: Uint8Array[], options: LinkOptions = {}): Uint8Array {
  if (!Array.isArray(modules) || !modules.every((bytes) => ArrayBuffer.isView(bytes))) {
    throw badInput('link takes an array of SPIR-V binaries, each a Uint8Array');
  }
  return writeSpirv(
    linkModules(
      modules.map((bytes, i) => readSpirv(bytes, defaultName(i))),
      options,
    ),
  );
}

/** Links modules without changing them. Errors call each by its `file`. */
export function linkModules(modules: SpirvModule[], { createLibrary = false }: LinkOptions = {}): SpirvModule {
  if (modules.length === 0) throw badInput('no modules to link');
  const named = modules.map((module, i) => ({ ...module, file: module.file ?? defaultName(i) }));
  const version = modules.reduce((highest, module) => Math.max(highest, module.version), 0);
  const isOpenCL = commonMemoryModel(named) === MemoryModel.OpenCL;

  const program = emptyProgram();
  for (const module of named) appendModule(program, module);
  checkEntryPoints(program);
  mergeDuplicates(program);
  resolveSymbols(program, createLibrary, isOpenCL);
  sortGlobals(program);
  completeInterfaces(program, version);
  if (!createLibrary) dropExports(program);
  return { ...compact(itemsOf(program)), version, generator: modules[0].generator, file: modules[0].file };
}

function defaultName(index: number): string {
  return `module ${index + 1}`;
}

function commonMemoryModel(modules: SpirvModule[]): number {
  const models = modules.map(({ instructions, file }) => {
    const model = instructions.find(({ opcode }) => opcode === Op.MemoryModel);
    if (!model) throw invalidSpirv(file, 'OpMemoryModel is missing');
    return model.operands;
  });
  for (const [slot, kind, words] of [
    [0, 'AddressingModel', 'addressing'],
    [1, 'MemoryModel', 'memory'],
  ] as const) {
    const odd = models.findIndex((model) => model[slot] !== models[0][slot]);
    if (odd < 0) continue;
    const [here, there] = [odd, 0].map((i) => enumName(kind, models[i][slot]));
    throw moduleError(modules[odd].file, `different ${words} model: ${here} here, but ${there} in ${modules[0].file}`);
  }
  return models[0][1];
}

function checkEntryPoints({ entryPoints }: Program): void {
  const files = new Map<string, string>();
  for (const item of entryPoints) {
    const { stage, name } = parseEntryPoint(item);
    const label = `${stage} entry point "${name}"`;
    if (files.has(label)) throw moduleError(item.file, `duplicate symbol: ${files.get(label)} also has the ${label}`);
    files.set(label, item.file);
  }
}

/** An entry point lists the variables that its callees use: inputs and outputs, and from version 1.4 on, all. */
function completeInterfaces({ entryPoints, globals, functions }: Program, version: number): void {
  const isListed = ({ opcode, operands: [storage] }: Item): boolean =>
    opcode === Op.Variable &&
    (version >= spirvVersion(1, 4) || storage === StorageClass.Input || storage === StorageClass.Output);
  const listed = new Set(globals.filter(isListed).map(({ id }) => id));
  const uses = new Map(globals.map((item) => [item.id, usedIds(item)]));
  for (const body of functions) uses.set(body[0].id, [...new Set(body.flatMap(usedIds))]);

  for (const item of entryPoints) {
    const { functionId, interfaceIds } = parseEntryPoint(item);
    const used = reachableIds(functionId, (id) => uses.get(id) ?? []);
    const variables = [...new Set([...interfaceIds, ...used])].filter((id) => listed.has(id));
    const start = stringEnd(item.operands, 2);
    item.operands = [...item.operands.slice(0, start), ...variables];
    item.idSlots = [1, ...variables.map((_, i) => start + i)];
  }
}

function dropExports(program: Program): void {
  program.decorations = program.decorations.filter(
    (item) => !isLinkage(item) || item.operands.at(-1) === LinkageType.Import,
  );
  // A module without an entry point is valid only with this capability.
  if (program.entryPoints.length === 0 || program.decorations.some(isLinkage)) return;
  program.capabilities = program.capabilities.filter(({ operands }) => operands[0] !== Capability.Linkage);
}

/** Numbers the results from 1, in order. */
function compact(items: Item[]): Pick<SpirvModule, 'bound' | 'instructions'> {
  const newIds = new Map<number, number>();
  for (const { id } of items) if (id) newIds.set(id, newIds.size + 1);
  const instructions = items.map((item) => {
    renumber(item, (id) => {
      if (!newIds.has(id)) throw invalidSpirv(item.file, 'an id is used outside the function or set that defines it');
      return newIds.get(id)!;
    });
    return instruction(item.opcode, item.type, item.id, item.operands);
  });
  return { bound: newIds.size + 1, instructions };
}
