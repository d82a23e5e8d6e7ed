import { Flags } from "@oclif/core";
import { listSome, outlineSpec } from "../../kernel/host.ts";
import { BaseCommand } from "../base-command.ts";
import { json } from "../flags.ts";

export default class Graph extends BaseCommand<typeof Graph> {
  static override summary = "Print what each resource, data source and output depends on";
  static override examples = [
    { description: "Print the dependencies as text", command: "pravo graph" },
    { description: "Draw them with Graphviz", command: "pravo graph --dot | dot -Tsvg > graph.svg" },
  ];
  static override flags = {
    dot: Flags.boolean({ summary: "Print it for Graphviz", exclusive: ["json"] }),
    ...json,
  };

  async run(): Promise<void> {
    const outline = await this.inRoot(outlineSpec);
    const nodes = outline.nodes
      .filter(({ kind }) => kind !== "provider")
      .map((node) => ({
        addr: node.address,
        kind: node.kind,
        type: "type" in node ? node.type : null,
        depends_on: node.reads,
      }));
    const edges = nodes.flatMap(({ addr, depends_on }) => depends_on.map((to) => ({ from: addr, to })));
    const deferred = outline.deferred.map(({ address, waitsFor }) => ({
      addr: address,
      waits_for: waitsFor,
    }));

    const dot = () => [
      "digraph pravo {",
      ...nodes.map(
        ({ addr, kind }) => `  ${quoted(addr)} [shape=${kind === "resource" ? "box" : "ellipse"}];`,
      ),
      ...edges.map(({ from, to }) => `  ${quoted(from)} -> ${quoted(to)};`),
      "}",
    ];
    const text = () => [
      ...nodes.flatMap(({ addr, kind, type, depends_on }) => [
        `${addr} (${kind === "data" || kind === "ephemeral" ? `${kind} ` : ""}${type ?? kind})`,
        ...depends_on.map((read) => `  -> ${read}`),
      ]),
      ...deferred.map(
        ({ addr, waits_for }) =>
          `${addr || "the top level"} has a deferred part, which waits for ${listSome(waits_for)}`,
      ),
    ];
    this.answer(() => ({ nodes, edges, deferred }), this.flags.dot ? dot : text);
  }
}

function quoted(text: string): string {
  return `"${text.replace(/["\\]/g, "\\$&")}"`;
}
