import { concatBytes } from '../../support/concat-bytes.ts';
import { ARCHIVE_MAGIC } from './format.ts';

const PADDING = new Uint8Array(8);

function member(name: string, bytes: Uint8Array): Uint8Array[] {
  const fields: [string | number, number][] = [
    [`${name}/`, 16],
    [0, 12],
    [0, 6],
    [0, 6],
    [644, 8],
    [bytes.length, 10],
  ];
  const header = fields.map(([value, width]) => String(value).padEnd(width)).join('');
  return [new TextEncoder().encode(`${header}\`\n`), bytes];
}

/** An `ar` archive of files whose sizes are multiples of 8. A member before each keeps it aligned, as ELF needs. */
export function writeArchive(files: ReadonlyMap<string, Uint8Array>): Uint8Array {
  const members = [...files].flatMap(([name, bytes], i) => [...member(`pad_${i}`, PADDING), ...member(name, bytes)]);
  return concatBytes([new TextEncoder().encode(ARCHIVE_MAGIC), ...members]);
}
