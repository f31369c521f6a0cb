import type { Block } from './ir.ts';

/** The reachable blocks, each after those that dominate it. A branch's first target tends to come first. */
export function reversePostorder(blocks: Block[]): Block[] {
  const unvisited = new Map(blocks.map((block) => [block.name, block]));
  const postorder: Block[] = [];
  const stack: { block: Block; targets: string[] }[] = [];
  const visit = (block: Block) => {
    unvisited.delete(block.name);
    stack.push({ block, targets: [...block.instructions.at(-1)!.labels] });
  };

  visit(blocks[0]);
  while (stack.length > 0) {
    const target = stack.at(-1)!.targets.pop();
    if (target === undefined) postorder.push(stack.pop()!.block);
    else if (unvisited.has(target)) visit(unvisited.get(target)!);
  }
  return postorder.reverse();
}
