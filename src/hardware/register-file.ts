import { ARF } from './isa/operand.ts';

/** The registers of one thread. */
export interface RegisterFile {
  readonly grfBytes: number;
  /** Also the channels that a pipe runs in one pass, and the integers that the accumulator holds. */
  readonly grfDwords: number;
  readonly grfCount: number;
  /** An instruction names its flag by the word: `f0.0`, `f0.1`, `f1.0` and so on. */
  readonly flagWords: number;
  /** The bytes of each architecture register, from its start to the end of its kind. */
  readonly arfBytes: ReadonlyMap<number, number>;
}

export function registerFile(grfBytes: number, grfCount: number, flagCount: number): RegisterFile {
  const arfBytes = new Map<number, number>([
    [ARF.address, 32],
    [ARF.acc, 2 * grfBytes],
    [ARF.acc + 1, grfBytes],
    [ARF.mask, 4],
    [ARF.state, 16],
    [ARF.control, 12],
    [ARF.message, 4],
    [ARF.timestamp, 20],
  ]);
  for (let flag = 0; flag < flagCount; flag++) arfBytes.set(ARF.flag + flag, 4);
  return { grfBytes, grfDwords: grfBytes / 4, grfCount, flagWords: 2 * flagCount, arfBytes };
}
