/** The ids that can be reached from `root`, itself included, by following `usesOf`. */
export function reachableIds(root: number, usesOf: (id: number) => Iterable<number>): Set<number> {
  const reached = new Set([root]);
  // A Set's iterator also visits what is added on the way.
  for (const id of reached) for (const used of usesOf(id)) reached.add(used);
  return reached;
}
