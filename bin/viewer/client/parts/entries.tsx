import { FILTERS, SEPARATOR, type Entry, type Filter, type Group, type Resource } from "../../documents.ts";
import { amended, href, navigate, resourceHref, useQuery } from "../router.ts";
import { counted, numeral, type Tone } from "../words.ts";
import { Badge, Marks, Time } from "./marks.tsx";

/** In characters. A server takes a URL of 16,000, so beyond this the groups that were unfolded first are folded. */
const LONGEST_LIST = 6000;

const INSIDE: Record<Filter, { label: string; tone: Tone } | undefined> = {
  all: undefined,
  drifted: { label: "drifted", tone: "warn" },
  unsettled: { label: "unsettled", tone: "bad" },
  claimed: { label: "claimed", tone: "special" },
  blast: { label: "in the blast radius", tone: "info" },
};

/** What is left of an address where its group has been named already. */
const nameIn = (group: string | undefined, addr: string) =>
  group && addr !== group && addr.startsWith(group) ? addr.slice(group.length).replace(/^[./]/, "") : addr;

/** The way down from the estate, through these groups. */
export function Trail({ groups }: { groups: readonly string[] }) {
  const { plan } = useQuery("plan");
  return (
    <>
      <a href={href("/estate", { plan })} data-afresh>
        Estate
      </a>
      {groups.map((group, i) => (
        <span key={group}>
          {" / "}
          <a class="address" href={href("/estate", { in: group, plan })} data-afresh>
            {nameIn(groups[i - 1], group)}
          </a>
        </span>
      ))}
    </>
  );
}

export function EntryTable({ entries, within }: { entries: readonly Entry[]; within?: string }) {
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
          <Rows entries={entries} parent={within} depth={0} />
        </tbody>
      </table>
    </div>
  );
}

interface Nesting {
  readonly parent: string | undefined;
  readonly depth: number;
}

function Rows({ entries, ...nesting }: Nesting & { entries: readonly Entry[] }) {
  return (
    <>
      {entries.map((entry) =>
        "counts" in entry ? (
          <GroupRows key={`${entry.addr} group`} group={entry} {...nesting} />
        ) : (
          <ResourceRow key={entry.addr} resource={entry} {...nesting} />
        ),
      )}
    </>
  );
}

function ResourceRow({ resource, parent, depth }: Nesting & { resource: Resource }) {
  const { addr, type, exists, changed, impact } = resource;
  return (
    <tr class={impact ? "hit" : undefined} style={{ "--depth": depth }}>
      <th scope="row">
        <a class="address cover" href={resourceHref(addr)} aria-label={addr} data-item>
          {nameIn(parent, addr)}
        </a>{" "}
        <Marks resource={resource} />
      </th>
      <td>
        <code class="muted">{type}</code>
      </td>
      <td class="muted">
        {changed && (
          <>
            {changed.actor}, <Time time={changed.time} />
          </>
        )}
        {!exists && "Not in the state"}
      </td>
    </tr>
  );
}

function GroupRows({ group: { addr, counts, entries }, parent, depth }: Nesting & { group: Group }) {
  const { open } = useQuery("open");
  const unfolded = open?.split(SEPARATOR) ?? [];
  const unfold = (wanted: boolean) => {
    const next = [...unfolded.filter((other) => other !== addr), ...(wanted ? [addr] : [])];
    while (next.length > 1 && encodeURIComponent(next.join()).length > LONGEST_LIST) next.shift();
    navigate(amended({ open: next.join(SEPARATOR) }), { replace: true });
  };
  const inGroup = (show?: Filter) => amended({ in: addr, show, page: null, open: null });

  return (
    <>
      <tr class={counts.blast > 0 ? "group hit" : "group"} style={{ "--depth": depth }}>
        <th scope="row">
          <button
            class="address cover"
            aria-label={addr}
            aria-expanded={entries !== null}
            onClick={() => unfold(!unfolded.includes(addr))}
            onKeyDown={({ key, altKey }) =>
              !altKey && /^Arrow(Left|Right)$/.test(key) && unfold(key === "ArrowRight")
            }
            data-item
          >
            {nameIn(parent, addr)}
          </button>{" "}
          <span class="marks">
            {FILTERS.map((filter) => {
              const mark = counts[filter] > 0 && INSIDE[filter];
              return (
                mark && (
                  <a key={filter} href={inGroup(filter)} data-afresh>
                    <Badge tone={mark.tone}>
                      {numeral(counts[filter])} {mark.label}
                    </Badge>
                  </a>
                )
              );
            })}
          </span>
        </th>
        <td class="muted">{counted(counts.all, "resource")}</td>
        <td />
      </tr>
      {entries && <Rows entries={entries.items} parent={addr} depth={depth + 1} />}
      {entries && entries.total > entries.size && (
        <tr class="rest" style={{ "--depth": depth + 1 }}>
          <th scope="row" colSpan={3}>
            <a class="cover" href={inGroup()} data-item data-afresh>
              Open <span class="address">{addr}</span> for {numeral(entries.total - entries.size)} more
            </a>
          </th>
        </tr>
      )}
    </>
  );
}
