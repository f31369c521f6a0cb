import { expect } from 'vitest';
import { compileToSpirv } from '../../src/frontend/compile-to-spirv.ts';
import { writeSpirv } from '../../src/spirv/write-spirv.ts';
import { save } from '../spirv/tools.ts';
import { CORPUS } from '../support/corpus.ts';
import { oracleTest, runTool, tempFolder } from '../support/oracle.ts';

/** Intel's compiler has no doubles for these GPUs. `--mode campaign` runs all the rest. */
const CASES = CORPUS.filter(({ fp64 }, i) => !fp64 && (import.meta.env.MODE === 'campaign' || i % 13 === 0));

for (const { name, file, options } of CASES) {
  oracleTest('ocloc', `Intel's compiler accepts our SPIR-V for ${name}`, async () => {
    const { module } = await compileToSpirv({ files: [file], flags: options });
    const args = ['compile', '-spirv_input', '-device', 'dg2', '-file', save(writeSpirv(module))];
    expect(runTool('ocloc', args, { cwd: tempFolder() }).stdout).toContain('Build succeeded');
  });
}
