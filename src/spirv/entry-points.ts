import { ExecutionModel } from './enums.ts';
import { enumName } from './grammar.ts';
import { moduleError, type SpirvInstruction, type SpirvModule } from './module.ts';
import { Op } from './op.ts';
import { decodeString, stringEnd } from './strings.ts';

export interface EntryPoint {
  name: string;
  /** `kernel`, `vertex`, `tessellationControl`, `tessellationEvaluation`, `geometry`, `fragment` or `compute`. */
  stage: string;
  functionId: number;
  interfaceIds: number[];
}

function lowerFirst(name: string): string {
  return name.replace(/^./, (letter) => letter.toLowerCase());
}

export function parseEntryPoint({ operands }: SpirvInstruction): EntryPoint {
  const [model, functionId] = operands;
  return {
    name: decodeString(operands, 2),
    stage: model === ExecutionModel.GLCompute ? 'compute' : lowerFirst(enumName('ExecutionModel', model)),
    functionId,
    interfaceIds: operands.slice(stringEnd(operands, 2)),
  };
}

/** The entry points with this name and stage. Either may be left open; asking for one that is absent is an error. */
export function findEntryPoints(module: SpirvModule, name?: string, stage?: string): EntryPoint[] {
  const all = module.instructions.filter(({ opcode }) => opcode === Op.EntryPoint).map(parseEntryPoint);
  const found = all.filter((each) => (name ?? each.name) === each.name && (stage ?? each.stage) === each.stage);
  if (found.length > 0 || (name === undefined && stage === undefined)) return found;
  const wanted = `${stage ?? ''} entry point ${name === undefined ? '' : `"${name}"`}`.trim();
  const present = all.map((each) => `${each.stage} "${each.name}"`).join(', ');
  throw moduleError(module.file, `${wanted} not found; the module has ${present || 'none'}`);
}
