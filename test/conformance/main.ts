/** `npm run conformance`: piglit's OpenCL program tests, through our compiler and simulator. */
import { hash } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { dirname, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import Tinypool from 'tinypool';
import { packageFile } from '../../src/support/package-file.ts';
import { exceptionFor } from './exceptions.ts';
import { fetchPiglit, listTestFiles } from './fetch-piglit.ts';

const USAGE = `usage: npm run conformance -- [options] [PATTERN...]

Runs the files whose path matches a PATTERN, or all of them.

  --platform A,B   default: adl,dg2
  --sample N       only N files, chosen by --seed (default 1)
  --failed         only the files that failed when they last ran
  --simd N         compile at this width
  --validate       check the IR after each pass
  --jobs N         default: one for each core
  --piglit FOLDER  an unpacked piglit; by default Debian's is downloaded`;

const { values: options, positionals: patterns } = parseArgs({
  allowPositionals: true,
  options: {
    platform: { type: 'string', default: 'adl,dg2' },
    sample: { type: 'string' },
    seed: { type: 'string', default: '1' },
    failed: { type: 'boolean' },
    simd: { type: 'string' },
    validate: { type: 'boolean' },
    jobs: { type: 'string', default: String(availableParallelism()) },
    piglit: { type: 'string', default: packageFile('node_modules/.cache/piglit') },
    help: { type: 'boolean' },
  },
});

const FAILURES_FILE = packageFile('node_modules/.cache/piglit-failures.json');

function choose(paths, lastFailures) {
  const matches = (path) => patterns.length === 0 || patterns.some((pattern) => new RegExp(pattern).test(path));
  const chosen = paths.filter((path) => matches(path) && (!options.failed || lastFailures.has(path)));
  if (!options.sample) return chosen;
  const rank = (path) => hash('sha1', `${options.seed} ${path}`);
  return chosen.sort((a, b) => (rank(a) < rank(b) ? -1 : 1)).slice(0, Number(options.sample));
}

/** `passed`, `excepted` or `failed`, and what went wrong. */
function judge(result) {
  const exception = exceptionFor(result);
  if (!result.failure) return exception ? ['failed', 'it passes, but is listed as an exception'] : ['passed'];
  return exception?.failure.test(result.failure) ? ['excepted', exception.reason] : ['failed', result.failure];
}

function report(results, platforms, fileCount) {
  for (const platform of platforms) {
    const own = results.filter((result) => result.platform === platform);
    const count = (verdict) => own.filter((result) => result.verdict === verdict).length;
    const counts = ['passed', 'excepted', 'failed'].map((verdict) => `${count(verdict)} ${verdict}`).join(', ');
    console.log(`${platform}: ${own.length} tests in ${fileCount} files: ${counts}`);
  }
  const reasons = results
    .filter((each) => each.verdict === 'excepted' && each.platform === platforms[0])
    .map((each) => each.detail);
  for (const reason of new Set(reasons))
    console.log(`  ${reasons.filter((each) => each === reason).length} excepted: ${reason}`);
}

async function main() {
  const root = resolve(options.piglit);
  fetchPiglit(root);
  const failures = new Set(existsSync(FAILURES_FILE) ? JSON.parse(readFileSync(FAILURES_FILE, 'utf8')) : []);
  const paths = choose(listTestFiles(root), failures);
  if (paths.length === 0 && !options.failed) throw new Error('no test file matches');
  const platforms = options.platform.split(',');
  const compileOptions = { simd: options.simd && Number(options.simd), validate: options.validate };
  const pool = new Tinypool({
    filename: new URL('./run-test-file.ts', import.meta.url).href,
    // Unlike a thread, a process inherits the loader that reads TypeScript.
    runtime: 'child_process',
    execArgv: process.execArgv,
    minThreads: 1,
    maxThreads: Number(options.jobs),
  });

  async function runFile(path) {
    const results = await pool
      .run({ root, path, platforms, options: compileOptions })
      .catch((error) => platforms.map((platform) => ({ path, name: 'file', platform, failure: error.message })));
    failures.delete(path);
    return results.map((result) => {
      const [verdict, detail] = judge(result);
      if (verdict === 'failed') {
        failures.add(path);
        console.log(`FAIL ${result.platform} ${path}: ${result.name}: ${detail}`);
      }
      return { ...result, verdict, detail };
    });
  }

  const results = (await Promise.all(paths.map(runFile))).flat();
  await pool.destroy();
  mkdirSync(dirname(FAILURES_FILE), { recursive: true });
  writeFileSync(FAILURES_FILE, JSON.stringify([...failures]));
  report(results, platforms, paths.length);
  if (results.some(({ verdict }) => verdict === 'failed')) process.exitCode = 1;
}

if (options.help) console.log(USAGE);
else await main();
