/** The JavaScript for a load or a store of dwords in every lane: what `QuickAccess` does, with its loops spelled out. */

import { NOT_NULL } from '../messages/memory-message.ts';
import type { QuickAccess } from '../messages/quick-access.ts';

/** Beyond this, the time that V8 takes over the code is seldom won back. */
const MAX_DWORDS = 32;

/** `name` is that of `quick` in the generated code. `otherwise` runs where the lanes do not all lie in one region. */
export function messageSource(quick: QuickAccess, name: string, execSize: number, otherwise: string): string {
  const { space, surface, isStore, elementBytes, elements, addressAt, valuesAt, componentDwords } = quick;
  if (elementBytes !== 4 || execSize * elements > MAX_DWORDS) return otherwise;
  const isGlobal = space === 'global';
  const lanes = Array.from({ length: execSize }, (_, lane) => lane);
  const any = (term: (lane: number) => string): string => `(${lanes.map(term).join(' | ')})`;
  const low = (lane: number): string => `I32[${addressAt + (isGlobal ? 2 : 1) * lane}]`;
  const high = (lane: number): string => `I32[${addressAt + 2 * lane + 1}]`;
  const base = isGlobal ? 'region.startLow' : surface === undefined ? `${low(0)} & ${NOT_NULL}` : '0';
  // Pointers that agree in their upper 33 bits are too close for the difference of their low dwords to wrap.
  const areFar = `${any((lane) => `${high(lane)} ^ ${high(0)}`)} !== 0 || ${any((lane) => `${low(lane)} ^ ${low(0)}`)} < 0`;
  const moves = lanes.flatMap((lane) =>
    Array.from({ length: elements }, (_, element) => {
      const places = [`I32[${valuesAt + element * componentDwords + lane}]`, `dwords[(o${lane} >> 2) + ${element}]`];
      return `${(isStore ? places.reverse() : places).join(' = ')};`;
    }),
  );
  return `done: {
    slow: {
      const region = ${name}.regionOfLane(thread, 0, -1);
      if (region === undefined${isGlobal ? ` || ${areFar}` : ''}) break slow;
      const { dwords } = region, base = ${base}, last = region.quickSize - ${4 * elements};
      const ${lanes.map((lane) => `o${lane} = ${low(lane)} - base | 0`).join(', ')};
      if (${any((lane) => `o${lane}`)} & ${(1 << 31) | 3} || ${any((lane) => `last - o${lane}`)} < 0) break slow;
      ${moves.join(' ')}
      break done;
    }
    ${otherwise}
  }`;
}
