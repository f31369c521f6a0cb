import { badInput, type CompileError, type SourcePosition } from './errors.ts';

/** Bounds on one compile, set well above what real kernels need. docs/limits.md lists them. */
export const LIMITS = {
  sourceBytes: { name: 'source size', max: 16_777_216, unit: 'bytes' },
  spirvBytes: { name: 'SPIR-V size', max: 67_108_864, unit: 'bytes' },
  includeDepth: { name: 'include depth', max: 200, unit: 'levels' },
  macroTokens: { name: 'macro expansion', max: 16_777_216, unit: 'tokens' },
  clangMemoryBytes: { name: 'clang memory', max: 536_870_912, unit: 'bytes' },
  clangOutputBytes: { name: 'clang output', max: 268_435_456, unit: 'bytes' },
  heapMegabytes: { name: 'compiler memory', max: 2048, unit: 'MB' },
  nestingDepth: { name: 'nesting', max: 500, unit: 'levels' },
  callDepth: { name: 'call depth', max: 200, unit: 'levels' },
  inlinedInstructions: { name: 'size after inlining', max: 1_000_000, unit: 'instructions' },
  sharedBytes: { name: 'shared memory', max: 65_536, unit: 'bytes' },
  scratchBytes: { name: 'scratch', max: 2_097_152, unit: 'bytes per thread' },
  constantBytes: { name: 'constant data', max: 16_777_216, unit: 'bytes' },
  globalBytes: { name: 'program-scope variables', max: 16_777_216, unit: 'bytes' },
  images: { name: 'image', max: 192, unit: 'arguments' },
  samplers: { name: 'sampler', max: 16, unit: 'samplers' },
  argumentBytes: { name: 'argument size', max: 1024, unit: 'bytes' },
  groupSize: { name: 'work-group size', max: 1024, unit: 'work-items' },
  compileSeconds: { name: 'compile timeout', max: 300, unit: 'seconds' },
} as const;

export type LimitName = keyof typeof LIMITS;

export function overLimit(limit: LimitName, actual: number, position?: SourcePosition | null): CompileError {
  const { name, max, unit } = LIMITS[limit];
  return badInput(`${name} limit exceeded: ${actual} ${unit}, and the most is ${max}`, position);
}

/** For work that is stopped at the limit, so that how much it wanted is not known. */
export function limitReached(limit: LimitName, position?: SourcePosition | null): CompileError {
  const { name, max, unit } = LIMITS[limit];
  return badInput(`${name} limit exceeded: the most is ${max} ${unit}`, position);
}

/** Brackets are counted, but a chain such as `a + b + c` or `else if` nests too, and only the stack bounds that. */
export function outOfStack(position?: SourcePosition | null): CompileError {
  const reason = 'an expression, a statement or a type is too deep for the stack; split it';
  return badInput(`${LIMITS.nestingDepth.name} limit exceeded: ${reason}`, position);
}

export function checkLimit(limit: LimitName, actual: number, position?: SourcePosition | null): void {
  if (actual > LIMITS[limit].max) throw overLimit(limit, actual, position);
}
