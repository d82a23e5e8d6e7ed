import { useLayoutEffect, useMemo, useRef } from "preact/hooks";
import type { Neighbourhood } from "../../documents.ts";
import { numeral } from "../words.ts";
import { arrange, BOX, shortened } from "./arrangement.ts";
import { marksOf } from "./marks.tsx";

type Node = Neighbourhood["nodes"][number];

/** A wide drawing shrinks this far to fit, and then scrolls. */
const SMALLEST_SCALE = 0.75;

export function Drawing({ graph, linkTo }: { graph: Neighbourhood; linkTo: (addr: string) => string }) {
  const { left, width, height, boxOf, pathOf } = useMemo(() => arrange(graph), [graph]);
  const hit = new Set(graph.nodes.filter(({ impact }) => impact).map(({ addr }) => addr));

  const [centre] = graph.focus === null ? hit : [graph.focus];
  const frame = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const { current } = frame;
    if (!current || centre === undefined) return;
    const box = boxOf(centre);
    current.scrollLeft =
      ((box.left - left + box.width / 2) / width) * current.scrollWidth - current.clientWidth / 2;
  }, [centre]);

  return (
    <div class="card scrolls drawing" ref={frame}>
      <svg
        viewBox={`${left} 0 ${width} ${height}`}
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
            d={pathOf(from, to)}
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
  const pill = 18 + 6 * String(node.more).length;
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
          <g class="more" transform={`translate(${width - 2},${BOX.height})`}>
            <rect x={-pill / 2} y="-8" width={pill} height="16" rx="8" />
            <text y="3.5">+{node.more}</text>
          </g>
        )}
      </g>
    </a>
  );
}
