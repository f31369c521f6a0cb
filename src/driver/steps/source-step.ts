import { resolve } from 'node:path';
import { SourceFiles } from '../../frontend/clang/source-files.ts';
import { unitFor } from '../../frontend/compile-to-spirv.ts';
import { type PortableSource, portableSource } from '../../frontend/portable/portable-source.ts';
import { mapFlagPaths } from '../options/paths.ts';
import { recordTrace, type StepContext } from './load-step.ts';

export interface SourceRequest {
  /** The files of each unit that is linked. */
  units: string[][];
  flags: string[];
  fp64: boolean;
  runtimeFeatures: boolean;
  clang?: string;
  readableRoot?: string;
}

export async function sourceStep(request: SourceRequest, context: StepContext): Promise<PortableSource> {
  const absolute = (path: string): string => resolve(context.folder, path);
  const units = request.units.map((files) => files.map(absolute));
  const files = new SourceFiles(units.flat(), request.readableRoot && absolute(request.readableRoot));
  const options = { ...request, files: [], flags: mapFlagPaths(request.flags, absolute) };
  try {
    return await portableSource(units.map((inputs) => unitFor(inputs, files, options)));
  } finally {
    recordTrace(files.trace, context);
  }
}
