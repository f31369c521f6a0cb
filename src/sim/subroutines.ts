/** `call` and `ret`. A call leaves the place to return to in a register, beside the lanes that made it. */

import { footprintsOf } from '../hardware/isa/footprint.ts';
import { SimulationError } from './errors.ts';
import { predicateMask } from './flags.ts';
import { I32, placeOf } from './registers.ts';
import { Step, type Thread } from './thread.ts';

export class SubroutineStep extends Step {
  private readonly isCall = this.inst.opcode === 'call';
  private readonly linkDword = placeOf(this.isCall ? this.inst.dst : this.inst.srcs[0], 8, this.target) / 4;
  private readonly linkAccess = this.withFootprints(footprintsOf({ ...this.inst, execSize: 2 }, this.target));

  run(thread: Thread): void {
    const { inst, linkDword } = this;
    thread.scoreboard.issue(this.linkAccess, true);
    const selected = inst.execSize === 1 ? -(predicateMask(inst) & 1) : predicateMask(inst);
    const lanes = thread.activeLanes & selected;
    if (!this.isCall) {
      const caller = thread.leave(lanes);
      if (caller === undefined) return;
      if (I32[linkDword] !== caller) throw new SimulationError('it returns to where no call was made');
      thread.jump(caller);
    } else if (lanes !== 0) {
      I32[linkDword] = thread.next;
      I32[linkDword + 1] = lanes;
      thread.enter(lanes);
      thread.jump(inst.jip);
    }
  }
}
