import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { compileToSpirv } from '../../src/frontend/compile-to-spirv.ts';
import { targetFor } from '../../src/hardware/targets.ts';
import { compileFor } from '../support/compile.ts';
import { CORPUS } from '../support/corpus.ts';
import { tempFolder } from '../support/oracle.ts';

/** The named cases of the corpus, compiled for both generations. */
export async function compileCases(names) {
  const compiled = [];
  for (const each of CORPUS.filter(({ name }) => names.includes(name))) {
    const { module } = await compileToSpirv({ files: [each.file], flags: each.options });
    for (const target of ['adl', 'dg2'].map(targetFor)) {
      compiled.push({ each, target, kernel: compileFor(module, each.kernel, target.platform) });
    }
  }
  return compiled;
}

/** Returns a function that compiles one kernel of `source` to a zebin. */
export async function compileSource(source, flags = ['-cl-std=CL2.0']) {
  const file = join(tempFolder(), 'kernels.cl');
  writeFileSync(file, source);
  const { module } = await compileToSpirv({ files: [file], flags, runtimeFeatures: true });
  return (name, platform = 'adl', options = {}) => compileFor(module, name, platform, { abi: 'zebin', ...options });
}
