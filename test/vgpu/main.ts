/** `npm run -s vgpu -- [--current] PLATFORM COMMAND…`. See docs/virtual-gpu.md. */

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { constants, tmpdir } from 'node:os';
import { join } from 'node:path';
import { buildDriver } from './build-driver.ts';
import { DEVICES } from './devices.ts';
import { type Invocation, onCurrentRuntime, onInstalledRuntime } from './runtimes.ts';
import { startGpu } from './server.ts';

const USAGE_STATUS = 2;

async function statusOf({ command: [program, ...args], env }: Invocation, socket: string): Promise<number> {
  // npm has moved to the package's folder, and says where it was called.
  const cwd = process.env.npm_lifecycle_event === 'vgpu' ? process.env.INIT_CWD : undefined;
  const child = spawn(program, args, { cwd, stdio: 'inherit', env: { ...process.env, ...env, VGPU_SOCKET: socket } });
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) process.on(signal, () => child.kill(signal));
  const [status, signal] = await once(child, 'exit');
  return status ?? 128 + constants.signals[signal];
}

async function main(args: string[]): Promise<number> {
  const isCurrent = args[0] === '--current';
  const [platform, ...command] = args.slice(isCurrent ? 1 : 0);
  const device = DEVICES.find((each) => each.platform === platform);
  if (!device || command.length === 0) {
    const platforms = DEVICES.map((each) => each.platform).join('|');
    throw new Error(`usage: npm run -s vgpu -- [--current] ${platforms} COMMAND…`);
  }
  if (device.needsCurrentRuntime && !isCurrent) throw new Error(`${platform} needs --current`);
  const invocation = (isCurrent ? onCurrentRuntime : onInstalledRuntime)(command, buildDriver());
  const folder = mkdtempSync(join(tmpdir(), 'vgpu-'));
  process.on('exit', () => rmSync(folder, { recursive: true }));
  const socket = join(folder, 'gpu');
  startGpu(device, socket);
  return statusOf(invocation, socket);
}

process.exit(
  await main(process.argv.slice(2)).catch((error) => {
    console.error(`vgpu: ${error.message}`);
    return USAGE_STATUS;
  }),
);
