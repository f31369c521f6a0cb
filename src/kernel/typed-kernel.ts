import type { Kernel } from './kernel.ts';

/**
 * A kernel whose arguments the type checker knows. Generated declarations give each import this shape.
 * `Buffers` names the arguments that point to global or constant memory.
 */
export interface TypedKernel<Name extends string, Args, Buffers extends keyof Args = never> extends Kernel {
  name: Name;
  /** Carries the types. It is never set. */
  readonly '~types'?: { args: Args; buffers: Buffers };
}

type Typed<Args, Buffers> = { readonly '~types'?: { args: Args; buffers: Buffers } };

/** The arguments of `K` by name, or `Untyped` when its type does not list them. */
export type ArgsOf<K, Untyped = Record<string, unknown>> =
  K extends Typed<infer Args, unknown> ? ('~types' extends keyof K ? Args : Untyped) : Untyped;

/** Like `ArgsOf`, with a GPU address in place of each buffer. */
export type PackedArgsOf<K, Untyped = Record<string, unknown>> =
  K extends Typed<infer Args, infer Buffers>
    ? '~types' extends keyof K
      ? { [Name in keyof Args]: Name extends Buffers ? bigint | number : Args[Name] }
      : Untyped
    : Untyped;

/** For each buffer whose elements `K` describes, the type of one element. */
export type ElementsOf<K> = K extends { readonly '~types'?: { elements: infer Elements } }
  ? '~types' extends keyof K
    ? Elements
    : Record<string, unknown>
  : Record<string, unknown>;

type EveryMember<Union> = (Union extends unknown ? (member: Union) => void : never) extends (all: infer All) => void
  ? All
  : never;

type UnpackedParts<Parts> = { -readonly [Key in keyof Parts]: Unpacked<Parts[Key]> };

/** A value as it is read back: a 64-bit integer is a `bigint`, a list is an array, and a union has all its fields. */
export type Unpacked<Value> = unknown extends Value
  ? unknown
  : [Value] extends [number | bigint]
    ? bigint extends Value
      ? bigint
      : number
    : [Value] extends [ArrayBufferView]
      ? Uint8Array
      : UnpackedParts<EveryMember<Exclude<Value, ArrayBufferView>>>;
