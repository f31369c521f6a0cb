/** Builds small kernels from instructions, for Gfx12.5 unless told otherwise. */

import { encode } from '../../src/hardware/isa/encode.ts';
import { instruction } from '../../src/hardware/isa/instruction.ts';
import { SYNC } from '../../src/hardware/isa/opcodes.ts';
import { grf, immediate, nullRegister, SCALAR } from '../../src/hardware/isa/operand.ts';
import { describeMessage } from '../../src/hardware/messages/descriptors.ts';
import { targetFor } from '../../src/hardware/targets.ts';
import { dispatch } from '../../src/sim/dispatch.ts';
import { alu, token, wait } from '../hardware/isa/assembly.ts';

export const DG2 = targetFor('dg2');
export const NO_MASK = { noMask: true };
export const sync = (func, fields) => instruction('sync', 1, { func, noMask: true, ...fields });

export function send(message, execSize, dst, src0, src1 = nullRegister(), fields = {}, target = DG2) {
  const { send } = describeMessage(message, execSize, target);
  return instruction('send', execSize, { dst, srcs: [src0, src1], send, swsb: token(0), ...fields });
}

/** Waits for everything before it. */
const SETTLE = [sync(SYNC.allwr, { swsb: wait(1, 'all') })];

/** Puts a full wait before each instruction. Branch targets are indices into `body`, which will start at `base`. */
export function serialized(body, base = 0) {
  const moved = (index) => (index < 0 ? index : base + 2 * index);
  const targets = ({ opcode, jip, uip }) => ({
    jip: moved(jip) + Number(opcode === 'break' && body[jip].opcode === 'while'),
    uip: moved(uip) + Number(opcode === 'break'),
  });
  return body.flatMap((inst) => [...SETTLE, { ...inst, ...targets(inst) }]);
}

export function kernelOf(instructions, { platform = 'dg2', ...progData } = {}) {
  const target = targetFor(platform);
  const ending = [
    alu('mov', 8, grf(127), [grf(0)], NO_MASK),
    send(
      { kind: 'end' },
      8,
      nullRegister(),
      grf(127),
      undefined,
      { noMask: true, swsb: { ...token(15), distance: 1 } },
      target,
    ),
  ];
  const { code } = encode([...instructions, ...ending], target);
  const block = (regs) => ({ dwords: 8 * regs, regs, size: 32 * regs });
  return {
    platform,
    code,
    relocs: [],
    argsSize: 8,
    args: [{ offset: 0, size: 8 }],
    progData: {
      ...{ nrParams: 16, totalScratch: 0, totalShared: 0, programSize: code.length, constDataSize: 0 },
      ...{ constDataOffset: 0, localSize: [0, 0, 0], progOffset: [0, 0, 0], progMask: 1, progSpilled: 0 },
      push: { crossThread: block(2), perThread: block(0) },
      ...progData,
    },
  };
}

const block = (kind, space, count) => ({ kind, space, form: 'block', elementBytes: 4, count });

/** Leaves the buffer's address in g2, its four registers of data in g10 to g13, and the lane numbers in g3. */
export const PROLOGUE = [
  alu('and', 1, grf(4), [grf(0, 'ud', 0, SCALAR), immediate('ud', ~63)], NO_MASK),
  send(block('load', 'state', 16), 1, grf(1), grf(4), undefined, NO_MASK),
  send(block('load', 'global', 32), 1, grf(10), grf(2), undefined, NO_MASK),
  alu('mov', 8, grf(4, 'uw'), [immediate('uv', 0x76543210)], NO_MASK),
  alu('mov', 8, grf(3), [grf(4, 'uw')], NO_MASK),
];

/** Runs `body` with `inputs` in g10, g11 and g12, and returns the first channels of g13. */
export function evaluate(body, inputs, { Result = Int32Array, progData, ...launch } = {}) {
  const data = new Uint8Array(128);
  for (const [i, input] of inputs.entries()) data.set(new Uint8Array(input.buffer), 32 * i);
  const head = serialized(PROLOGUE);
  const store = send(block('store', 'global', 32), 1, nullRegister(), grf(2), grf(10), NO_MASK);
  const kernel = kernelOf([...head, ...serialized([...body, store], head.length)], progData);
  dispatch(kernel, { global: [8], args: [{ buffer: data }], ...launch });
  return [...new Result(data.buffer, 96, inputs[0].length)];
}
