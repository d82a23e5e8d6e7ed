import type { Entry, Estate, Neighbourhood } from "../../documents.ts";
import { Drawing } from "../parts/graph.tsx";
import { Empty, Heading, Loaded, Search } from "../parts/layout.tsx";
import { PlanPicker } from "../parts/plan-rows.tsx";
import { amended, href, resourceHref, useQuery } from "../router.ts";
import { useAnswer } from "../server.ts";
import { counted } from "../words.ts";

const SUGGESTIONS = 8;

const centredOn = (addr: string) => amended({ focus: addr, q: null, expand: null });

export function GraphPage() {
  const { q, ...query } = useQuery("focus", "plan", "expand", "q");
  const answer = useAnswer<Neighbourhood>("graph", query);
  const matches = useAnswer<Estate>("estate", { q, plan: query.plan });
  return (
    <>
      <Heading title="Graph" below="Arrows lead from a resource to those that need it.">
        <PlanPicker plans={answer.data?.plans ?? []} />
      </Heading>
      <Loaded answer={answer}>
        {(graph) => {
          const { focus, nodes, total } = graph;
          if (total === 0) {
            return (
              <Empty title="There is nothing to draw yet" command="pravo apply">
                Apply the spec, and its resources appear here with their dependencies.
              </Empty>
            );
          }
          return (
            <>
              <div class="toolbar">
                <Search label="Centre on a resource" isAwaited={matches.isAwaited} />
                <p class="muted">
                  {nodes.length} of {counted(total, "resource")}
                  {focus !== null && (
                    <>
                      , around{" "}
                      <a class="address" href={resourceHref(focus)}>
                        {focus}
                      </a>
                    </>
                  )}
                  {query.plan && (
                    <>
                      {" "}
                      ·{" "}
                      <a href={href("/estate", { plan: query.plan, show: "blast" })}>List the blast radius</a>
                    </>
                  )}
                </p>
              </div>
              {q?.trim() && <Suggestions found={matches.data?.entries.items} />}
              {nodes.length > 0 ? (
                <Drawing
                  graph={graph}
                  linkTo={(addr) => (addr === focus ? resourceHref(addr) : centredOn(addr))}
                />
              ) : (
                <Empty title="The state holds no such resource">Search for another to centre on.</Empty>
              )}
              <p class="muted">
                Choose a resource to centre on it, and again to open it. A number on its corner counts the
                neighbours that are not drawn: choose it to draw them.
              </p>
            </>
          );
        }}
      </Loaded>
    </>
  );
}

function Suggestions({ found }: { found?: readonly Entry[] }) {
  return (
    <nav class="suggestions" aria-label="Matching resources">
      {found?.slice(0, SUGGESTIONS).map(({ addr }) => (
        <a key={addr} class="button address" href={centredOn(addr)} data-item>
          {addr}
        </a>
      ))}
      {found?.length === 0 && <span class="muted">No resource matches.</span>}
    </nav>
  );
}
