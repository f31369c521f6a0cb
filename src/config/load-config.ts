import { existsSync, readFileSync } from 'node:fs';
import { extname, join, resolve } from 'node:path';
import { isRecord } from '../driver/options/schema.ts';
import { decodeText } from '../support/decode-text.ts';
import { badInput, CompileError, type SourcePosition } from '../support/errors.ts';
import { type ResolvedConfig, resolveConfig } from './config.ts';

/** In order of preference. */
export const CONFIG_NAMES: string[] = ['json', 'js', 'mjs', 'cjs', 'ts', 'mts'].map((type) => `clc.config.${type}`);

function positionAt(file: string, text: string, offset: number): SourcePosition {
  const lines = text.slice(0, offset).split('\n');
  return { file, line: lines.length, column: lines.at(-1)!.length + 1 };
}

/** JSON as `tsconfig.json` has it: comments and trailing commas are welcome. */
async function parseJson(file: string, text: string): Promise<unknown> {
  const { parse, printParseErrorCode } = await import('jsonc-parser');
  const errors: import('jsonc-parser').ParseError[] = [];
  const content = parse(text, errors, { allowTrailingComma: true });
  if (errors.length === 0) return content;
  const reason = printParseErrorCode(errors[0].error).replace(/\B[A-Z]/g, ' $&');
  throw badInput(`invalid JSON: ${reason.toLowerCase()}`, positionAt(file, text, errors[0].offset));
}

/** Node's own loader would not do: it never reads a module twice, and Node 20 knows no TypeScript. */
async function evaluate(file: string, text: string): Promise<unknown> {
  const { createJiti } = await import('jiti');
  const jiti = createJiti(file, { moduleCache: false, fsCache: false, interopDefault: false });
  const exported = await jiti.evalModule(text, { filename: file, async: true, forceTranspile: true });
  if (!isRecord(exported) || !exported.__esModule) return exported; // CommonJS
  if (!('default' in exported)) throw badInput('the config file has no default export');
  return exported.default;
}

export function findConfig(folder: string): string | undefined {
  return CONFIG_NAMES.map((name) => join(folder, name)).find((file) => existsSync(file));
}

/** Reads the config file at `path`, or else the one in `root` if there is one. Every call reads it anew. */
export async function loadConfig(root: string, path?: string): Promise<ResolvedConfig | undefined> {
  const file = path === undefined ? findConfig(resolve(root)) : resolve(root, path);
  if (!file) return undefined;
  try {
    const text = decodeText(readFileSync(file));
    if (text.trim() === '') throw badInput('the config file is empty');
    return resolveConfig(await (extname(file).toLowerCase() === '.json' ? parseJson : evaluate)(file, text), file);
  } catch (error) {
    if (error instanceof CompileError) {
      throw new CompileError(error.diagnostics.map((each) => ({ ...each, file: each.file || file })));
    }
    const reason = error instanceof Error ? error.message : String(error);
    throw badInput(`cannot load the config file: ${reason}`, { file, line: 0, column: 0 });
  }
}
