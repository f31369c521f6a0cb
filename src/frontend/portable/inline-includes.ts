/**
 * Puts each header in the place of its `#include`, and leaves the rest of preprocessing to the driver, whose macros
 * differ from ours. So a header is inlined in every branch that names it, and one that is missing becomes an `#error`.
 */

import { relative, sep } from 'node:path';
import { checkLimit } from '../../support/limits.ts';
import type { TranslationUnit } from '../translation-unit.ts';
import { type Header, HeaderSearch, pathsGiven } from './header-search.ts';
import { type Branch, MacroHistory } from './macro-history.ts';
import { endsBranch, includeGuard, opensConditional, type SourceLine, sourceLines } from './source-lines.ts';

export interface InlinedUnit {
  readonly text: string;
  /** The macros that it may define or undefine. */
  readonly macros: string[];
}

/** A header may include itself, as templates do, but the copies must end. */
const MAX_NESTED_COPIES = 2;

const HEADER_NAME = /^(?:"[^"]*"|<[^>]*>)/;
const HAS_INCLUDE = /__has_include(_next)?\s*\(\s*("[^"]*"|<[^>]*>)\s*\)/g;

const quoted = (text: string): string => `"${text.replace(/["\\?]/g, '\\$&').replace(/[\r\n]/g, ' ')}"`;

/** Unlike a branch, a guard's arm runs whenever it matters: if it is skipped, it has run before. */
interface Arm extends Branch {
  readonly isGuard: boolean;
}

class Inliner {
  readonly #unit: TranslationUnit;
  readonly #root: string;
  readonly #withoutCode: Set<string>;
  readonly #search: HeaderSearch;
  readonly #macros = new MacroHistory();
  /** A function stands for text that depends on what comes later. */
  readonly #output: (string | (() => string))[] = [];
  readonly #arms: Arm[] = [{ isOpen: true, isGuard: false }];
  readonly #openHeaders: Header[] = [];
  /** For each guarded header, the branch in which it is known to have been included. */
  readonly #included = new Map<number, Branch>();
  readonly #guards = new Set<string>();
  #trustsGuards = true;
  #length = 0;

  constructor(unit: TranslationUnit, root: string, withoutCode: Set<string>) {
    this.#unit = unit;
    this.#root = root;
    this.#withoutCode = withoutCode;
    this.#search = new HeaderSearch({ files: unit.files, pathOptions: unit.flags.pathOptions });
  }

  run(): InlinedUnit {
    const { flags, inputs } = this.#unit;
    for (const option of flags.options.filter((each) => /^-[DU]/.test(each))) this.#macroFlag(option);
    for (const path of pathsGiven(flags.pathOptions, '-imacros')) this.#copy(this.#search.at(path)!, false);
    for (const path of [...pathsGiven(flags.pathOptions, '-include'), ...inputs])
      this.#copy(this.#search.at(path)!, true);
    const text = this.#output.map((piece) => (typeof piece === 'string' ? piece : piece())).join('');
    return { text, macros: this.#macros.names };
  }

  #write(text: string): void {
    this.#length += text.length;
    checkLimit('sourceBytes', this.#length, { file: this.#unit.inputs[0], line: 0, column: 0 });
    this.#output.push(text);
  }

  #nameOf({ path }: Header): string {
    return relative(this.#root, path).replaceAll(sep, '/');
  }

  #macroFlag(option: string): void {
    const [, name, value = '1'] = /^..([^=\n\r]*)(?:=(.*))?/.exec(option)!;
    const [line] = sourceLines(Buffer.from(option[1] === 'D' ? `#define ${name} ${value}` : `#undef ${name}`));
    this.#write(line.text);
    this.#recordChange(line, '', '');
  }

  /** `resume` puts the line number right after a tag. */
  #recordChange({ directive, code }: SourceLine, file: string, resume: string): void {
    const name = /^\w*/.exec(code)![0];
    const definition = directive === 'define' ? code.slice(name.length) : undefined;
    const change = { name, definition, file, branch: this.#arms.at(-1)! };
    this.#macros.record(change);
    if (directive === 'undef' && this.#guards.has(name)) this.#trustsGuards = false;
    this.#output.push(() => {
      const tag = this.#macros.tag(change);
      return tag && tag + resume;
    });
  }

  #open(isGuard: boolean): void {
    this.#arms.push({ isOpen: true, isGuard: isGuard && this.#trustsGuards });
  }

  #close(): void {
    if (this.#arms.length > 1) this.#arms.pop()!.isOpen = false;
  }

  /** Gives a header with `#pragma once` a guard in its place. */
  #linesOf(header: Header): { lines: SourceLine[]; onceGuard: string | undefined } {
    const lines = sourceLines(this.#unit.files.read(header.path));
    const isOnce = ({ directive, code }: SourceLine): boolean => directive === 'pragma' && code === 'once';
    const onceGuard = lines.some(isOnce) ? `__clc_once_${header.identity}` : undefined;
    const marked = (line: SourceLine): SourceLine => ({
      ...line,
      directive: 'define',
      code: onceGuard!,
      text: `#define ${onceGuard}${'\n'.repeat(line.next - line.number)}`,
    });
    return { lines: lines.map((line) => (isOnce(line) ? marked(line) : line)), onceGuard };
  }

  #copy(header: Header, keepsCode: boolean): void {
    if (this.#trustsGuards && this.#included.get(header.identity)?.isOpen) return;
    if (this.#openHeaders.filter(({ identity }) => identity === header.identity).length >= MAX_NESTED_COPIES) {
      this.#write(`#error ${quoted(`${this.#nameOf(header)} includes itself too deeply`)}\n`);
      return;
    }
    const { lines, onceGuard } = this.#linesOf(header);
    const guard = onceGuard ?? includeGuard(lines);
    const isGuarded = guard !== undefined && this.#macros.changesTo(guard).every(({ file }) => file === header.path);
    if (isGuarded) {
      this.#guards.add(guard);
      this.#included.set(header.identity, this.#arms.findLast((arm) => !arm.isGuard)!);
    }
    if (onceGuard) {
      this.#write(`#ifndef ${onceGuard}\n`);
      this.#open(isGuarded);
    }
    this.#openHeaders.push(header);
    const guardLine = isGuarded && !onceGuard ? lines.find(opensConditional) : undefined;
    this.#copyLines(header, lines, guardLine, keepsCode);
    this.#openHeaders.pop();
    if (onceGuard) {
      this.#close();
      this.#write('#endif\n');
    }
  }

  #copyLines(header: Header, lines: SourceLine[], guardLine: SourceLine | undefined, keepsCode: boolean): void {
    const name = this.#nameOf(header);
    const hasCode = keepsCode && !this.#withoutCode.has(name);
    this.#write(`#line 1 ${quoted(name)}\n`);
    for (const line of lines) {
      const resume = `#line ${line.next} ${quoted(name)}\n`;
      if (/^include(_next)?$/.test(line.directive)) {
        this.#include(line, header, keepsCode);
        this.#write(resume);
        continue;
      }
      if (line.directive) this.#write(this.#answerHasInclude(line, header));
      else this.#write(hasCode ? line.text : '\n'.repeat(line.next - line.number));
      if (/^(define|undef)$/.test(line.directive)) this.#recordChange(line, header.path, resume);
      if (endsBranch(line)) {
        this.#close();
        // A branch that is skipped takes its `#line` directives with it.
        this.#write(resume);
      }
      if (opensConditional(line) || (endsBranch(line) && line.directive !== 'endif')) this.#open(line === guardLine);
    }
  }

  #answerHasInclude({ text }: SourceLine, includer: Header): string {
    return text.replace(HAS_INCLUDE, (_, next, spelling) =>
      this.#search.find(spelling, includer, !!next) ? '1' : '0',
    );
  }

  #include({ directive, code }: SourceLine, includer: Header, keepsCode: boolean): void {
    const copyNamed = (operand: string): void => {
      const [spelling] = HEADER_NAME.exec(operand) ?? [];
      const header = spelling && this.#search.find(spelling, includer, directive === 'include_next');
      if (header) this.#copy(header, keepsCode);
      else this.#write(`#error ${quoted(`${operand.replaceAll('"', '')} was not found when this source was made`)}\n`);
    };
    if (HEADER_NAME.test(code)) {
      copyNamed(code);
      return;
    }
    // The driver's macros choose among all the headers that a computed operand may name.
    const expansions = [...this.#macros.expansions(code, new Map([['__FILE__', quoted(this.#nameOf(includer))]]))];
    for (const [i, { text, condition }] of expansions.entries()) {
      this.#write(`#${i === 0 ? 'if' : 'elif'} ${condition}\n`);
      this.#open(false);
      copyNamed(text);
      this.#close();
    }
    this.#write('#endif\n');
  }
}

/** Files are named from the folder `root`. `withoutCode` names headers of which only the directives are wanted. */
export function inlineIncludes(unit: TranslationUnit, root: string, withoutCode: Set<string> = new Set()): InlinedUnit {
  return new Inliner(unit, root, withoutCode).run();
}
