import { resolve } from 'node:path';
import { badInput, unsupported } from '../support/errors.ts';
import { valuedOption } from './valued-options.ts';

/** The user's clang flags, sorted by what we do with them. */
export interface Flags {
  /** The OpenCL C version, as `__OPENCL_C_VERSION__` gives it. */
  version: number;
  options: string[];
  pathOptions: [option: string, path: string][];
  allowsContraction: boolean;
  correctlyRoundedDivideSqrt: boolean;
  /** One for each `-cl-` option that asks for something and does not get it. */
  warnings: string[];
}

const VERSIONS: Record<string, number> = {
  CL: 120,
  'CL1.0': 100,
  'CL1.1': 110,
  'CL1.2': 120,
  'CL2.0': 200,
  'CL3.0': 300,
};

const PASSED_ON = /^-(w$|W|f|pedantic|cl-)/;

/** These permit what we do not do, or choose what is not the user's to choose: every kernel is optimised. */
const IGNORED =
  /^-(O[0-3sgz]?|g(line-tables-only|\d)?|cl-(opt-disable|denorms-are-zero|no-subgroup-ifp|strict-aliasing|kernel-arg-info|intel-.*)|(cl-|f)finite-math-only)$/;

/** Of those, OpenCL's own, unless what they ask for is there anyway. */
const MISLEADING = /^-cl-(?!kernel-arg-info$|intel-greater-than-4GB-buffer-required$)/;

/**
 * Kernels use INFINITY under these options, and it works with the compilers that they were written for. Today's LLVM
 * would make it poison, so it is never told that all numbers are finite.
 */
const FAST_MATH = /^-(cl-fast-relaxed-math|ffast-math)$/;
const FAST_MATH_OPTIONS = ['-cl-unsafe-math-optimizations', '-D__FAST_RELAXED_MATH__=1'];

const CONTRACTING = /^-(cl-(mad-enable|unsafe-math-optimizations|fast-relaxed-math)|ffast-math|ffp-contract=fast)$/;

function parseVersion(name: string): number {
  if (/^clc\+\+/i.test(name)) throw unsupported('C++ for OpenCL');
  const version = VERSIONS[name.toUpperCase()];
  if (!version)
    throw badInput(`unknown OpenCL C version '${name}'; the choices are CL1.0, CL1.1, CL1.2, CL2.0 and CL3.0`);
  return version;
}

export function parseFlags(args: readonly string[], defaultStd: string): Flags {
  const flags: Flags = {
    version: parseVersion(defaultStd),
    options: [],
    pathOptions: [],
    allowsContraction: false,
    correctlyRoundedDivideSqrt: false,
    warnings: [],
  };
  for (let i = 0; i < args.length; i++) {
    const arg = args[i];
    if (arg.includes('\0')) throw badInput('a clang flag holds a NUL character');
    const valued = valuedOption(arg);
    if (valued) {
      const { option, joined, takesPath } = valued;
      const value = joined || args[++i];
      if (!value || value.includes('\0')) throw badInput(`the clang flag ${option} needs a value`);
      if (!takesPath) flags.options.push(option + value);
      else flags.pathOptions.push([option, resolve(value.replaceAll('\\', '/'))]);
    } else if (/^-(cl-)?std=/.test(arg)) {
      flags.version = parseVersion(arg.slice(arg.indexOf('=') + 1));
    } else if (IGNORED.test(arg)) {
      if (MISLEADING.test(arg) && !args.includes('-w')) flags.warnings.push(`the option ${arg} has no effect here`);
    } else {
      if (!PASSED_ON.test(arg)) throw badInput(`unknown clang flag '${arg}'`);
      flags.options.push(...(FAST_MATH.test(arg) ? FAST_MATH_OPTIONS : [arg]));
      flags.allowsContraction ||= CONTRACTING.test(arg);
      flags.correctlyRoundedDivideSqrt ||= arg === '-cl-fp32-correctly-rounded-divide-sqrt';
    }
  }
  return flags;
}
