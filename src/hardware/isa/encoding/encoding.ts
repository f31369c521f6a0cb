import type { Instruction } from '../instruction.ts';
import { type Format, OPCODES, type Opcode } from '../opcodes.ts';
import type { Operand } from '../operand.ts';
import type { SwsbForms } from '../swsb.ts';
import type { ShortForms } from './compaction.ts';
import type { Field } from './field.ts';
import { type Bits, bits } from './words.ts';

/** The rows of a 128-bit instruction, in the order in which they are decoded. */
export interface Layout {
  readonly own: Field[];
  readonly dst: Field<Operand>[];
  readonly srcs: Field<Operand>[][];
  /** Rows whose bits an operand may take. */
  readonly last: Field[];
}

export type Layouts = Readonly<Record<Format | 'math' | 'bfn' | 'call', Layout>>;

/** How one generation of GPUs spells its instructions. */
export interface Encoding {
  readonly absentOpcodes: readonly Opcode[];
  readonly layouts: () => Layouts;
  readonly shortForms: ShortForms;
  readonly swsb: SwsbForms;
}

export const OPCODE_BITS: Bits = bits('6:0');
/** Signed distances in bytes from the branch. */
export const JIP_BITS: Bits = bits('127:96');
export const UIP_BITS: Bits = bits('95:64');

export function layoutOf({ opcode }: Instruction, { layouts }: Encoding): Layout {
  return layouts()[opcode === 'math' || opcode === 'bfn' || opcode === 'call' ? opcode : OPCODES[opcode].format];
}
