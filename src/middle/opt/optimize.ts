import { type Pass, type PassHooks, runPasses } from '../../nir/pass.ts';
import type { NirFunction, Shader } from '../../nir/shader.ts';
import { optConstantIfs } from './opt-constant-ifs.ts';
import { optCse } from './opt-cse.ts';
import { optDeadCode } from './opt-dead-code.ts';
import { optFlattenIfs } from './opt-flatten-ifs.ts';
import { optPhis } from './opt-phis.ts';
import { optSize } from './opt-size.ts';
import { optAlgebraic } from './simplifier.ts';

const VALUE_PASSES: Record<string, Pass> = { optPhis, optAlgebraic, optCse };
const SHAPE_PASSES: Record<string, Pass> = { optConstantIfs, optDeadCode, optFlattenIfs, optSize };
const MAX_ROUNDS = 8;

/** The general clean-up, repeated while it finds something. `extra` passes join in every round. */
export function optimize(
  fn: NirFunction,
  shader: Shader,
  hooks: PassHooks = {},
  extra: Record<string, Pass> = {},
): boolean {
  const passes = { ...extra, ...VALUE_PASSES, ...SHAPE_PASSES };
  let rounds = 0;
  while (rounds < MAX_ROUNDS && runPasses(fn, shader, passes, hooks)) rounds++;
  return rounds > 0;
}
