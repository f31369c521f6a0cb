/** The encoding of Xe2, which Xe3 shares. Registers are twice as large, and the scoreboard takes two more bits. */

import { SFID } from '../../messages/message.ts';
import type { Instruction } from '../instruction.ts';
import { MATH, type Opcode } from '../opcodes.ts';
import { VXH } from '../operand.ts';
import { swsbForm } from '../swsb.ts';
import { type Mapping, mapping, shortForms } from './compaction.ts';
import type { Encoding } from './encoding.ts';
import { counting, field, own, part } from './field.ts';
import { layoutsOf } from './layouts.ts';
import { hasAddressedDescriptor, sendFlag, sendPart, surfaceOffsetRows } from './send-layout.ts';
import { bits } from './words.ts';
import * as tables from './xe2-tables.ts';

/** No bit asks for a write to the accumulator: these opcodes always make one, and no other does. */
const WRITE_ACCUMULATOR = new Set<Opcode>(['mach', 'addc', 'subb']);

const impliedAccWrite = field<Instruction>(
  'accWrite',
  '',
  ({ opcode, accWrite }) => (accWrite === WRITE_ACCUMULATOR.has(opcode) ? 0 : -1),
  (inst) => Object.assign(inst, { accWrite: WRITE_ACCUMULATOR.has(inst.opcode) }),
);

const isUntypedSurface = (inst: Instruction): boolean => hasAddressedDescriptor(inst) && inst.send!.sfid === SFID.ugm;

const CONTROL_BITS = '34 32:31 28:18';

const threeSources = (control: readonly number[], sources: readonly number[]): Mapping[] => [
  mapping('21:18', `95:92 90:88 82:80 50:48 42:36 ${CONTROL_BITS}`, control),
  mapping('25:22', '114:112 98:96 91 87:83 66:64 47:43 35', sources),
  mapping('31:30 28:26', '119:115 103:99 71:67 55:51', tables.TERNARY_SUBREGISTERS),
];

export const XE2_ENCODING: Encoding = {
  absentOpcodes: [],
  layouts: layoutsOf({
    control: [
      own('execSize', '20:18', [1, 2, 4, 8, 16, 32]),
      own('flag', '23:21', counting(8)),
      own('channelOffset', '25:24', counting(4, 8)),
      own('predicate', '27:26', ['none', 'normal', 'any', 'all']),
    ],
    accWrite: impliedAccWrite,
    mathFunctions: Object.values(MATH).filter((func) => func < MATH.intdiv),
    offsetUnit: 2,
    oddOffsetBits: ['33', '87'],
    ternaryDstOffset: part('offsetBytes', '55:51', counting(32, 2)),
    vstrides: [0, 1, 2, 4, 8, 16, 32, VXH],
    besideAddressedDescriptor: [
      ...surfaceOffsetRows((inst) => hasAddressedDescriptor(inst) && !isUntypedSurface(inst)),
      // Here `a0` always holds the surface alone, which leaves room for an offset to add to each address.
      sendFlag('exBso', '', isUntypedSurface, [true]),
      sendPart('exDescriptor', '31:19 15:12 10:6', '127:124 97:96 65:64 47:43 39:36 103:99', isUntypedSurface),
    ],
  }),
  shortForms: shortForms({
    shared: [mapping('17:8', '17:8'), mapping('39:32', '63:56')],
    basic: [
      mapping('22:18', `95:92 ${CONTROL_BITS}`, tables.CONTROL),
      mapping('31:30 28:26', '98 91:88 66 50:46 43:35', tables.DATA_TYPES),
      mapping('51:48', '87 71:67 55:51 33', tables.SUBREGISTERS),
      mapping('25:23', '86:80 65:64 45:44', tables.SRC0),
    ],
    secondRegister: mapping('55:52', '121:120 118:112 103:99 97:96', tables.SRC1),
    ternary: threeSources(tables.TERNARY_CONTROL, tables.TERNARY_SOURCES),
    matrix: threeSources(tables.MATRIX_CONTROL, tables.MATRIX_SOURCES),
  }),
  swsb: {
    bits: bits('17:8'),
    tokenBits: 5,
    forms: [
      swsbForm(0x000, 'inferred', 'none'),
      swsbForm(0x008, 'all', 'none'),
      swsbForm(0x010, 'float', 'none'),
      swsbForm(0x018, 'int', 'none'),
      swsbForm(0x020, 'long', 'none'),
      swsbForm(0x028, 'math', 'none'),
      swsbForm(0x080, null, 'dst'),
      swsbForm(0x0a0, null, 'src'),
      swsbForm(0x0c0, null, 'set'),
      swsbForm(0x100, 'inferred', 'dst', 'inOrder'),
      swsbForm(0x200, 'inferred', 'src', 'inOrder'),
      swsbForm(0x300, 'all', 'dst', 'inOrder'),
      swsbForm(0x100, 'all', 'set', 'outOfOrder'),
      swsbForm(0x200, 'float', 'set', 'outOfOrder'),
      swsbForm(0x300, 'int', 'set', 'outOfOrder'),
      swsbForm(0x100, 'inferred', 'set', 'matrix'),
      swsbForm(0x200, 'inferred', 'src', 'matrix'),
      swsbForm(0x300, 'inferred', 'dst', 'matrix'),
    ],
  },
};
