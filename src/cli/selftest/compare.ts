/** Runs one kernel of the self-test on a device and on the simulator. */

import type { Device } from '../../device/device.ts';
import { DeviceError } from '../../device/errors.ts';
import type { ZebinKernel } from '../../kernel/zebin-kernel.ts';
import { LaunchError } from '../../launch/errors.ts';
import { dispatch } from '../../sim/dispatch.ts';
import { type Check, checkOf, difference, newLaunch } from './checks.ts';

export interface Outcome {
  verdict: 'same' | 'DIFFERS' | 'FAILS' | 'skipped';
  detail: string;
}

async function runOn(device: Device, kernel: ZebinKernel, check: Check, expected: Uint32Array): Promise<Outcome> {
  const { launch, out } = newLaunch(check);
  try {
    const { ran, nanoseconds } = await device.dispatch(kernel, launch);
    const detail = difference(out, expected, check);
    return detail ? { verdict: 'DIFFERS', detail } : { verdict: 'same', detail: `${ran}, ${nanoseconds} ns` };
  } catch (error) {
    if (!(error instanceof DeviceError || error instanceof LaunchError)) throw error;
    const isAbsent = !device.info.platform && check.absentAs && (error as DeviceError).code === check.absentAs;
    return isAbsent
      ? { verdict: 'skipped', detail: 'the device lacks it' }
      : { verdict: 'FAILS', detail: error.message };
  }
}

/** `asSource` has no code for the device, so that its driver's compiler can give a second opinion. */
export async function compare(
  device: Device,
  kernel: ZebinKernel,
  asSource: () => Promise<ZebinKernel>,
): Promise<Outcome> {
  const check = checkOf(kernel.name);
  const { launch, out: expected } = newLaunch(check);
  dispatch(kernel, launch);
  const outcome = await runOn(device, kernel, check, expected);
  if (outcome.verdict === 'same' || !device.info.platform) return outcome;
  const second = await runOn(device, await asSource(), check, expected);
  return { ...outcome, detail: `${outcome.detail}\n    built by the driver: ${second.verdict} (${second.detail})` };
}
