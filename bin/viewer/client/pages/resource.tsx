import type {
  History,
  Neighbourhood,
  Overview,
  Page,
  Resource,
  ResourceDetail,
  Session,
} from "../../documents.ts";
import { Drifted } from "../parts/drift.tsx";
import { Trail } from "../parts/entries.tsx";
import { Drawing } from "../parts/graph.tsx";
import { Empty, Facts, Heading, Loaded, Pager, Section } from "../parts/layout.tsx";
import { Marks, Time } from "../parts/marks.tsx";
import { Claims, Notices } from "../parts/notices.tsx";
import { PlanRows } from "../parts/plan-rows.tsx";
import { Revisions } from "../parts/revisions.tsx";
import { Values } from "../parts/values.tsx";
import { href, resourceHref, useQuery } from "../router.ts";
import { useAnswer } from "../server.ts";
import { counted } from "../words.ts";

interface Props {
  readonly addr: string;
  readonly session: Session;
  readonly member: Overview["member"];
}

const UNSETTLED = {
  tainted: { summary: "Its create failed part-way.", next: "The next plan replaces it." },
  interrupted: { summary: "A call on it has no recorded result.", next: 'Run "pravo state recover".' },
};

export function ResourcePage({ addr, session, member }: Props) {
  const query = useQuery("whole", "dependencies", "dependents");
  const answer = useAnswer<ResourceDetail>("resource", { addr, ...query });
  return (
    <Loaded answer={answer}>
      {({ record, unsettled, groups, dependencies, dependents, claims, plans }) => (
        <>
          <Heading
            title={addr}
            above={<Trail groups={groups} />}
            below={
              record && (
                <>
                  <code>{record.type}</code> <Marks resource={record} />
                </>
              )
            }
          />
          <Claims claims={claims} />
          {unsettled && <Notices tone="bad" notices={[UNSETTLED[unsettled]]} />}
          {record ? (
            <Standing record={record} />
          ) : (
            <Empty title="The state holds no such resource">
              It has not been created yet, or it was moved or destroyed. Its plans and history, if any, are
              below.
            </Empty>
          )}
          <Drifted
            addr={addr}
            isDrifted={record?.drifted === true}
            who={member?.name ?? session.actor}
            hindrance={member?.role === "reader" ? "A reader may not accept it." : undefined}
          />
          {plans.length > 0 && (
            <Section title="Open plans that change it">
              <PlanRows plans={plans} />
            </Section>
          )}
          {record && (
            <Section title="Attributes">
              <div class="card">
                <Values rows={record.attributes} />
              </div>
            </Section>
          )}
          <Neighbours title="Depends on" name="dependencies" page={dependencies} />
          <Neighbours title="Needed by" name="dependents" page={dependents} />
          {record && dependencies.total + dependents.total > 0 && <Surroundings addr={addr} />}
          <Past addr={addr} />
        </>
      )}
    </Loaded>
  );
}

function Standing({
  record: { revision, provider, changed, deposed },
}: {
  record: NonNullable<ResourceDetail["record"]>;
}) {
  const leftBehind = {
    summary: `A replace left ${counted(deposed, "old object")} behind.`,
    next: "The next plan destroys what is left.",
  };
  return (
    <>
      <Facts
        facts={{
          Revision: revision,
          "Last applied": changed && (
            <>
              {changed.actor}, <Time time={changed.time} />
            </>
          ),
          Provider: <code>{provider}</code>,
        }}
      />
      {deposed > 0 && <Notices tone="warn" notices={[leftBehind]} />}
    </>
  );
}

function Neighbours({ title, name, page }: { title: string; name: string; page: Page<Resource> }) {
  if (page.total === 0) return null;
  return (
    <Section title={title} aside={counted(page.total, "resource")}>
      <ul class="card neighbours">
        {page.items.map((resource) => (
          <li key={resource.addr}>
            <a class="address" href={resourceHref(resource.addr)} data-item>
              {resource.addr}
            </a>{" "}
            <Marks resource={resource} />
          </li>
        ))}
      </ul>
      <Pager page={page} name={name} />
    </Section>
  );
}

function Surroundings({ addr }: { addr: string }) {
  const query = { focus: addr, ...useQuery("expand") };
  const answer = useAnswer<Neighbourhood>("graph", query);
  return (
    <Section title="Graph" aside={<a href={href("/graph", query)}>Open in the graph</a>}>
      <Loaded answer={answer}>{(graph) => <Drawing graph={graph} linkTo={resourceHref} />}</Loaded>
    </Section>
  );
}

function Past({ addr }: { addr: string }) {
  const { was, ...query } = useQuery("was", "before", "whole");
  const answer = useAnswer<History>("history", { addr: was ?? addr, ...query });
  if (answer.data?.revisions.length === 0 && !query.before) return null;
  return (
    <Section title="History" aside={<a href={href("/log", { addr })}>Every attempt, in the log</a>}>
      <Loaded answer={answer}>{(history) => <Revisions addr={addr} history={history} />}</Loaded>
    </Section>
  );
}
