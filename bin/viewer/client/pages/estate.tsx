import { FILTERS, type Estate, type Filter, type Resource } from "../../documents.ts";
import { Empty, Heading, Loaded, Pager, Search } from "../parts/layout.tsx";
import { Marks, Time } from "../parts/marks.tsx";
import { Claims } from "../parts/notices.tsx";
import { PlanPicker } from "../parts/plan-rows.tsx";
import { amended, resourceHref, useQuery } from "../router.ts";
import { useAnswer } from "../server.ts";
import { numeral } from "../words.ts";

const WORDS: Record<Filter, { label: string; none: string; advice: string; command?: string }> = {
  all: {
    label: "All",
    none: "The state holds no resources",
    advice: "Declare some in the spec and apply it. They appear here once they are created.",
    command: "pravo apply",
  },
  drifted: {
    label: "Drifted",
    none: "No drift is known",
    advice: "Compare the records with the real world, and whatever differs is marked here.",
    command: "pravo drift",
  },
  claimed: {
    label: "Claimed",
    none: "Nothing is claimed",
    advice: "A resource shows here while an apply or a reservation holds it.",
  },
  blast: {
    label: "Blast radius",
    none: "Nothing is in the blast radius",
    advice: "Choose a plan to see what it changes, and all that depends on that.",
  },
};

export function EstatePage() {
  const query = useQuery("q", "show", "plan", "page");
  const answer = useAnswer<Estate>("estate", query);
  const shown = FILTERS.find((filter) => filter === query.show) ?? "all";
  const { none, advice, command } = WORDS[shown];
  return (
    <>
      <Heading title="Estate" below="Every resource that the state records.">
        <PlanPicker plans={answer.data?.plans ?? []} />
      </Heading>
      <Loaded answer={answer}>
        {({ resources, counts, claims }) => (
          <>
            <Claims claims={claims} />
            <div class="toolbar">
              <Search label="Search by address or type" isAwaited={answer.isAwaited} />
              <nav class="segments" aria-label="Filter">
                {FILTERS.filter((filter) => filter !== "blast" || query.plan).map((filter) => (
                  <a
                    key={filter}
                    href={amended({ show: filter, page: null })}
                    aria-current={filter === shown || undefined}
                  >
                    {WORDS[filter].label} <span class="amount">{numeral(counts[filter])}</span>
                  </a>
                ))}
              </nav>
            </div>
            {resources.total > 0 ? (
              <ResourceTable resources={resources.items} />
            ) : query.q ? (
              <Empty title="No resource matches">
                Try part of an address or of a type, or another filter.
              </Empty>
            ) : (
              <Empty title={none} command={command}>
                {advice}
              </Empty>
            )}
            <Pager page={resources} />
          </>
        )}
      </Loaded>
    </>
  );
}

function ResourceTable({ resources }: { resources: readonly Resource[] }) {
  return (
    <div class="card">
      <table class="resources">
        <thead>
          <tr>
            <th scope="col">Address</th>
            <th scope="col">Type</th>
            <th scope="col">Last applied</th>
          </tr>
        </thead>
        <tbody>
          {resources.map((resource) => (
            <tr key={resource.addr} class={resource.impact ? "hit" : undefined}>
              <th scope="row">
                <a class="address cover" href={resourceHref(resource.addr)} data-item>
                  {resource.addr}
                </a>{" "}
                <Marks resource={resource} />
              </th>
              <td>
                <code class="muted">{resource.type}</code>
              </td>
              <td class="muted">
                {resource.changed && (
                  <>
                    {resource.changed.actor}, <Time time={resource.changed.time} />
                  </>
                )}
              </td>
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
