/** A zebin's data, and the relocations of that and of one kernel's code. */

import { LaunchError } from '../../launch/errors.ts';
import type { DataSegmentName, Executable, Relocation, SegmentName } from '../../launch/executable.ts';
import { RELOCATION_TYPE, SECTION } from './format.ts';
import { damaged, type ElfRelocation, readRelocations, type Section } from './read-elf.ts';

/** The sections of each segment, which the runtime lays end to end. */
const SEGMENTS: Record<DataSegmentName, string[]> = {
  variables: [SECTION.globals, SECTION.zeroGlobals],
  constants: [SECTION.constants, SECTION.zeroConstants],
  strings: [SECTION.strings],
};

/** The size of the implicit arguments before the payload. They are only there for kernels that call functions. */
const IMPLICIT_ARGUMENTS_SIZE = '__INTEL_PATCH_CROSS_THREAD_OFFSET_OFF_R0';
const PER_THREAD_DATA_OFFSET = '__INTEL_PER_THREAD_OFF';
const PER_THREAD_DATA_RELOCATION = 4;

const PARTS: Record<number, Relocation['part'] | undefined> = {
  [RELOCATION_TYPE.address]: 'address',
  [RELOCATION_TYPE.low]: 'low',
  [RELOCATION_TYPE.high]: 'high',
  [PER_THREAD_DATA_RELOCATION]: 'low',
};

interface Place<Name> {
  segment: Name;
  start: number;
}

/** The runtime adds an address to what data holds, but overwrites an instruction's immediate. */
function storedAddend({ bytes }: Section, offset: number, part: Relocation['part']): bigint {
  const stored = bytes.subarray(offset, offset + (part === 'address' ? 8 : 4));
  return stored.reduceRight((value, byte) => (value << 8n) | BigInt(byte), 0n) << (part === 'high' ? 32n : 0n);
}

export function readSegments(
  sections: Section[],
  text: Section,
  perThreadDataOffset: number,
): Pick<Executable, 'data' | 'relocations'> {
  const data: Executable['data'] = {};
  const places = new Map<Section | undefined, Place<DataSegmentName>>();
  for (const segment of Object.keys(SEGMENTS) as DataSegmentName[]) {
    for (const section of SEGMENTS[segment].flatMap((name) => sections.filter((each) => each.name === name))) {
      const before = data[segment] ?? [];
      places.set(section, { segment, start: before.length });
      data[segment] = new Uint8Array(before.length + section.bytes.length);
      data[segment].set(before);
      data[segment].set(section.bytes, before.length);
    }
  }

  const provided = new Map([
    [IMPLICIT_ARGUMENTS_SIZE, 0],
    [PER_THREAD_DATA_OFFSET, perThreadDataOffset],
  ]);
  const convert = (patched: Section, place: Place<SegmentName>, entry: ElfRelocation): Relocation => {
    const { offset, symbol } = entry;
    const part = PARTS[entry.type];
    if (!part) throw damaged(`a relocation has the type ${entry.type}`);
    const target = places.get(symbol.section);
    const value = target ? target.start + symbol.value : provided.get(symbol.name);
    if (value === undefined)
      throw new LaunchError(`the zebin needs the address of ${symbol.name}, which is not data of its own`);
    const addend = BigInt(value) + entry.addend + (patched === text ? 0n : storedAddend(patched, offset, part));
    return { segment: place.segment, offset: place.start + offset, part, target: target?.segment, addend };
  };
  const patchedSections = [[text, { segment: 'code', start: 0 }] as const, ...places];
  const relocations = patchedSections.flatMap(([section, place]) =>
    readRelocations(sections, section!).map((entry) => convert(section!, place, entry)),
  );
  return { data, relocations };
}
