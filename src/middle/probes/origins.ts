/**
 * Follows unset values through arithmetic, after MemorySanitizer (Stepanov and Serebryany, 2015), but by the scalar and
 * not by the bit. Beside each scalar that may be unset, the code computes its origin; see kernel/probes.ts.
 */

import type { Builder } from '../../nir/builder.ts';
import type { Instr } from '../../nir/instr.ts';
import type { IntrinsicOp } from '../../nir/intrinsics.ts';
import type { NirFunction } from '../../nir/shader.ts';
import { forEachBlock, forEachInstr } from '../../nir/walk.ts';
import { markOf } from './marks.ts';

/** The host has set all of global memory, and storing an unset value there counts as using it. */
export const mayLoadUnset = ({ info, attrs }: Instr): boolean =>
  (info.access === 'load' || info.access === 'blockLoad') &&
  info.space === 'pointer' &&
  attrs.mode !== 'mem_global' &&
  attrs.mode !== 'mem_constant';

/** Its result is unset where its sources are. Any other instruction uses them. */
export const passesUnsetOn = (instr: Instr): boolean =>
  instr.info.behaviour === 'pure' || instr.info.behaviour === 'convergent' || markOf(instr) === 'library';

function analyzeDoubtful(fn: NirFunction): Set<Instr> {
  const doubtful = new Set<Instr>();
  for (let count = -1; count < doubtful.size; ) {
    count = doubtful.size;
    forEachInstr(fn.body, (instr) => {
      const inherits = passesUnsetOn(instr) && instr.srcs.some((src) => doubtful.has(src));
      if (inherits || mayLoadUnset(instr) || markOf(instr) === 'unset') doubtful.add(instr);
    });
  }
  return doubtful;
}

const LANE_MOVES = ['shuffle', 'shuffle_xor', 'shuffle_up', 'shuffle_down', 'read_invocation', 'read_first_invocation'];
const SCANS = ['inclusive_scan', 'exclusive_scan'];

/** The operand that decides the result alone. */
const ABSORBING: Partial<Record<string, number>> = { iand: 0, ior: -1 };

export class Origins {
  private readonly fn: NirFunction;
  private readonly none: Instr;
  /** One for each component. */
  private readonly origins = new Map<Instr, Instr[]>();
  private readonly phis: Instr[] = [];

  constructor(fn: NirFunction) {
    this.fn = fn;
    this.none = fn.constant(0, 32);
    const doubtful = analyzeDoubtful(fn);
    forEachBlock(fn.body, (block) => {
      for (const phi of block.phis.filter((each) => doubtful.has(each))) {
        block.phis.push(fn.create('phi', [], 32));
        this.origins.set(phi, block.phis.slice(-1));
        this.phis.push(phi);
      }
    });
  }

  of(value: Instr): Instr[] {
    return this.origins.get(value) ?? new Array(value.components).fill(this.none);
  }

  set(value: Instr, origins: Instr[]): void {
    if (origins.some((origin) => origin !== this.none)) this.origins.set(value, origins);
  }

  /** The origin of any unset component of the values. Undefined if all are always set. */
  ofAny(b: Builder, values: Instr[]): Instr | undefined {
    const origin = this.join(
      b,
      values.flatMap((value) => this.of(value)),
    );
    return origin === this.none ? undefined : origin;
  }

  /** For an instruction that passes unset values on. Its sources must have been seen. */
  propagate(b: Builder, instr: Instr): void {
    if (instr.srcs.some((src) => this.origins.has(src))) this.set(instr, this.compute(b, instr));
  }

  /** Call it once every instruction has been seen. */
  finishPhis(): void {
    for (const phi of this.phis) this.of(phi)[0].srcs = phi.srcs.map((src) => this.of(src)[0]);
  }

  private join(b: Builder, origins: Instr[]): Instr {
    const possible = [...new Set(origins)].filter((origin) => origin !== this.none);
    return possible.length === 0 ? this.none : possible.reduce((all, origin) => b.alu('umax', all, origin));
  }

  private compute(b: Builder, instr: Instr): Instr[] {
    const { op, srcs, attrs, components } = instr;
    const origins = srcs.map((src) => this.of(src));
    if (op === 'vec') return origins.flat();
    if (op === 'mov') return [origins[0][attrs.component ?? 0]];
    if (op === 'bcsel') return [this.join(b, [origins[0][0], b.alu('bcsel', srcs[0], origins[1][0], origins[2][0])])];
    if (markOf(instr) === 'library')
      return origins[0].map((_, i) =>
        this.join(
          b,
          origins.map((each) => each[i]),
        ),
      );
    const any = this.join(b, origins.flat());
    if (op in ABSORBING) return [b.alu('bcsel', this.isAbsorbed(b, instr), 0, any)];
    return new Array(components).fill(instr.info.behaviour === 'convergent' ? this.acrossLanes(b, instr, any) : any);
  }

  private isAbsorbed(b: Builder, { op, srcs, bitSize }: Instr): Instr {
    const absorbing = this.fn.constant(ABSORBING[op]!, bitSize);
    const [first, second] = srcs.map((src) =>
      b.alu(
        'iand',
        b.alu('ieq', this.of(src)[0], 0),
        bitSize > 1 ? b.alu('ieq', src, absorbing) : absorbing.low ? src : b.alu('inot', src),
      ),
    );
    return b.alu('ior', first, second);
  }

  private acrossLanes(b: Builder, { op, srcs: [value, ...lanes] }: Instr, any: Instr): Instr {
    const combine = (how: string): Instr => b.intrinsic(how as IntrinsicOp, [any], { reductionOp: 'umax' }, 32);
    if (!LANE_MOVES.includes(op)) return combine(SCANS.includes(op) ? op : 'reduce');
    const moved = b.intrinsic(op as IntrinsicOp, [this.of(value)[0], ...lanes], undefined, 32);
    // What comes from a disabled lane is junk, and no origin.
    return this.join(b, [b.alu('umin', moved, combine('reduce')), ...lanes.flatMap((lane) => this.of(lane))]);
  }
}
