import type { InterfaceField, ReflectedEntryPoint, Reflection } from '../spirv/reflect.ts';

function fieldLines(role: string, field: InterfaceField & { kind?: string }, indent: string): string[] {
  const { kind, name, type, members = [], ...qualifiers } = field;
  const shown = Object.entries(qualifiers).map(([key, value]) => (value === true ? key : `${key}=${value}`));
  const line = `${indent}${[role, type, name].filter(Boolean).join(' ')}${shown.length > 0 ? `  (${shown.join(', ')})` : ''}`;
  return [line, ...members.flatMap((member) => fieldLines('', member, `${indent}  `))];
}

function entryPointLines({ name, stage, localSize, args, inputs, outputs, uniforms }: ReflectedEntryPoint): string[] {
  return [
    `${stage} ${name}${localSize ? `  (localSize=${localSize.join('x')})` : ''}`,
    ...args.flatMap(({ addressSpace, ...arg }) => {
      return fieldLines(addressSpace === 'private' ? 'argument' : `argument ${addressSpace}`, arg, '  ');
    }),
    ...[...inputs, ...outputs, ...uniforms].flatMap((variable) => fieldLines(variable.kind, variable, '  ')),
  ];
}

/** What `reflect` found, for people: a line for each entry point, argument, variable and member. */
export function describeInterface({ version, entryPoints }: Reflection): string {
  const lines = entryPoints.length > 0 ? entryPoints.flatMap(entryPointLines) : ['no entry points'];
  return [`SPIR-V ${version}`, ...lines].join('\n');
}
