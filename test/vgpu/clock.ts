/** The rate that driver/i915.c reports. */
const NANOSECONDS_PER_TICK = 80n;

/** The GPU's timestamp is the host's clock, so a profiling event says how long the simulator took. */
export const readClock = (): bigint => process.hrtime.bigint() / NANOSECONDS_PER_TICK;
