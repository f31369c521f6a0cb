/** With `vitest run --mode campaign`, a test that takes a sample takes all, or a much larger one. */
export const IS_CAMPAIGN = import.meta.env.MODE === 'campaign';
