import { createHash } from 'node:crypto';
import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { compile } from '../../src/entries/index.ts';
import { dispatch } from '../../src/entries/sim.ts';
import { Dice } from '../support/dice.ts';

async function kernelOf(name, platform) {
  const file = fileURLToPath(new URL(`kernels/${name}.cl`, import.meta.url));
  return (await compile({ files: [file], platform, cache: false })).kernels[name];
}

test('fully unrolled Keccak gives SHA3-256', async () => {
  const dice = new Dice(1);
  const messages = Uint8Array.from({ length: 64 * 5 }, () => dice.below(256));
  const digests = Buffer.alloc(32 * 5);
  dispatch(await kernelOf('keccak', 'adl'), { global: [5], args: [{ buffer: messages }, { buffer: digests }] });
  const expected = [0, 1, 2, 3, 4].map((i) =>
    createHash('sha3-256')
      .update(messages.subarray(64 * i, 64 * i + 64))
      .digest('hex'),
  );
  expect(digests.toString('hex')).toBe(expected.join(''));
});

test('a 384-bit field multiplication, inlined 36 times, agrees with BigInt', async () => {
  const modulus = 0x1a0111ea397fe69a4b1ba7b6434bacd764774b84f38512bf6730d2a0f6b0f6241eabfffeb153ffffb9feffffffffaaabn;
  const rInverse = ((modulus + 1n) / 2n) ** 384n % modulus;
  const limbs = (values) =>
    BigUint64Array.from(values.flatMap((value) => [0n, 1n, 2n, 3n, 4n, 5n].map((i) => value >> (64n * i))));
  const xs = [3n ** 300n % modulus, modulus - 1n, 1n];
  const ys = [7n ** 200n % modulus, modulus - 2n, 5n];
  const results = limbs(xs);
  dispatch(await kernelOf('field', 'dg2'), { global: [3], args: [{ buffer: results }, { buffer: limbs(ys) }] });
  for (let step = 0; step < 18; step++) {
    for (const i of xs.keys()) {
      xs[i] = (xs[i] * ys[i] * rInverse) % modulus;
      ys[i] = (xs[i] * ys[i] * rInverse) % modulus;
    }
  }
  expect(results).toEqual(limbs(ys));
});
