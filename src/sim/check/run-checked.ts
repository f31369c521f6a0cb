import { executableOf } from '../../abi/executable-of.ts';
import type { DebugInfo } from '../../kernel/debug-info.ts';
import { MAILBOX } from '../../kernel/probes.ts';
import type { Argument } from '../../launch/arguments.ts';
import { checkFields } from '../../launch/check-fields.ts';
import { LaunchError } from '../../launch/errors.ts';
import type { Executable } from '../../launch/executable.ts';
import type { Launch } from '../../launch/launch.ts';
import type { ProgramState } from '../../launch/load-segments.ts';
import { prepareLaunch } from '../../launch/prepare-launch.ts';
import { resolveRunOptions } from '../../launch/run-options.ts';
import type { GpuMemory } from '../../launch/walker.ts';
import { runWalkers } from '../scheduler.ts';
import { Checker } from './checker.ts';

/** About how many instructions a checked build runs for each of the kernel's own. */
const INSTRUCTION_FACTOR = 8;

const ownStates = new WeakMap<ProgramState, ProgramState>();

/** Where the optimiser has changed the program's variables, the checked build has to keep its own. */
function stateFor(checked: Executable, original: Executable, state: ProgramState): ProgramState {
  const [ours = [], theirs = []] = [checked.data.variables, original.data.variables];
  if (ours.length === theirs.length && ours.every((byte, i) => byte === theirs[i])) return structuredClone(state);
  if (!ownStates.has(state)) ownStates.set(state, {});
  return ownStates.get(state)!;
}

function bytesOf(arg: Argument): Uint8Array[] {
  return arg.kind === 'image' ? [arg.image.bytes] : arg.kind === 'buffer' && arg.buffer ? [arg.buffer] : [];
}

/** Runs the checked build of `original`, and throws at its first bug. Either way the arguments are left as they were. */
export function runChecked(build: DebugInfo['checked'], original: Executable, launch: Launch<unknown>): void {
  if (typeof build === 'string') throw new LaunchError(build);
  checkFields({ debug: Array.isArray(build?.sites) && Array.isArray(build.variables) });
  const executable = executableOf(build.kernel);
  const prepared = prepareLaunch(executable, launch, stateFor(executable, original, launch.state ?? {}));
  const checker = new Checker(build, executable.args, prepared);
  const { mailboxes } = checker;
  const isMailbox = (address: number): boolean =>
    address >= MAILBOX.address && address < MAILBOX.address + mailboxes.bytes.length;
  const memory: GpuMemory = { find: (address) => (isMailbox(address) ? mailboxes : prepared.memory.find(address)) };
  // A seed would hold probes back, and the checks do not depend on the order.
  const options = {
    ...launch,
    seed: undefined,
    maxInstructions: INSTRUCTION_FACTOR * resolveRunOptions(launch).maxInstructions,
  };
  const workItemAt = (thread: number, lane: number) => checker.items[thread * prepared.simd + lane]?.id;
  const saved = prepared.args.flatMap(bytesOf).map((bytes) => [bytes, new Uint8Array(bytes)]);
  try {
    checker.watch(() =>
      runWalkers(executable.target, prepared.walkers, memory, options, { lines: build.lines, workItemAt }),
    );
  } finally {
    for (const [bytes, before] of saved) bytes.set(before);
  }
}
