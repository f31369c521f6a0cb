/** Rows on sources that are large in one way, or that must be refused. */

import { join } from 'node:path';
import { packageFile } from '../../src/support/package-file.ts';
import { REFUSED } from '../limits/cases.ts';
import { unpackDebianPackage } from '../support/debian-package.ts';
import { Dice } from '../support/dice.ts';
import { writeTree } from '../support/write-tree.ts';
import { emptyFolder, median, scenario } from './measure.ts';

const fileOf = (source) => join(writeTree(emptyFolder(), { 'k.cl': source }), 'k.cl');
const lines = (count, line) => Array.from({ length: count }, (_, i) => line(i)).join('\n');

/** One compile in a new process. */
async function coldCompile(options) {
  const { ms, result } = await scenario('allAtOnce', { jobs: [{ ...options, platform: 'dg2' }] });
  return { ms, megabytes: result.peakMegabytes };
}

async function exits() {
  const exit = (i) => `if (in[g + i + ${i}] == ${7 * i}) { out[g] = i + ${i}; return; }`;
  const jobOf = (count) => ({
    files: [
      fileOf(`kernel void k(global uint *out, global const uint *in, uint n) {
        uint g = get_global_id(0);
        for (uint i = 0; i < n; i++) {\n${lines(count, exit)}\n}
        out[g] = 0;
      }`),
    ],
    platform: 'dg2',
  });
  const pair = [jobOf(400), jobOf(40)];
  // The first pair warms the process.
  const { result } = await scenario('oneByOne', { jobs: [...pair, ...pair], rounds: 3 });
  const [ours, peer] = result.times.slice(2).map(median);
  return [{ what: 'A loop with 400 early returns / one with 40', ours, peer, unit: 'ms', max: 11 }];
}

/** There is no peer, as Debian 12's ocloc crashes on it. */
async function table() {
  const dice = new Dice(1);
  const elements = lines(1 << 19, () => `${dice.below(2 ** 32)}u,`);
  const file = fileOf(`constant uint T[] = {${elements}};\nkernel void k(global uint *out) { out[0] = T[out[1]]; }`);
  const { ms, megabytes } = await coldCompile({ files: [file] });
  return [
    { what: 'A constant table of 2 MB, cold', ours: ms, unit: 'ms', max: 3000 },
    { what: 'Its peak memory', ours: megabytes, unit: 'MB', max: 400 },
  ];
}

async function refusals() {
  const figures = [];
  for (const name of ['macros', 'macroArguments', 'inlining', 'forcedInlining']) {
    const { ms } = await scenario('refused', { files: [fileOf(REFUSED[name][1])], platform: 'dg2' });
    figures.push({ what: `Refusing ${name}, cold`, ours: ms, unit: 'ms', max: 5000 });
  }
  return figures;
}

/** What hashcat passes for an Intel GPU. */
const HASHCAT_MACROS = `KERNEL_STATIC XM2S(x)=#x M2S(x)=XM2S(x) LOCAL_MEM_TYPE=1 VENDOR_ID=8 DEVICE_TYPE=4 VECT_SIZE=1
  DGST_R0=0 DGST_R1=1 DGST_R2=2 DGST_R3=3 DGST_ELEM=16 KERN_TYPE=1800 ATTACK_EXEC=10 ATTACK_KERN=0 ATTACK_MODE=0 _unroll`;

async function hashcat({ ocloc }) {
  const folder = packageFile('node_modules/.cache/hashcat');
  unpackDebianPackage('hashcat-data', folder, 'usr/share/hashcat', ['OpenCL']);
  const kernels = join(folder, 'OpenCL');
  const macros = [...HASHCAT_MACROS.split(/\s+/), 'INCLUDE_PATH=.'];
  const flags = ['-cl-std=CL1.2', '-w', `-I${kernels}`, ...macros.map((macro) => `-D${macro}`)];
  const file = join(kernels, 'm01800-pure.cl');
  const { ms, megabytes } = await coldCompile({ files: [file], flags, entry: 'm01800_loop' });
  const theirs = await ocloc.compile({ file, options: flags });
  return [
    { what: "hashcat's m01800_loop, cold / ocloc for its file", ours: ms, peer: theirs.ms, unit: 'ms', max: 0.5 },
    { what: 'Its peak memory', ours: megabytes, unit: 'MB', max: 1024 },
  ];
}

export const STRESS_ROWS = { exits, table, refusals, hashcat };
