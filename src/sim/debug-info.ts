import type { AnyKernel } from '../abi/executable-of.ts';
import type { DebugInfo, LineTable } from '../kernel/debug-info.ts';
import { checkFields, isCount, isListOf } from '../launch/check-fields.ts';
import type { SourcePosition } from '../support/errors.ts';

function isLineTable(table: LineTable | undefined): boolean {
  if (!table || !isListOf(table.files, (file) => typeof file === 'string')) return false;
  return isListOf(table.rows, (row) => isListOf(row, (field) => isCount(field)) && row[1] < table.files.length);
}

export function debugInfoOf({ debug }: AnyKernel, platform: string): DebugInfo | undefined {
  const info = debug?.[platform];
  if (info) checkFields({ debug: isLineTable(info.lines) });
  return info;
}

export function positionAt({ files, rows }: LineTable, offset: number): SourcePosition | undefined {
  const row = rows.findLast(([start]) => start <= offset);
  return row && { file: files[row[1]], line: row[2], column: row[3] };
}
