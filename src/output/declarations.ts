import type { Kernel } from '../kernel/kernel.ts';
import { argumentType, isBuffer } from './argument-type.ts';
import { exportList, GENERATED_NOTICE, localName, nameLiteral, stringLiteral } from './js-syntax.ts';

/** The TypeScript type of each export of a module, `default` included. */
export type ExportTypes = Map<string, string>;

const PACKAGE = 'import("unplugin-clc")';

export const LIBRARY_TYPES: ExportTypes = new Map([
  ...['nir', 'header', 'functions'].map((name): [string, string] => [name, `${PACKAGE}.Library["${name}"]`]),
  ['default', `${PACKAGE}.Library`],
]);

export function kernelTypes(kernels: Kernel[], defaultName?: string): ExportTypes {
  const types = new Map(kernels.map((kernel) => [kernel.name, kernelType(kernel)]));
  if (defaultName !== undefined) types.set('default', types.get(defaultName)!);
  return types;
}

/** The `.d.ts` file that goes beside the module of `kernelModule`. */
export function kernelDeclarations(kernels: Kernel[], defaultName?: string): string {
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
  return [...declarations, exportList(names, defaultName)].join('\n');
}

function kernelType(kernel: Kernel): string {
  const fields = kernel.args.map((arg) => `  ${nameLiteral(arg.name)}: ${argumentType(arg)};\n`);
  const args = fields.length > 0 ? `{\n${fields.join('')}}` : 'Record<string, never>';
  const buffers = kernel.args.filter(isBuffer).map(({ name }) => stringLiteral(name));
  const typed = `${PACKAGE}.TypedKernel<${stringLiteral(kernel.name)}, ${args}, ${buffers.join(' | ') || 'never'}>`;

  const parts = [kernel.nir === undefined ? `Omit<${typed}, "nir">` : typed];
  if (kernel.spirv !== undefined) parts.push('{ spirv: Uint8Array }');
  if (kernel.asm !== undefined) parts.push('{ asm: string }');
  if (kernel.header !== undefined) parts.push('{ header: string }');
  return parts.join(' & ');
}
