import type { Builder } from '../../../nir/builder.ts';
import type { Instr } from '../../../nir/instr.ts';
import type { ZeQueryArgType } from '../ze-info.ts';

export type RuntimeValue = ZeQueryArgType | 'printf_buffer';

/** A dword of the payload: a fact about the argument at `index`, or that half of the buffer's address. */
export function runtimeValue(b: Builder, item: RuntimeValue, index: number): Instr {
  return b.intrinsic('load_runtime_value', [], { item, base: index }, 32);
}
