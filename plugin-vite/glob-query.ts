import { existsSync, readFileSync } from 'node:fs';
import { parseRequest } from '../src/project/request.ts';

/**
 * `import.meta.glob` encodes a query that is given as an object in the way of a web form, where `+` is a space. In a
 * query that someone has typed, `+` is a plus sign. Only the importer's text tells the two apart.
 */
export function withGlobSpaces(specifier: string, importer: string | undefined): string {
  const request = parseRequest(specifier);
  if (!request?.query.includes('+') || String(new URLSearchParams(request.query)) !== request.query) return specifier;
  const script = importer?.replace(/\?.*/s, '');
  const text = script && existsSync(script) ? readFileSync(script, 'utf8') : '';
  if (!text.includes('import.meta.glob') || text.includes(request.query)) return specifier;
  return `${request.file}?${request.query.replaceAll('+', '%20')}`;
}
