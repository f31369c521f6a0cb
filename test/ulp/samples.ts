import fc from 'fast-check';

const WHOLE_NUMBERS = [0, 1, -1, 2, -2, 3, -3, 127, -149, 300, -1074, 2100, 2 ** 24 + 1, 2 ** 31 - 1, -(2 ** 31)];

function specialValues({ precision, minExponent, max, tiniest }) {
  const epsilon = 2 ** (1 - precision);
  const sizes = [0, tiniest, 2 ** minExponent, 0.5, 1 - epsilon / 2, 1, 1 + epsilon, 1.5, 2, 3, 1 / epsilon + 1, max];
  return [Number.NaN, ...[...sizes, Number.POSITIVE_INFINITY].flatMap((size) => [size, -size])];
}

/** Uniform numbers in [0, 1), from a seed. */
export function uniformStream(seed) {
  const stream = fc.sample(fc.noBias(fc.infiniteStream(fc.noBias(fc.nat(2 ** 27 - 1)))), { seed, numRuns: 1 })[0];
  return () => (stream.next().value * 2 ** 26 + (stream.next().value >> 1)) / 2 ** 53;
}

/** Every binade, the ranges where functions overflow, and the places where they cancel. */
function randomFloat({ precision, minExponent, round }, uniform) {
  const below = (limit) => Math.floor(uniform() * limit);
  const kinds = [
    () => (1 + uniform()) * 2 ** (minExponent - precision + below(precision + 2 - 2 * minExponent)),
    () => (1 + uniform()) * 2 ** (below(2 * precision) - precision),
    () => uniform(),
    () => uniform() * 4,
    () => uniform() * 40,
    () => uniform() * (precision - minExponent),
    () => 1 + (uniform() - 0.5) * 2 ** -below(precision),
    () => below(400) / 4,
    () => (below(2 ** below(precision)) * Math.PI) / 2,
  ];
  return round((below(2) ? 1 : -1) * kinds[below(kinds.length)]());
}

/**
 * Arguments `{x, y, z, n}`: every combination of special values, then `count` random ones. `aim` may rework every
 * third of those, for functions whose hard cases tie the arguments together.
 */
export function samples(format, { uses, aim }, count, seed) {
  let specials = [{ x: 0, y: 0, z: 0, n: 0 }];
  for (const name of uses) {
    const values = name === 'n' ? WHOLE_NUMBERS : specialValues(format);
    // All triples would be too many.
    const kept = name === 'z' ? [0, -0, 1, -format.max, Number.NEGATIVE_INFINITY, Number.NaN] : values;
    specials = specials.flatMap((sample) => kept.map((value) => ({ ...sample, [name]: value })));
  }
  const uniform = uniformStream(seed);
  const random = Array.from({ length: count }, (_, i) => {
    const [x, y, z] = [0, 1, 2].map(() => randomFloat(format, uniform));
    const sample = { x, y, z, n: Math.round((uniform() - 0.5) * 2 ** (uniform() < 0.75 ? 6 : uniform() * 31)) | 0 };
    const aimed = i % 3 === 0 ? aim?.(sample, format, uniform()) : undefined;
    for (const [name, value] of Object.entries(aimed ?? {})) sample[name] = format.round(value);
    return sample;
  });
  return [...specials, ...random];
}
