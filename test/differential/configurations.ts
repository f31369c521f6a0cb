/** The ways in which a kernel is compiled. */

export const DEFAULT_PLATFORMS = ['adl', 'dg2'];
const WIDTHS = [8, 16, 32];

/** Each platform at each width, with and without forced spills. */
export function allConfigurations(platforms = DEFAULT_PLATFORMS) {
  return [false, true].flatMap((spillAll) =>
    WIDTHS.flatMap((simd) => platforms.map((platform) => ({ platform, simd, spillAll, validate: true }))),
  );
}

export const nameOf = ({ platform, simd, spillAll }) => `${platform} SIMD${simd}${spillAll ? ' spilling' : ''}`;

/** Two of the platforms, in turn. Spills and checks are slow, so they are rarer. */
export function configurationsOf(seed, platforms = DEFAULT_PLATFORMS) {
  return platforms.slice(0, 2).map((_, i) => {
    const turn = 2 * seed + i;
    // Counts the compiles for one platform, so that twelve of them in a row go through every combination.
    const visit = Math.floor(turn / platforms.length) + (turn % platforms.length);
    return {
      platform: platforms[turn % platforms.length],
      simd: WIDTHS[visit % 3],
      spillAll: visit % 4 === 0,
      validate: visit % 5 === 0,
    };
  });
}
