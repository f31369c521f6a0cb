/** Users' text and bytes as C, from which they cannot break out. */

const BYTES_PER_LINE = 16;

/** Any name as the tail of a C identifier. SPIR-V puts no limit on a kernel's name, nor a file system on a file's. */
export function identifierPart(name: string): string {
  return name.replace(/\W/gu, (char) => ('-. '.includes(char) ? '_' : `_x${char.codePointAt(0)!.toString(16)}`));
}

/** The lines of an array's initialiser. */
export function byteLines(bytes: Uint8Array): string[] {
  const lines: string[] = [];
  for (let at = 0; at < bytes.length; at += BYTES_PER_LINE) {
    const row = Array.from(
      bytes.subarray(at, at + BYTES_PER_LINE),
      (byte) => `0x${byte.toString(16).padStart(2, '0')},`,
    );
    lines.push(`    ${row.join(' ')}`);
  }
  return lines;
}
