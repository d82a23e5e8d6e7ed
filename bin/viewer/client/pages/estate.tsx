import { FILTERS, type Estate, type Filter } from "../../documents.ts";
import { EntryTable, Trail } from "../parts/entries.tsx";
import { Empty, Heading, Loaded, Pager, Search } from "../parts/layout.tsx";
import { Claims } from "../parts/notices.tsx";
import { PlanPicker } from "../parts/plan-rows.tsx";
import { amended, useQuery } from "../router.ts";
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
  unsettled: {
    label: "Unsettled",
    none: "Nothing is unsettled",
    advice: "A resource shows here if its create failed part-way, or a call on it was interrupted.",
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
  const query = useQuery("q", "show", "plan", "page", "in", "open");
  const answer = useAnswer<Estate>("estate", query);
  const shown = FILTERS.find((filter) => filter === query.show) ?? "all";
  const { none, advice, command } = WORDS[shown];
  const isOffered = (filter: Filter, amount: number) =>
    filter === "blast" ? query.plan : filter !== "unsettled" || amount > 0 || filter === shown;
  return (
    <>
      <Heading
        title={query.in ?? "Estate"}
        above={query.in && <Trail groups={answer.data?.groups ?? []} />}
        below={query.in ? "The resources in this group." : "Every resource that the state records."}
      >
        <PlanPicker plans={answer.data?.plans ?? []} />
      </Heading>
      <Loaded answer={answer}>
        {({ entries, counts, claims }) => (
          <>
            <Claims claims={claims} />
            <div class="toolbar">
              <Search label="Search by address or type" isAwaited={answer.isAwaited} />
              <nav class="segments" aria-label="Filter">
                {FILTERS.filter((filter) => isOffered(filter, counts[filter])).map((filter) => (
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
            {entries.total > 0 ? (
              <EntryTable entries={entries.items} within={query.in ?? undefined} />
            ) : query.q ? (
              <Empty title="No resource matches">
                Try part of an address or of a type, or another filter.
              </Empty>
            ) : query.in && shown === "all" ? (
              <Empty title="This group holds no resources">
                They were moved or destroyed, or never made.
              </Empty>
            ) : (
              <Empty title={none} command={command}>
                {advice}
              </Empty>
            )}
            <Pager page={entries} />
          </>
        )}
      </Loaded>
    </>
  );
}
