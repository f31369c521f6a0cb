import { expect, test } from 'vitest';
import { platformOfPciId } from '../../src/device/intel-gpus.ts';
import { fitOptions } from '../../src/device/language-version.ts';
import { statusError } from '../../src/device/opencl/status.ts';
import { PLATFORMS } from '../../src/hardware/targets.ts';
import { checkReach } from '../../src/launch/check-reach.ts';
import { DEVICES } from '../vgpu/devices.ts';

test('PCI ids give platforms, and those of other generations give none', () => {
  expect(DEVICES.map(({ pciId }) => platformOfPciId(pciId)).sort()).toEqual([...PLATFORMS].sort());
  expect([0x46d0, 0x7d67, 0x7d45, 0x56c1].map(platformOfPciId)).toEqual(['adl', 'arl', 'mtl', 'dg2']);
  // None, Skylake, Comet Lake, Ice Lake, Elkhart Lake, Ponte Vecchio and Panther Lake.
  expect([0, 0x1912, 0x9bc4, 0x8a52, 0x4571, 0x0bd5, 0xb080].filter(platformOfPciId)).toEqual([]);
});

test.each([
  ['-cl-std=CL2.0 -cl-mad-enable', [1.1, 1.2, 3], '-cl-std=CL3.0 -cl-mad-enable'],
  ['-cl-std=CL2.0', [1.1, 1.2, 2, 3], '-cl-std=CL2.0'],
  ['-cl-std=CL3.0 -cl-uniform-work-group-size', [1.1, 1.2], '-cl-std=CL1.2'],
  ['-cl-std=CL1.0', [1.1, 1.2], '-cl-std=CL1.1'],
])('%s on a device with %j', (options, versions, expected) => {
  expect(fitOptions(options, versions)).toBe(expected);
});

test("statuses have OpenCL's names", () => {
  expect([-5, -17, -42, -54, -65, -9999].map((status) => statusError(status, 'go').code)).toEqual([
    'CL_OUT_OF_RESOURCES',
    'CL_LINK_PROGRAM_FAILURE',
    'CL_INVALID_BINARY',
    'CL_INVALID_WORK_GROUP_SIZE',
    'CL_INVALID_IMAGE_DESCRIPTOR',
    'OpenCL error -9999',
  ]);
});

test('a buffer beyond 4 GiB is refused where the binding table reaches it', () => {
  const args = (byteLength) => [{ name: 'big', kind: 'buffer', buffer: { byteLength } }];
  expect(() => checkReach({ bindings: [0] }, args(2 ** 32 + 1))).toThrow(/argument big .* largeBuffers/);
  expect(() => checkReach({ bindings: [0] }, args(2 ** 32))).not.toThrow();
  expect(() => checkReach({ bindings: [] }, args(2 ** 33))).not.toThrow();
});
