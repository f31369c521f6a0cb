export type { Sizes } from '../launch/geometry.ts';
export { dispatch, type Launch, packArgs } from '../sim/dispatch.ts';
export { LaunchError, SimulationError } from '../sim/errors.ts';
export type { LaunchableKernel, PositionalArg, PushData } from '../sim/push-data.ts';
export type { RunOptions } from '../sim/run-options.ts';
export type { Statistics } from '../sim/scheduler.ts';
