import { cp, mkdtemp, realpath, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { CompileError, type Diagnostic, type InspectedKernel, inspect } from 'unplugin-clc';
import { type CompileRequest, type CompileResponse, DRAFT_NAME, type Line } from '../protocol.ts';

const SAMPLES = new URL('../kernels', import.meta.url);
const TIMEOUT_SECONDS = 60;

/** Compiles the source in a copy of the samples' folder. It can include the files there, and no others. */
export async function compileDraft({ source, platform, simd }: CompileRequest): Promise<CompileResponse> {
  const folder = await realpath(await mkdtemp(join(tmpdir(), 'clc-playground-')));
  const file = join(folder, DRAFT_NAME);
  try {
    await cp(SAMPLES, folder, { recursive: true });
    await writeFile(file, source);
    const result = await inspect({ files: [file], platform, simd, readableRoot: folder, timeout: TIMEOUT_SECONDS });
    const kernels = Object.values(result.kernels).map(({ kernel, nirListing, listing, stats }) => {
      const { nir, asm, header, code, zebin, ...rest } = kernel as typeof kernel & { zebin?: Uint8Array };
      const stages = {
        spirv: spirvLines(result.spirvText),
        nir: tiedLines(nirListing, file),
        assembly: tiedLines(listing, file).map(narrowed),
        header: plainLines(header),
      };
      return { kernel: rest, bytes: [...(zebin ?? code)], stages, stats };
    });
    return { kernels, errors: [], warnings: result.warnings.map(withoutFolder) };
  } catch (error) {
    if (!(error instanceof CompileError)) throw error;
    return { kernels: [], errors: error.diagnostics.map(withoutFolder), warnings: [] };
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

function withoutFolder(diagnostic: Diagnostic): Diagnostic {
  return { ...diagnostic, file: basename(diagnostic.file) };
}

function plainLines(text: string): Line[] {
  return text
    .trimEnd()
    .split('\n')
    .map((line) => ({ text: line }));
}

/** An entry of a listing may bring a label or a description on lines of their own. */
function tiedLines(listing: InspectedKernel['listing'], file: string): Line[] {
  return listing.flatMap(({ text, position }) => {
    const sourceLine = position?.file === file ? position.line : undefined;
    return text
      .split('\n')
      .filter(Boolean)
      .map((line) => (line.endsWith(':') ? { text: line } : { text: line, sourceLine }));
  });
}

/** Assembly is padded for a wide terminal. Only the column after the mnemonic is kept. */
function narrowed(line: Line): Line {
  const [, mnemonic = '', operands = ''] = line.text.match(/^((?:\S+ )??[a-z][\w. ]*\(\d+\))?\s*(.*)/)!;
  const text = operands.replace(/\s+/g, ' ');
  return text.endsWith(':') ? line : { ...line, text: `${mnemonic.padEnd(12)} ${text}` };
}

/** An `OpLine` gives the position of what follows it, up to the end of its block. It is shown as a tie, not as text. */
function spirvLines(text: string): Line[] {
  const draftId = text
    .split('\n')
    .find((line) => line.endsWith(`OpString "${DRAFT_NAME}"`))
    ?.match(/%\d+/)?.[0];
  let sourceLine: number | undefined;
  return plainLines(text).flatMap(({ text: line }) => {
    const [, opcode, fileId, number] = line.match(/^\s*(?:%\d+ = )?(Op\w+)(?: (%\d+) (\d+))?/) ?? [];
    if (opcode === 'OpLine') sourceLine = fileId === draftId ? Number(number) : undefined;
    else if (['OpNoLine', 'OpLabel', 'OpFunctionEnd'].includes(opcode)) sourceLine = undefined;
    return opcode === 'OpLine' || opcode === 'OpNoLine' ? [] : { text: line.trim(), sourceLine };
  });
}
