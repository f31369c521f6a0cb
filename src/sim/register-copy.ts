import type { Target } from '../hardware/targets.ts';
import { junkBytes } from './random.ts';
import { PLACE, U8 } from './registers.ts';

const JUNK = junkBytes(PLACE.null);
const ARCHITECTURE = U8.subarray(PLACE.address, PLACE.null);

/** The registers of a thread that is not running. Copying them is much of a short thread's time, so it copies little. */
export class RegisterCopy {
  private readonly liveGeneral: Uint8Array;
  private readonly junk: Uint8Array | undefined;
  private readonly general: Uint8Array;
  private readonly architecture: Uint8Array;

  /** `bytes` are laid out as the live ones are. Past `generalBytes`, the general registers are junk. */
  constructor({ grfBytes, grfCount }: Target, bytes: Uint8Array = JUNK, generalBytes: number = grfBytes * grfCount) {
    this.liveGeneral = U8.subarray(0, grfBytes * grfCount);
    this.junk = generalBytes < this.liveGeneral.length ? JUNK.subarray(0, this.liveGeneral.length) : undefined;
    this.general = bytes.slice(0, generalBytes);
    this.architecture = bytes.slice(PLACE.address, PLACE.null);
  }

  /** What registers hold before anything is written to them. */
  static junk(): Uint8Array {
    return JUNK.slice();
  }

  /** Only for a copy of all the general registers. */
  save(): void {
    this.general.set(this.liveGeneral);
    this.architecture.set(ARCHITECTURE);
  }

  restore(): void {
    if (this.junk) U8.set(this.junk);
    U8.set(this.general);
    ARCHITECTURE.set(this.architecture);
  }
}
