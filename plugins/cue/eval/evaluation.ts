import { compileExpression, compilePackage } from "./compile-package.ts";
import { UNKNOWN } from "./data.ts";
import type { Evaluation, Program } from "./host.ts";
import { Machine } from "./machine.ts";
import { HostNode } from "./node.ts";
import { DIRECT, Env } from "./vertex.ts";

/** Throws a `CueError` for the mistakes that need no evaluation, such as an unresolved name. */
export function startEvaluation<Tag>({ main, resolve, declares, initial }: Program<Tag>): Evaluation<Tag> {
  // The host made every mark, so it knows the type of their tags.
  const machine = new Machine(compilePackage(main, resolve), {
    declares: declares && ((path, { tag }) => declares(path, tag as Tag)),
    initial: (path, mark) => (initial && mark ? initial(path, mark.tag as Tag) : UNKNOWN),
  });
  const { root, host } = machine;
  return {
    root: new HostNode(root),
    evaluate: (expr) =>
      new HostNode(new Env(undefined, root, DIRECT).temporary([compileExpression(expr, main)])),
    supply: (path, value) => host.place(path).supply(value),
    refresh: () => host.refresh(),
  };
}
