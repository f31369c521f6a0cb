// Intel's assembler, `iga64`, as a judge of our bytes. Xe2 needs a newer one than Debian 12's, first on PATH.

import { spawnSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { targetFor } from '../../src/hardware/targets.ts';
import { runTool } from './tools.ts';

const IGA_PLATFORMS = { 120: '12p1', 125: '12p71', 200: '2' };

/** Throws at a warning too. */
function iga(platform, flags, input) {
  const folder = mkdtempSync(join(tmpdir(), 'clc-iga-'));
  const [from, to] = [join(folder, 'in'), join(folder, 'out')];
  try {
    writeFileSync(from, input);
    const { stderr } = runTool('iga64', [...flags, `-p=${IGA_PLATFORMS[targetFor(platform).verx10]}`, from, '-o', to]);
    if (stderr) throw new Error(`iga64 ${flags.join(' ')}: ${stderr}`);
    return readFileSync(to);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

let listedPlatforms = '';

/** Whether the iga64 on PATH is new enough. */
export function igaKnows(platform) {
  listedPlatforms ||= spawnSync('iga64', ['-h=p'], { encoding: 'utf8' }).output.join('');
  return targetFor(platform).verx10 < 200 || /\bxe2\b/i.test(listedPlatforms);
}

export const igaAssemble = (text, platform, flags = []) => new Uint8Array(iga(platform, ['-a', ...flags], text));
export const igaDisassemble = (code, platform, flags = []) => String(iga(platform, ['-d', ...flags], code));

/** The code up to its last real instruction: iga64 takes neither padding nor constant data. */
function instructionsOf({ code, progData }) {
  const [ILLEGAL, NOP, COMPACTED] = [0x00, 0x60, 0x20];
  const limit = progData.constDataSize ? progData.constDataOffset : progData.programSize;
  let end = 0;
  for (let at = 0; at < limit; ) {
    const opcode = code[at] & 0x7f;
    at += code[at + 3] & COMPACTED ? 8 : 16;
    if (opcode !== ILLEGAL && opcode !== NOP) end = at;
  }
  return code.subarray(0, end);
}

/** A copy of a kernel whose instructions iga64 has printed and assembled again: our code as Intel reads it. */
export function reread(kernel) {
  const copy = { ...kernel, code: kernel.code.slice() };
  const ours = instructionsOf(copy);
  const theirs = igaAssemble(igaDisassemble(ours, kernel.platform, ['-Wall']), kernel.platform);
  if (theirs.length !== ours.length) throw new Error(`${ours.length} bytes came back from iga64 as ${theirs.length}`);
  ours.set(theirs);
  return copy;
}
