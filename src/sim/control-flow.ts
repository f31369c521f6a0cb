/**
 * Branches and `sync`. As in the hardware, a lane that leaves the thread's path waits at the instruction that it
 * branched to, and the thread itself jumps only when no lane is left on its path.
 */

import { SYNC } from '../hardware/isa/opcodes.ts';
import { SimulationError } from './errors.ts';
import { predicateMask } from './flags.ts';
import { Step, type Thread } from './thread.ts';

/** Fused threads share an instruction pointer, so one may run a block with no lane enabled (Wa_1407528679). */
function isDraggedAlong(thread: Thread): boolean {
  const { target, random } = thread.group;
  thread.scoreboard.isShotDown ||= target.errata.runsDisabledBlocks && random?.(2) === 0;
  return thread.scoreboard.isShotDown;
}

export class BranchStep extends Step {
  run(thread: Thread): void {
    const { opcode, jip, uip, accWrite: isBackward } = this.inst;
    thread.scoreboard.issue(this.access, true);
    const taking = this.takingLanes(thread);
    const staying = thread.activeLanes & ~taking;
    if (opcode === 'jmpi') {
      if (predicateMask(this.inst) & 1) thread.jump(jip);
    } else if (opcode === 'while' || (opcode === 'goto' && isBackward)) {
      if (taking === 0) return;
      thread.park(staying, thread.next);
      thread.jump(opcode === 'while' ? jip : uip);
    } else {
      if (opcode === 'if') thread.park(staying, jip);
      // A break names its loop's `while`, and its lanes wait just after that.
      else if (uip >= 0) thread.park(taking, opcode === 'break' ? uip + 1 : uip);
      if (thread.activeLanes !== 0 || thread.rejoinAt === thread.next) return;
      if (!((opcode === 'if' || opcode === 'else') && isDraggedAlong(thread))) thread.jump(jip);
    }
  }

  private takingLanes({ activeLanes, group }: Thread): number {
    const { execSize, channelOffset } = this.inst;
    if (execSize === 1) return predicateMask(this.inst) & 1 ? activeLanes : 0;
    if (execSize < group.simd || channelOffset > 0) throw new SimulationError('a branch must cover every lane');
    return activeLanes & predicateMask(this.inst);
  }
}

export class SyncStep extends Step {
  run(thread: Thread): void {
    thread.scoreboard.issue(this.access, true);
    // A thread that is only dragged along has signalled no barrier.
    if (this.inst.func === SYNC.bar && thread.activeLanes !== 0) thread.status = 'atBarrier';
  }
}
