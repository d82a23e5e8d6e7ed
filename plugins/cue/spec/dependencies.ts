import type { Path } from "../eval/data.ts";
import type { BlockedPart } from "../eval/host.ts";
import { mistakeIn, type Mistake } from "./reporter.ts";
import { isTyped, mayHoldNodes, type Node } from "./role.ts";

export interface Dependencies {
  readonly reads: Path[];
  readonly blocked: BlockedPart[];
}

/** What the `$depends_on` of `node` names. */
export function dependenciesOf(node: Node, mistakes: Mistake[]): Dependencies {
  const reads: Path[] = [];
  const blocked: BlockedPart[] = [];
  const list = node.child("$depends_on");
  if (!list) return { reads, blocked };

  const refuse = (path: Path) =>
    mistakes.push(
      mistakeIn(node, {
        path: ["$depends_on", ...path],
        message: "$depends_on takes a list of resources, data sources, or structs and lists that hold them",
        next: "Name each without quotes or attribute, as in $depends_on: [vpc].",
      }),
    );

  /** Whether `part` is a resource, a data source or a group. A group's other fields do not count. */
  function gather(part: Node, isInGroup: boolean): boolean {
    const hosted = part.hosted();
    if (hosted) {
      if (isTyped(hosted.tag)) reads.push(hosted.path);
      return isTyped(hosted.tag);
    }
    const template = part.template();
    if (template && isTyped(template)) {
      mistakes.push(
        mistakeIn(node, {
          path: part.path.slice(node.path.length),
          message: `$depends_on names a template of ${template.type}, which is never created`,
          next: "Name a resource in a regular field. One in a hidden field or a definition is only a template.",
        }),
      );
      return true;
    }
    const kind = part.kind();
    if (kind === "atom") return false;
    const waiting = kind === "unknown" && !isInGroup ? part.export().blocked : part.blocked();
    for (const each of waiting) {
      blocked.push(each);
      if (each.mayHost()) reads.push(...each.waitsFor);
    }
    // Until a guard or an index is known, all that it could choose counts.
    if (!isInGroup && waiting.some((each) => !each.mayHost())) reads.push(...part.export().reads);
    const found = part.children().flatMap((child) => (mayHoldNodes(child) ? gather(child, true) : []));
    // A list of ids or names is no group.
    if (kind === "list" && found.length > 0) return found.includes(true);
    return kind !== "unknown" || waiting.length > 0;
  }

  const problems = list.validate({ concrete: true, skipDeclared: true });
  const kind = list.kind();
  if (problems.length > 0) mistakes.push(...problems);
  else if (kind === "list")
    list.children().forEach((element, index) => gather(element, false) || refuse([index]));
  else if (kind !== "unknown" || !gather(list, false)) refuse([]);
  return { reads, blocked };
}
