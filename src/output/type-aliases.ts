/**
 * The types of `src/kernel`, as text. Generated declarations hold those that they use, and so import nothing. They are
 * aliases and not interfaces, because `tsc` then writes them out in the declarations of code that exports a kernel.
 */

const union = (words: string): string => `"${words.replaceAll(' ', '" | "')}"`;
const members = (names: string, type: string): string => `${names.replaceAll(' ', `: ${type}; `)}: ${type}`;
const object = (...parts: string[]): string => `{ ${parts.join('; ')} }`;

const EMITTED = `spirv?: Uint8Array; ${members('asm? header? source? sourceOptions?', 'string')}`;

/** Each comes before those that it uses. */
const ALIASES: Record<string, string> = {
  Library: object(
    'nir: Uint8Array; header: string',
    'functions: { name: string; params: Param[]; result: Param | null }[]',
  ),
  Param: object('readonly bitSize: number; readonly components: number'),
  MesaKernel: object(
    members('platform sha1', 'string'),
    EMITTED,
    'code: Uint8Array; argsSize: number; args: KernelArg[]; progData: ProgData',
    `relocs: ${object(members('id offset delta', 'number'), `type: ${union('u32 movImm')}`)}[]`,
  ),
  ZebinKernel: object('platform: string; abi: "zebin"; zebin: Uint8Array; args: KernelArg[]', EMITTED),
  ProgData: object(
    members('nrParams curbReadLength totalScratch totalShared programSize', 'number'),
    members('constDataSize constDataOffset progMask progSpilled', 'number'),
    members('usesAtomicLoadStore usesBarrier usesNumWorkGroups', 'boolean'),
    members('localSize progOffset', '[number, number, number]'),
    `push: Record<${union('perThread crossThread')}, ${object(members('dwords regs size', 'number'))}>`,
  ),
  KernelArg: object(
    members('name type', 'string'),
    members('offset size', 'number'),
    `addressSpace: ${union('private global constant local')}; layout: ValueLayout; sampler?: true`,
    `image?: { kind: ${union('1d 1dBuffer 1dArray 2d 2dArray 3d')}; access: ${union('readOnly writeOnly readWrite')}; values?: ${union('float integer')} }`,
  ),
  ValueLayout: [
    'kind: "scalar"; scalar: ScalarName',
    'kind: "vector"; scalar: ScalarName; length: number',
    'kind: "array"; element: ValueLayout; length: number',
    'kind: "struct" | "union"; fields: { name: string; offset: number; layout: ValueLayout }[]',
    'kind: "opaque"',
  ]
    .map((variant) => object(variant, 'size: number'))
    .join(' | '),
  ScalarName: union('char uchar short ushort int uint long ulong half float double'),
  ImagePixels: object(
    'pixels: ArrayBufferView',
    `order: ${union('r a rg rgba bgra srgba sbgra intensity luminance')}`,
    'type: FloatChannels | IntegerChannels',
  ),
  FloatChannels: union('snormInt8 snormInt16 unormInt8 unormInt16 halfFloat float'),
  IntegerChannels: union('signedInt8 signedInt16 signedInt32 unsignedInt8 unsignedInt16 unsignedInt32'),
  ImageDataLike: object('readonly data: Uint8ClampedArray; readonly width: number; readonly height: number'),
  Sampler: object(
    'normalized: boolean',
    `addressing: ${union('none clampToEdge clamp repeat mirroredRepeat')}`,
    `filter: ${union('nearest linear')}`,
  ),
};

/** A declaration of each alias that `types` uses, directly or not. */
export function aliasDeclarations(types: string[]): string[] {
  const declarations: string[] = [];
  for (const [name, type] of Object.entries(ALIASES)) {
    const isUsed = [...types, ...declarations].some((text) => new RegExp(`\\b${name}\\b`).test(text));
    if (isUsed) declarations.push(`type ${name} = ${type};`);
  }
  return declarations;
}
