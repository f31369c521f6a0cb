/** The shared math unit. Its results are correctly rounded, unless a launch asks for errors such as the hardware's. */

import { MATH } from '../hardware/isa/opcodes.ts';
import { A, B, type Operation, RESULT } from './operations.ts';
import { scramble } from './random.ts';
import { bitsOfFloat } from './rounding.ts';

const FUNCTIONS: Record<number, (a: number, b: number) => number> = {
  [MATH.inv]: (a) => 1 / a,
  [MATH.log]: Math.log2,
  [MATH.exp]: (a) => 2 ** a,
  [MATH.sqrt]: Math.sqrt,
  [MATH.rsq]: (a) => 1 / Math.sqrt(a),
  [MATH.sin]: Math.sin,
  [MATH.cos]: Math.cos,
  [MATH.intdiv]: (a, b) => (b === 0 ? -1 : Math.trunc(a / b)),
  [MATH.intmod]: (a, b) => (b === 0 ? -1 : a % b),
};

type Move = (result: number, direction: number, input: number) => number;

/** Rounding adds the other half of a unit. It would add more past the next power of two, so the error ends there. */
function byUlps(count: number): Move {
  return (result, direction) => {
    const binade = 2 ** Math.floor(Math.log2(Math.abs(result)));
    return Math.sign(result) * Math.min(Math.abs(result) + direction * (count - 0.5) * binade * 2 ** -23, 2 * binade);
  };
}

function byAmount(error: number): Move {
  return (result, direction) => result + direction * error;
}

const [LOG_NEAR_ONE, LOG_ELSEWHERE] = [byAmount(2 ** -21), byUlps(3)];

/**
 * The hardware is at least this good: Intel's compiler meets OpenCL's limits with the bare `inv`, `rsq`, `exp` and
 * `sqrt`, and Mesa meets Vulkan's with the bare `log`, `sin` and `cos`.
 */
const LARGEST_ERRORS: Record<number, Move> = {
  [MATH.inv]: byUlps(1),
  [MATH.rsq]: byUlps(2),
  [MATH.exp]: byUlps(2),
  [MATH.sqrt]: byUlps(3),
  [MATH.log]: (result, direction, x) => (x >= 0.5 && x <= 2 ? LOG_NEAR_ONE : LOG_ELSEWHERE)(result, direction, x),
  [MATH.sin]: byAmount(2 ** -11),
  [MATH.cos]: byAmount(2 ** -11),
};

export const mathUnit: Operation = (count, { func }) => {
  const evaluate = FUNCTIONS[func];
  for (let i = 0; i < count; i++) RESULT[i] = evaluate(A[i], B[i]);
};

/** Moves each inexact result as far as it may be wrong, always the same way for the same input. */
export function addMathErrors(count: number, func: number): void {
  const move = LARGEST_ERRORS[func];
  if (!move) return;
  for (let i = 0; i < count; i++) {
    if (Math.fround(RESULT[i]) === RESULT[i] || !Number.isFinite(RESULT[i])) continue;
    RESULT[i] = move(RESULT[i], scramble(bitsOfFloat(A[i])) & 1 ? 1 : -1, A[i]);
  }
}
