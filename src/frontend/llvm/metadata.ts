import { posix } from 'node:path';
import type { SourcePosition } from '../../support/errors.ts';
import { malformed, stringBytes, Tokens } from './tokens.ts';

/** A tuple such as `!{i32 1, !2}`, whose `kind` is empty, or a record such as `!DIFile(filename: "a.cl")`. */
export interface MetadataNode {
  readonly kind: string;
  /** Strings are unquoted; a number, a keyword or a reference such as `!2` is kept as written. */
  readonly items: string[];
  readonly fields: Map<string, string>;
}

/** Reads up to the next comma or closing bracket. The last token is the value: a type may come before it. */
function readField(tokens: Tokens): string {
  let last = '';
  while (!',)}'.includes(tokens.peek())) {
    last = tokens.next();
    tokens.skipGroup();
  }
  return last.endsWith('"') ? stringBytes(last).toString() : last;
}

function parseNode(text: string): MetadataNode {
  const tokens = new Tokens(text);
  tokens.accept('distinct');
  const kind = tokens.next().slice(1);
  if (tokens.accept('{')) return { kind, items: tokens.list('}', () => readField(tokens)), fields: new Map() };
  tokens.expect('(');
  const fields = tokens.list(')', (): [string, string] => {
    const key = tokens.next();
    tokens.expect(':');
    return [key, readField(tokens)];
  });
  return { kind, items: [], fields: new Map(fields) };
}

/** A module's numbered metadata nodes, each parsed when first asked for. */
export class Metadata {
  private readonly texts = new Map<number, string>();
  private readonly nodes = new Map<number, MetadataNode>();
  private readonly scopeFiles = new Map<MetadataNode, string>();

  define(number: number, text: string): void {
    this.texts.set(number, text);
  }

  node(number: number): MetadataNode {
    let node = this.nodes.get(number);
    if (!node) {
      const text = this.texts.get(number);
      if (text === undefined) throw malformed(`metadata !${number} is not defined`);
      node = parseNode(text);
      this.nodes.set(number, node);
    }
    return node;
  }

  /** The node that an item or a field refers to, if it refers to one. */
  follow(reference: string | undefined): MetadataNode | undefined {
    return reference?.[0] === '!' ? this.node(Number(reference.slice(1))) : undefined;
  }

  /** The items of a tuple; none when `number` is undefined. */
  items(number: number | undefined): string[] {
    return number === undefined ? [] : this.node(number).items;
  }

  /** Where a `DILocation` or a `DISubprogram` points. Null for code that the optimiser merged from several lines. */
  position(number: number): SourcePosition | null {
    const node = this.node(number);
    const line = Number(node.fields.get('line') ?? 0);
    const scope = node.kind === 'DILocation' ? this.follow(node.fields.get('scope')) : node;
    if (!line || !scope) return null;
    return { file: this.fileOf(scope), line, column: Number(node.fields.get('column') ?? 0) };
  }

  private fileOf(scope: MetadataNode): string {
    let path = this.scopeFiles.get(scope);
    if (path === undefined) {
      const fields = this.follow(scope.fields.get('file'))?.fields;
      const name = fields?.get('filename') ?? '';
      const folder = fields?.get('directory') ?? '';
      path = folder && !/^(\/|\w:)/.test(name) ? posix.join(folder, name) : name;
      this.scopeFiles.set(scope, path);
    }
    return path;
  }
}
