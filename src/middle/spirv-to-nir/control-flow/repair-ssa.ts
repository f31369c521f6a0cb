/**
 * Restores dominance after structurizing. Every lane that comes to a use has computed the value since it last passed
 * the top of a loop, so it is enough to carry the value out of the ifs and loops around its definition, with phis
 * whose other sources are undefined.
 */

import type { Instr } from '../../../nir/instr.ts';
import type { Block, CfList, If, Loop, NirFunction } from '../../../nir/shader.ts';

/** A block's place in the control flow. */
class Place {
  readonly block: Block;
  readonly predecessors: Place[];
  readonly dominator: Place | null;
  /** The innermost if or loop around the block. */
  readonly construct: Construct | null;
  readonly index: number;
  /** It dominates `dominated` blocks, which are numbered from `preorder` on. */
  preorder = 0;
  dominated = 1;
  /** The condition of the if that follows is used here. */
  branch: If | null = null;
  carried: Map<Instr, Instr> | null = null;

  constructor(block: Block, predecessors: Place[], construct: Construct | null, index: number) {
    this.block = block;
    this.predecessors = predecessors;
    this.dominator = predecessors.length > 0 ? predecessors.reduce(commonDominator) : null;
    this.construct = construct;
    this.index = index;
  }

  dominates(other: Place): boolean {
    return other.preorder >= this.preorder && other.preorder < this.preorder + this.dominated;
  }
}

interface Construct {
  readonly outer: Construct | null;
  after: Place | null;
}

function commonDominator(a: Place, b: Place): Place {
  while (a !== b) {
    if (a.index > b.index) a = a.dominator!;
    else b = b.dominator!;
  }
  return a;
}

export function repairSsa(fn: NirFunction): void {
  if (fn.body.length > 1) new Repairer(fn).run();
}

class Repairer {
  private readonly fn: NirFunction;
  private readonly places: Place[] = [];
  private readonly homes: (Place | undefined)[];

  constructor(fn: NirFunction) {
    this.fn = fn;
    this.homes = new Array(fn.idCount);
  }

  run(): void {
    this.addList(this.fn.body, [], null, []);
    this.numberDominatorTree();
    for (const place of this.places) {
      for (const { srcs } of place.block.phis) {
        for (let i = 0; i < srcs.length; i++) srcs[i] = this.valueAt(srcs[i], place.predecessors[i]);
      }
      for (const { srcs } of place.block.instrs) {
        for (let i = 0; i < srcs.length; i++) srcs[i] = this.valueAt(srcs[i], place);
      }
      if (place.branch) place.branch.condition = this.valueAt(place.branch.condition, place);
    }
  }

  private addBlock(block: Block, predecessors: Place[], construct: Construct | null): Place {
    const place = new Place(block, predecessors, construct, this.places.length);
    this.places.push(place);
    for (const phi of block.phis) this.homes[phi.id] = place;
    for (const instr of block.instrs) this.homes[instr.id] = place;
    return place;
  }

  /** Returns the last block, unless it breaks. */
  private addList(list: CfList, predecessors: Place[], outer: Construct | null, breaks: Place[]): Place[] {
    let here = this.addBlock(list[0] as Block, predecessors, outer);
    for (let i = 1; i < list.length; i += 2) {
      const node = list[i] as If | Loop;
      const construct: Construct = { outer, after: null };
      let ends: Place[] = [];
      if (node.kind === 'if') {
        here.branch = node;
        ends = [node.thenList, node.elseList].flatMap((branch) => this.addList(branch, [here], construct, breaks));
      } else {
        const headerPredecessors = [here];
        headerPredecessors.push(...this.addList(node.body, headerPredecessors, construct, ends));
      }
      here = construct.after = this.addBlock(list[i + 1] as Block, ends, outer);
    }
    if (!here.block.breaks) return [here];
    breaks.push(here);
    return [];
  }

  private numberDominatorTree(): void {
    const dominatedOnes = this.places.slice(1);
    for (const place of dominatedOnes.toReversed()) place.dominator!.dominated += place.dominated;
    const numbered = new Uint32Array(this.places.length);
    for (const place of dominatedOnes) {
      const { preorder, index } = place.dominator!;
      place.preorder = preorder + 1 + numbered[index];
      numbered[index] += place.dominated;
    }
  }

  private valueAt(value: Instr, place: Place): Instr {
    const home = this.homes[value.id];
    if (!home || home.dominates(place)) return value;
    let join: Place | null = null;
    for (let construct = home.construct; construct; construct = construct.outer) {
      if (construct.after!.dominates(place)) join = construct.after;
    }
    return join ? this.carryTo(value, join) : this.fn.undef(value.bitSize);
  }

  private carryTo(value: Instr, join: Place): Instr {
    join.carried ??= new Map();
    let carried = join.carried.get(value);
    if (carried) return carried;
    const srcs = join.predecessors.map((predecessor) => this.valueAt(value, predecessor));
    carried = srcs[0];
    if (srcs.some((src) => src !== srcs[0])) {
      carried = this.fn.create('phi', srcs, value.bitSize);
      join.block.phis.push(carried);
    }
    join.carried.set(value, carried);
    return carried;
  }
}
