import { useLayoutEffect, useMemo, useRef } from "preact/hooks";
import { MOST_DRAWN, SEPARATOR, type Neighbourhood } from "../../documents.ts";
import { amended, useQuery } from "../router.ts";
import { counted, numeral } from "../words.ts";
import { arrange, BOX, shortened } from "./arrangement.ts";
import { toTop } from "./layout.tsx";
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

  // An expansion moves every box, and may take away the link that was followed.
  const { expand } = useQuery("expand");
  const expanding = useRef<string>(undefined);
  useLayoutEffect(() => {
    const place = graph.nodes.findIndex(({ addr }) => addr === expanding.current);
    const drawn = frame.current?.querySelectorAll("svg > g")[place];
    const link = [...(drawn?.querySelectorAll<SVGElement>("a[href]") ?? [])].at(-1);
    expanding.current = undefined;
    link?.focus({ preventScroll: true });
    link?.scrollIntoView({ block: "center", inline: "center" });
  }, [graph]);
  const isFull = graph.nodes.length >= MOST_DRAWN;

  return (
    <>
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
            <g key={node.addr}>
              <Box
                node={node}
                {...boxOf(node.addr)}
                href={linkTo(node.addr)}
                isFocus={node.addr === graph.focus}
                isAside={hit.size > 0 && !node.impact}
              />
              {node.more > 0 && (
                <More
                  node={node}
                  {...boxOf(node.addr)}
                  href={
                    isFull
                      ? undefined
                      : amended({ expand: [expand, node.addr].filter(Boolean).join(SEPARATOR) })
                  }
                  onClick={() => (expanding.current = node.addr)}
                />
              )}
            </g>
          ))}
        </svg>
      </div>
      {expand && (
        <p class="muted">
          {isFull &&
            `A graph stops at ${MOST_DRAWN} resources. A resource's page lists all of its neighbours. `}
          <a href={amended({ expand: null })} onClick={toTop}>
            Fold the graph
          </a>
        </p>
      )}
    </>
  );
}

interface Placed {
  readonly node: Node;
  readonly left: number;
  readonly y: number;
  readonly width: number;
}

interface BoxProps extends Placed {
  readonly href: string;
  readonly isFocus: boolean;
  readonly isAside: boolean;
}

function Box({ node, left, y, width, href, isFocus, isAside }: BoxProps) {
  const marks = marksOf(node);
  const [first] = marks;
  const kinds = ["node", first && `marked ${first.tone}`, isFocus && "focus", isAside && "aside"];
  const notes = [node.type, ...marks.map(({ label }) => label)];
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
      </g>
    </a>
  );
}

/** On the corner of a box: how many of its neighbours are not drawn. */
function More({ node, left, y, width, ...link }: Placed & { href: string | undefined; onClick: () => void }) {
  const amount = `+${numeral(node.more)}`;
  const pill = 16 + 6 * amount.length;
  return (
    <a class="more" {...link}>
      <title>
        {counted(node.more, "more neighbour")} of {node.addr}
      </title>
      <g transform={`translate(${left + width - 6 - pill / 2},${y + BOX.height / 2})`}>
        <rect x={-pill / 2} y="-10" width={pill} height="20" rx="10" />
        <text y="4">{amount}</text>
      </g>
    </a>
  );
}
