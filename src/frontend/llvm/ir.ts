/** LLVM IR as the reader returns it: what translation needs, and no more. Names carry no sigil. */

import type { Metadata } from './metadata.ts';
import { type AddressBits, type Type, VOID } from './types.ts';

export type Value =
  | { readonly kind: 'local' | 'global'; readonly type: Type; readonly name: string }
  /** An integer, or the encoding of a float. Never negative. */
  | { readonly kind: 'bits'; readonly type: Type; readonly bits: bigint }
  /** `undef` stands for `poison` too. */
  | { readonly kind: 'zero' | 'undef'; readonly type: Type }
  /** An array of integers of up to 32 bits also has `integers`, and makes its `members` only when asked. */
  | {
      readonly kind: 'composite';
      readonly type: Type;
      readonly members: Value[];
      readonly integers?: Uint8Array | Uint16Array | Uint32Array;
    }
  | { readonly kind: 'expression'; readonly type: Type; readonly instruction: Instruction };

export class Instruction {
  readonly opcode: string;
  /** The result's name; empty without one. */
  name = '';
  type: Type = VOID;
  /** In the order of the text, except that a call's callee comes last. */
  operands: Value[] = [];
  /** The targets of a branch (a switch's default first), or the predecessors of a phi. */
  labels: string[] = [];
  /** The keywords beside the opcode: `nsw`, `volatile`, a predicate, an atomic ordering and so on. */
  flags: string[] = [];
  /** What `alloca` allocates, or what `getelementptr` steps over. */
  elementType: Type = VOID;
  /** In bytes. For a call, the least that its pointer arguments promise. */
  alignment = 1;
  /** The path of `extractvalue` and `insertvalue`. For `#dbg_declare`, the number of the variable's node. */
  indices: number[] = [];
  /** The number of the `!dbg` node, or -1. */
  location = -1;

  constructor(opcode: string) {
    this.opcode = opcode;
  }
}

export interface Block {
  readonly name: string;
  /** Phis first, and one terminator last. */
  readonly instructions: Instruction[];
}

export interface Attributes {
  /** 0 when not stated. */
  alignment: number;
  /** The type of a struct that is passed as a pointer to the callee's own copy. */
  byValue: Type | null;
  noalias?: boolean;
  readonly?: boolean;
}

export interface Parameter extends Attributes {
  readonly name: string;
  readonly type: Type;
}

export interface LlvmFunction {
  readonly name: string;
  readonly isKernel: boolean;
  /** Whether other modules can refer to it. */
  readonly isExternal: boolean;
  /** Empty when not stated. */
  readonly section: string;
  readonly returnType: Type;
  readonly parameters: Parameter[];
  /** Metadata node numbers by kind, such as `dbg` or `kernel_arg_name`. */
  readonly attachments: Map<string, number>;
  /** Parses the body, which many functions never need. Null for a declaration. */
  readonly readBody: (() => Block[]) | null;
}

export interface GlobalVariable {
  readonly name: string;
  readonly isExternal: boolean;
  readonly isConstant: boolean;
  readonly addressSpace: number;
  readonly type: Type;
  /** Null for a declaration. */
  readonly initializer: Value | null;
  readonly alignment: number;
}

export interface LlvmModule {
  readonly addressBits: AddressBits;
  readonly functions: Map<string, LlvmFunction>;
  readonly globals: Map<string, GlobalVariable>;
  readonly metadata: Metadata;
}

/** The value of an integer constant, or undefined for anything else. */
export function constantBits(value: Value): bigint | undefined {
  if (value.kind === 'zero') return 0n;
  return value.kind === 'bits' ? value.bits : undefined;
}
