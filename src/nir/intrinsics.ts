/** The intrinsics that we use, with Mesa's names and source order. */

/**
 * - `pure`: the result depends on the sources alone, so it may be merged, moved or dropped.
 * - `constant`: a load from memory that never changes. Like `pure`, but a bad address faults, so it may not be
 *   executed where the program would not have.
 * - `load`: may be dropped, but not moved across a write.
 * - `convergent`: depends on which lanes are active; may be dropped, but not moved.
 * - `effect`: stays where it is.
 */
export type Behaviour = 'pure' | 'constant' | 'load' | 'convergent' | 'effect';

/** Whether the lanes of a sub-group agree on the result: always, never, or whenever they agree on the sources. */
export type Uniformity = 'uniform' | 'divergent' | 'sources';

/** Where an address leads. For a `pointer`, the instruction's `mode` says. */
export type Space = 'pointer' | 'global' | 'constant' | 'shared' | 'scratch' | 'payload';

/** What is done there. A block is moved by the whole sub-group, from one address. */
export type AccessKind = 'load' | 'store' | 'atomic' | 'copy' | 'blockLoad' | 'blockStore';

export interface IntrinsicInfo {
  readonly srcCount: number;
  readonly behaviour: Behaviour;
  /** `none` when there is no result. */
  readonly result: Uniformity | 'none';
  /** Which source is the address, or -1. */
  readonly addressSrc: number;
  readonly space: Space | null;
  readonly access: AccessKind | null;
}

/** The `srcCount` of an intrinsic that takes any number of sources. */
export const ANY_COUNT = -1;

// name: [sources, behaviour, result, address source, space, access]
const ROWS = {
  // System values. Ids, sizes and offsets have three components.
  load_param: [0, 'pure', 'divergent', -1],
  load_work_dim: [0, 'pure', 'uniform', -1],
  load_workgroup_id: [0, 'pure', 'uniform', -1],
  load_workgroup_size: [0, 'pure', 'uniform', -1],
  load_num_workgroups: [0, 'pure', 'uniform', -1],
  load_base_global_invocation_id: [0, 'pure', 'uniform', -1],
  load_global_invocation_id: [0, 'pure', 'divergent', -1],
  load_global_invocation_index: [0, 'pure', 'divergent', -1],
  load_local_invocation_id: [0, 'pure', 'divergent', -1],
  load_local_invocation_index: [0, 'pure', 'divergent', -1],
  load_num_subgroups: [0, 'pure', 'uniform', -1],
  load_subgroup_id: [0, 'pure', 'uniform', -1],
  load_subgroup_size: [0, 'pure', 'uniform', -1],
  load_subgroup_invocation: [0, 'pure', 'divergent', -1],
  load_constant_base_ptr: [0, 'pure', 'uniform', -1],
  load_reloc_const_intel: [0, 'pure', 'uniform', -1],
  // Ours alone. Axis `component` of the local id that the launch gave the lane, and the thread's lane `base`.
  load_given_local_id: [0, 'pure', 'divergent', -1],
  load_first_local_id: [0, 'pure', 'uniform', -1],
  // Ours alone. Where an argument's pointer lies in its `surface`.
  load_buffer_start: [0, 'pure', 'uniform', -1],
  // Ours alone. Two sizes that follow from the others unless groups are ragged, and the ABI's own `item` number `base`.
  load_enqueued_workgroup_size: [0, 'pure', 'uniform', -1],
  load_global_size: [0, 'pure', 'uniform', -1],
  load_runtime_value: [0, 'pure', 'uniform', -1],
  // (offset): bytes `base + offset` of the arguments, and of the payload.
  load_kernel_input: [1, 'pure', 'sources', 0, 'payload', 'load'],
  load_uniform: [1, 'pure', 'sources', 0, 'payload', 'load'],

  // Memory by 64-bit pointer and `mode`, before explicit I/O. Stores are (address, value), unlike those below.
  load_deref: [1, 'load', 'divergent', 0, 'pointer', 'load'],
  store_deref: [2, 'effect', 'none', 0, 'pointer', 'store'],
  // (destination, source, bytes)
  memcpy_deref: [3, 'effect', 'none', 0, 'pointer', 'copy'],
  deref_atomic: [2, 'effect', 'divergent', 0, 'pointer', 'atomic'],
  // (address, expected, desired)
  deref_atomic_swap: [3, 'effect', 'divergent', 0, 'pointer', 'atomic'],
  // The same pointer, now known to point into `mode`.
  deref_cast: [1, 'pure', 'sources', -1, 'pointer'],
  deref_mode_is: [1, 'pure', 'sources', -1, 'pointer'],
  load_deref_block_intel: [1, 'load', 'divergent', 0, 'pointer', 'blockLoad'],
  store_deref_block_intel: [2, 'effect', 'none', 0, 'pointer', 'blockStore'],

  // Ours alone. (address, offset, shift): a 64-bit sum that stays whole. An offset of 32 bits is extended first.
  offset_address: [3, 'pure', 'sources', -1],
  offset_address_signed: [3, 'pure', 'sources', -1],

  // Explicit I/O. Global addresses have 64 bits, shared and scratch offsets 32. Stores are (value, address).
  load_global: [1, 'load', 'sources', 0, 'global', 'load'],
  load_global_constant: [1, 'constant', 'sources', 0, 'constant', 'load'],
  load_shared: [1, 'load', 'sources', 0, 'shared', 'load'],
  load_scratch: [1, 'load', 'divergent', 0, 'scratch', 'load'],
  store_global: [2, 'effect', 'none', 1, 'global', 'store'],
  store_shared: [2, 'effect', 'none', 1, 'shared', 'store'],
  store_scratch: [2, 'effect', 'none', 1, 'scratch', 'store'],
  global_atomic: [2, 'effect', 'divergent', 0, 'global', 'atomic'],
  global_atomic_swap: [3, 'effect', 'divergent', 0, 'global', 'atomic'],
  shared_atomic: [2, 'effect', 'divergent', 0, 'shared', 'atomic'],
  shared_atomic_swap: [3, 'effect', 'divergent', 0, 'shared', 'atomic'],
  // Component c of lane l is element `c * subgroup size + l` from one address that all lanes share.
  load_global_block_intel: [1, 'load', 'divergent', 0, 'global', 'blockLoad'],
  load_shared_block_intel: [1, 'load', 'divergent', 0, 'shared', 'blockLoad'],
  store_global_block_intel: [2, 'effect', 'none', 1, 'global', 'blockStore'],
  store_shared_block_intel: [2, 'effect', 'none', 1, 'shared', 'blockStore'],
  barrier: [0, 'effect', 'none', -1],

  // Ours alone, until an ABI lowers them. An image or a sampler is its 64-bit index in the shader's list of them.
  // (image, coordinates), with a sampler between them or a texel after them.
  image_load: [2, 'load', 'divergent', -1],
  image_sample: [3, 'constant', 'divergent', -1],
  image_store: [3, 'effect', 'none', -1],
  image_query: [1, 'pure', 'sources', -1],
  // Makes the writes to images so far visible to later reads, within `memoryScope`.
  image_fence: [0, 'effect', 'none', -1],
  // (format, the scalars of each argument)
  printf: [-1, 'effect', 'divergent', -1],

  // Ours alone, while a checked build is made. middle/probes/marks.ts lists them.
  debug_mark: [-1, 'effect', 'none', -1],
  debug_value: [-1, 'effect', 'divergent', -1],

  // Sub-group operations, on scalars. The second source is a lane, or for `shuffle_*` a distance or mask.
  ballot: [1, 'convergent', 'uniform', -1],
  vote_any: [1, 'convergent', 'uniform', -1],
  vote_all: [1, 'convergent', 'uniform', -1],
  read_first_invocation: [1, 'convergent', 'uniform', -1],
  read_invocation: [2, 'convergent', 'uniform', -1],
  shuffle: [2, 'convergent', 'sources', -1],
  shuffle_xor: [2, 'convergent', 'divergent', -1],
  shuffle_up: [2, 'convergent', 'divergent', -1],
  shuffle_down: [2, 'convergent', 'divergent', -1],
  reduce: [1, 'convergent', 'uniform', -1],
  inclusive_scan: [1, 'convergent', 'divergent', -1],
  exclusive_scan: [1, 'convergent', 'divergent', -1],

  // (A, B, C): C + A × B, all vectors of dwords. A lane has a column of B and of C, and `matrixLaneBits` of each row of A.
  dpas_intel: [3, 'convergent', 'divergent', -1],
} as const;

export type IntrinsicOp = keyof typeof ROWS;

export const INTRINSICS: ReadonlyMap<string, IntrinsicInfo> = new Map(
  Object.entries(ROWS).map(([name, [srcCount, behaviour, result, addressSrc, space = null, access = null]]) => [
    name,
    { srcCount, behaviour, result, addressSrc, space, access },
  ]),
);

export const addressBitsOf = ({ space }: IntrinsicInfo): number =>
  space === 'pointer' || space === 'global' || space === 'constant' ? 64 : 32;
