/** `dpas` has its registers where other three-source instructions do. It has no regions, and types of its own. */

import { MAX_MATRIX_ROWS } from '../matrix.ts';
import type { DataType, Operand } from '../operand.ts';
import type { Layout } from './encoding.ts';
import { BOOLEAN, counting, type Field, fixed, own, part } from './field.ts';

const _ = undefined;

const SUM_TYPES: (DataType | undefined)[] = [_, _, 'ud', _, _, _, 'd', _, _, 'hf', 'f', _, _, 'bf'];

/** Below the bits of the type are two that split a byte. */
const FACTOR_CODES: Partial<Record<DataType, number>> = { ub: 0, u4: 1, u2: 2, b: 16, s4: 17, s2: 18, hf: 36, bf: 52 };
const FACTOR_TYPES = counting(64).map((code) =>
  (Object.keys(FACTOR_CODES) as DataType[]).find((type) => FACTOR_CODES[type] === code),
);

export function matrixLayout(control: Field[], offsetUnit: number): Layout {
  const register = (low: number, files: (Operand['file'] | undefined)[] = [_, 'grf']): Field<Operand>[] => [
    part('file', `${low}`, files),
    part(
      'offsetBytes',
      `${low + 5}:${low + 1}`,
      counting(32, offsetUnit).map((offset) => (offset % 2 ? _ : offset)),
    ),
    part('reg', `${low + 13}:${low + 6}`, counting(256)),
  ];
  return {
    own: [
      ...control,
      own('atomic', '32', BOOLEAN),
      own(
        'func',
        '45:43',
        counting(MAX_MATRIX_ROWS).map((row) => row + 1),
      ),
      fixed('a systolic depth of 8', '49:48', 3),
      fixed('B starts a register', '103:99', 0),
      fixed('reserved, breakpoint, saturation and condition bits', '95:92 34:33 30 7', 0),
    ],
    dst: [part('type', '39:36', SUM_TYPES), ...register(50)],
    srcs: [
      [part('type', '39 42:40', SUM_TYPES), ...register(66, ['arf', 'grf'])],
      [part('type', '39 90:88 87:86', FACTOR_TYPES), ...register(98).filter(({ name }) => name !== 'offsetBytes')],
      [part('type', '39 82:80 85:84', FACTOR_TYPES), ...register(114)],
    ],
    last: [],
  };
}
