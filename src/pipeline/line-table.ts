import type { ListingLine } from '../backend/generate-code.ts';
import type { LineTable } from '../kernel/debug-info.ts';
import type { SourcePosition } from '../support/errors.ts';

/** A row for each instruction. One that no line asked for goes with the one before it, and the first with `start`. */
export function lineTable(listing: ListingLine[], start: SourcePosition): LineTable {
  const files: string[] = [];
  let place = start;
  const rows = listing.map(({ offset, position }): LineTable['rows'][number] => {
    place = position ?? place;
    if (!files.includes(place.file)) files.push(place.file);
    return [offset, files.indexOf(place.file), place.line, place.column];
  });
  return { files, rows };
}
