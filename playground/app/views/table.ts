import { element } from '../dom.ts';
import { type Column, read, type Scalar, type Value } from '../launch/columns.ts';
import type { Memory } from '../launch/read-launch.ts';
import { lengthOf } from './series.ts';

const PAGE_ROWS = 256;

/** A float gets the fewest digits that read back as it. */
function format(value: Value, scalar: Scalar): string {
  if (scalar !== 'float') return String(value);
  const roundings = [6, 7, 8, 9].map((digits) => Number(Number(value).toPrecision(digits)));
  return String(roundings.find((rounded) => Math.fround(rounded) === value) ?? value);
}

/** A row for each element, and a column for each field, a page at a time. */
export function table(memory: Memory): Node {
  const {
    name,
    bytes,
    element: { columns, bytes: step },
  } = memory;
  const view = new DataView(bytes.buffer);
  const cell = (index: number, { scalar, offsets }: Column): HTMLElement =>
    element('td', {}, offsets.map((offset) => format(read(view, index * step + offset, scalar), scalar)).join(', '));
  const row = (index: number): HTMLElement =>
    element('tr', {}, element('th', {}, String(index)), ...columns.map((column) => cell(index, column)));

  const body = element('tbody', {});
  const showFrom = (first: number): void =>
    body.replaceChildren(
      ...Array.from({ length: Math.min(PAGE_ROWS, lengthOf(memory) - first) }, (_, i) => row(first + i)),
    );
  const start = element('input', {
    type: 'number',
    min: '0',
    max: String(lengthOf(memory) - 1),
    value: '0',
    ariaLabel: 'first index',
  });
  start.oninput = () => start.validity.valid && showFrom(Number(start.value));
  showFrom(0);

  const index = element('th', {}, ...(lengthOf(memory) > PAGE_ROWS ? ['from ', start] : ['index']));
  const head = element('tr', {}, index, ...columns.map(({ path }) => element('th', {}, name + path)));
  return element('table', {}, element('thead', {}, head), body);
}
