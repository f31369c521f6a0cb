import fc from 'fast-check';
import { CompileError } from '../../src/support/errors.ts';

/**
 * Feeds `read` truncated and mutated copies of a binary, and throws unless each is accepted or gets a CompileError.
 * Returns how many were refused.
 */
export function feedDamaged(bytes, read, { runs = 1000, seed = 1 } = {}) {
  const offset = fc.noBias(fc.nat(bytes.length - 1));
  // Small values at the start of a word turn one id or opcode into another, which gets past the first checks.
  const edit = fc.oneof(
    fc.tuple(offset, fc.noBias(fc.nat(255))),
    fc.tuple(
      offset.map((at) => at & ~3),
      fc.noBias(fc.nat(64)),
    ),
  );
  const length = fc.oneof({ arbitrary: fc.constant(bytes.length), weight: 7 }, { arbitrary: offset, weight: 1 });
  let refused = 0;
  const property = fc.property(fc.array(edit, { maxLength: 3 }), length, (edits, end) => {
    const damaged = Uint8Array.from(bytes);
    for (const [at, value] of edits) damaged[at] = value;
    try {
      read(damaged.subarray(0, end));
    } catch (error) {
      if (!(error instanceof CompileError)) throw error;
      refused++;
    }
  });
  fc.assert(property, { numRuns: runs, seed });
  return refused;
}
