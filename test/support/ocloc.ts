// Intel's compiler, as a judge of the simulator.

import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { intelTool } from './iga.ts';
import { runTool, tempFolder } from './oracle.ts';

/** Its zebin for a platform, or for `devices` as ocloc names them. `current` takes the newer ocloc for an old GPU too. */
export function ocloc(
  file,
  platform,
  options = [],
  { devices = platform === 'adl' ? 'adl-p' : platform, current } = {},
) {
  const [folder, tool] = [tempFolder(), intelTool('ocloc', platform, current)];
  const output = ['--format', 'zebin', '-out_dir', folder, '-output', 'k', '-output_no_suffix'];
  const input = ['-file', file, ...(file.endsWith('.spv') ? ['-spirv_input'] : [])];
  runTool(tool, ['compile', '-q', ...input, '-device', devices, '-options', options.join(' '), ...output]);
  return readFileSync(join(folder, tool === 'ocloc' ? 'k' : 'k.bin'));
}
