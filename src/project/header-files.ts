import { createHash } from 'node:crypto';
import { posix } from 'node:path';
import { type CHeader, symbolClashes } from '../output/symbol-clashes.ts';
import type { CompiledImport } from './compile-import.ts';
import { requestKey } from './request.ts';

export interface HeaderFiles {
  /** Text by path, relative to the output folder. */
  files: Map<string, string>;
  warnings: string[];
}

/**
 * Names the headers of one build. Given two files of one name, bundlers fail or silently keep one.
 * So when imports differ and share a prefix, each header gets a hash in its name and none gets the plain name.
 */
export function headerFiles(imports: Iterable<CompiledImport>, folder: string): HeaderFiles {
  const importByTextByPrefix = new Map<string, Map<string, string>>();
  const fileByPrefix = new Map<string, string>();
  for (const { request, headers } of imports) {
    for (const { prefix, text } of headers) {
      const importByText = importByTextByPrefix.get(prefix) ?? new Map<string, string>();
      fileByPrefix.set(prefix, request.file);
      importByTextByPrefix.set(prefix, importByText.set(text, requestKey(request)));
    }
  }

  const result: HeaderFiles = { files: new Map(), warnings: [] };
  const onePerPrefix: CHeader[] = [];
  for (const [prefix, importByText] of importByTextByPrefix) {
    const clashes = importByText.size > 1;
    const origins = [...importByText].map(([text, origin]) => {
      const name = clashes ? `${prefix}-${createHash('sha1').update(text).digest('hex').slice(0, 8)}.h` : `${prefix}.h`;
      result.files.set(posix.join(folder, name), text);
      return `\n  ${name} is from ${origin}`;
    });
    onePerPrefix.push({ origin: `${prefix}.h`, text: [...importByText.keys()][0], group: fileByPrefix.get(prefix) });
    if (clashes) {
      result.warnings.push(
        `several headers would be ${prefix}.h; give each import its own prefix=${origins.sort().join('')}`,
      );
    }
  }
  result.warnings.push(...symbolClashes(onePerPrefix, 'prefix= (with entry=, for kernels of one file)'));
  return result;
}
