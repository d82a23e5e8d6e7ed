import { Graph, layout, type EdgeLabel, type GraphLabel, type NodeLabel, type Point } from "@dagrejs/dagre";
import { useLayoutEffect, useMemo, useRef } from "preact/hooks";
import type { Neighbourhood } from "../../documents.ts";
import { numeral } from "../words.ts";
import { marksOf } from "./marks.tsx";

type Node = Neighbourhood["nodes"][number];

/** In pixels. Labels are in a fixed-width font, so their length gives their size. */
const BOX = { height: 46, padding: 12, character: 7.6, smallCharacter: 6.4, longest: 30 };
/** A wide drawing shrinks this far to fit, and then scrolls. */
const SMALLEST_SCALE = 0.75;

const shortened = (text: string) => (text.length > BOX.longest ? `…${text.slice(1 - BOX.longest)}` : text);

function widthOf({ addr, type }: Node): number {
  const text = Math.max(shortened(addr).length * BOX.character, shortened(type).length * BOX.smallCharacter);
  return Math.max(110, text + 2 * BOX.padding);
}

function arrange({ nodes, edges }: Neighbourhood) {
  const graph = new Graph<GraphLabel, NodeLabel, EdgeLabel>();
  graph.setGraph({ rankdir: "LR", nodesep: 20, ranksep: 52, edgesep: 8, marginx: 24, marginy: 28 });
  // The library keeps nodes in plain objects, where an address such as `constructor` would not be safe.
  const ids = new Map(nodes.map(({ addr }, i) => [addr, `n${i}`]));
  const idOf = (addr: string) => ids.get(addr) ?? "";
  for (const node of nodes) graph.setNode(idOf(node.addr), { width: widthOf(node), height: BOX.height });
  for (const [from, to] of edges) graph.setEdge(idOf(from), idOf(to), {});
  layout(graph);

  const boxOf = (addr: string) => {
    const { x = 0, y = 0, width } = graph.node(idOf(addr));
    return { left: x - width / 2, right: x + width / 2, y, width };
  };
  const routeOf = (from: string, to: string): Point[] => {
    const [start, end] = [boxOf(from), boxOf(to)];
    // Every other point lies in a column that the edge must pass, clear of its boxes.
    const passes = (graph.edge(idOf(from), idOf(to)).points ?? []).slice(1, -1).filter((_, i) => i % 2 === 1);
    return [{ x: start.right, y: start.y }, ...passes, { x: end.left - 2, y: end.y }];
  };
  const { width = 0, height = 0 } = graph.graph();
  return { width, height, boxOf, routeOf };
}

/** Leaves and meets each point level. */
function curveThrough(points: readonly Point[]): string {
  return points
    .map(({ x, y }, i) => {
      const last = points[i - 1];
      if (!last) return `M${x},${y}`;
      const middle = (last.x + x) / 2;
      return `C${middle},${last.y} ${middle},${y} ${x},${y}`;
    })
    .join("");
}

export function Drawing({ graph, linkTo }: { graph: Neighbourhood; linkTo: (addr: string) => string }) {
  const { width, height, boxOf, routeOf } = useMemo(() => arrange(graph), [graph]);
  const hit = new Set(graph.nodes.filter(({ impact }) => impact).map(({ addr }) => addr));

  const frame = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const { current } = frame;
    if (!current || graph.focus === null) return;
    const { left, right } = boxOf(graph.focus);
    current.scrollLeft = ((left + right) / 2 / width) * current.scrollWidth - current.clientWidth / 2;
  }, [graph.focus]);

  return (
    <div class="card scrolls drawing" ref={frame}>
      <svg
        viewBox={`0 0 ${width} ${height}`}
        style={{ maxWidth: `${width}px`, minWidth: `${width * SMALLEST_SCALE}px` }}
        role="group"
        aria-label="Dependencies"
      >
        <marker
          id="arrow"
          viewBox="0 0 8 8"
          refX="6"
          refY="4"
          markerWidth="8"
          markerHeight="8"
          markerUnits="userSpaceOnUse"
        >
          <path d="M0,0.5 8,4 0,7.5z" />
        </marker>
        {graph.edges.map(([from, to]) => (
          <path
            key={`${from}\n${to}`}
            class={hit.has(from) ? "edge hit" : "edge"}
            d={curveThrough(routeOf(from, to))}
            marker-end="url(#arrow)"
          />
        ))}
        {graph.nodes.map((node) => (
          <Box
            key={node.addr}
            node={node}
            {...boxOf(node.addr)}
            href={linkTo(node.addr)}
            isFocus={node.addr === graph.focus}
            isAside={hit.size > 0 && !node.impact}
          />
        ))}
      </svg>
    </div>
  );
}

interface BoxProps {
  readonly node: Node;
  readonly left: number;
  readonly y: number;
  readonly width: number;
  readonly href: string;
  readonly isFocus: boolean;
  readonly isAside: boolean;
}

function Box({ node, left, y, width, href, isFocus, isAside }: BoxProps) {
  const marks = marksOf(node);
  const [first] = marks;
  const kinds = ["node", first && `marked ${first.tone}`, isFocus && "focus", isAside && "aside"];
  const notes = [
    node.type,
    ...marks.map(({ label }) => label),
    node.more > 0 && `${numeral(node.more)} more neighbours`,
  ];
  return (
    <a href={href} class={kinds.filter(Boolean).join(" ")} aria-current={isFocus || undefined} data-item>
      <title>{[node.addr, ...notes].filter(Boolean).join(", ")}</title>
      <g transform={`translate(${left},${y - BOX.height / 2})`}>
        <rect width={width} height={BOX.height} rx="8" />
        <text class="name" x={BOX.padding} y="20">
          {shortened(node.addr)}
        </text>
        <text class="type" x={BOX.padding} y="35">
          {shortened(node.type)}
        </text>
        <text class="flags" x={BOX.padding - 8} y="-4">
          {marks.map(({ label, tone }) => (
            <tspan key={label} class={tone} dx="6">
              {label}
            </tspan>
          ))}
        </text>
        {node.more > 0 && (
          <g class="more" transform={`translate(${width - 6},${BOX.height})`}>
            <rect x="-20" y="-8" width="40" height="16" rx="8" />
            <text y="3.5">+{node.more}</text>
          </g>
        )}
      </g>
    </a>
  );
}
