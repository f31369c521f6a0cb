// Rewrites src/frontend/clang/startup-functions.ts. After `npm run build`: npx tsx test/frontend/clang/record-startup.ts

import { execFileSync } from 'node:child_process';
import { closeSync, openSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { packageFile } from '../../../src/support/package-file.ts';
import { CORPUS } from '../../support/corpus.ts';

const LOG = join(tmpdir(), `clc-startup-${process.pid}.log`);

/** The functions of clang that V8 compiles in a process that compiles this kernel. */
function functionsRunFor({ file, options, fp64 }) {
  const script = `import { compile } from 'unplugin-clc';
    await compile(${JSON.stringify({ files: [file], flags: options, fp64, platform: 'adl', cache: false })});`;
  const flags = ['--liftoff-only', '--wasm-lazy-validation', '--trace-wasm-compilation-times', '--input-type=module'];
  const output = openSync(LOG, 'w'); // V8 loses lines when a pipe is full.
  execFileSync(process.execPath, [...flags, '-e', script], {
    cwd: packageFile('.'),
    stdio: ['ignore', output, 'inherit'],
  });
  closeSync(output);
  const log = readFileSync(LOG, 'utf8');
  rmSync(LOG);
  return new Set(Array.from(log.matchAll(/^Compiled function \w+#(\d+)/gm), ([, index]) => Number(index)));
}

const runs = CORPUS.filter((_, i) => i % 8 === 0).map(functionsRunFor);
const usual = [...new Set(runs.flatMap((run) => [...run]))]
  .filter((index) => runs.filter((run) => run.has(index)).length > 0.7 * runs.length)
  .sort((a, b) => a - b);
const gaps = usual.map((index, i) => (index - (usual[i - 1] ?? 0)).toString(36)).join(' ');
writeFileSync(
  packageFile('src/frontend/clang/startup-functions.ts'),
  `// Written by test/frontend/clang/record-startup.ts. A list that is out of date costs some time, and nothing else.

/** The functions of clang that most compiles run: the steps from each index to the next, in base 36. */
export const STARTUP_FUNCTION_STEPS = \`${gaps.replace(/(.{110}\w*) /g, '$1\n')}\`;
`,
);
console.log(`${usual.length} functions`);
