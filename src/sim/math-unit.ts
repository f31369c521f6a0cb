/** The shared math unit. Its results are correctly rounded, unless a launch asks for errors such as the hardware's. */
import { MATH } from '../isa/opcodes.ts';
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
  [MATH.fdiv]: (a, b) => a / b,
  [MATH.pow]: (a, b) => Math.abs(a) ** b,
  [MATH.intdiv]: (a, b) => (b === 0 ? -1 : Math.trunc(a / b)),
  [MATH.intmod]: (a, b) => (b === 0 ? -1 : a % b),
};

/** Rounding adds the other half of a unit. */
const ulps = (count: number, result: number): number =>
  (count - 0.5) * 2 ** (Math.floor(Math.log2(Math.abs(result))) - 23);

/**
 * The hardware is at least this good: Intel's compiler meets OpenCL's limits with the bare `inv`, `rsq`, `exp` and
 * `sqrt`, and Mesa meets Vulkan's with the bare `log`, `sin` and `cos`.
 */
const LARGEST_ERRORS: Record<number, (result: number, input: number) => number> = {
  [MATH.inv]: (result) => ulps(1, result),
  [MATH.rsq]: (result) => ulps(2, result),
  [MATH.exp]: (result) => ulps(2, result),
  [MATH.sqrt]: (result) => ulps(3, result),
  [MATH.log]: (result, input) => (input >= 0.5 && input <= 2 ? 2 ** -21 : ulps(3, result)),
  [MATH.sin]: () => 2 ** -11,
  [MATH.cos]: () => 2 ** -11,
};

export const mathUnit: Operation = (count, { func }) => {
  const evaluate = FUNCTIONS[func];
  for (let i = 0; i < count; i++) RESULT[i] = evaluate(A[i], B[i]);
};

/** Moves each inexact result as far as it may be wrong, always the same way for the same input. */
export function addMathErrors(count: number, func: number): void {
  const largestError = LARGEST_ERRORS[func];
  if (!largestError) return;
  for (let i = 0; i < count; i++) {
    if (Math.fround(RESULT[i]) === RESULT[i] || !Number.isFinite(RESULT[i])) continue;
    RESULT[i] += largestError(RESULT[i], A[i]) * (scramble(bitsOfFloat(A[i])) & 1 ? 1 : -1);
  }
}
