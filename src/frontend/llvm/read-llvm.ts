/** A reader for the textual IR that clang 19 and later print, which has one statement to a line. */

import {
  type Block,
  type GlobalVariable,
  Instruction,
  type LlvmFunction,
  type LlvmModule,
  type Parameter,
} from './ir.ts';
import { Metadata } from './metadata.ts';
import { readInstruction } from './read-instruction.ts';
import { malformed, nameOf, stringBytes, Tokens } from './tokens.ts';
import { ADDRESS_SPACE, pointerType } from './types.ts';
import { ValueReader } from './value-reader.ts';

/** `available_externally` is a C99 `inline` definition: ours to call, but not to export. */
const LOCAL_LINKAGES = new Set(['private', 'internal', 'available_externally']);
const TERMINATORS = new Set(['ret', 'br', 'switch', 'unreachable', 'indirectbr', 'callbr']);

interface Alias {
  readonly name: string;
  readonly isExternal: boolean;
  /** Empty for an address that is computed. */
  readonly target: string;
}

const hasExternalLinkage = (words: string[]): boolean =>
  !words.some((word) => LOCAL_LINKAGES.has(word) || word === 'appending');

/** The name in `ptr @name`, which may stand in a cast to another address space. */
function readAliasTarget(tokens: Tokens): string {
  while (tokens.peek()[0] !== '@') if (['getelementptr', 'inttoptr'].includes(tokens.next())) return '';
  return tokens.name('@');
}

function readGlobal(tokens: Tokens, reader: ValueReader): GlobalVariable | Alias {
  const name = tokens.name('@');
  tokens.expect('=');
  const words: string[] = [];
  let addressSpace = 0;
  while (words.at(-1) !== 'global' && words.at(-1) !== 'constant') {
    if (tokens.accept('alias')) return { name, isExternal: hasExternalLinkage(words), target: readAliasTarget(tokens) };
    if (tokens.peek() === 'addrspace') addressSpace = reader.addressSpace(tokens);
    else words.push(tokens.next());
  }
  const type = reader.type(tokens);
  const initializer = words.includes('external') || words.includes('extern_weak') ? null : reader.value(tokens, type);
  let alignment = 0;
  while (!tokens.atEnd) if (tokens.next() === 'align') alignment = tokens.count();
  const isExternal = hasExternalLinkage(words);
  return { name, isExternal, isConstant: words.includes('constant'), addressSpace, type, initializer, alignment };
}

function readParameters(tokens: Tokens, reader: ValueReader): Parameter[] {
  tokens.expect('(');
  return tokens
    .list(')', (): Parameter[] => {
      if (tokens.accept('...')) return [];
      const type = reader.type(tokens);
      const attributes = reader.attributes(tokens);
      return [{ type, ...attributes, name: tokens.peek()[0] === '%' ? tokens.name('%') : '' }];
    })
    .flat();
}

function readFunction(header: string, body: string[] | null, reader: ValueReader): LlvmFunction {
  const tokens = new Tokens(header);
  const attachments = new Map<string, number>();
  const readAttachment = () => attachments.set(tokens.next().slice(1), Number(tokens.next().slice(1)));
  const words = [tokens.next()];
  while (tokens.peek()[0] === '!') readAttachment();
  while (!reader.startsType(tokens.peek())) {
    words.push(tokens.next());
    if (words.at(-1) === 'align') tokens.count();
    tokens.skipGroup();
  }
  const returnType = reader.type(tokens);
  const name = tokens.name('@');
  const parameters = readParameters(tokens, reader);
  let section = '';
  while (!tokens.atEnd) {
    if (tokens.peek()[0] === '!') readAttachment();
    else if (tokens.next() === 'section') section = stringBytes(tokens.next()).toString();
  }
  // An unnamed entry block takes the number after the unnamed parameters.
  const entryName = String(parameters.filter((parameter) => /^\d+$/.test(parameter.name)).length);
  // Clang makes a kernel of each block that is enqueued, but the host cannot launch it.
  const isBlock = /^__.+_block_invoke(_\d+)?_kernel$/.test(name);
  return {
    name,
    isKernel: words.includes('spir_kernel') && !isBlock,
    isExternal: !isBlock && hasExternalLinkage(words),
    section,
    returnType,
    parameters,
    attachments,
    readBody: body && (() => checkBlocks(name, readBlocks(body, entryName, reader))),
  };
}

/** Of the debug records, only those matter that declare a whole private variable. */
function readDeclaration(record: string): Instruction[] {
  const match = /#dbg_declare\(ptr %([\w.]+), !(\d+), !DIExpression\([^)]*\), !(\d+)\)/.exec(record);
  if (!match) return [];
  const declaration = new Instruction('#dbg_declare');
  declaration.operands = [{ kind: 'local', type: pointerType(ADDRESS_SPACE.private), name: match[1] }];
  declaration.indices = [Number(match[2])];
  declaration.location = Number(match[3]);
  return [declaration];
}

function readBlocks(lines: string[], entryName: string, reader: ValueReader): Block[] {
  const blocks: Block[] = [];
  for (let i = 0; i < lines.length; i++) {
    let statement = lines[i];
    if (statement.startsWith('  switch ')) {
      while (i + 1 < lines.length && !lines[i].startsWith('  ]')) statement += lines[++i];
    }
    if (statement.startsWith('    #dbg_')) {
      blocks.at(-1)?.instructions.push(...readDeclaration(statement));
      continue;
    }
    const tokens = new Tokens(statement);
    if (tokens.atEnd) continue;
    if (tokens.peek(1) === ':') {
      blocks.push({ name: nameOf(`%${tokens.next()}`), instructions: [] });
    } else {
      if (blocks.length === 0) blocks.push({ name: entryName, instructions: [] });
      blocks.at(-1)!.instructions.push(readInstruction(tokens, reader));
    }
  }
  return blocks;
}

function checkBlocks(functionName: string, blocks: Block[]): Block[] {
  if (blocks.length === 0) throw malformed(`${functionName} has an empty body`);
  const names = new Set(blocks.map((block) => block.name));
  for (const { name, instructions } of blocks) {
    const last = instructions.at(-1);
    if (!last || !TERMINATORS.has(last.opcode)) throw malformed(`block ${name} of ${functionName} has no terminator`);
    const unknown = last.labels.find((label) => !names.has(label));
    if (unknown !== undefined) throw malformed(`${functionName} branches to the unknown block ${unknown}`);
  }
  return blocks;
}

/** A function's alias is a copy of it. A variable's is the same variable, found under a second name. */
function resolveAliases({ functions, globals }: LlvmModule, aliases: Map<string, Alias>): void {
  for (const alias of aliases.values()) {
    const chain = new Set([alias]);
    for (const { target } of chain) if (aliases.has(target)) chain.add(aliases.get(target)!);
    const { name, isExternal } = alias;
    const { target } = [...chain].at(-1)!;
    if (functions.has(target)) functions.set(name, { ...functions.get(target)!, name, isExternal });
    if (globals.has(target)) globals.set(name, globals.get(target)!);
  }
}

export function readLlvm(text: string): LlvmModule {
  const addressBits = /^target triple = "spir-/m.test(text) ? 32 : 64;
  const module: LlvmModule = { addressBits, functions: new Map(), globals: new Map(), metadata: new Metadata() };
  const reader = new ValueReader(addressBits);
  const aliases = new Map<string, Alias>();
  const lines = text.split(/\r?\n/);
  for (let i = 0; i < lines.length; i++) {
    const line = lines[i];
    if (line[0] === '!') {
      const number = Number.parseInt(line.slice(1, 12), 10);
      if (!Number.isNaN(number)) module.metadata.define(number, line.slice(line.indexOf('=') + 1));
    } else if (line[0] === '%') {
      const [name, body = ''] = line.split(' = type ');
      reader.defineStruct(name, body);
    } else if (line[0] === '@') {
      const global = readGlobal(new Tokens(line), reader);
      if ('target' in global) aliases.set(global.name, global);
      else module.globals.set(global.name, global);
    } else if (line.startsWith('declare ') || line.startsWith('define ')) {
      const end = line.startsWith('define ') ? lines.indexOf('}', i) : i;
      if (end < 0) throw malformed('the last function is cut short');
      const fn = readFunction(line, end > i ? lines.slice(i + 1, end) : null, reader);
      module.functions.set(fn.name, fn);
      i = end;
    }
  }
  resolveAliases(module, aliases);
  return module;
}
