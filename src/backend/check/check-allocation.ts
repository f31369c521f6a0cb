/**
 * Proves that each instruction still reads the values that it read before registers, flags and spill slots were
 * assigned, in the manner of regalloc2's checker. It uses no liveness, and nothing else of the allocator's.
 *
 * It follows the paths of a lane. While the lane waits for the thread to run the other side of a branch or the rest of
 * a loop, it loses every cell that is written there, unless only that lane itself would have written it.
 */

import type { If, Loop, Node, Program } from '../ir/ir.ts';
import { type Contents, Follower } from './follow-values.ts';
import { NO_LANE, type Original } from './original.ts';

/** Who writes each cell in a part of the program: one lane, `SEVERAL_LANES`, or `NO_LANE` for an unmasked write. */
type Writes = Map<number, number>;

const SEVERAL_LANES = -2;

function addWrite(writes: Writes, cell: number, lane: number): void {
  const known = writes.get(cell);
  if (known !== lane && known !== NO_LANE)
    writes.set(cell, known === undefined || lane === NO_LANE ? lane : SEVERAL_LANES);
}

/** Keeps in `into` what both hold, and says whether that is less than it had. */
function meet(into: Contents, other: Contents): boolean {
  let lost = false;
  for (let cell = 0; cell < into.length; cell++) {
    if (into[cell] === null || into[cell] === other[cell]) continue;
    into[cell] = null;
    lost = true;
  }
  return lost;
}

/** Null stands for a place that no lane reaches. */
function join(a: Contents | null, b: Contents | null): Contents | null {
  if (a && b) meet(a, b);
  return a ?? b;
}

class Checker {
  private readonly program: Program;
  private readonly follower: Follower;
  /** Kept from one visit of a loop to the next, so that nested loops do not multiply their rounds. */
  private readonly loopStarts = new Map<Loop, Contents>();
  private afterLoop: Contents | null = null;

  constructor(program: Program, follower: Follower) {
    this.program = program;
    this.follower = follower;
  }

  list(list: Node[], start: Contents, writes: Writes): Contents | null {
    let contents: Contents | null = start;
    for (const node of list) {
      if (!contents) break;
      if (node.kind === 'if') contents = this.branch(node, contents, writes);
      else if (node.kind === 'loop') contents = this.loop(node, contents, writes);
      else {
        this.follower.run(node, contents, (cell, lane) => addWrite(writes, cell, lane));
        if (!node.breaks) continue;
        this.afterLoop = join(this.afterLoop, contents);
        contents = null;
      }
    }
    return contents;
  }

  /** Lets a lane wait while the thread makes `writes`, which are also among `outer`. */
  private wait(contents: Contents | null, { divergent }: If | Loop, writes: Writes, outer: Writes): void {
    const runsWithoutLanes = this.program.target.errata.runsDisabledBlocks;
    for (const [cell, lane] of writes) {
      addWrite(outer, cell, lane);
      const isLost = lane === NO_LANE ? divergent || runsWithoutLanes : divergent && lane !== contents?.[cell]?.lane;
      if (contents && isLost) contents[cell] = null;
    }
  }

  private branch(node: If, contents: Contents, writes: Writes): Contents | null {
    const [thenWrites, elseWrites]: Writes[] = [new Map(), new Map()];
    const afterThen = this.list(node.thenList, contents.slice(), thenWrites);
    this.wait(contents, node, thenWrites, writes);
    const afterElse = this.list(node.elseList, contents, elseWrites);
    this.wait(afterThen, node, elseWrites, writes);
    return join(afterThen, afterElse);
  }

  private loop(node: Loop, contents: Contents, writes: Writes): Contents | null {
    const outer = this.afterLoop;
    const inner: Writes = new Map();
    const start = join(contents, this.loopStarts.get(node) ?? null)!;
    this.loopStarts.set(node, start);
    let end: Contents | null;
    do {
      this.afterLoop = null;
      end = this.list(node.body, start.slice(), inner);
    } while (end && meet(start, end));
    const after = this.afterLoop;
    this.afterLoop = outer;
    this.wait(after, node, inner, writes);
    return after;
  }
}

/** Throws an `InternalError` that names the first instruction which may read a wrong value. */
export function checkAllocation(program: Program, original: Original): void {
  const follower = new Follower(program, original);
  new Checker(program, follower).list(program.body, new Array(follower.cellCount).fill(null), new Map());
}
