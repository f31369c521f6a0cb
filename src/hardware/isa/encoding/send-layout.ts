/** The layout of a send, whose descriptors are scattered over the bits that its operands do not need. */

import type { Instruction } from '../instruction.ts';
import type { Operand } from '../operand.ts';
import type { Layout } from './encoding.ts';
import { BOOLEAN, counting, type Field, field, fixed, part } from './field.ts';
import { bits, readBits, writeBits } from './words.ts';

const word = new Int32Array(1);

/** A property of the message, of which the instruction has room for the bits `kept`. */
export function sendPart(
  key: 'sfid' | 'descriptor' | 'exDescriptor',
  kept: string,
  place: string,
  when?: Field['when'],
): Field {
  const keptBits = bits(kept);
  const spread = (value: number): number => {
    word[0] = 0;
    writeBits(word, keptBits, value);
    return word[0] >>> 0;
  };
  const encode = ({ send }: Instruction): number => {
    word[0] = send![key];
    const value = readBits(word, keptBits);
    return spread(value) === send![key] >>> 0 ? value : -1;
  };
  const decode = ({ send }: Instruction, value: number): void => {
    send![key] = spread(value);
  };
  return field(key, place, encode, decode, when);
}

/** With one value and no place, the flag is implied. */
export function sendFlag(
  key: 'exBso' | 'endOfThread',
  place: string,
  when?: Field['when'],
  values: boolean[] = BOOLEAN,
): Field {
  const decode = ({ send }: Instruction, value: number): void => {
    send![key] = values[value];
  };
  return field(key, place, ({ send }) => values.indexOf(send![key]), decode, when);
}

export const hasAddressedDescriptor = ({ send }: Instruction): boolean => send!.exDescriptorDword >= 0;

/** Beside a descriptor in `a0`, the instruction may still give the length of its second source. */
export function surfaceOffsetRows(when: Field['when']): Field[] {
  return [
    sendFlag('exBso', '39', when),
    sendPart('exDescriptor', '10:6', '103:99', (inst) => when(inst) && inst.send!.exBso),
  ];
}

function wholeRegister(fileBit: number): Field<Operand>[] {
  return [part('file', `${fileBit}`, ['arf', 'grf']), part('reg', `${fileBit + 13}:${fileBit + 6}`, counting(256))];
}

function decodeDescriptorDword({ send }: Instruction, value: number): void {
  send!.exDescriptorDword = value;
}

export function sendLayout(control: Field[], besideAddressedDescriptor: Field[]): Layout {
  return {
    own: [
      ...control,
      sendFlag('endOfThread', '34'),
      sendPart('sfid', '3:0', '95:92'),
      fixed('descriptor in a0', '48', 0),
      sendPart('descriptor', '31:0', '123:122 71:67 55:51 121:113 91:81'),
      field(
        'extended descriptor in a0',
        '49',
        (inst) => Number(hasAddressedDescriptor(inst)),
        (inst, set) => decodeDescriptorDword(inst, set - 1),
      ),
      field(
        'dword of a0',
        '42:40',
        ({ send }) => send!.exDescriptorDword,
        decodeDescriptorDword,
        hasAddressedDescriptor,
      ),
      ...besideAddressedDescriptor,
      sendPart('exDescriptor', '31:6', '127:124 97:96 65:64 47:35 103:99', (inst) => !hasAddressedDescriptor(inst)),
    ],
    dst: wholeRegister(50),
    srcs: [wholeRegister(66), wholeRegister(98)],
    last: [],
  };
}
