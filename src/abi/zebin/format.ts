/** The numbers and names in a zebin's ELF file. */

export const ELF = {
  /** With the class, the byte order and the version: 64 bits, little endian, 1. */
  magic: [0x7f, 0x45, 0x4c, 0x46, 2, 1, 1],
  relocatable: 1,
  machineIntelGt: 205,
  headerBytes: 64,
  sectionHeaderBytes: 64,
  symbolBytes: 24,
  relBytes: 16,
  relaBytes: 24,
} as const;

export const SECTION_TYPE = {
  progbits: 1,
  symtab: 2,
  strtab: 3,
  rela: 4,
  note: 7,
  nobits: 8,
  rel: 9,
  spirv: 0xff000009,
  zeInfo: 0xff000011,
  misc: 0xff000014,
} as const;

export const SECTION = {
  /** The kernel's name follows. */
  textPrefix: '.text.',
  constants: '.data.const',
  zeroConstants: '.bss.const',
  /** The formats and the string arguments of `printf`. */
  strings: '.data.const.string',
  globals: '.data.global',
  zeroGlobals: '.bss.global',
  zeInfo: '.ze_info',
  compatibility: '.note.intelgt.compat',
  /** The runtime allows ragged work-groups when these name OpenCL C 2.0 or later. */
  buildOptions: '.misc.buildOptions',
} as const;

/** What a relocation writes: all of an address, or one of its dwords. */
export const RELOCATION_TYPE = { address: 1, low: 2, high: 3 } as const;

export const NOTE_OWNER = 'IntelGT';
export const NOTE_TYPE = { productFamily: 1, core: 2, flags: 3, version: 4, productConfig: 6 } as const;

export const ARCHIVE_MAGIC = '!<arch>\n';
