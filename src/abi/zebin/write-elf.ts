/** A relocatable ELF file for Intel's GPUs. */

import { alignUp } from '../../support/align-up.ts';
import { concatBytes } from '../../support/concat-bytes.ts';
import { ELF, NOTE_OWNER, SECTION_TYPE } from './format.ts';

export interface OutputSection {
  readonly name: string;
  readonly type: number;
  readonly bytes: Uint8Array;
  /** The name of a symbol for its start. Only such a section can be the target of a relocation. */
  readonly symbol?: string;
  readonly relocations?: readonly OutputRelocation[];
}

export interface OutputRelocation {
  readonly offset: number;
  readonly type: number;
  /** The name of the section whose address it takes. */
  readonly target: string;
  readonly addend: number;
}

interface Table extends OutputSection {
  readonly link?: number;
  readonly info?: number;
  readonly entryBytes?: number;
}

const SECTION_ALIGN_BYTES = 16;
const GLOBAL_OBJECT = 0x11;
const ABI_VERSION = 1;
const STRINGS_INDEX = 1;
const SYMBOLS_INDEX = 2;

const dwords = (...values: number[]): Uint8Array => new Uint8Array(Uint32Array.from(values).buffer);
const qwords = (...values: number[]): Uint8Array => new Uint8Array(BigInt64Array.from(values, BigInt).buffer);
const words = (...values: number[]): Uint8Array => new Uint8Array(Uint16Array.from(values).buffer);
const cString = (text: string): Uint8Array => new TextEncoder().encode(`${text}\0`);

export function writeNotes(notes: readonly (readonly [type: number, value: number])[]): Uint8Array {
  const owner = cString(NOTE_OWNER);
  return concatBytes(notes.flatMap(([type, value]) => [dwords(owner.length, 4, type), owner, dwords(value)]));
}

class StringTable {
  readonly parts: Uint8Array[] = [cString('')];
  private size = 1;

  add(text: string): number {
    const offset = this.size;
    this.size += this.parts[this.parts.push(cString(text)) - 1].length;
    return offset;
  }
}

export function writeElf(sections: readonly OutputSection[]): Uint8Array {
  const strings = new StringTable();
  const indexOf = (section: OutputSection): number => SYMBOLS_INDEX + 1 + sections.indexOf(section);
  const named = sections.filter(({ symbol }) => symbol);
  const symbols = named.flatMap((section) => [
    dwords(strings.add(section.symbol!)),
    words(GLOBAL_OBJECT, indexOf(section)),
    qwords(0, section.bytes.length),
  ]);
  const relocationTable = (section: OutputSection): Table => {
    const entries = section.relocations!.flatMap(({ offset, type, target, addend }) => {
      const symbol = 1 + named.findIndex(({ name }) => name === target);
      return [qwords(offset), dwords(type, symbol), qwords(addend)];
    });
    const table = { name: `.rela${section.name}`, type: SECTION_TYPE.rela, bytes: concatBytes(entries) };
    return { ...table, link: SYMBOLS_INDEX, info: indexOf(section), entryBytes: ELF.relaBytes };
  };
  const symbolBytes = concatBytes([new Uint8Array(ELF.symbolBytes), ...symbols]);
  const tables: Table[] = [
    {
      name: '.symtab',
      type: SECTION_TYPE.symtab,
      bytes: symbolBytes,
      link: STRINGS_INDEX,
      info: 1,
      entryBytes: ELF.symbolBytes,
    },
    ...sections,
    ...sections.filter(({ relocations }) => relocations?.length).map(relocationTable),
  ];
  const nameOffsets = ['.strtab', ...tables.map(({ name }) => name)].map((name) => strings.add(name));
  tables.unshift({ name: '.strtab', type: SECTION_TYPE.strtab, bytes: concatBytes(strings.parts) });

  const bodies: Uint8Array[] = [];
  const headers: Uint8Array[] = [new Uint8Array(ELF.sectionHeaderBytes)];
  let at: number = ELF.headerBytes;
  tables.forEach(({ type, bytes, link = 0, info = 0, entryBytes = 0 }, i) => {
    headers.push(
      dwords(nameOffsets[i], type),
      qwords(0, 0, at, bytes.length),
      dwords(link, info),
      qwords(0, entryBytes),
    );
    const padded = alignUp(bytes.length, SECTION_ALIGN_BYTES);
    bodies.push(bytes, new Uint8Array(padded - bytes.length));
    at += padded;
  });
  return concatBytes([
    Uint8Array.of(...ELF.magic, 0, ABI_VERSION, 0, 0, 0, 0, 0, 0, 0),
    words(ELF.relocatable, ELF.machineIntelGt),
    dwords(1),
    qwords(0, 0, at),
    dwords(0),
    words(ELF.headerBytes, 0, 0, ELF.sectionHeaderBytes, 1 + tables.length, STRINGS_INDEX),
    ...bodies,
    ...headers,
  ]);
}
