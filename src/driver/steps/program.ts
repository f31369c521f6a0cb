import { findEntryPoints } from '../../spirv/entry-points.ts';
import type { SpirvModule } from '../../spirv/module.ts';
import { writeSpirv } from '../../spirv/write-spirv.ts';

/** A SPIR-V module, with what the calling thread needs to know of it without parsing it. */
export interface Program {
  spirv: Uint8Array;
  kernelNames: string[];
  /** Entry points that are not kernels. */
  shaders: { name: string; stage: string }[];
  /** The source asks for doubles and was compiled without, which may have hidden kernels. */
  missesFp64?: boolean;
}

export function programOf(module: SpirvModule): Program {
  const entryPoints = findEntryPoints(module).map(({ name, stage }) => ({ name, stage }));
  return {
    spirv: writeSpirv(module),
    kernelNames: entryPoints.filter(({ stage }) => stage === 'kernel').map(({ name }) => name),
    shaders: entryPoints.filter(({ stage }) => stage !== 'kernel'),
  };
}
