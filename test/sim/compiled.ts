import { compileToSpirv } from '../../src/frontend/compile-to-spirv.ts';
import { targetFor } from '../../src/hardware/targets.ts';
import { compileFor } from '../support/compile.ts';
import { CORPUS } from '../support/corpus.ts';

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
