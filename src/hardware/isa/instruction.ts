import { MATH, OPCODES, type Opcode } from './opcodes.ts';
import { nullRegister, type Operand, TYPE_BYTES } from './operand.ts';
import { NO_SWSB, type Swsb } from './swsb.ts';

/** `o` is overflow, and `u` is unordered. */
export type Condition = 'none' | 'z' | 'nz' | 'g' | 'ge' | 'l' | 'le' | 'o' | 'u';

/** `anyNh` and `allNh` combine each aligned group of N flag bits; `anyv` and `allv` combine `f0` with `f1`. Xe2 has only `any` and `all`, over the instruction's channels. */
export type Predicate = 'none' | 'normal' | `${'any' | 'all'}${'' | 'v' | `${2 | 4 | 8 | 16 | 32}h`}`;

/** What a send tells its shared function. `describeMessage` builds it, and `parseMessage` reads it. */
export interface SendFields {
  sfid: number;
  descriptor: number;
  /** The immediate extended descriptor, without its low six bits. Bits 10:6 are the length of the second source. */
  exDescriptor: number;
  /** The dword of `a0` that holds the extended descriptor instead, or -1. */
  exDescriptorDword: number;
  /** That dword holds only a surface offset, and `exDescriptor` still gives the length. Gfx12.5 only. */
  exBso: boolean;
  endOfThread: boolean;
}

/** One machine instruction. */
export interface Instruction {
  opcode: Opcode;
  /** For `math`, one of `MATH`; for `sync`, one of `SYNC`; for `bfn`, the truth table; for `dpas`, the rows. */
  func: number;
  execSize: number;
  /** The first lane of the execution mask and of the flags that the instruction uses: a multiple of 4. */
  channelOffset: number;
  /** Run every channel, whatever the execution mask says (`WE_all`). */
  noMask: boolean;
  predicate: Predicate;
  predicateInvert: boolean;
  /** The flag of the predicate and of the condition: 0 for `f0.0`, 1 for `f0.1`, 2 for `f1.0` and so on. */
  flag: number;
  condition: Condition;
  saturate: boolean;
  /** Also write the accumulator. On a branch this is the branch-control bit, which a backward `goto` sets. */
  accWrite: boolean;
  /** Of `dpas`: the next one follows at once, as part of one operation, and only the last of those takes a token. */
  atomic: boolean;
  dst: Operand;
  /** A send has two, the second of which may be null. `sync` may have an immediate mask of tokens. */
  srcs: Operand[];
  send: SendFields | null;
  /** Branch targets, as indices into the list of instructions; -1 where there is none. */
  jip: number;
  uip: number;
  swsb: Swsb;
  /** The encoder uses the 8-byte form where it can, unless this is false. The decoder reports the form it read. */
  compact: boolean;
}

export function instruction(opcode: Opcode, execSize: number, fields: Partial<Instruction> = {}): Instruction {
  return {
    opcode,
    func: fields.func ?? 0,
    execSize,
    channelOffset: fields.channelOffset ?? 0,
    noMask: fields.noMask ?? false,
    predicate: fields.predicate ?? 'none',
    predicateInvert: fields.predicateInvert ?? false,
    flag: fields.flag ?? 0,
    condition: fields.condition ?? 'none',
    saturate: fields.saturate ?? false,
    accWrite: fields.accWrite ?? false,
    atomic: fields.atomic ?? false,
    dst: fields.dst ?? nullRegister(),
    srcs: fields.srcs ?? [],
    send: fields.send ?? null,
    jip: fields.jip ?? -1,
    uip: fields.uip ?? -1,
    swsb: fields.swsb ?? NO_SWSB,
    compact: fields.compact ?? true,
  };
}

/** How many sources the instruction reads. */
export function sourceCount({ opcode, func }: Pick<Instruction, 'opcode' | 'func'>): number {
  const { format, arity } = OPCODES[opcode];
  if (opcode === 'math') return func >= MATH.intdiv ? 2 : 1;
  return format === 'branch' ? 0 : arity;
}

export function hasWideImmediate({ srcs: [src] }: Instruction): boolean {
  return src?.file === 'imm' && TYPE_BYTES[src.type] === 8;
}
