import { type Instr, resolve, resolveSrcs } from './instr.ts';
import { type Block, type CfList, type CfNode, firstBlock, type Loop, lastBlock, type NirFunction } from './shader.ts';

/** Visits every node in program order, parents first. That order puts each definition before its uses, phis aside. */
export function forEachNode(list: CfList, visit: (node: CfNode) => void): void {
  for (let i = 0; i < list.length; i++) {
    const node = list[i];
    visit(node);
    if (node.kind === 'loop') forEachNode(node.body, visit);
    else if (node.kind === 'if') {
      forEachNode(node.thenList, visit);
      forEachNode(node.elseList, visit);
    }
  }
}

export function forEachBlock(list: CfList, visit: (block: Block) => void): void {
  forEachNode(list, (node) => {
    if (node.kind === 'block') visit(node);
  });
}

/** Visits phis too. */
export function forEachInstr(list: CfList, visit: (instr: Instr) => void): void {
  forEachNode(list, (node) => {
    if (node.kind !== 'block') return;
    for (let i = 0; i < node.phis.length; i++) visit(node.phis[i]);
    for (let i = 0; i < node.instrs.length; i++) visit(node.instrs[i]);
  });
}

export function hasInstr(list: CfList, matches: (instr: Instr) => boolean): boolean {
  let found = false;
  forEachInstr(list, (instr) => {
    found ||= matches(instr);
  });
  return found;
}

export function countInstrs(list: CfList): number {
  let count = 0;
  forEachBlock(list, (block) => {
    count += block.phis.length + block.instrs.length;
  });
  return count;
}

/** The blocks in `list` that leave the loop around it, in program order. */
export function breaksIn(list: CfList, found: Block[] = []): Block[] {
  for (const node of list) {
    if (node.kind === 'block' && node.breaks) found.push(node);
    else if (node.kind === 'if') breaksIn(node.elseList, breaksIn(node.thenList, found));
  }
  return found;
}

/** The predecessors of the block after `loop`, in the order of its phis' sources. */
export const breaksOf = (loop: Loop): Block[] => breaksIn(loop.body);

/** How often each value is used, by id. An if's condition counts. */
export function countUses(fn: NirFunction): Uint32Array {
  const uses = new Uint32Array(fn.idCount);
  const count = ({ srcs }: Instr): void => {
    for (let i = 0; i < srcs.length; i++) uses[srcs[i].id]++;
  };
  forEachNode(fn.body, (node) => {
    if (node.kind === 'if') uses[node.condition.id]++;
    else if (node.kind === 'block') {
      node.phis.forEach(count);
      node.instrs.forEach(count);
    }
  });
  return uses;
}

function withoutReplaced(instrs: Instr[]): void {
  let kept = 0;
  for (let i = 0; i < instrs.length; i++) {
    if (instrs[i].replacement) continue;
    resolveSrcs(instrs[i]);
    instrs[kept++] = instrs[i];
  }
  instrs.length = kept;
}

/** Removes each instruction that has a `replacement`, and points its uses at that. */
export function applyReplacements(fn: NirFunction): void {
  forEachNode(fn.body, (node) => {
    if (node.kind === 'if') node.condition = resolve(node.condition);
    else if (node.kind === 'block') {
      withoutReplaced(node.phis);
      withoutReplaced(node.instrs);
    }
  });
}

/** Visits each block that may have phis, with the blocks that their sources come from. */
export function forEachJoin(list: CfList, visit: (block: Block, predecessors: Block[]) => void): void {
  for (let i = 1; i < list.length; i += 2) {
    const node = list[i];
    const next = list[i + 1] as Block;
    if (node.kind === 'loop') {
      visit(firstBlock(node.body), [list[i - 1] as Block, lastBlock(node.body)]);
      forEachJoin(node.body, visit);
      visit(next, breaksOf(node));
    } else if (node.kind === 'if') {
      forEachJoin(node.thenList, visit);
      forEachJoin(node.elseList, visit);
      const ends = [lastBlock(node.thenList), lastBlock(node.elseList)];
      if (!ends[0].breaks && !ends[1].breaks) visit(next, ends);
    }
  }
}
