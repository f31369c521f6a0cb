import { element } from '../dom.ts';
import { holdsPackedPixel, isFloat } from '../launch/columns.ts';
import type { Memory } from '../launch/read-launch.ts';
import { lengthOf, rangeOf, seriesOf } from './series.ts';

/** The longest side that every browser's canvas can have. */
const LONGEST_SIDE = 16384;

/** Gives red, green or blue, from 0 to 255. A scalar is grey, over the range that the values have. */
function channelsOf(memory: Memory): (index: number, channel: number) => number {
  if (holdsPackedPixel(memory.element)) return (index, channel) => memory.bytes[4 * index + channel];
  const series = seriesOf(memory);
  const [least, most] = rangeOf(series.slice(0, 3));
  if (series.length === 1) return (index) => (255 * (series[0][index] - least)) / (most - least || 1);
  const white = Math.max(most, isFloat(memory.element.columns[0].scalar) ? 1 : 255);
  return (index, channel) => (255 * (series[channel]?.[index] ?? 0)) / white;
}

/** Alpha is left out: a kernel that never sets it would show nothing. */
export function picture(memory: Memory): Node {
  const length = lengthOf(memory);
  const [width, height] = [memory.width, Math.ceil(length / memory.width)];
  if (Math.max(width, height) > LONGEST_SIDE) return element('p', {}, `${width} × ${height} is too large to draw.`);
  const image = new ImageData(width, height);
  const channelAt = channelsOf(memory);
  for (let at = 0; at < 4 * length; at++) image.data[at] = at % 4 === 3 ? 255 : channelAt(at >> 2, at % 4);
  const canvas = element('canvas', { width, height, className: 'picture', ariaLabel: `${memory.name} as a picture` });
  canvas.getContext('2d')!.putImageData(image, 0, 0);
  return canvas;
}
