import type { Block, Mode } from "../../../kernel/index.ts";
import type { Path } from "../eval/data.ts";
import type * as host from "../eval/host.ts";

/** What a marked struct is to pravo. */
export type Role =
  | { readonly kind: "provider"; readonly source: string; readonly schema: Block }
  | { readonly kind: Mode; readonly type: string; readonly schema: Block }
  | { readonly kind: "output" };

export type Node = host.Node<Role>;
export type Hosted = host.Hosted<Role>;

/** A field that speaks to pravo, such as `$settings` or `$lifecycle`. */
export function isMeta(step: string | number | undefined): boolean {
  return typeof step === "string" && step.startsWith("$");
}

export function declares(path: Path, role: Role): boolean {
  return role.kind === "provider" || !path.some(isMeta);
}

export function isTyped(role: Role): role is Extract<Role, { kind: Mode }> {
  return role.kind === "resource" || role.kind === "data";
}

/** The node at `path`, or failing that the nearest one around it. */
export function nearest(from: Node, path: Path): Node {
  let node = from;
  for (const step of path) {
    const child = node.child(step);
    if (!child) break;
    node = child;
  }
  return node;
}

export function nodeAt(from: Node, path: Path): Node | undefined {
  let node: Node | undefined = from;
  for (const step of path) node = node?.child(step);
  return node;
}
