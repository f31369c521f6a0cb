/** Arithmetic on floats and halves. */

import { MATH } from '../../hardware/isa/opcodes.ts';
import type { Instr } from '../../nir/instr.ts';
import type { Builder } from '../ir/builder.ts';
import { type Inst, type MachineOp, negated } from '../ir/ir.ts';
import type { Rule, Rules, Selector } from './selector.ts';
import { floatOrUpperHalf, floatSource, floatType } from './sources.ts';

type Arithmetic = (s: Selector, b: Builder, instr: Instr) => Inst;

function binary(op: MachineOp, negatesSecond = false): Arithmetic {
  return (s, b, instr) => {
    const [x, y] = instr.srcs.map((src) => floatOrUpperHalf(s, src));
    return b.binaryTo(op, b.temp(floatType(instr)), x, negatesSecond ? negated(y) : y);
  };
}

function extreme(condition: 'l' | 'ge'): Arithmetic {
  return (s, b, instr) =>
    b.extreme(condition, b.temp(floatType(instr)), floatSource(s, instr.srcs[0]), floatSource(s, instr.srcs[1]));
}

/** Each is one instruction, which can also clamp its result. */
const ARITHMETIC: Record<string, Arithmetic> = {
  fadd: binary('add'),
  fsub: binary('add', true),
  fmul: binary('mul'),
  fmin: extreme('l'),
  fmax: extreme('ge'),
  ffma(s, b, instr) {
    const [x, y, addend] = instr.srcs.map((src) => floatSource(s, src));
    return b.ternary('mad', floatType(instr), addend, x, y);
  },
};

/** These units have no form for halves that runs 16 lanes, and a float holds every half. */
function viaFloat(op: MachineOp, func = 0): Rule {
  return (s, b, instr) => {
    const src = floatSource(s, instr.srcs[0]);
    const inst = b.unary(op, 'f', src.type === 'f' ? src : b.copy(src, 'f'));
    inst.func = func;
    return src.type === 'f' ? inst.dst : b.copy(inst.dst, 'hf');
  };
}

const modified: Rule = (s, b, instr) => b.copy(floatSource(s, instr), floatType(instr));

export const FLOAT_RULES: Rules = {
  ...Object.fromEntries(
    Object.entries(ARITHMETIC).map(([op, emit]): [string, Rule] => [op, (s, b, instr) => emit(s, b, instr).dst]),
  ),
  fneg: modified,
  fabs: modified,
  fsat(s, b, { srcs: [src] }) {
    const folds = src.op in ARITHMETIC && s.isFoldable(src);
    const inst = folds ? ARITHMETIC[src.op](s, b, src) : b.mov(b.temp(floatType(src)), floatSource(s, src));
    inst.saturate = true;
    return inst.dst;
  },
  ffloor: viaFloat('rndd'),
  fceil: viaFloat('rndu'),
  ftrunc: viaFloat('rndz'),
  fround_even: viaFloat('rnde'),
  ffract: viaFloat('frc'),
  frcp: viaFloat('math', MATH.inv),
  frsq: viaFloat('math', MATH.rsq),
  fsqrt: viaFloat('math', MATH.sqrt),
  fexp2: viaFloat('math', MATH.exp),
  flog2: viaFloat('math', MATH.log),
  fsin: viaFloat('math', MATH.sin),
  fcos: viaFloat('math', MATH.cos),
};
