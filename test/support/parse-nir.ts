/** Reads what print.ts writes, so that tests can state NIR as text. Values may have any `%name`. */

import { Builder } from '../../src/nir/builder.ts';
import { type Attrs, FLAG, type Instr, isOp, type Variable, type VariableMode } from '../../src/nir/instr.ts';
import { impliedBitSize } from '../../src/nir/print.ts';
import { type CfList, If, Loop, NirFunction, type Param, Shader } from '../../src/nir/shader.ts';
import { badInput } from '../../src/support/errors.ts';

const INSTRUCTION = /^(?:(%\w+) = )?(\w+)(?:\.(\d+(?:x\d+)?))?(?: ([^()]+))?(?: \((.*)\))?$/;

function parseType(text: string): Param {
  const [bitSize, components = 1] = text.split('x').map(Number);
  return { bitSize, components };
}

class Parser {
  readonly shader = new Shader('main');
  private readonly lines: string[];
  private line = 0;
  private readonly values = new Map<string, Instr>();
  private readonly variables = new Map<string, Variable>();
  /** Sources are looked up at the end of a function, as a phi may name a later value. */
  private pending: (() => void)[] = [];

  constructor(text: string) {
    this.lines = text.split('\n').map((line) => line.replace(/\/\/.*/, '').trim());
  }

  private fail(message: string, line = this.line): never {
    throw badInput(message, { file: 'NIR', line, column: 0 });
  }

  private peek(): string | undefined {
    while (this.lines[this.line] === '') this.line++;
    return this.lines[this.line];
  }

  parseShader(): void {
    for (let text = this.peek(); text !== undefined; text = this.peek()) {
      const header = text.match(/^(kernel|function) (\S+)\((.*)\) \{$/);
      const words = text.split(' ');
      if (header) {
        this.line++;
        const params = header[3] ? header[3].split(', ').map(parseType) : [];
        this.parseFunction(new NirFunction(header[2], params), header[1] === 'kernel');
      } else if (words[0] === 'info') {
        this.line++;
        Object.assign(this.shader.info, {
          [words[1]]: words.length > 3 ? words.slice(2).map(Number) : Number(words[2]),
        });
      } else if (words[0] === 'var' && words[2] !== 'function_temp') {
        this.line++;
        this.shader.variables.push(this.parseVariable(words));
      } else this.parseFunction(new NirFunction('main'), true);
    }
  }

  private parseFunction(fn: NirFunction, isEntry: boolean): void {
    this.shader.addFunction(fn);
    if (isEntry) this.shader.entry = fn;
    this.parseList(new Builder(fn), fn.body);
    for (const link of this.pending) link();
    this.pending = [];
    this.values.clear();
  }

  private parseVariable([, name, mode, size, align]: string[]): Variable {
    this.variables.set(name, { name, mode: mode as VariableMode, sizeBytes: Number(size), alignBytes: Number(align) });
    return this.variables.get(name)!;
  }

  /** Returns the line that closed the list. */
  private parseList(b: Builder, list: CfList): string | undefined {
    for (let text = this.peek(); text !== undefined; text = this.peek()) {
      this.line++;
      b.list = list;
      if (text.startsWith('}')) return text;
      const words = text.split(' ');
      if (text === 'break') b.block.breaks = true;
      else if (text === 'loop {') this.parseList(b, b.append(new Loop()).body);
      else if (words[0] === 'var') b.fn.locals.push(this.parseVariable(words));
      else if (words[0] === 'if') {
        const node = b.append(new If(this.parseValue(b, words[1], 1, this.line)));
        if (this.parseList(b, node.thenList) === '} else {') this.parseList(b, node.elseList);
      } else this.parseInstr(b, text);
    }
    return undefined;
  }

  private parseInstr(b: Builder, text: string): void {
    const [, name, op = '', type = '0', srcs, attrs] = text.match(INSTRUCTION) ?? [];
    if (!isOp(op)) this.fail(`not an instruction: ${text}`);
    const { bitSize, components } = parseType(type);
    const instr = b.emit(op, [], bitSize, components);
    for (const attr of attrs?.split(', ') ?? []) {
      const [key, value] = attr.split('=');
      if (key in FLAG) instr.flags |= FLAG[key as keyof typeof FLAG];
      else instr.attrs = { ...instr.attrs, [key]: this.parseAttr(key, value ?? this.fail(`unknown flag ${key}`)) };
    }
    if (name) this.values.set(name, instr);
    const { line } = this;
    this.pending.push(() => {
      instr.srcs =
        srcs?.split(', ').map((src, i) => this.parseValue(b, src, impliedBitSize(op, bitSize, i), line)) ?? [];
    });
  }

  private parseAttr(key: string, value: string): Attrs[keyof Attrs] {
    if (key === 'variable') return this.variables.get(value) ?? this.fail(`unknown variable ${value}`);
    if (key === 'memoryModes') return value.split('|') as VariableMode[];
    return /^-?\d+$/.test(value) ? Number(value) : value;
  }

  private parseValue(b: Builder, text: string, implied: number, line: number): Instr {
    if (text.startsWith('%')) return this.values.get(text) ?? this.fail(`unknown value ${text}`, line);
    const [literal, width] = text.split(':');
    const bitSize = Number(width ?? implied);
    if (![1, 8, 16, 32, 64].includes(bitSize)) this.fail(`no constant has ${bitSize} bits`, line);
    if (literal === 'undef') return b.undef(bitSize);
    if (/^(-?\d+|0x[\da-f]+)$/.test(literal)) return b.int(BigInt(literal), bitSize);
    return Number.isNaN(Number(literal)) ? this.fail(`not a value: ${text}`, line) : b.float(Number(literal), bitSize);
  }
}

/** Instructions outside any function form a kernel named `main`. */
export function parseNir(text: string): Shader {
  const parser = new Parser(text);
  parser.parseShader();
  return parser.shader;
}
