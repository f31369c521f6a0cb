import { cp, mkdtemp, realpath, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { basename, join, sep } from 'node:path';
import { CompileError, type Diagnostic, type InspectedKernel, inspect } from 'unplugin-clc';
import { type CompileRequest, type CompileResponse, DRAFT_NAME, type Line, type Place } from '../protocol.ts';

const SAMPLES = new URL('../kernels', import.meta.url);
const TIMEOUT_SECONDS = 60;

/** Compiles the source in a copy of the samples' folder. It can include the files there, and no others. */
export async function compileDraft(request: CompileRequest): Promise<CompileResponse> {
  const { source, platform, abi, simd, fp64, debug } = request;
  const folder = await realpath(await mkdtemp(join(tmpdir(), 'clc-playground-')));
  const file = join(folder, DRAFT_NAME);
  // A note, which is part of its error's message, has a path too.
  const withoutFolder = (diagnostic: Diagnostic): Diagnostic => ({
    ...diagnostic,
    file: basename(diagnostic.file),
    message: diagnostic.message.replaceAll(folder + sep, ''),
  });
  try {
    await cp(SAMPLES, folder, { recursive: true });
    await writeFile(file, source);
    const limits = { readableRoot: folder, timeout: TIMEOUT_SECONDS };
    const result = await inspect({ files: [file], platform, abi, simd, fp64, debug, ...limits });
    const spirv = spirvLines(result.spirvText);
    const kernels = Object.values(result.kernels).map(({ kernel: { nir, asm, header, ...kernel }, ...details }) => {
      const stages = {
        spirv,
        nir: tiedLines(details.nirListing),
        assembly: tiedLines(details.listing).map(narrowed),
        header: plainLines(header),
      };
      return { kernel, stages, stats: details.stats };
    });
    return { kernels, errors: [], warnings: result.warnings.map(withoutFolder) };
  } catch (error) {
    if (!(error instanceof CompileError)) throw error;
    return { kernels: [], errors: error.diagnostics.map(withoutFolder), warnings: [] };
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

function plainLines(text: string): Line[] {
  return text
    .trimEnd()
    .split('\n')
    .map((line) => ({ text: line }));
}

function tied(text: string, from?: Place | null): Line {
  if (!from?.line) return { text };
  const { file, line } = from;
  return basename(file) === DRAFT_NAME
    ? { text, sourceLine: line }
    : { text, included: { file: basename(file), line } };
}

/** An entry of a listing may bring a label or a description on lines of their own. */
function tiedLines(listing: InspectedKernel['nirListing']): Line[] {
  return listing.flatMap(({ text, position }) =>
    text
      .split('\n')
      .filter(Boolean)
      .map((line) => tied(line, line.endsWith(':') ? undefined : position)),
  );
}

/** Assembly is padded for a wide terminal. Only the column after the mnemonic is kept. */
function narrowed(line: Line): Line {
  const [, mnemonic = '', operands = ''] = line.text.match(/^((?:\S+ )??[a-z][\w. ]*\(\d+\))?\s*(.*)/)!;
  const text = operands.replace(/\s+/g, ' ');
  return text.endsWith(':') ? line : { ...line, text: `${mnemonic.padEnd(12)} ${text}` };
}

/** An `OpLine` gives the position of what follows it, up to the end of its block. It is shown as a tie, not as text. */
function spirvLines(text: string): Line[] {
  const files = new Map([...text.matchAll(/(%\d+) = OpString "(.*)"/g)].map(([, id, name]) => [id, name]));
  let from: Place | undefined;
  return plainLines(text).flatMap(({ text: line }) => {
    const [, opcode, fileId, number] = line.match(/^\s*(?:%\d+ = )?(Op\w+)(?: (%\d+) (\d+))?/) ?? [];
    if (opcode === 'OpLine') from = { file: files.get(fileId)!, line: Number(number) };
    else if (['OpNoLine', 'OpLabel', 'OpFunctionEnd'].includes(opcode)) from = undefined;
    return opcode === 'OpLine' || opcode === 'OpNoLine' ? [] : tied(line.trim(), from);
  });
}
