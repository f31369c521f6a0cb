import type { TypesReport } from './import-types.ts';
import type { Options } from './options.ts';
import { Project } from './project.ts';

/** Writes the types of a project's imports without a bundler. Returns nothing when `dts` is `false`. */
export function writeProjectTypes(options: Options = {}): Promise<TypesReport | undefined> {
  return new Project(options).writeTypes();
}
