import { join } from 'node:path';
import type { ResolvedConfig } from '../config/config.ts';
import type { BuildReport } from '../driver/build.ts';
import { BuildError } from '../driver/build-error.ts';
import { symbolClashes } from '../output/symbol-clashes.ts';
import { badInput, CompileError, type Diagnostic } from '../support/errors.ts';
import { settleAll } from '../support/settle-all.ts';
import type { FileContent } from '../support/write-file.ts';
import { type Artifact, EXTENSIONS, makeArtifacts } from './artifacts.ts';
import { type Job, planJobs } from './plan-jobs.ts';

export interface Generated extends BuildReport {
  /** What each output file should hold, by absolute path. A job that fails has none. */
  files: Map<string, FileContent>;
  errors: Diagnostic[];
}

function fileName({ stem }: Job, { kind, kernel }: Artifact): string {
  // In SPIR-V a kernel's name may be any text, such as `../x`.
  return `${stem}${kernel === undefined ? '' : `.${encodeURIComponent(kernel)}`}${EXTENSIONS[kind]}`;
}

async function runJob(job: Job, outDir: string): Promise<Generated> {
  try {
    const { artifacts, ...report } = await makeArtifacts(job.files, job.settings, job.outputs);
    const files = new Map(artifacts.map((artifact) => [join(outDir, fileName(job, artifact)), artifact.content]));
    return { ...report, files, errors: [] };
  } catch (error) {
    if (!(error instanceof CompileError)) throw error;
    const { dependencies, missing } = error instanceof BuildError ? error : { dependencies: job.files, missing: [] };
    return { files: new Map(), errors: error.diagnostics, warnings: [], dependencies, missing };
  }
}

function headerClashes({ file, outDir }: ResolvedConfig, jobs: Job[], results: Generated[]): Diagnostic[] {
  const headers = jobs.flatMap(({ name, stem }, i) => {
    const origin = stem + EXTENSIONS.header;
    const text = results[i].files.get(join(outDir, origin));
    return typeof text === 'string' ? { origin, text, group: name } : [];
  });
  return symbolClashes(headers, "'prefix'").map((message) => ({ file, line: 0, column: 0, message }));
}

/** A source that is compiled for several platforms says the same on each. */
const distinct = <T>(items: T[]): T[] => [...new Map(items.map((item) => [JSON.stringify(item), item])).values()];

/** Compiles a config's entries side by side, so that those with one source share a run of clang. Writes nothing. */
export async function generate(config: ResolvedConfig, only?: string[]): Promise<Generated> {
  const jobs = planJobs(config, only);
  if (jobs.length === 0) {
    throw badInput("nothing to generate: list 'kernels' or 'libraries'", { file: config.file, line: 0, column: 0 });
  }
  const results = await settleAll(jobs.map((job) => runJob(job, config.outDir)));
  return {
    files: new Map(results.flatMap(({ files }) => [...files])),
    errors: distinct(results.flatMap(({ errors }) => errors)),
    warnings: distinct([...results.flatMap(({ warnings }) => warnings), ...headerClashes(config, jobs, results)]),
    dependencies: distinct([config.file, ...results.flatMap(({ dependencies }) => dependencies)]),
    missing: distinct(results.flatMap(({ missing }) => missing)),
  };
}
