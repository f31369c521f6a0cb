// Intel's assembler, `iga64`, as a judge of our bytes.

import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { join } from 'node:path';
import { readSections } from '../../src/abi/zebin/read-elf.ts';
import { targetFor } from '../../src/hardware/targets.ts';
import { runTool } from './tools.ts';

const IGA_PLATFORMS = { 120: '12p1', 125: '12p71', 200: '2' };

const CURRENT_TOOLS = join(process.env.XDG_CACHE_HOME ?? join(homedir(), '.cache'), 'intel-current/bin');

/** Debian 12's is too old for Xe2. `test/vgpu/current` unpacks one that is not. */
const needsCurrent = (platform) => targetFor(platform).verx10 >= 200;

export const intelTool = (name, platform, current = needsCurrent(platform)) =>
  current ? join(CURRENT_TOOLS, name) : name;

/** Whether a machine that has Debian's iga64 can judge the platform. */
export const igaKnows = (platform) => !needsCurrent(platform) || existsSync(intelTool('iga64', platform));

/** Throws at a warning too. */
function iga(platform, flags, input) {
  const folder = mkdtempSync(join(tmpdir(), 'clc-iga-'));
  const [from, to] = [join(folder, 'in'), join(folder, 'out')];
  try {
    writeFileSync(from, input);
    const { stderr } = runTool(intelTool('iga64', platform), [
      ...flags,
      `-p=${IGA_PLATFORMS[targetFor(platform).verx10]}`,
      from,
      '-o',
      to,
    ]);
    if (stderr) throw new Error(`iga64 ${flags.join(' ')}: ${stderr}`);
    return readFileSync(to);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

export const igaAssemble = (text, platform, flags = []) => new Uint8Array(iga(platform, ['-a', ...flags], text));
export const igaDisassemble = (code, platform, flags = []) => String(iga(platform, ['-d', ...flags], code));

/** A view of a kernel's code, in either ABI. */
function codeOf({ name, zebin, code, progData }) {
  if (zebin) return readSections(zebin).find((section) => section.name === `.text.${name}`).bytes;
  return code.subarray(0, progData.constDataSize ? progData.constDataOffset : progData.programSize);
}

/** The code up to its last real instruction: iga64 takes no padding. */
function instructionsOf(code) {
  const [ILLEGAL, NOP, COMPACTED] = [0x00, 0x60, 0x20];
  let end = 0;
  for (let at = 0; at < code.length; ) {
    const opcode = code[at] & 0x7f;
    at += code[at + 3] & COMPACTED ? 8 : 16;
    if (opcode !== ILLEGAL && opcode !== NOP) end = at;
  }
  return code.subarray(0, end);
}

/** A copy of a kernel whose instructions iga64 has printed and assembled again: our code as Intel reads it. */
export function reread(kernel) {
  const copy = kernel.zebin ? { ...kernel, zebin: kernel.zebin.slice() } : { ...kernel, code: kernel.code.slice() };
  const ours = instructionsOf(codeOf(copy));
  const theirs = igaAssemble(igaDisassemble(ours, kernel.platform, ['-Wall']), kernel.platform);
  if (theirs.length !== ours.length) throw new Error(`${ours.length} bytes came back from iga64 as ${theirs.length}`);
  ours.set(theirs);
  return copy;
}
