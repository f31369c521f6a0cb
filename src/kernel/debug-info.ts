/** What `debug` adds to a kernel, for one platform. Only the simulator reads it, and its form may change. */
export interface DebugInfo {
  readonly lines: LineTable;
}

/** Where machine code comes from. A row lasts until the next one. */
export interface LineTable {
  /** From the folder of the first source. */
  readonly files: string[];
  readonly rows: [offset: number, file: number, line: number, column: number][];
}
