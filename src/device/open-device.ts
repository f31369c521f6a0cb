import { Device } from './device.ts';
import { DeviceError } from './errors.ts';
import { type DeviceInfo, type FoundDevice, findDevices } from './find-devices.ts';
import { Session } from './session.ts';

const NOT_FOUND = 'CL_DEVICE_NOT_FOUND';

export interface OpenOptions {
  /** The device's name or a part of it, in any case. */
  name?: string | undefined;
  /** Its place in `listDevices()`, for devices that share a name. */
  index?: number | undefined;
}

export function noDevice(): DeviceError {
  const drivers = 'on Debian and Ubuntu, intel-opencl-icd for an Intel GPU or pocl-opencl-icd for the CPU';
  const remedy = `install an OpenCL driver (${drivers}); on Linux a GPU also needs the group 'render'`;
  return new DeviceError(`there is no OpenCL device (${NOT_FOUND}); ${remedy}`, { code: NOT_FOUND });
}

function choose(devices: FoundDevice[], options: OpenOptions): FoundDevice {
  if (devices.length === 0) throw noDevice();
  // An entry of `listDevices()` serves as options.
  const isKnown = (key: string): boolean => key in devices[0].info;
  const { name = '', index } = options ?? {};
  if (typeof options !== 'object' || typeof name !== 'string' || !Object.keys(options ?? {}).every(isKnown)) {
    throw new DeviceError('the options of openDevice are { name, index }, and name is a string');
  }
  const fits = (info: DeviceInfo): boolean =>
    info.name.toLowerCase().includes(name.toLowerCase()) && (index ?? info.index) === info.index;
  const fitting = devices.filter(({ info }) => fits(info));
  if (fitting.length > 0) return fitting.find(({ info }) => info.name === name) ?? fitting[0];
  const wanted = [name && `the name '${name}'`, index !== undefined && `the index ${index}`]
    .filter(Boolean)
    .join(' and ');
  const listed = devices.map(({ info }) => `${info.index} '${info.name}'`).join(', ');
  throw new DeviceError(`no OpenCL device has ${wanted}; choose one of ${listed}`, { code: NOT_FOUND });
}

/** Opens the first device of `listDevices()` that fits the options. */
export async function openDevice(options: OpenOptions = {}): Promise<Device> {
  return new Device(await Session.open(choose(await findDevices(), options)));
}
