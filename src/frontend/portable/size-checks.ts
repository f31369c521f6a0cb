import type { KernelArg } from '../../kernel/kernel.ts';

const BUILT_IN_TYPE = /^(u?(char|short|int|long)|half|float|double)\d*$/;

/**
 * A driver's macros may give a typedef or a struct another size than the one that arguments are packed for. These lines
 * follow the source, and then fail its build.
 */
export function sizeChecks(args: Pick<KernelArg, 'type' | 'layout'>[]): string {
  const checks = args.flatMap(({ type, layout: { kind, size } }) => {
    const name = /^((?:struct |union )?\w+)\*?$/.exec(type)?.[1];
    if (!name || kind === 'opaque' || BUILT_IN_TYPE.test(name)) return [];
    return [
      `typedef char __clc_${name.replace(' ', '_')}_must_have_${size}_bytes[sizeof(${name}) == ${size} ? 1 : -1];\n`,
    ];
  });
  return [...new Set(checks)].join('');
}
