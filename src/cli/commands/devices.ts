import { type DeviceInfo, listDevices } from '../../device/find-devices.ts';
import { noDevice } from '../../device/open-device.ts';
import { type Command, defineCommand } from '../command.ts';

function describe({ index, name, type, driver, platform }: DeviceInfo): string {
  const wants = platform ? `platform=${platform}&abi=zebin` : 'emit=source (it is no platform of ours)';
  return `${index}: ${name}\n   ${type}, ${driver}\n   compile with ${wants}`;
}

export const command: Command = defineCommand({
  usage: '[options]',
  description:
    'Lists the OpenCL devices, with the platform to compile for. The first is the one that openDevice() takes.',
  options: { json: { help: 'Print what listDevices() returns' } },
  async run(line) {
    const devices = await listDevices();
    if (line.has('json')) console.log(JSON.stringify(devices, null, 2));
    else if (devices.length === 0) throw noDevice();
    else console.log(devices.map(describe).join('\n'));
    return 0;
  },
});
