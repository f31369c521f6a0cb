import type { Kernel } from './kernel.ts';
import type { Probes } from './probes.ts';
import type { ZebinKernel } from './zebin-kernel.ts';

/** What `debug` adds to a kernel, for one platform. Only the simulator reads it, and its form may change. */
export interface DebugInfo {
  readonly lines: LineTable;
  /** Or why there is none: some sources can be compiled only once the optimiser has been at them. */
  readonly checked: CheckedBuild | string;
}

/** Where machine code comes from. A row lasts until the next one. */
export interface LineTable {
  /** From the folder of the first source. */
  readonly files: string[];
  readonly rows: [offset: number, file: number, line: number, column: number][];
}

/** The kernel compiled a second time: as it is written, and with probes. It can run only on the simulator. */
export interface CheckedBuild extends Probes {
  readonly kernel: Kernel | ZebinKernel;
  readonly lines: LineTable;
}
