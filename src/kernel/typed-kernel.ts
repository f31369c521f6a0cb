import type { Kernel } from './kernel.ts';

/**
 * A kernel whose arguments the type checker knows. Generated declarations give this type to each import.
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
