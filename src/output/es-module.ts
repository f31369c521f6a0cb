import { exportList, GENERATED_NOTICE, localName, nameLiteral, stringLiteral } from './js-syntax.ts';

const PREAMBLE = `${GENERATED_NOTICE}
const bytes = (base64) => Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));`;

/** Values shorter than this are cheaper to repeat than to name. */
const LEAST_SHARED_LENGTH = 256;

/**
 * An ES module of plain data. Each kernel is a declaration without side effects, so bundlers drop unused ones. What
 * several kernels hold, such as their zebin or their source, is declared once.
 */
export function kernelModule(kernels: { name: string }[], defaultName?: string): string {
  const large: unknown[] = kernels.flatMap((kernel) => Object.values(kernel)).filter(isLarge);
  const shared = [...new Set(large.filter((value, index) => large.indexOf(value) !== index))];
  const field = (value: unknown): string =>
    shared.includes(value) ? `shared${shared.indexOf(value)}` : expression(value);
  const declarations = [
    ...shared.map((value, index) => `const shared${index} = ${expression(value)};`),
    ...kernels.map(
      (kernel, index) => `const ${localName(index)} = {\n  ${properties(kernel, field).join(',\n  ')},\n};`,
    ),
  ];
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

function isLarge(value: unknown): boolean {
  return (value instanceof Uint8Array || typeof value === 'string') && value.length >= LEAST_SHARED_LENGTH;
}

function properties(value: object, write: (field: unknown) => string): string[] {
  return Object.entries(value)
    .filter(([, field]) => field !== undefined)
    .map(([name, field]) => `${nameLiteral(name)}: ${write(field)}`);
}

function expression(value: unknown): string {
  if (value instanceof Uint8Array) return `/* @__PURE__ */ bytes("${Buffer.from(value).toString('base64')}")`;
  if (typeof value === 'string') return stringLiteral(value);
  if (Array.isArray(value)) return `[${value.map(expression).join(', ')}]`;
  if (typeof value === 'object' && value !== null) return `{ ${properties(value, expression).join(', ')} }`;
  return String(value);
}
