import { exportList, GENERATED_NOTICE, localName, nameLiteral, stringLiteral } from './js-syntax.ts';

const PREAMBLE = `${GENERATED_NOTICE}
const bytes = (base64) => Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));`;

/** An ES module of plain data. Each kernel is a declaration without side effects, so bundlers drop unused ones. */
export function kernelModule(kernels: { name: string }[], defaultName?: string): string {
  const declarations = kernels.map((kernel, index) => `const ${localName(index)} = ${objectLines(kernel)};`);
  const names = kernels.map(({ name }) => name);
  return `${[PREAMBLE, ...declarations, exportList(names, defaultName)].join('\n')}\n`;
}

export function libraryModule({
  nir,
  header,
  functions,
}: {
  nir: Uint8Array;
  header: string;
  functions: unknown;
}): string {
  const fields = Object.entries({ nir, header, functions });
  const declarations = fields.map(([name, value]) => `export const ${name} = ${expression(value)};`);
  return `${[PREAMBLE, ...declarations, 'export default { nir, header, functions };'].join('\n')}\n`;
}

function objectLines(value: object): string {
  return `{\n  ${properties(value).join(',\n  ')},\n}`;
}

function properties(value: object): string[] {
  return Object.entries(value)
    .filter(([, field]) => field !== undefined)
    .map(([name, field]) => `${nameLiteral(name)}: ${expression(field)}`);
}

function expression(value: unknown): string {
  if (value instanceof Uint8Array) return `/* @__PURE__ */ bytes("${Buffer.from(value).toString('base64')}")`;
  if (typeof value === 'string') return stringLiteral(value);
  if (Array.isArray(value)) return `[${value.map(expression).join(', ')}]`;
  if (typeof value === 'object' && value !== null) return `{ ${properties(value).join(', ')} }`;
  return String(value);
}
