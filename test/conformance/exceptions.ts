/**
 * The tests that cannot pass as they stand. `path` and `name` select them, and `failure` is how they must fail, so that
 * an entry hides no other fault. A test that is itself wrong has a `repair`, with which it must pass. A test that is
 * listed and passes without one is reported too.
 */

import { packageFile } from '../../src/support/package-file.ts';

/** Oclgrind reports the same accesses. They go unnoticed on a driver that rounds allocations up. */
const overrun = (path, name) => ({
  path,
  name,
  failure: /out of bounds: it \w+ \d bytes at offset (\d+) of argument \w+, which has \1 bytes/,
  reason: 'it reads or writes past the end of its buffer',
  repair: { padBytes: 256 },
});

/** Where it expects a NaN or an infinity, piglit's own tester accepts any number, so these go unnoticed there. */
const wrongSpecial = (path, name, at, of, value) => ({
  path,
  name,
  failure: /, not (NaN|Infinity)$/,
  reason: 'it expects a NaN or an infinity where C99 gives another value',
  repair: { expected: { at, of, value } },
});

const EXCEPTIONS = [
  {
    path: /\/(amdgcn-callee-saved-registers|call-clobbers-amdgcn)\.cl$/,
    failure: /This test is only for amdgcn/,
    reason: "AMD's assembly language",
  },
  {
    path: /local-size-test-should-skip/,
    failure: /a work-group of \d+ items is too large/,
    reason: 'it checks that the tester skips a work-group of 2^60 items',
  },

  overrun(/\/vload(-\w+|_half-float)-local\.cl$/, /local offset \D+3$/),
  overrun(/\/bswap\.cl$/, /^v_bswap_v2u16$/),
  overrun(/\/clz-optimizations\.cl$/, /^v_(clz|firstbit)_u16$/),
  overrun(/\/constant-load\.cl$/, /write int$/),
  overrun(/\/pyrit-wpa-psk\.cl$/, /^Full$/),
  // copysign(-4, NaN), fmod(3, inf), pow(2^31, -inf), tgamma(0) and 4 / 0.
  wrongSpecial(/float-copysign-/, /./, 5, 9, '4'),
  wrongSpecial(/float-fmod-/, /./, 5, 6, '3'),
  wrongSpecial(/float-pow-/, /./, 5, 6, '0'),
  wrongSpecial(/float-tgamma-/, /./, 3, 6, 'inf'),
  wrongSpecial(/fdiv-modifiers-f/, /^fdiv 4.0, y$/, 10, 12, 'inf'),
  {
    path: /float-exp10-/,
    failure: /is 1385\.456\d+, not 1385\.4556\d+$/,
    reason: 'it expects exp10 of pi, which is 2.6 ULP from that of the float that it passes',
    repair: { expected: { at: 2, of: 6, value: String(10 ** Math.fround(Math.PI)) } },
  },
  {
    path: /amdgcn-f32-inline-immediates/,
    name: /^add integer 64$/,
    failure: /element 0 of argument 0 is 8\.9\d+e-44, not 0/,
    reason: 'it needs -cl-denorms-are-zero to flush, which is only a hint',
    repair: { expected: { at: 0, of: 10, value: '0x1p-143' } },
  },
  {
    path: /vector-data-types/,
    failure: /doubles are opt-in/,
    reason: 'it uses doubles without requiring cl_khr_fp64',
    repair: { fp64: true },
  },
  {
    path: /include-directories/,
    failure: /'include_test.h' file not found/,
    reason: "Debian's package lacks its header",
    repair: { flags: ['-I', packageFile('test/conformance/include')] },
  },
];

export function exceptionFor({ path, name }) {
  return EXCEPTIONS.find((each) => each.path.test(path) && (each.name?.test(name) ?? true));
}
