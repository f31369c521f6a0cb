import { posix } from 'node:path';
import { linkModules } from '../../spirv/link.ts';
import type { SpirvModule } from '../../spirv/module.ts';
import { Op } from '../../spirv/op.ts';
import { readSpirv } from '../../spirv/read-spirv.ts';
import { refuseStubs } from '../../spirv/refuse-stubs.ts';
import { decodeString, encodeString } from '../../spirv/strings.ts';
import { type Program, programOf } from './program.ts';

export interface LinkRequest {
  modules: { file: string; spirv: Uint8Array }[];
  createLibrary: boolean;
  /** Other tools will read the result, and they know nothing of our stubs. */
  standalone: boolean;
}

/** A module's source positions start from its own folder; in the linked module they start from the first one's. */
function rebasePositions(module: SpirvModule, folder: string): SpirvModule {
  const fileIds = new Set(
    module.instructions.filter(({ opcode }) => opcode === Op.Line).map((line) => line.operands[0]),
  );
  for (const each of module.instructions) {
    if (each.opcode !== Op.String || !fileIds.has(each.id)) continue;
    const file = decodeString(each.operands, 0);
    if (!posix.isAbsolute(file)) each.operands = encodeString(posix.join(folder, file));
  }
  return module;
}

export function linkStep({ modules, createLibrary, standalone }: LinkRequest): Program {
  const parsed = modules.map(({ file, spirv }) => rebasePositions(readSpirv(spirv, file), posix.dirname(file)));
  if (standalone) refuseStubs(parsed);
  return programOf(linkModules(parsed, { createLibrary }));
}
