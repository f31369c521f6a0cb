import { descendants, render } from './syntax.ts';

/** The nearest nodes below `node` that pass `test`. */
function nearest(node, test) {
  return node.parts.flatMap((part) => (typeof part !== 'object' ? [] : test(part) ? [part] : nearest(part, test)));
}

const statementsIn = (node) => nearest(node, (part) => part.isStatement);

/**
 * Makes a tree smaller, in place, while `stillFails(source)` holds: drops statements, many at once where it can, lifts
 * bodies out of their statements, and replaces expressions by an operand or a constant.
 */
export async function shrink(tree, stillFails) {
  let size = render(tree).length;

  async function attempt(nodes, partsFor) {
    const before = nodes.map(({ parts }) => parts);
    for (const node of nodes) node.parts = partsFor(node);
    const source = render(tree);
    const isBetter = source.length < size && (await stillFails(source));
    if (isBetter) size = source.length;
    else for (const [i, node] of nodes.entries()) node.parts = before[i];
    return isBetter;
  }

  // Later statements go first, as they use what earlier ones declare.
  async function dropStatements(nodes) {
    if (nodes.length === 0 || (await attempt(nodes, () => []))) return;
    if (nodes.length > 1) {
      await dropStatements(nodes.slice(nodes.length >> 1));
      await dropStatements(nodes.slice(0, nodes.length >> 1));
    } else if (statementsIn(nodes[0]).length > 0) {
      await dropStatements(statementsIn(nodes[0]));
      await attempt(nodes, statementsIn);
    }
  }

  async function simplify(node) {
    if (node.type && render(node).length > 16) {
      if (await attempt([node], () => [`(${node.type})(1)`])) return;
      const operands = [...descendants(node)].filter(({ type }) => type === node.type).slice(0, 3);
      for (const operand of operands) if (await attempt([node], () => [operand])) return simplify(operand);
    }
    for (const part of nearest(node, ({ type }) => type).reverse()) await simplify(part);
  }

  for (let before = Infinity; size < before * 0.9; ) {
    before = size;
    await dropStatements(statementsIn(tree));
    await simplify(tree);
  }
  await dropStatements(statementsIn(tree));
  return render(tree);
}
