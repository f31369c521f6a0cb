import { CompileError, type Diagnostic, type SourcePosition, unsupported } from '../support/errors.ts';
import { unsupportedFeatureOf } from '../support/unsupported-import.ts';
import { Decoration } from './enums.ts';
import type { SpirvModule } from './module.ts';
import { Op } from './op.ts';
import { decodeString } from './strings.ts';

function findStubs({ instructions, file = '' }: SpirvModule): Diagnostic[] {
  const strings = new Map<number, number[]>();
  const markers = new Map<number, { feature: string; calls: SourcePosition[] }>();
  const wholeFile = { file, line: 0, column: 0 };
  let position = wholeFile;
  for (const { opcode, id, operands } of instructions) {
    const [target] = operands;
    if (opcode === Op.String) {
      strings.set(id, operands);
    } else if (opcode === Op.Decorate && operands[1] === Decoration.LinkageAttributes) {
      const feature = unsupportedFeatureOf(decodeString(operands, 2));
      if (feature) markers.set(target, { feature, calls: [] });
    } else if (opcode === Op.Line && strings.has(target)) {
      position = { file: decodeString(strings.get(target)!, 0), line: operands[1], column: operands[2] };
    } else if (opcode === Op.FunctionEnd) {
      position = wholeFile;
    } else if (opcode === Op.FunctionCall) {
      markers.get(target)?.calls.push(position);
    }
  }
  // A marker that nothing calls stands for a variable.
  return [...markers.values()].flatMap(({ feature, calls }) =>
    (calls.length > 0 ? calls : [wholeFile]).flatMap((place) => unsupported(feature, place).diagnostics),
  );
}

/** Reports all that the front end could not translate and only marked, each at its place in the source. */
export function refuseStubs(modules: SpirvModule[]): void {
  // A function of a header is in every module that includes it.
  const errors = new Map(modules.flatMap(findStubs).map((error) => [JSON.stringify(error), error]));
  if (errors.size > 0) throw new CompileError([...errors.values()]);
}
