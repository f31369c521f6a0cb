import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { packageFile } from '../../src/support/package-file.ts';
import { runTool } from '../support/tools.ts';
import { emptyFolder, medianMs, run } from './measure.ts';

/** Intel's compiler with its default options: the installed one, or the one that `test/vgpu/current` unpacks. */
export class Ocloc {
  #times = new Map();

  constructor(isCurrent) {
    this.isCurrent = isCurrent;
    this.command = isCurrent ? join(runTool(packageFile('test/vgpu/current'), []).stdout.trim(), 'bin/ocloc') : 'ocloc';
  }

  /** Returns `{ ms, zebin, spills }`. */
  async compile({ file, options }, platform = 'dg2') {
    const cwd = emptyFolder();
    const input = ['-file', file, '-device', platform === 'adl' ? 'adl-p' : platform, '-options', options.join(' ')];
    const output = ['--format', 'zebin', '-output', 'intel', '-output_no_suffix'];
    const { ms, stdout } = await run(this.command, ['compile', ...input, ...output], { cwd });
    const zebin = new Uint8Array(readFileSync(join(cwd, this.isCurrent ? 'intel.bin' : 'intel')));
    return { ms, zebin, spills: /spilled around/.test(stdout) };
  }

  /** Measured once in a run, for all the rows that compare with it. */
  async ms(source) {
    if (!this.#times.has(source)) this.#times.set(source, await medianMs(() => this.compile(source)));
    return this.#times.get(source);
  }
}
