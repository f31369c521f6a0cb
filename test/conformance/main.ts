/** `npm run conformance`: piglit's OpenCL program tests, through our compiler and simulator. */

import { hash } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { packageFile } from '../../src/support/package-file.ts';
import { exceptionFor } from './exceptions.ts';
import { fetchPiglit, listTestFiles } from './fetch-piglit.ts';
import { runTestFile } from './run-test-file.ts';

const USAGE = `usage: npm run conformance -- [options] [PATTERN...]

Runs the files whose path matches a PATTERN, or all of them.

  --platform A,B   default: adl,dg2
  --sample N       only N files, chosen by --seed (default 1)
  --failed         only the files that failed when they last ran
  --simd N         compile at this width
  --validate       check the IR after each pass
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

const VERDICTS = ['passed', 'repaired', 'excepted', 'failed'];

/** Gives each result a `verdict`, and a `detail` that says what went wrong. */
async function judge(job) {
  const results = await runTestFile(job);
  const repairs = new Map();
  for (const [i, result] of results.entries()) {
    const { failure } = result;
    const exception = exceptionFor(result);
    const decide = (verdict, detail) => Object.assign(result, { verdict, detail });
    if (!exception) decide(failure ? 'failed' : 'passed', failure);
    else if (!failure) decide('failed', 'it passes, but is listed as an exception');
    else if (!exception.failure.test(failure)) decide('failed', failure);
    else if (!exception.repair) decide('excepted', exception.reason);
    else {
      if (!repairs.has(exception)) repairs.set(exception, await runTestFile(job, exception.repair));
      const remaining = repairs.get(exception)[i].failure;
      decide(remaining ? 'failed' : 'repaired', remaining ?? exception.reason);
    }
  }
  return results;
}

function report(results, platforms, fileCount) {
  for (const platform of platforms) {
    const own = results.filter((result) => result.platform === platform);
    const counts = VERDICTS.map((verdict) => `${own.filter((each) => each.verdict === verdict).length} ${verdict}`);
    console.log(`${platform}: ${own.length} tests in ${fileCount} files: ${counts.join(', ')}`);
    const reasons = own
      .filter(({ verdict }) => /repaired|excepted/.test(verdict))
      .map((each) => `${each.verdict}: ${each.detail}`);
    for (const reason of new Set(reasons.sort()))
      console.log(`  ${reasons.filter((each) => each === reason).length} ${reason}`);
  }
}

async function main() {
  const root = resolve(options.piglit);
  fetchPiglit(root);
  const failures = new Set(existsSync(FAILURES_FILE) ? JSON.parse(readFileSync(FAILURES_FILE, 'utf8')) : []);
  const paths = choose(listTestFiles(root), failures);
  if (paths.length === 0 && !options.failed) throw new Error('no test file matches');
  const platforms = options.platform.split(',');
  const compileOptions = { simd: options.simd && Number(options.simd), validate: options.validate };

  mkdirSync(dirname(FAILURES_FILE), { recursive: true });
  const results = [];
  for (const path of paths) {
    const judged = await judge({ root, path, platforms, options: compileOptions });
    results.push(...judged);
    failures.delete(path);
    for (const { platform, name, detail } of judged.filter(({ verdict }) => verdict === 'failed')) {
      failures.add(path);
      console.log(`FAIL ${platform} ${path}: ${name}: ${detail}`);
    }
    writeFileSync(FAILURES_FILE, JSON.stringify([...failures]));
  }
  report(results, platforms, paths.length);
  if (results.some(({ verdict }) => verdict === 'failed')) process.exitCode = 1;
}

if (options.help) console.log(USAGE);
else await main();
