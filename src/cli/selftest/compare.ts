/** Runs one kernel of the self-test on a device and on the simulator. */

import type { Device } from '../../device/device.ts';
import { DeviceError } from '../../device/errors.ts';
import type { ZebinKernel } from '../../kernel/zebin-kernel.ts';
import { LaunchError } from '../../launch/errors.ts';
import { dispatch } from '../../sim/dispatch.ts';
import { checkOf, difference, newLaunch } from './checks.ts';

export interface Outcome {
  verdict: 'same' | 'DIFFERS' | 'FAILS' | 'skipped';
  detail: string;
}

/** The kernels of the self-test. They share a `state`, so that the device builds their program once. */
export interface Build {
  kernels: Record<string, ZebinKernel>;
  state: object;
}

async function runOn(device: Device, { kernels, state }: Build, name: string, expected: Uint32Array): Promise<Outcome> {
  const check = checkOf(name);
  const { launch, out } = newLaunch(kernels[name], check);
  try {
    const { ran, nanoseconds } = await device.dispatch(kernels[name], { ...launch, state });
    const detail = difference(out, expected, check);
    return detail ? { verdict: 'DIFFERS', detail } : { verdict: 'same', detail: `${ran}, ${nanoseconds} ns` };
  } catch (error) {
    if (!(error instanceof DeviceError || error instanceof LaunchError)) throw error;
    const isAbsent = !device.info.platform && (error as DeviceError).code === check.absentAs;
    return isAbsent
      ? { verdict: 'skipped', detail: 'the device lacks it' }
      : { verdict: 'FAILS', detail: error.message };
  }
}

/** `asSource` has no code for the device, so that its driver's compiler can give a second opinion. */
export async function compare(
  device: Device,
  build: Build,
  name: string,
  asSource: () => Promise<Build>,
): Promise<Outcome> {
  const { launch, out: expected } = newLaunch(build.kernels[name], checkOf(name));
  dispatch(build.kernels[name], launch);
  const outcome = await runOn(device, build, name, expected);
  if (outcome.verdict === 'same' || !device.info.platform) return outcome;
  const second = await runOn(device, await asSource(), name, expected);
  return { ...outcome, detail: `${outcome.detail}\n    built by the driver: ${second.verdict} (${second.detail})` };
}
