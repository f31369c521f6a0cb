import type { Platform } from '../hardware/targets.ts';
import { platformOfPciId } from './intel-gpus.ts';
import { asNumber, asText, type Handle, type OpenCl, query } from './opencl/functions.ts';
import { loadOpenCl } from './opencl/load-opencl.ts';
import { check, DEVICE_NOT_FOUND, PLATFORM_NOT_FOUND } from './opencl/status.ts';

export interface DeviceInfo {
  /** Its place in `listDevices()`. */
  index: number;
  name: string;
  vendor: string;
  type: 'gpu' | 'cpu' | 'other';
  /** The driver's name and version. */
  driver: string;
  /** What to compile for, when it is an Intel GPU that we know, under Intel's driver. Other devices run source. */
  platform: Platform | undefined;
}

export interface FoundDevice {
  readonly cl: OpenCl;
  readonly id: Handle;
  readonly info: DeviceInfo;
}

const PLATFORM_INFO = { name: 0x902, vendor: 0x903 };
const DEVICE_INFO = { type: 0x1000, name: 0x102b, vendor: 0x102c, driverVersion: 0x102d, intelPciId: 0x4251 };
const DEVICE_TYPE = { cpu: 2, gpu: 4, all: 0xffff_ffff };

/** Calls a `clGet…IDs`, where the status `none` means an empty list. The first call starts the drivers, which is slow. */
async function listIds(get: OpenCl['GetDeviceIDs'], none: number, ...question: unknown[]): Promise<Handle[]> {
  const count = [0];
  const status = await get.later(...question, 0, null, count);
  if (status === none) return [];
  check(status, 'list the OpenCL devices');
  const ids = new BigUint64Array(count[0]);
  if (ids.length > 0) check(get(...question, ids.length, ids, null), 'list the OpenCL devices');
  return [...ids];
}

function describe(cl: OpenCl, driverId: Handle, id: Handle): Omit<DeviceInfo, 'index'> {
  const ask = (question: number): Buffer => query(cl.GetDeviceInfo, id, question);
  const askDriver = (question: number): string => asText(query(cl.GetPlatformInfo, driverId, question));
  const name = asText(ask(DEVICE_INFO.name));
  const types = asNumber(ask(DEVICE_INFO.type));
  const type = types & DEVICE_TYPE.gpu ? 'gpu' : types & DEVICE_TYPE.cpu ? 'cpu' : 'other';
  // Mesa, Apple and Microsoft have drivers for Intel's GPUs too, and those load no zebin.
  const loadsZebins = type === 'gpu' && askDriver(PLATFORM_INFO.vendor).startsWith('Intel');
  return {
    name,
    vendor: asText(ask(DEVICE_INFO.vendor)),
    type,
    driver: `${askDriver(PLATFORM_INFO.name)} ${asText(ask(DEVICE_INFO.driverVersion))}`,
    platform: loadsZebins ? platformOfPciId(asNumber(ask(DEVICE_INFO.intelPciId))) : undefined,
  };
}

function rank({ platform, vendor, type }: Omit<DeviceInfo, 'index'>): number {
  return [platform !== undefined, type === 'gpu' && vendor.startsWith('Intel'), type === 'gpu', true].indexOf(true);
}

async function search(): Promise<FoundDevice[]> {
  const cl = await loadOpenCl();
  const found = [];
  for (const driverId of await listIds(cl.GetPlatformIDs, PLATFORM_NOT_FOUND)) {
    const ids = await listIds(cl.GetDeviceIDs, DEVICE_NOT_FOUND, driverId, DEVICE_TYPE.all);
    found.push(...ids.map((id) => ({ id, info: describe(cl, driverId, id) })));
  }
  found.sort((a, b) => rank(a.info) - rank(b.info));
  return found.map(({ id, info }, index) => ({ cl, id, info: { index, ...info } }));
}

let devices: Promise<FoundDevice[]> | undefined;

/** Searches once: a loader never looks again, and not every driver can be started from two threads at a time. */
export function findDevices(): Promise<FoundDevice[]> {
  devices ??= search();
  return devices;
}

/** Every OpenCL device: Intel's GPUs, then other GPUs, then the rest. */
export async function listDevices(): Promise<DeviceInfo[]> {
  return (await findDevices()).map(({ info }) => ({ ...info }));
}
