/** NIR as text that `parseNir` reads back. Values are numbered in order of definition; constants stand in place. */

import type { SourcePosition } from '../support/errors.ts';
import { ALU_OPS } from './alu-ops.ts';
import { bitsToFloat } from './evaluate.ts';
import { FLAG, type Instr, type Op, type Variable } from './instr.ts';
import type { CfList, NirFunction, Shader } from './shader.ts';
import { forEachInstr } from './walk.ts';

/** The width that a constant has unless it ends in `:bits`. */
export function impliedBitSize(op: Op, resultBitSize: number, srcIndex: number): number {
  const alu = ALU_OPS.get(op);
  if (alu) return alu.srcs[srcIndex]?.bitSize || (alu.result.bitSize ? 32 : resultBitSize);
  return op === 'phi' || op === 'vec' ? resultBitSize : 32;
}

function printConstant(constant: Instr, isFloat: boolean): string {
  if (constant.op === 'undef') return 'undef';
  if (constant.bitSize === 1) return String(constant.low);
  const float = isFloat ? bitsToFloat(constant.value, constant.bitSize) : Number.NaN;
  if (Number.isFinite(float)) {
    const text = Object.is(float, -0) ? '-0' : String(float);
    return /[.e]/.test(text) ? text : `${text}.0`;
  }
  const { signedValue } = constant;
  return signedValue >= -4096n && signedValue <= 4096n ? String(signedValue) : `0x${constant.value.toString(16)}`;
}

/** Names made safe to parse and distinct. */
class Names<Key> {
  private readonly names = new Map<Key, string>();
  private readonly taken = new Set<string>();

  of(key: Key, wanted: string): string {
    let name = this.names.get(key);
    if (name === undefined) {
      name = wanted.replace(/[^\w.]/g, '_') || 'unnamed';
      while (this.taken.has(name)) name += `.${this.taken.size}`;
      this.names.set(key, name);
      this.taken.add(name);
    }
    return name;
  }
}

class Printer {
  readonly lines: string[] = [];
  /** By index into `lines`; only instructions have one. */
  readonly positions = new Map<number, SourcePosition | null>();
  private readonly numbers = new Map<Instr, number>();
  private readonly variables = new Names<Variable>();

  variable(variable: Variable, indent: string): void {
    const { mode, sizeBytes, alignBytes } = variable;
    this.lines.push(`${indent}var ${this.variables.of(variable, variable.name)} ${mode} ${sizeBytes} ${alignBytes}`);
  }

  body(fn: NirFunction, indent: string): void {
    this.numbers.clear();
    forEachInstr(fn.body, (instr) => {
      if (instr.bitSize) this.numbers.set(instr, this.numbers.size);
    });
    for (const local of fn.locals) this.variable(local, indent);
    this.list(fn.body, indent);
  }

  private list(list: CfList, indent: string): void {
    const inner = `${indent}  `;
    for (const node of list) {
      if (node.kind === 'block') {
        for (const instr of [...node.phis, ...node.instrs]) {
          this.positions.set(this.lines.length, instr.position);
          this.lines.push(indent + this.instr(instr));
        }
        if (node.breaks) this.lines.push(`${indent}break`);
        continue;
      }
      if (node.kind === 'loop') {
        this.lines.push(`${indent}loop {`);
        this.list(node.body, inner);
      } else {
        this.lines.push(`${indent}if ${this.value(node.condition, 1, false)} {`);
        this.list(node.thenList, inner);
        const linesBefore = this.lines.push(`${indent}} else {`);
        this.list(node.elseList, inner);
        if (this.lines.length === linesBefore) this.lines.pop();
      }
      this.lines.push(`${indent}}`);
    }
  }

  private value(value: Instr, implied: number, isFloat: boolean): string {
    if (!value.isFloating) return `%${this.numbers.get(value) ?? `?${value.id}`}`;
    return printConstant(value, isFloat) + (value.bitSize === implied ? '' : `:${value.bitSize}`);
  }

  instr(instr: Instr): string {
    const { op, bitSize, components } = instr;
    const type = components > 1 ? `${bitSize}x${components}` : bitSize;
    const head = bitSize ? `${this.value(instr, 0, false)} = ${op}.${type}` : op;
    const srcs = instr.srcs.map((src, i) =>
      this.value(src, impliedBitSize(op, bitSize, i), instr.info.alu?.srcs[i]?.base === 'float'),
    );
    const attrs = Object.entries(instr.attrs)
      .filter(([, value]) => value)
      .map(
        ([key, value]) =>
          `${key}=${key === 'variable' ? this.variables.of(value, value.name) : [value].flat().join('|')}`,
      );
    for (const [name, bit] of Object.entries(FLAG)) if (instr.flags & bit) attrs.push(name);
    return [head, srcs.join(', '), attrs.length ? `(${attrs.join(', ')})` : ''].filter(Boolean).join(' ');
  }
}

/** A function's locals and body. */
export function printFunction(fn: NirFunction): string {
  const printer = new Printer();
  printer.body(fn, '');
  return printer.lines.join('\n');
}

/** One instruction of `fn`, as `printFunction` shows it. */
export function printInstr(fn: NirFunction, instr: Instr): string {
  const printer = new Printer();
  printer.body(fn, '');
  return printer.instr(instr);
}

/** The lines of `printNir`, each with the place in the source that it comes from. */
export function listNir(shader: Shader): { text: string; position: SourcePosition | null }[] {
  const printer = new Printer();
  for (const [key, value] of Object.entries(shader.info)) {
    const items = [value].flat();
    const words = items.map((item) => (typeof item === 'object' ? JSON.stringify(item) : item));
    if (items.some(Boolean)) printer.lines.push(`info ${key} ${words.join(' ')}`);
  }
  for (const variable of shader.variables) printer.variable(variable, '');
  for (const fn of shader.functions.values()) {
    const params = fn.params.map(({ bitSize, components }) => (components > 1 ? `${bitSize}x${components}` : bitSize));
    printer.lines.push(`${fn === shader.entry ? 'kernel' : 'function'} ${fn.name}(${params.join(', ')}) {`);
    printer.body(fn, '  ');
    printer.lines.push('}');
  }
  return printer.lines.map((text, i) => ({ text, position: printer.positions.get(i) ?? null }));
}

export function printNir(shader: Shader): string {
  return listNir(shader)
    .map(({ text }) => `${text}\n`)
    .join('');
}
