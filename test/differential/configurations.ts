/** The ways in which a kernel is compiled. */

import { targetFor } from '../../src/hardware/targets.ts';

export const DEFAULT_PLATFORMS = ['adl', 'dg2'];

const abisOf = (platform) => (targetFor(platform).verx10 < 200 ? ['mesa', 'zebin'] : ['zebin']);

/** Each platform in each ABI and at each width, with and without forced spills. */
export function allConfigurations(platforms = DEFAULT_PLATFORMS) {
  return platforms.flatMap((platform) =>
    abisOf(platform).flatMap((abi) =>
      targetFor(platform).simdWidths.flatMap((simd) =>
        [false, true].map((spillAll) => ({ platform, abi, simd, spillAll, validate: true })),
      ),
    ),
  );
}

export const nameOf = ({ platform, abi, simd, spillAll }) =>
  `${platform}${abi === 'mesa' ? '' : ` ${abi}`} SIMD${simd}${spillAll ? ' spilling' : ''}`;

/** Every combination comes up in 24 visits in a row. Spills and checks are slow, so they are rarer. */
function configurationAt(platform, visit) {
  const inTurn = (choices, stay) => choices[Math.floor(visit / stay) % choices.length];
  return {
    platform,
    abi: inTurn(abisOf(platform), 4),
    simd: inTurn(targetFor(platform).simdWidths, 8),
    spillAll: visit % 4 === 0,
    validate: visit % 5 === 0,
  };
}

/** `most` of the platforms, in turn. Each starts at another point of the cycle. */
export function configurationsOf(seed, platforms = DEFAULT_PLATFORMS, most = 2) {
  const perSeed = Math.min(platforms.length, most);
  return platforms.slice(0, perSeed).map((_, i) => {
    const turn = perSeed * seed + i;
    const index = turn % platforms.length;
    return configurationAt(platforms[index], Math.floor(turn / platforms.length) + 13 * index);
  });
}
