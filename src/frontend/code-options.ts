/** How clang generates and optimises IR for us. LLVM knows nothing of the GPU, so it is kept to what suits one. */

import { LIMITS } from '../support/limits.ts';
import { keepTwinsApart } from './kernel-twins.ts';

const ALWAYS = [
  ...['-triple', 'spir64-unknown-unknown'],
  '-cl-kernel-arg-info',
  // Fuse a * b + c within one expression, and nowhere else.
  '-ffp-contract=on',
  // Kernels pun types freely, and Mesa's compiler lets them.
  '-relaxed-aliasing',
  // A variable that one lane sets and then broadcasts is unset in the others. LLVM would assume that there are none.
  '-no-enable-noundef-analysis',
  // There is no C library to turn loops into calls to, and a table in memory costs more than a few selects.
  '-fno-builtin',
  '-fno-jump-tables',
  ...['-ferror-limit', '20'],
  ...['-fbracket-depth', String(LIMITS.nestingDepth.max)],
  '-fno-caret-diagnostics',
  '-Wno-pass-failed',
  '-Wuninitialized',
  // Errors in a new clang, but warnings in the older ones inside the OpenCL drivers that kernels are written for.
  ...['parentheses', 'implicit-int', 'int-conversion', 'incompatible-pointer-types'].map(
    (name) => `-Wno-error=${name}`,
  ),
  '-no-round-trip-args',
  '-nostdsysteminc',
  '-nobuiltininc',
  '-disable-llvm-verifier',
  '-disable-free',
  '-fdebug-compilation-dir=.',
  ...['-source-date-epoch', '0'],
];

const LLVM_OPTIONS = [
  // Every call is inlined in the end. Here it also frees structs and arrays from memory, and folds constant arguments.
  '-inline-threshold=2000',
  // A large function is optimised once and copied later, at a fraction of the cost of optimising each copy.
  '-force-remove-attribute=alwaysinline',
  '-unroll-allow-peeling=false',
  // Like jump threading, this would copy a block into both sides of a branch.
  '-simplifycfg-max-small-block-size=0',
];

const DISABLED_PASSES = [
  // Copies blocks, which the lanes of a thread then run twice, and makes loops irreducible.
  'jump-threading',
  // Drops the body of a C99 `inline` function that is too large to inline, though no other definition exists.
  'elim-avail-extern',
  // Lanes are work-items: a vector in one of them gains nothing.
  'loop-vectorize',
  'vector-combine',
  'loop-load-elim',
  'loop-distribute',
  // These take time, and are about function pointers and the C library.
  'called-value-propagation',
  'inferattrs',
  'libcalls-shrinkwrap',
];

/** Their time grows with the square of a loop's exits, and they find little in a loop that has many. */
const EXIT_COUNTING_PASSES = ['indvars', 'loop-idiom', 'loop-deletion'];
/** There, most of the remaining time would go into searching back from each load, by default through 200 blocks. */
const SHORT_LOAD_SEARCH = '-memdep-block-number-limit=20';
const MANY_EXITS = 100;

/** Takes a loop to last until the end of its function. */
function hasLoopOfManyExits(source: string): boolean {
  let [depth, exits, inLoop] = [0, 0, false];
  for (const [token] of source.matchAll(/[{}]|\b(?:for|while|do|return|goto)\b/g)) {
    if (token === '{') depth++;
    else if (token === '}') {
      if (--depth <= 0) [exits, inLoop] = [0, false];
    } else if (token !== 'return' && token !== 'goto') inLoop = true;
    else if (inLoop && ++exits > MANY_EXITS) return true;
  }
  return false;
}

/**
 * A NIR library gives plain `inline` functions external definitions, as Mesa's compiler does. It also keeps the loads
 * and stores of its source: LLVM would merge those of two branches, and Mesa asserts how many its own shaders have.
 */
export function optimizingOptions(canDisablePasses: boolean, isNirLibrary: boolean, source: string): string[] {
  const hasManyExits = hasLoopOfManyExits(source);
  const disabled = [...DISABLED_PASSES, ...(hasManyExits ? EXIT_COUNTING_PASSES : [])];
  const llvmOptions = canDisablePasses
    ? [...LLVM_OPTIONS, `-opt-disable=${disabled}`]
    : [...LLVM_OPTIONS, '-jump-threading-threshold=0'];
  if (hasManyExits) llvmOptions.push(SHORT_LOAD_SEARCH);
  return [
    ...ALWAYS,
    '-emit-llvm',
    '-discard-value-names',
    '-O2',
    '-funroll-loops',
    '-debug-info-kind=line-tables-only',
    ...(isNirLibrary ? ['-disable-llvm-passes'] : []),
    ...(isNirLibrary || !canDisablePasses ? ['-fgnu89-inline'] : []),
    ...[...llvmOptions, ...keepTwinsApart(source)].flatMap((option) => ['-mllvm', option]),
  ];
}

/** As Mesa's `mesa_clc` runs clang. Mesa optimises by itself, and counts on meeting the loads and stores of the source. */
export const MESA_CLC_OPTIONS: string[] = [
  ...ALWAYS,
  '-emit-llvm',
  '-O0',
  '-fgnu89-inline',
  '-debug-info-kind=line-tables-only',
];

/** For a checked build: the loads, stores and variables of the source. `-O0` would drop the bodies of `inline` functions. */
export const UNOPTIMIZED_OPTIONS: string[] = [
  ...ALWAYS,
  '-emit-llvm',
  '-discard-value-names',
  '-O2',
  '-disable-llvm-passes',
  '-disable-lifetime-markers',
  '-debug-info-kind=limited',
];

/** For a run whose IR is wanted only for its description of types. */
export const DESCRIBING_OPTIONS: string[] = [
  ...ALWAYS,
  '-emit-llvm',
  '-discard-value-names',
  '-debug-info-kind=standalone',
  '-disable-llvm-passes',
];

export const PREPROCESSING_OPTIONS: string[] = [...ALWAYS, '-O2', '-E', '-fuse-line-directives'];
