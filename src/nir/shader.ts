/**
 * NIR's control flow, in a normal form that keeps passes short. All of it is valid Mesa NIR.
 *
 * - A list alternates blocks with ifs and loops, and begins and ends with a block.
 * - The only jump is `break`, at the end of a list inside an if. No if breaks in both branches and every loop has a
 *   break, so every block is reachable.
 * - A phi's sources are positional: [then, else] after an if (there are no phis if a branch breaks); [entry, back
 *   edge] at the top of a loop; one per break, in program order, after a loop.
 */

import type { ImageType, Sampler } from '../kernel/image.ts';
import type { SourcePosition } from '../support/errors.ts';
import { type Attrs, Instr, NO_ATTRS, type Op, type Variable } from './instr.ts';

export class Block {
  readonly kind = 'block' as const;
  phis: Instr[] = [];
  instrs: Instr[] = [];
  /** Ends by leaving the innermost loop. */
  breaks = false;

  /** Takes over the instructions and the ending of the block that follows, but not its phis. */
  absorb(next: Block): void {
    for (const instr of next.instrs) this.instrs.push(instr);
    this.breaks = next.breaks;
  }
}

export class If {
  readonly kind = 'if' as const;
  condition: Instr;
  thenList: CfList = [new Block()];
  elseList: CfList = [new Block()];

  constructor(condition: Instr) {
    this.condition = condition;
  }
}

export class Loop {
  readonly kind = 'loop' as const;
  body: CfList = [new Block()];
  /** Lanes may leave in different iterations, or by different breaks. Valid after `analyzeDivergence`. */
  divergent = false;
}

export type CfNode = Block | If | Loop;
export type CfList = CfNode[];

export interface Param {
  readonly bitSize: number;
  readonly components: number;
}

export class NirFunction {
  readonly name: string;
  readonly params: Param[];
  body: CfList = [new Block()];
  /** Variables of mode `function_temp`. */
  locals: Variable[] = [];
  idCount = 0;
  /** Per bit size, keyed by the value; `null` is the undef. */
  private readonly interned: Map<number | bigint | null, Instr>[] = [];

  constructor(name: string, params: Param[] = []) {
    this.name = name;
    this.params = params;
  }

  /** Makes an instruction without placing it. */
  create(op: Op, srcs: Instr[], bitSize: number, components = 1, attrs: Attrs = NO_ATTRS): Instr {
    return new Instr(this.idCount++, op, srcs, bitSize, components, attrs);
  }

  /** The integer `value`, or those bits, wrapped to `bitSize`. */
  constant(value: number | bigint, bitSize: number): Instr {
    let key: number | bigint;
    if (bitSize === 64) key = BigInt.asUintN(64, BigInt(value));
    else if (typeof value === 'bigint') key = Number(BigInt.asUintN(bitSize, value));
    else key = (value & (-1 >>> (32 - bitSize))) >>> 0;
    return this.intern(key, bitSize);
  }

  undef(bitSize: number): Instr {
    return this.intern(null, bitSize);
  }

  private intern(key: number | bigint | null, bitSize: number): Instr {
    this.interned[bitSize] ??= new Map();
    let instr = this.interned[bitSize].get(key);
    if (!instr) {
      instr = this.create(key === null ? 'undef' : 'load_const', [], bitSize);
      instr.value = BigInt(key ?? 0);
      instr.low = typeof key === 'number' ? key : Number(instr.value & 0xffffffffn);
      this.interned[bitSize].set(key, instr);
    }
    return instr;
  }
}

export interface ShaderInfo {
  /** Zeros when it is chosen at launch. */
  workgroupSize: [number, number, number];
  /** The SIMD width that the source demands, or 0. */
  subgroupSize: number;
  argsSize: number;
  /** Bytes of shared memory, and of private memory per lane. Explicit I/O sets them. */
  sharedSize: number;
  scratchSize: number;
  /** What takes up that private memory, and the use that keeps it there. */
  scratchVariables: { sizeBytes: number; use: SourcePosition | null }[];
  /** The groups at the far edges of a launch may be smaller than the others, and than `workgroupSize`. */
  allowsRaggedGroups: boolean;
  /** Global ids and sizes fit in 32 bits. */
  hasNarrowIds: boolean;
  /** The image arguments. */
  images: (ImageType & { argIndex: number })[];
  /** The sampler arguments, then the constant samplers. */
  samplers: ({ argIndex: number } | Sampler)[];
}

export class Shader {
  readonly name: string;
  /** By name. A call to a function that is not here has yet to be linked. */
  readonly functions: Map<string, NirFunction> = new Map();
  /** `null` in a library. */
  entry: NirFunction | null = null;
  /** Variables outside functions, until explicit I/O lays them out. */
  variables: Variable[] = [];
  /** The variables that live as long as the program, if the kernel uses a writable one: the same for all its kernels. */
  programVariables: Variable[] = [];
  /** What `load_constant_base_ptr` points to. */
  constantData: Uint8Array = new Uint8Array(0);
  /** The bytes of `programVariables`, and the offsets in them of addresses; set when an ABI lays them out. */
  globalData: { bytes: Uint8Array; pointers: number[] } = { bytes: new Uint8Array(0), pointers: [] };
  /** The texts that `printf` hands to the host. */
  stringData: Uint8Array = new Uint8Array(0);
  info: ShaderInfo = {
    workgroupSize: [0, 0, 0],
    subgroupSize: 0,
    argsSize: 0,
    sharedSize: 0,
    scratchSize: 0,
    scratchVariables: [],
    allowsRaggedGroups: false,
    hasNarrowIds: false,
    images: [],
    samplers: [],
  };

  constructor(name: string) {
    this.name = name;
  }

  addFunction(fn: NirFunction): NirFunction {
    this.functions.set(fn.name, fn);
    return fn;
  }
}

export const firstBlock = (list: CfList): Block => list[0] as Block;
export const lastBlock = (list: CfList): Block => list[list.length - 1] as Block;

/** Runs `tail` at the end of `list`. Its first block has no phis left. */
export function appendList(list: CfList, tail: CfList): void {
  lastBlock(list).absorb(firstBlock(tail));
  for (let i = 1; i < tail.length; i++) list.push(tail[i]);
}
