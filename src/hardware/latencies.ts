/** Cycles from an instruction to its result, as Intel's scheduler reckons them when every load hits the L3 cache. */
export interface Latencies {
  readonly alu: number;
  /** A result that goes to the accumulator. */
  readonly accumulator: number;
  /** A result that goes to a flag or to `a0`. */
  readonly flag: number;
  readonly math: number;
  /** `dpas` of one row, of two, and of more. */
  readonly matrix: readonly [number, number, number];
  readonly branch: number;
  readonly barrier: number;
  /** Shared memory, for at most 16 lanes and for 32. */
  readonly shared: readonly [narrow: number, wide: number];
  readonly sharedFence: number;
  readonly memory: number;
  readonly memoryFence: number;
  readonly sampler: number;
  readonly otherMessage: number;
  /** Until a send has read its payload, beside one cycle for each register of that. */
  readonly payloadRead: number;
}

export const DATA_PORT_LATENCIES: Latencies = {
  alu: 10,
  accumulator: 6,
  flag: 16,
  math: 17,
  matrix: [21, 22, 32],
  branch: 23,
  barrier: 30,
  shared: [28, 28],
  sharedFence: 23,
  memory: 146,
  memoryFence: 146,
  sampler: 214,
  otherMessage: 50,
  payloadRead: 8,
};

export const LSC_LATENCIES: Latencies = { ...DATA_PORT_LATENCIES, shared: [28, 45], memory: 200, memoryFence: 35 };

export const XE2_LATENCIES: Latencies = { ...LSC_LATENCIES, matrix: [22, 23, 33] };
