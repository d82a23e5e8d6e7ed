const MOST_NAMED = 20;

/** Tells of one loop in a group that `cycles` gave. */
export function describeCycle<Node extends string, Place>(
  group: readonly Node[],
  edges: (node: Node) => readonly Node[],
  locate: (node: Node) => Place | undefined,
): { summary: string; at: Place[]; next: string } {
  const members = new Set(group);
  const walked = new Set<Node>();
  let next = group.toSorted()[0];
  for (; next !== undefined && !walked.has(next); next = edges(next).find((node) => members.has(node)))
    walked.add(next);
  const loop = [...walked].slice([...walked].findIndex((node) => node === next));
  const named = loop.slice(0, MOST_NAMED);
  const rest = loop.length > named.length ? [`(${loop.length - named.length} more)`] : [];
  return {
    summary: `dependency cycle: ${[...named, ...rest, next].join(" -> ")}`,
    at: named.flatMap((node) => locate(node) ?? []),
    next: "Each of these reads the next, so none can go first. Remove one of the references.",
  };
}
