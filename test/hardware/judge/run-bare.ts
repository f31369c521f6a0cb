// Runs a few instructions as one thread, with no ABI around them.

import { insertScoreboard } from '../../../src/backend/emit/insert-scoreboard.ts';
import { encode } from '../../../src/hardware/isa/encode.ts';
import { grf, nullRegister } from '../../../src/hardware/isa/operand.ts';
import { describeMessage } from '../../../src/hardware/messages/descriptors.ts';
import { U8 } from '../../../src/sim/registers.ts';
import { runWalkers } from '../../../src/sim/scheduler.ts';
import { alu } from '../isa/assembly.ts';

export const RESULT_GRF = 13;
const NO_BYTES = new Uint8Array(0);
const NO_HEAPS = { bindingTable: 0, surfaceStates: 0, bindlessSurfaceStates: 0, samplerTable: 0, dynamicState: 0 };

function codeOf(body, target) {
  const { send } = describeMessage({ kind: 'end' }, 1, target);
  const end = alu('send', 1, nullRegister(), [grf(127), nullRegister()], { send, noMask: true });
  const emitted = structuredClone([...body, end]).map((instruction) => ({ instruction, hiddenReads: null }));
  const serialized = insertScoreboard(emitted, target, true).map(({ instruction }) => instruction);
  return encode(serialized, target).code;
}

/**
 * `registers` has typed arrays by the number of the register where each starts; the others are zero. `memory` is one
 * allocation. Returns the bytes of the registers from `RESULT_GRF` on.
 */
export function runBare(body, target, registers, lanes, memory = undefined) {
  const { grfBytes, grfCount } = target;
  const file = new Uint8Array(grfCount * grfBytes);
  for (const [reg, values] of Object.entries(registers)) file.set(new Uint8Array(values.buffer), reg * grfBytes);
  const walker = {
    ...{ code: codeOf(body, target), entry: 0, simd: 16, threadsPerGroup: 1, lastThreadMask: 2 ** lanes - 1 },
    ...{ firstGroup: [0, 0, 0], endGroup: [1, 1, 1], sharedBytes: 0, hasBarrier: false, heaps: NO_HEAPS },
    threadRegisters: () => file.subarray(grfBytes),
    indirectData: { offset: 0, bytes: NO_BYTES },
    scratch: { bytesPerThread: 0, bytes: NO_BYTES, pointer: 0 },
  };
  runWalkers(target, [walker], { find: () => memory });
  return U8.slice(RESULT_GRF * grfBytes, grfCount * grfBytes).buffer;
}
