const ASSUMED_ITERATIONS = 8;

/** How often code within this many loops is taken to run, where their counts are unknown. */
export const timesRun = (loopDepth: number): number => ASSUMED_ITERATIONS ** loopDepth;
