import type { EntryPoint } from '../entry-points.ts';
import { Decoration, FunctionParameterAttribute } from '../enums.ts';
import { argumentSpellings } from '../kernel-notes.ts';
import { Op } from '../op.ts';
import { decodeString } from '../strings.ts';
import { ADDRESS_SPACES, typeName } from '../type-name.ts';
import type { ReflectionIndex } from './reflection-index.ts';
import type { Access, ReflectedArgument } from './types.ts';

/** Indexed by AccessQualifier. */
const ACCESS: readonly Access[] = ['readOnly', 'writeOnly', 'readWrite'];

export function describeArguments({ name, functionId }: EntryPoint, index: ReflectionIndex): ReflectedArgument[] {
  const strings = index.all(Op.String).map(({ operands }) => decodeString(operands));
  const spellings = argumentSpellings(strings, name);

  return index.parametersOf(functionId).map((parameter, i) => {
    const type = index.definition(parameter.type);
    const isCopied = index.annotations.hasDecoration(
      parameter.id,
      Decoration.FuncParamAttr,
      FunctionParameterAttribute.ByVal,
    );
    const [storage, pointee] = type?.opcode === Op.TypePointer ? type.operands : [];
    const spelled = pointee ? `${typeName(pointee, index)}${isCopied ? '' : '*'}` : typeName(parameter.type, index);
    const argumentName = index.nameOf(parameter.id);
    const access =
      type?.opcode === Op.TypeImage ? type.operands[7] : type?.opcode === Op.TypePipe ? type.operands[0] : -1;
    return {
      ...(argumentName && { name: argumentName }),
      type: spellings[i] || spelled,
      addressSpace: ADDRESS_SPACES[storage] ?? (access >= 0 ? 'global' : 'private'),
      ...(ACCESS[access] && { access: ACCESS[access] }),
    };
  });
}
