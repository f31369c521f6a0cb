/** The encodings of Gfx12 and Gfx12.5. */

import type { Predicate } from '../instruction.ts';
import { MATH } from '../opcodes.ts';
import { VXH } from '../operand.ts';
import { type SwsbForm, swsbForm } from '../swsb.ts';
import { type Mapping, mapping, type ShortForms, shortForms } from './compaction.ts';
import type { Encoding } from './encoding.ts';
import { BOOLEAN, counting, own, part } from './field.ts';
import * as tables from './gfx12-tables.ts';
import { type Dialect, layoutsOf } from './layouts.ts';
import { hasAddressedDescriptor, surfaceOffsetRows } from './send-layout.ts';
import { bits } from './words.ts';

const _ = undefined;

const PREDICATES: Predicate[] = [
  'none',
  'normal',
  ...(['v', '2h', '4h', '8h', '16h', '32h'] as const).flatMap((group) => [`any${group}`, `all${group}`] as const),
];

const GFX125_DIALECT: Dialect = {
  control: [
    own('execSize', '18:16', [1, 2, 4, 8, 16, 32]),
    own('channelOffset', '21:19', counting(8, 4)),
    own('flag', '23:22', counting(4)),
    own('predicate', '27:24', PREDICATES),
  ],
  accWrite: own('accWrite', '33', BOOLEAN),
  mathFunctions: Object.values(MATH).filter((func) => func < MATH.intdiv),
  offsetUnit: 1,
  oddOffsetBits: ['', ''],
  ternaryDstOffset: part('offsetBytes', '55:51', counting(32)),
  vstrides: [0, 1, 2, 4, 8, 16, 32, _, _, _, _, _, _, _, _, VXH],
  besideAddressedDescriptor: surfaceOffsetRows(hasAddressedDescriptor),
};

const GFX12_DIALECT: Dialect = {
  ...GFX125_DIALECT,
  mathFunctions: Object.values(MATH),
  besideAddressedDescriptor: [],
  // The hardware reads only the top two bits, so code that sets the others writes to the wrong place.
  ternaryDstOffset: {
    ...part(
      'offsetBytes',
      '55:51',
      counting(32).map((offset) => (offset % 8 === 0 ? offset : _)),
    ),
    name: 'three-source destination offset',
    advice:
      'This GPU needs a multiple of 8, which an earlier unplugin-clc did not know: generate the module or header again',
  },
};

const CONTROL_BITS = '34:31 28:16';

function shortFormsOf(
  [src0, src1]: (readonly number[])[],
  ternaryDstBits: string,
  ternary: Mapping['table'][],
  matrix?: Mapping['table'][],
): ShortForms {
  const threeSources = ([control, sources]: Mapping['table'][]): Mapping[] => [
    mapping('28:24', `95:92 90:88 82:80 ${ternaryDstBits} 42:36 ${CONTROL_BITS}`, control),
    mapping('34:30', '114:112 98:96 91 87:83 66:64 47:43 35', sources),
    mapping('39:35', '119:115 103:99 71:67 55:51', tables.TERNARY_SUBREGISTERS),
  ];
  return shortForms({
    shared: [mapping('15:8', '15:8'), mapping('23:16', '63:56')],
    basic: [
      mapping('28:24', `95:92 ${CONTROL_BITS}`, tables.CONTROL),
      mapping('34:30', '98 91:88 66 50:46 43:35', tables.DATA_TYPES),
      mapping('39:35', '103:99 71:67 55:51', tables.SUBREGISTERS),
      mapping('51:48', '87:80 65:64 45:44', src0),
    ],
    secondRegister: mapping('55:52', '121:112 97:96', src1),
    ternary: threeSources(ternary),
    matrix: matrix && threeSources(matrix),
  });
}

const SWSB_FORMS: SwsbForm[] = [
  swsbForm(0x00, 'inferred', 'none'),
  swsbForm(0x20, null, 'dst'),
  swsbForm(0x30, null, 'src'),
  swsbForm(0x40, null, 'set'),
  swsbForm(0x80, 'inferred', 'dst', 'inOrder'),
  swsbForm(0x80, 'inferred', 'set', 'outOfOrder'),
];

export const GFX12_ENCODING: Encoding = {
  absentOpcodes: ['add3', 'bfn', 'macl', 'dpas'],
  layouts: layoutsOf(GFX12_DIALECT),
  shortForms: shortFormsOf([tables.GFX12_SRC0, tables.GFX12_SRC1], '50 48', [
    tables.GFX12_TERNARY_CONTROL,
    tables.GFX12_TERNARY_SOURCES,
  ]),
  swsb: { bits: bits('15:8'), tokenBits: 4, forms: SWSB_FORMS },
};

export const GFX125_ENCODING: Encoding = {
  absentOpcodes: ['macl'],
  layouts: layoutsOf(GFX125_DIALECT),
  shortForms: shortFormsOf(
    [tables.GFX125_SRC0, tables.GFX125_SRC1],
    '50:48',
    [tables.GFX125_TERNARY_CONTROL, tables.GFX125_TERNARY_SOURCES],
    [tables.GFX125_MATRIX_CONTROL, tables.GFX125_MATRIX_SOURCES],
  ),
  swsb: {
    ...GFX12_ENCODING.swsb,
    forms: [
      ...SWSB_FORMS,
      swsbForm(0x08, 'all', 'none'),
      swsbForm(0x10, 'float', 'none'),
      swsbForm(0x18, 'int', 'none'),
      swsbForm(0x50, 'long', 'none'),
      swsbForm(0x80, 'inferred', 'set', 'matrix'),
    ],
  },
};
