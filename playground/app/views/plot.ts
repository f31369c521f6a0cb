import { element } from '../dom.ts';
import type { Memory } from '../launch/read-launch.ts';
import { lengthOf, rangeOf, seriesOf } from './series.ts';

const [WIDTH, HEIGHT, MARGIN] = [880, 560, 40];
const COLORS = ['#5cb8ff', '#ffb86b', '#9ee0a5', '#d2a8ff'];

/** Values over their index, with a line for each component. */
export function plot(memory: Memory): Node {
  const series = seriesOf(memory);
  const [least, most] = rangeOf(series);
  const last = lengthOf(memory) - 1;
  const [low, high] = [least, most].map((value) => String(Number(value.toPrecision(6))));
  const ariaLabel = `${memory.name} as a plot, from ${low} to ${high}`;
  const canvas = element('canvas', { width: WIDTH, height: HEIGHT, ariaLabel });
  const context = canvas.getContext('2d')!;
  const xOf = (index: number): number => (WIDTH * index) / (last || 1);
  const yOf = (value: number): number =>
    HEIGHT - MARGIN - ((HEIGHT - 2 * MARGIN) * (value - least)) / (most - least || 1);

  Object.assign(context, { font: '22px system-ui', fillStyle: '#8794a6', lineWidth: 3, lineJoin: 'round' });
  for (const y of [MARGIN, HEIGHT - MARGIN]) context.fillRect(0, y, WIDTH, 1);
  context.fillText(high, 0, MARGIN - 10);
  context.fillText(low, 0, HEIGHT - 10);
  context.textAlign = 'right';
  context.fillText(`index ${last}`, WIDTH, HEIGHT - 10);
  for (const [i, values] of series.entries()) {
    context.strokeStyle = COLORS[i];
    context.beginPath();
    // More points than the canvas has pixels would only be slow.
    const step = Math.ceil(values.length / (8 * WIDTH));
    for (let index = 0; index <= last; index += step) context.lineTo(xOf(index), yOf(values[index]));
    if (last === 0) context.lineTo(WIDTH, yOf(values[0]));
    context.stroke();
  }
  return canvas;
}
