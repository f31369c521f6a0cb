import { CompileError, type Diagnostic } from '../../support/errors.ts';
import { Decoration, LinkageType } from '../enums.ts';
import { Op } from '../op.ts';
import { type TypeContext, typeName } from '../type-name.ts';
import { CompatibleTypes } from './compatible-types.ts';
import { castCalls, castVariable } from './pointer-casts.ts';
import { decoratedIds, definitionsIn, type Item, namesIn, type Program, replaceIds } from './program.ts';
import { type LinkSymbol, symbolsOf } from './symbols.ts';

/** Joins each import to the export of its name, and reports every symbol that is at fault. Types must be merged. */
export function resolveSymbols(program: Program, allowsMissing: boolean, isOpenCL: boolean): void {
  const [definitions, names] = [definitionsIn(program), namesIn(program)];
  const types: TypeContext = { isOpenCL, definition: (id) => definitions.get(id), nameOf: (id) => names.get(id) };
  const packed = decoratedIds(program, Decoration.CPacked);
  const compatible = new CompatibleTypes(types, (id) => packed.has(id));
  const symbols = symbolsOf(program, definitions);
  const chosen = chooseSymbols(symbols);
  const replacements = new Map<number, number>();
  const castCallees = new Map<number, number>();
  const castVariables: [Item, Item][] = [];
  const errors: Diagnostic[] = [];
  const report = ({ item }: LinkSymbol, message: string): number =>
    errors.push({ file: item.file, line: 0, column: 0, message });

  for (const symbol of symbols) {
    const { name, item, linkage } = symbol;
    const target = chosen.get(name)!;
    const isUnresolved = target.linkage === LinkageType.Import;
    if (target === symbol) {
      if (isUnresolved && !allowsMissing && !symbol.isBuiltIn)
        report(symbol, `missing symbol "${name}": no module exports it`);
    } else if (linkage === LinkageType.Export) {
      report(symbol, `duplicate symbol "${name}": ${target.item.file} also exports it`);
    } else if (symbol.type === target.type) {
      replacements.set(item.id, target.item.id);
    } else if (compatible.canCast(symbol, target)) {
      if (item.opcode === Op.Variable) castVariables.push([item, target.item]);
      else {
        castCallees.set(item.id, target.type);
        replacements.set(item.id, target.item.id);
      }
    } else if (!isUnresolved || !symbol.isBuiltIn) {
      const [here, there] = [symbol, target].map(({ type }) => typeName(type, types));
      report(symbol, `mismatched type of symbol "${name}": ${here} here, but ${there} in ${target.item.file}`);
    }
  }
  if (errors.length > 0) throw new CompileError(errors);

  for (const [variable, target] of castVariables) castVariable(program, variable, target);
  castCalls(program, castCallees, definitions);
  replaceIds(program, replacements);
}

/** The one symbol that stays for each name: the first export, else the first link-once copy, else the first import. */
function chooseSymbols(symbols: LinkSymbol[]): Map<string, LinkSymbol> {
  const rank = ({ linkage }: LinkSymbol): number =>
    linkage === LinkageType.Import ? 0 : linkage === LinkageType.Export ? 2 : 1;
  const chosen = new Map<string, LinkSymbol>();
  for (const symbol of symbols) {
    const rival = chosen.get(symbol.name);
    if (!rival || rank(symbol) > rank(rival)) chosen.set(symbol.name, symbol);
  }
  return chosen;
}
