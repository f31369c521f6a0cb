/** Reads from a WebAssembly command, as wasi-libc and wasm-ld make one, what it takes to run it in pieces. */

import { InternalError } from '../../support/errors.ts';

export const SECTION = {
  custom: 0,
  import: 2,
  function: 3,
  memory: 5,
  global: 6,
  export: 7,
  code: 10,
  data: 11,
} as const;

export interface Section {
  /** Where its id is, where its content starts, and where it ends. */
  readonly start: number;
  readonly content: number;
  readonly end: number;
}

export interface WasmLayout {
  readonly sections: Map<number, Section>;
  /** All of the imports are functions, and come first in the numbering. */
  readonly importCount: number;
  readonly functionCount: number;
  readonly initialPages: number;
  /** The index of the global. */
  readonly stackPointer: number;
  /** The functions that `_start` calls before the destructors. */
  readonly startup: { initThread: number; construct: number; main: number };
  /** Below this address lie only the stack and constant data. */
  readonly writableStart: number;
}

const HEADER_BYTES = 8;
const I32_CONST = 0x41;
/** The linker leaves the target of a call padded to five bytes, which nothing else in `_start` looks like. */
// biome-ignore lint/suspicious/noControlCharactersInRegex: it matches machine code
const CALL = /\x10[\x80-\xff]{4}\x00/g;

function check(holds: unknown, what: string): asserts holds {
  if (!holds) throw new InternalError(`clang's WebAssembly is not built as expected: ${what}`);
}

class Cursor {
  at: number;
  private readonly bytes: Buffer;

  constructor(bytes: Buffer, at: number) {
    this.bytes = bytes;
    this.at = at;
  }

  /** LEB128, in which any byte below 128 is itself. */
  number(): number {
    let value = 0;
    for (let scale = 1; ; scale *= 128) {
      const byte = this.bytes.readUInt8(this.at++);
      value += (byte & 0x7f) * scale;
      if (byte < 0x80) return value;
    }
  }

  /** Bytes that follow their count. */
  sized(): Buffer {
    const length = this.number();
    this.at += length;
    return this.bytes.subarray(this.at - length, this.at);
  }

  constant(): number {
    check(this.number() === I32_CONST, 'an address is computed');
    const value = this.number();
    this.at++;
    return value;
  }

  list<Item>(item: () => Item): Item[] {
    return Array.from({ length: this.number() }, item);
  }
}

function readSections(bytes: Buffer): Map<number, Section> {
  const sections = new Map<number, Section>();
  for (const cursor = new Cursor(bytes, HEADER_BYTES); cursor.at < bytes.length; ) {
    const start = cursor.at++;
    const { length } = cursor.sized();
    sections.set(bytes[start], { start, content: cursor.at - length, end: cursor.at });
  }
  return sections;
}

function exportedIndex(exports: Cursor, wanted: string): number {
  const entries = exports.list(() => ({
    name: String(exports.sized()),
    kind: exports.number(),
    index: exports.number(),
  }));
  const entry = entries.find(({ name }) => name === wanted);
  check(entry, `it has no ${wanted}`);
  return entry.index;
}

/** `position` is that of `_start` among the module's own functions. */
function readStartup(code: Cursor, position: number): WasmLayout['startup'] {
  code.number();
  for (let i = 0; i < position; i++) code.sized();
  const body = code.sized();
  const calls = [...body.toString('latin1').matchAll(CALL)].map(({ index }) => new Cursor(body, index + 1).number());
  check(calls.length === 5, '_start does not just set up, run main, clean up and exit');
  const [initThread, construct, main] = calls;
  return { initThread, construct, main };
}

function readInitialPages(memories: Cursor): number {
  const [count, _flags, pages] = [memories.number(), memories.number(), memories.number()];
  check(count === 1, 'it has several memories');
  return pages;
}

function findStackPointer(globals: Cursor): number {
  const all = globals.list(() => ({ type: globals.number(), isMutable: globals.number(), value: globals.constant() }));
  check(all.filter(({ isMutable }) => isMutable).length === 1, 'the stack pointer is not its only variable');
  return all.findIndex(({ isMutable }) => isMutable);
}

function findWritableStart(data: Cursor): number {
  const segments = data.list(() => ({ memory: data.number(), address: data.constant(), bytes: data.sized() }));
  check(segments.length === 2, 'its data is not one constant segment and one writable');
  return segments[1].address;
}

export function readWasmLayout(bytes: Buffer): WasmLayout {
  const sections = readSections(bytes);
  const open = (name: keyof typeof SECTION): Cursor => {
    const section = sections.get(SECTION[name]);
    check(section && section.end <= bytes.length, `its ${name} section is missing or cut short`);
    return new Cursor(bytes, section.content);
  };
  const importCount = open('import').number();
  return {
    sections,
    importCount,
    functionCount: open('function').number(),
    initialPages: readInitialPages(open('memory')),
    stackPointer: findStackPointer(open('global')),
    startup: readStartup(open('code'), exportedIndex(open('export'), '_start') - importCount),
    writableStart: findWritableStart(open('data')),
  };
}
