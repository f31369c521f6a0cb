/** What makes another compiler read a source as ours does: options for `clBuildProgram`, and lines around the source. */

import { unsupported } from '../../support/errors.ts';
import type { TranslationUnit } from '../translation-unit.ts';

/** The OpenCL specification has these, so every driver takes them. */
const STANDARD_OPTION =
  /^-cl-(single-precision-constant|fp32-correctly-rounded-divide-sqrt|mad-enable|no-signed-zeros|unsafe-math-optimizations|uniform-work-group-size)$/;

const NO_CONTRACTION = '-ffp-contract=off';

/** Our clang needs no pragma for these. Older compilers do. */
const ENABLED_EXTENSIONS = [
  'cl_khr_fp64',
  'cl_khr_int64_base_atomics',
  'cl_khr_int64_extended_atomics',
  'cl_khr_subgroups',
  'cl_khr_3d_image_writes',
];

export function driverOptions({ flags, fp64 }: TranslationUnit): string {
  const lost = flags.options.find((option) => option.startsWith('-f') && !option.startsWith('-ffp-contract='));
  if (lost) throw unsupported(`the flag ${lost} with emit=source, as other drivers do not take it`);
  const standard = flags.options.filter((option) => STANDARD_OPTION.test(option));
  const options = [`-cl-std=CL${(flags.version / 100).toFixed(1)}`, ...standard];
  return [...new Set(fp64 ? options : [...options, '-cl-single-precision-constant'])].join(' ');
}

export function preamble({ flags, fp64 }: TranslationUnit): string {
  return [
    // Source that takes doubles where it finds them would otherwise have other arguments than the ones we describe.
    ...(fp64 ? [] : ['#undef cl_khr_fp64\n#undef __opencl_c_fp64\n']),
    ...ENABLED_EXTENSIONS.map((name) => `#ifdef ${name}\n#pragma OPENCL EXTENSION ${name} : enable\n#endif\n`),
    ...(flags.options.includes(NO_CONTRACTION) ? ['#pragma OPENCL FP_CONTRACT OFF\n'] : []),
  ].join('');
}
