/** What the tables of OpenCL.std instructions share. */

import type { AluOp } from '../../../nir/alu-ops.ts';
import type { Builder } from '../../../nir/builder.ts';
import type { Instr } from '../../../nir/instr.ts';

/** Reaches memory through the instruction's pointer operand. Vectors are packed: three components take three. */
export interface MemoryAccess {
  load(address: Instr, components: number, bitSize: number, alignBytes: number): Instr;
  store(address: Instr, value: Instr, alignBytes: number): void;
}

/** An instruction apart from its id operands. */
export interface OpenClCall {
  /** The result's type; zeros for void. */
  components: number;
  bitSize: number;
  /** The literal operands that follow the ids. */
  literals: number[];
  memory: MemoryAccess;
}

/** Builds an instruction from whole operands. Returns `null` for one without a result. */
export type Expansion = (b: Builder, args: Instr[], call: OpenClCall) => Instr | null;

/** Builds one component of a result from that component of each operand. */
export type Scalar = (b: Builder, ...args: Instr[]) => Instr;

/** A scalar among vector operands serves every component. */
export function mapComponents(b: Builder, args: Instr[], scalar: Scalar): Instr {
  const components = Math.max(...args.map((arg) => arg.components));
  return b.vec(Array.from({ length: components }, (_, i) => scalar(b, ...args.map((arg) => b.channel(arg, i)))));
}

export function componentwise(scalars: Record<string, Scalar>): Record<string, Expansion> {
  const expand =
    (scalar: Scalar): Expansion =>
    (b, args) =>
      mapComponents(b, args, scalar);
  return Object.fromEntries(Object.entries(scalars).map(([name, scalar]) => [name, expand(scalar)]));
}

export function op(name: AluOp): Scalar {
  return (b, ...args) => b.alu(name, ...args);
}

/** Runs `build` under strict IEEE rules: expansions test for NaN and count on each rounding. */
export function exactly<Result>(b: Builder, build: () => Result): Result {
  const { flags } = b;
  b.flags = 0;
  const result = build();
  b.flags = flags;
  return result;
}
