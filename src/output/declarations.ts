import type { Kernel, KernelArg } from '../kernel/kernel.ts';
import type { ZebinKernel } from '../kernel/zebin-kernel.ts';
import { argumentType, isBuffer, valueType } from './argument-type.ts';
import { exportList, GENERATED_NOTICE, localName, nameLiteral, stringLiteral } from './js-syntax.ts';
import { aliasDeclarations } from './type-aliases.ts';

/** The TypeScript type of each export of a module, `default` included. */
export type ExportTypes = Map<string, string>;

type AnyKernel = Kernel | ZebinKernel;

/** The fields that `emit` adds. */
const EMITTED_FIELDS = {
  nir: 'Uint8Array',
  spirv: 'Uint8Array',
  asm: 'string',
  header: 'string',
  source: 'string',
  sourceOptions: 'string',
};

export const LIBRARY_TYPES: ExportTypes = new Map([
  ...['nir', 'header', 'functions'].map((name): [string, string] => [name, `Library["${name}"]`]),
  ['default', 'Library'],
]);

export function kernelTypes(kernels: AnyKernel[], defaultName?: string): ExportTypes {
  const types = new Map(kernels.map((kernel) => [kernel.name, kernelType(kernel)]));
  if (defaultName !== undefined) types.set('default', types.get(defaultName)!);
  return types;
}

/** The `.d.ts` file that goes beside the module of `kernelModule`. */
export function kernelDeclarations(kernels: AnyKernel[], defaultName?: string): string {
  return `${GENERATED_NOTICE}\n${declareExports(kernelTypes(kernels, defaultName), 'declare const')}\n`;
}

/** The `.d.ts` file that goes beside the module of `libraryModule`. */
export function libraryDeclarations(): string {
  return `${GENERATED_NOTICE}\n${declareExports(LIBRARY_TYPES, 'declare const')}\n`;
}

/** `keyword` is plain `const` inside a `declare module` block. */
export function declareExports(types: ExportTypes, keyword: 'const' | 'declare const'): string {
  const defaultName = [...types.keys()].find((name) => types.get(name) === types.get('default'));
  const names = [...types.keys()].filter((name) => name !== 'default' || defaultName === 'default');
  const declarations = names.map((name, index) => `${keyword} ${localName(index)}: ${types.get(name)};`);
  return [...aliasDeclarations([...types.values()]), ...declarations, exportList(names, defaultName)].join('\n');
}

function recordType(args: KernelArg[], typeOf: (arg: KernelArg) => string): string {
  const fields = args.map((arg) => `      ${nameLiteral(arg.name)}: ${typeOf(arg)};\n`);
  return fields.length > 0 ? `{\n${fields.join('')}    }` : '{}';
}

/** What `TypedKernel` describes, written out. */
function kernelType(kernel: AnyKernel): string {
  const buffers = kernel.args.filter(isBuffer);
  const described = buffers.filter(({ layout }) => layout.kind !== 'opaque');
  const emitted = Object.entries(EMITTED_FIELDS).filter(([field]) => Reflect.get(kernel, field) !== undefined);
  return [
    `${'zebin' in kernel ? 'ZebinKernel' : 'MesaKernel'} & {`,
    `  name: ${stringLiteral(kernel.name)};`,
    ...emitted.map(([field, type]) => `  ${field}: ${type};`),
    '  readonly "~types"?: {',
    `    args: ${kernel.args.length > 0 ? recordType(kernel.args, argumentType) : 'Record<string, never>'};`,
    `    buffers: ${buffers.map(({ name }) => stringLiteral(name)).join(' | ') || 'never'};`,
    `    elements: ${recordType(described, ({ layout }) => valueType(layout))};`,
    '  };',
    '}',
  ].join('\n');
}
