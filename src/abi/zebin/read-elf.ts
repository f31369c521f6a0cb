/** Reads the sections, symbols, relocations and notes of a 64-bit ELF file. */

import { LaunchError } from '../../launch/errors.ts';
import { alignUp } from '../../support/align-up.ts';
import { ELF, SECTION_TYPE } from './format.ts';

export interface Section {
  name: string;
  type: number;
  /** Zeros, for a section that takes no room in the file. */
  bytes: Uint8Array;
  /** For relocations, the indices of their symbols' section and of the section that they patch. */
  link: number;
  info: number;
}

export interface ElfSymbol {
  name: string;
  /** Undefined for one that the loader must provide. */
  section: Section | undefined;
  value: number;
}

export interface ElfRelocation {
  offset: number;
  type: number;
  symbol: ElfSymbol;
  addend: bigint;
}

export interface Note {
  owner: string;
  type: number;
  bytes: Uint8Array;
}

/** More zeros than this are surely a damaged size. */
const MAX_ZERO_BYTES = 2 ** 30;

export const damaged = (reason: string): LaunchError => new LaunchError(`the zebin is damaged: ${reason}`);

function slice(bytes: Uint8Array, start: number, length: number, what: string): Uint8Array {
  if (start + length > bytes.length) throw damaged(`it ends inside ${what}`);
  return bytes.subarray(start, start + length);
}

function viewAt(bytes: Uint8Array, start: number, length: number, what: string): DataView {
  return new DataView(bytes.buffer, slice(bytes, start, length, what).byteOffset, length);
}

function stringAt(bytes: Uint8Array, start: number): string {
  const end = bytes.indexOf(0, start);
  return new TextDecoder().decode(bytes.subarray(start, end < 0 ? bytes.length : end));
}

const u64 = (view: DataView, at: number): number => Number(view.getBigUint64(at, true));

export const isElf = (bytes: Uint8Array): boolean => ELF.magic.every((byte, i) => bytes[i] === byte);

export function readSections(bytes: Uint8Array): Section[] {
  const file = viewAt(bytes, 0, ELF.headerBytes, 'its header');
  const headers = Array.from({ length: file.getUint16(60, true) }, (_, i) =>
    viewAt(bytes, u64(file, 40) + i * ELF.sectionHeaderBytes, ELF.sectionHeaderBytes, 'its list of sections'),
  );
  const contentsOf = (header: DataView): Uint8Array =>
    header.getUint32(4, true) === SECTION_TYPE.nobits && u64(header, 32) <= MAX_ZERO_BYTES
      ? new Uint8Array(u64(header, 32))
      : slice(bytes, u64(header, 24), u64(header, 32), 'a section');
  const namesHeader = headers[file.getUint16(62, true)];
  if (!namesHeader) throw damaged('its sections have no names');
  const names = contentsOf(namesHeader);
  return headers.map((header) => ({
    name: stringAt(names, header.getUint32(0, true)),
    type: header.getUint32(4, true),
    bytes: contentsOf(header),
    link: header.getUint32(40, true),
    info: header.getUint32(44, true),
  }));
}

function readSymbol(sections: Section[], table: Section | undefined, index: number): ElfSymbol {
  const names = table && sections[table.link];
  if (!names) throw damaged('its relocations have no symbols');
  const entry = viewAt(table.bytes, index * ELF.symbolBytes, ELF.symbolBytes, 'a symbol');
  const sectionIndex = entry.getUint16(6, true);
  return {
    name: stringAt(names.bytes, entry.getUint32(0, true)),
    section: sectionIndex > 0 ? sections[sectionIndex] : undefined,
    value: u64(entry, 8),
  };
}

/** The relocations that patch `patched`. */
export function readRelocations(sections: Section[], patched: Section): ElfRelocation[] {
  const isTable = ({ type, info }: Section): boolean =>
    (type === SECTION_TYPE.rel || type === SECTION_TYPE.rela) && sections[info] === patched;
  return sections.filter(isTable).flatMap(({ type, bytes, link }) => {
    const size = type === SECTION_TYPE.rela ? ELF.relaBytes : ELF.relBytes;
    return Array.from({ length: Math.ceil(bytes.length / size) }, (_, i) => {
      const entry = viewAt(bytes, i * size, size, 'a relocation');
      return {
        offset: u64(entry, 0),
        type: entry.getUint32(8, true),
        symbol: readSymbol(sections, sections[link], entry.getUint32(12, true)),
        addend: type === SECTION_TYPE.rela ? entry.getBigInt64(16, true) : 0n,
      };
    });
  });
}

export function readNotes({ bytes }: Section): Note[] {
  const notes: Note[] = [];
  for (let at = 0; at < bytes.length; ) {
    const header = viewAt(bytes, at, 12, 'a note');
    const [ownerBytes, valueBytes, type] = [0, 4, 8].map((field) => header.getUint32(field, true));
    const valueAt = at + 12 + alignUp(ownerBytes, 4);
    notes.push({ owner: stringAt(bytes, at + 12), type, bytes: slice(bytes, valueAt, valueBytes, 'a note') });
    at = valueAt + alignUp(valueBytes, 4);
  }
  return notes;
}
