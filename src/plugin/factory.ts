import type { UnpluginBuildContext, UnpluginContext, UnpluginFactory, UnpluginOptions } from 'unplugin';
import type { CompiledImport } from '../project/compile-import.ts';
import type { TypesReport } from '../project/import-types.ts';
import type { Options } from '../project/options.ts';
import { Project } from '../project/project.ts';
import { type ImportRequest, KERNEL_ID } from '../project/request.ts';
import { formatDiagnostic } from '../support/errors.ts';
import { bundlerMessage } from './bundler-message.ts';

export const PLUGIN_NAME = 'unplugin-clc';

export type LoadContext = UnpluginBuildContext & UnpluginContext;

/** What differs between bundlers. */
export interface Host {
  /** Reads a module id. Returns nothing when the module is not ours. */
  request(context: LoadContext, id: string): ImportRequest | undefined;
  /** Has the bundler load the module again when one of its files changes or appears. */
  watch(context: LoadContext, compiled: CompiledImport, id: string): void;
  /** Shows the warnings and errors; `reportToRollup` unless given. */
  report?(context: LoadContext, compiled: CompiledImport): void;
  /** The bundler's own hooks, which set the root, emit the headers and write the types. */
  hooks: Partial<UnpluginOptions>;
}

export function createFactory(createHost: (project: Project) => Host): UnpluginFactory<Options | undefined, false> {
  return (options) => {
    const project = new Project(options);
    const host = createHost(project);
    return { ...loaderPlugin(project, host), buildStart: () => project.startBuild(), ...host.hooks };
  };
}

/** The part of the plugin that turns a kernel file into a module. */
export function loaderPlugin(project: Project, host: Omit<Host, 'hooks'>): UnpluginOptions {
  return {
    name: PLUGIN_NAME,
    enforce: 'pre',
    load: {
      filter: { id: KERNEL_ID },
      async handler(id) {
        const request = host.request(this, id);
        if (!request) return undefined;
        const compiled = await project.load(request);
        host.watch(this, compiled, id); // First, because reporting an error throws.
        (host.report ?? reportToRollup)(this, compiled);
        return compiled.code;
      },
    },
  };
}

function reportToRollup(context: LoadContext, { warnings, errors }: CompiledImport): void {
  for (const warning of warnings) context.warn(bundlerMessage([warning], 'warning'));
  if (errors.length > 0) context.error(bundlerMessage(errors, 'error'));
}

/** Types never fail a build, and a kernel that does not compile is reported where it is imported. */
export async function typeWarnings(update: Promise<TypesReport | undefined>): Promise<string[]> {
  try {
    return (await update)?.warnings.map((warning) => formatDiagnostic(warning, 'warning')) ?? [];
  } catch (error) {
    return [`the types of kernel imports were not written: ${(error as Error).message}`];
  }
}

/** Writes the types at the end of a build, and returns the warnings to show. */
export function finishTypes(project: Project): Promise<string[]> {
  return project.isRootCertain() ? typeWarnings(project.writeTypes()) : Promise.resolve([]);
}
