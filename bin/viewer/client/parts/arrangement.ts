import { Graph, layout, type EdgeLabel, type GraphLabel, type NodeLabel, type Point } from "@dagrejs/dagre";
import type { Neighbourhood } from "../../documents.ts";

/** In pixels. Labels are in a fixed-width font, so their length gives their size. */
export const BOX = { height: 46, padding: 12, character: 7.6, smallCharacter: 6.4, narrowest: 110 };
const LONGEST_LABEL = 30;
const WIDEST_ROW = 1100;
const SPACING = { nodesep: 22, ranksep: 56, edgesep: 10, marginx: 24, marginy: 28 };

/** The end of an address tells most. */
export const shortened = (text: string) =>
  text.length > LONGEST_LABEL ? `…${text.slice(1 - LONGEST_LABEL)}` : text;

function widthOf({ addr, type }: Neighbourhood["nodes"][number]): number {
  const text = Math.max(shortened(addr).length * BOX.character, shortened(type).length * BOX.smallCharacter);
  return Math.max(BOX.narrowest, Math.ceil(text) + 2 * BOX.padding);
}

/** What has no edge goes in rows below the rest, since one long column would hide the graph. */
export function arrange({ nodes, edges }: Neighbourhood) {
  const joined = new Set(edges.flat());
  const graph = inColumns(
    nodes.filter(({ addr }) => joined.has(addr)),
    edges,
  );
  const loose = nodes.filter(({ addr }) => !joined.has(addr));

  const { nodesep: gap, marginx, marginy } = SPACING;
  const cell = { width: Math.max(0, ...loose.map(widthOf)) + gap, height: BOX.height + gap };
  const perRow = Math.min(loose.length, Math.floor(WIDEST_ROW / cell.width));
  const rowWidth = perRow * cell.width - gap;
  const top = edges.length > 0 ? graph.height : marginy;
  const width = Math.max(graph.width, rowWidth + 2 * marginx);
  // The graph keeps its own coordinates, and the rest is centred on it.
  const centred = (size: number) => (graph.width - size) / 2;

  function boxOf(addr: string) {
    if (joined.has(addr)) return graph.boxOf(addr);
    const i = loose.findIndex((node) => node.addr === addr);
    return {
      left: centred(rowWidth) + (i % perRow) * cell.width,
      y: top + Math.floor(i / perRow) * cell.height + BOX.height / 2,
      width: cell.width - gap,
    };
  }

  const height = perRow > 0 ? top + Math.ceil(loose.length / perRow) * cell.height - gap + marginy : top;
  return { left: centred(width), width, height, boxOf, pathOf: graph.pathOf };
}

/** From left to right. Each box is as wide as its column. */
function inColumns(nodes: Neighbourhood["nodes"], edges: Neighbourhood["edges"]) {
  const graph = new Graph<GraphLabel, NodeLabel, EdgeLabel>().setGraph({ rankdir: "LR", ...SPACING });
  // The library keeps nodes in plain objects, where an address such as `constructor` would not be safe.
  const ids = new Map(nodes.map(({ addr }, i) => [addr, `n${i}`]));
  const idOf = (addr: string) => ids.get(addr) ?? "";
  // It also puts what comes last on top.
  for (const node of nodes.toReversed())
    graph.setNode(idOf(node.addr), { width: widthOf(node), height: BOX.height });
  for (const [from, to] of edges.toReversed()) graph.setEdge(idOf(from), idOf(to), {});
  if (nodes.length > 0) layout(graph);

  const columns = new Map<number, number>();
  for (const { x = 0, width } of graph.nodes().map((id) => graph.node(id)))
    columns.set(x, Math.max(width, columns.get(x) ?? 0));
  const boxAt = ({ x = 0, y = 0 }: Partial<Point>) => {
    const width = columns.get(x) ?? 0;
    return { left: x - width / 2, y, width };
  };
  const boxOf = (addr: string) => boxAt(graph.node(idOf(addr)));

  /** An edge bends only between columns, and so passes behind no box. */
  function pathOf(from: string, to: string): string {
    const points = graph.edge(idOf(from), idOf(to)).points ?? [];
    const passes = points.slice(1, -1).filter(({ x }) => columns.has(x));
    let last = boxOf(from);
    let path = `M${last.left + last.width},${last.y}`;
    for (const next of [...passes.map(boxAt), { left: boxOf(to).left - 2, y: boxOf(to).y, width: 0 }]) {
      const middle = (last.left + last.width + next.left) / 2;
      path += `C${middle},${last.y} ${middle},${next.y} ${next.left},${next.y}h${next.width}`;
      last = next;
    }
    return path;
  }

  const { width = 0, height = 0 } = graph.graph();
  return { width, height, boxOf, pathOf };
}
