/**
 * A thread's first instructions. Local ids, if the kernel asks for them, lie in the registers from `r1` on. After them
 * comes all of the cross-thread data where registers are pushed, and elsewhere only its first bytes.
 */

import { Cursor } from '../../backend/ir/builder.ts';
import { imm, type Operand, Program, part, retype, view } from '../../backend/ir/ir.ts';
import { dwordsOf } from '../../backend/ir/thread-values.ts';
import {
  loadedDwords,
  loadPayloadBlock,
  payloadStart,
  pushedDwords,
  threadIndexOperand,
} from '../../backend/select/payload-registers.ts';
import { localIdAxisBytes } from '../../launch/local-ids.ts';
import { alignUp } from '../../support/align-up.ts';

/** How the runtime is to bring the payload. */
export interface Arrival {
  readonly idBytes: number;
  readonly inlineBytes: number;
}

interface Received {
  readonly uniforms: Operand[];
  readonly localIds: Operand[];
  readonly preamble?: Program;
  readonly arrival: Arrival;
}

/** What the command that starts the threads has room for. */
const INLINE_BYTES = 32;
/** Older runtimes make wrong ids for a kernel that asks for fewer axes than its launch has. */
const AXES = 3;

/**
 * The hardware can make local ids only for some sizes. For the others the runtime puts them in memory, after the
 * cross-thread data, and starts the thread here. This code leaves the registers that the kernel reads as the hardware would have.
 */
function loadLocalIds(
  { target, simd }: Program,
  { idBytes, inlineBytes }: Arrival,
  skippedBytes: number,
  axisCount: number,
): Program {
  const { grfBytes, grfDwords, grfCount } = target;
  const program = new Program(target, simd);
  const at = new Cursor(program, program.blocks[0].insts);
  const start = part(program.fixedGrf(grfCount - 1));
  payloadStart(at, start);
  const index = at.scalar.mov(retype(view(start, { component: 2 }), 'uw'), threadIndexOperand(program)).dst;
  at.scalar.emit('mad', start, [start, index, imm(idBytes, 'uw')]);
  if (inlineBytes > 0) {
    at.channels(grfDwords).mov(dwordsOf(program.fixedGrf(1 + idBytes / grfBytes)), dwordsOf(program.fixedGrf(1)));
  }
  const axisBytes = idBytes / AXES;
  for (let firstAxis = 0; firstAxis < axisCount; firstAxis += 2) {
    const axes = Math.min(2, axisCount - firstAxis);
    const result = program.fixedGrf(1 + (firstAxis * axisBytes) / grfBytes, (axes * axisBytes) / grfBytes);
    const address = program.fixedGrf(grfCount - 2 - firstAxis);
    loadPayloadBlock(at, { start, offsetBytes: skippedBytes + firstAxis * axisBytes, address, result, asIntel: true });
  }
  return program;
}

/** `dwords` are those of the cross-thread data that the kernel reads. */
export function receivePayload(at: Cursor, dwords: number[], sizeBytes: number, localIdAxes: number): Received {
  const { program } = at;
  const { grfBytes, pushesRegisters } = program.target;
  const axisGrfs = localIdAxisBytes(program.simd, grfBytes) / grfBytes;
  const localIds = Array.from({ length: localIdAxes }, (_, axis) => {
    const ids = program.fixedGrf(1 + axis * axisGrfs, axisGrfs);
    at.scalar.emit('define', part(ids), []);
    return view(part(ids), { type: 'uw', strideBytes: 2 });
  });
  const idGrfs = localIdAxes > 0 ? AXES * axisGrfs : 0;
  const arrival = { idBytes: idGrfs * grfBytes, inlineBytes: pushesRegisters || sizeBytes === 0 ? 0 : INLINE_BYTES };
  // The runtime pushes each thread at least one register of its own, if only an empty one.
  if (pushesRegisters) return { uniforms: pushedDwords(at, 1 + Math.max(idGrfs, 1), dwords), localIds, arrival };

  const inlineDwords = INLINE_BYTES / 4;
  const uniforms = pushedDwords(
    at,
    1 + idGrfs,
    dwords.filter((dword) => dword < inlineDwords),
  );
  const inMemory = dwords.filter((dword) => dword >= inlineDwords).map((dword) => dword - inlineDwords);
  loadedDwords(at, inMemory, true).forEach((operand, dword) => {
    uniforms[inlineDwords + dword] = operand;
  });
  if (idGrfs === 0) return { uniforms, localIds, arrival };
  const skippedBytes = alignUp(sizeBytes, INLINE_BYTES) - arrival.inlineBytes;
  return { uniforms, localIds, arrival, preamble: loadLocalIds(program, arrival, skippedBytes, localIdAxes) };
}
