/** The one `.d.ts` file that types every kernel import of a project. */

import { declareExports, type ExportTypes } from './declarations.ts';
import { GENERATED_NOTICE, stringLiteral } from './js-syntax.ts';

export interface TypedImport {
  /** As the import spells it. */
  specifier: string;
  /** Empty when the file does not compile. */
  types: ExportTypes;
}

export interface AmbientDeclarations {
  text: string;
  /** Specifiers that stand for several files with different types. Each gets the union of them. */
  ambiguous: string[];
}

/** An import that does not compile keeps its block of the `previous` text, so an edit never takes its types away. */
export function ambientDeclarations(imports: TypedImport[], previous: string): AmbientDeclarations {
  const previousBlocks = previous.replaceAll('\r\n', '\n').trimEnd().split('\n\n');
  const byPattern = new Map<string, TypedImport[]>();
  for (const typed of imports) {
    const pattern = modulePattern(typed.specifier);
    byPattern.set(pattern, [...(byPattern.get(pattern) ?? []), typed]);
  }

  const blocks: string[] = [];
  const ambiguous: string[] = [];
  // Of the patterns that match with equal prefixes, TypeScript takes the first, so the most specific must lead.
  for (const pattern of [...byPattern.keys()].sort().sort((a, b) => b.length - a.length)) {
    const group = byPattern.get(pattern)!;
    const variants = group.map(({ types }) => types).filter(({ size }) => size > 0);
    if (new Set(variants.map((types) => JSON.stringify([...types]))).size > 1) ambiguous.push(group[0].specifier);
    const head = `declare module ${stringLiteral(pattern)}`;
    if (variants.length > 0)
      blocks.push(`${head} {\n${declareExports(unionOf(variants), 'const').replace(/^/gm, '  ')}\n}`);
    // Without a body, every import from the module is accepted, and the one error that shows is the kernel's own.
    else blocks.push(previousBlocks.find((block) => block.startsWith(`${head} {`)) ?? `${head};`);
  }
  return { text: `${[GENERATED_NOTICE, ...blocks].join('\n\n')}\n`, ambiguous };
}

/** A declared name may not be relative or rooted, and holds at most one `*`, which matches anything. */
function modulePattern(specifier: string): string {
  return specifier
    .replace(/^\./, '.*')
    .replace(/^\//, '*/')
    .replace(/\*.*\*/s, '*');
}

function unionOf(variants: ExportTypes[]): ExportTypes {
  const names = new Set(variants.flatMap((types) => [...types.keys()]));
  const union = (name: string): string => [...new Set(variants.flatMap((types) => types.get(name) ?? []))].join(' | ');
  return new Map([...names].map((name) => [name, union(name)]));
}
