/** The kernels of a program as one file that Intel's runtimes load. */

import type { Platform } from '../../hardware/targets.ts';
import { type Binary, SEGMENTS, type Segment } from '../../kernel/binary.ts';
import { alignUp } from '../../support/align-up.ts';
import { concatBytes } from '../../support/concat-bytes.ts';
import { NOTE_TYPE, RELOCATION_TYPE, SECTION, SECTION_TYPE } from './format.ts';
import { FAMILY_NAMES, PRODUCTS } from './products.ts';
import { writeArchive } from './write-archive.ts';
import { type OutputRelocation, type OutputSection, writeElf, writeNotes } from './write-elf.ts';
import { writeZeInfo, type ZebinPayload } from './write-ze-info.ts';

type Kernels = readonly Binary<ZebinPayload>[];

/** The hardware fetches instructions ahead, so this much must follow them. */
const PREFETCH_BYTES = 128;
const IMMEDIATE_OFFSET = 12;
/** The most that a variable may ask for. */
const DATA_ALIGN_BYTES = 256;

/** Each kernel's part of a segment. Kernels whose parts are equal share one. */
function layOutSegment(kernels: Kernels, segment: Segment): { bytes: Uint8Array; starts: number[] } {
  const placed: { start: number; bytes: Uint8Array }[] = [];
  let size = 0;
  const starts = kernels.map(({ segments: { [segment]: bytes } }) => {
    if (bytes.length === 0) return 0;
    const same = placed.find((each) => Buffer.compare(each.bytes, bytes) === 0);
    if (same) return same.start;
    const start = alignUp(size, DATA_ALIGN_BYTES);
    placed.push({ start, bytes });
    size = start + bytes.length;
    return start;
  });
  const bytes = new Uint8Array(size);
  for (const each of placed) bytes.set(each.bytes, each.start);
  return { bytes, starts };
}

/** The runtime adds the address of the kernel's part to the offset that each pointer holds. */
function globalRelocations(kernels: Kernels, starts: number[]): OutputRelocation[] {
  const addends = new Map(
    kernels.flatMap(({ globalPointers }, i) => globalPointers.map((offset) => [starts[i] + offset, starts[i]])),
  );
  return [...addends].map(([offset, addend]) => ({
    offset,
    addend,
    type: RELOCATION_TYPE.address,
    target: SECTION.globals,
  }));
}

/** The runtime launches ragged groups only for a program that says it is OpenCL C 2.0 or later. */
function buildOptions(kernels: Kernels): OutputSection[] {
  if (!kernels.every(({ allowsRaggedGroups }) => allowsRaggedGroups)) return [];
  return [{ name: SECTION.buildOptions, type: SECTION_TYPE.misc, bytes: new TextEncoder().encode('-cl-std=CL2.0') }];
}

/** A note names one family. Where a platform has several, the core alone has to do. */
function notesOf(platform: Platform): Uint8Array {
  const { families, core } = PRODUCTS[platform];
  const family = families.length === 1 ? [[NOTE_TYPE.productFamily, families[0]] as const] : [];
  return writeNotes([...family, [NOTE_TYPE.core, core]]);
}

function writePlatform(kernels: Kernels): Uint8Array {
  const data = new Map(SEGMENTS.map((segment) => [segment, layOutSegment(kernels, segment)]));
  const texts = kernels.map(
    ({ name, code, relocations }, i): OutputSection => ({
      name: SECTION.textPrefix + name,
      type: SECTION_TYPE.progbits,
      bytes: concatBytes([code, new Uint8Array(PREFETCH_BYTES)]),
      relocations: relocations.map(({ offset, segment, half }) => ({
        offset: offset + IMMEDIATE_OFFSET,
        type: RELOCATION_TYPE[half],
        target: SECTION[segment],
        addend: data.get(segment)!.starts[i],
      })),
    }),
  );
  const segments = [...data]
    .filter(([, { bytes }]) => bytes.length > 0)
    .map(([segment, { bytes, starts }]) => ({
      name: SECTION[segment],
      type: SECTION_TYPE.progbits,
      bytes,
      symbol: `.${segment}`,
      relocations: segment === 'globals' ? globalRelocations(kernels, starts) : [],
    }));
  return writeElf([
    ...texts,
    ...segments,
    ...buildOptions(kernels),
    { name: SECTION.zeInfo, type: SECTION_TYPE.zeInfo, bytes: new TextEncoder().encode(writeZeInfo(kernels)) },
    { name: SECTION.compatibility, type: SECTION_TYPE.note, bytes: notesOf(kernels[0].platform as Platform) },
  ]);
}

/** Takes the same kernels for each platform. For one platform the result is an ELF file, and for several an archive. */
export function writeZebin(byPlatform: readonly Kernels[]): Uint8Array {
  const files = byPlatform.map(writePlatform);
  if (files.length === 1) return files[0];
  // The runtime picks a member by the name of its GPU's family.
  const members = new Map<string, Uint8Array>();
  byPlatform.forEach(([{ platform }], i) => {
    for (const family of PRODUCTS[platform as Platform].families) {
      const name = `64.${FAMILY_NAMES[family]}`;
      if (!members.has(name) || FAMILY_NAMES[family] === platform) members.set(name, files[i]);
    }
  });
  return writeArchive(members);
}
