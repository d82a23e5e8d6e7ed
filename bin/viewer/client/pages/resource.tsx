import type { Neighbourhood, Page, ResourceDetail, Transaction } from "../../documents.ts";
import { Drawing } from "../parts/graph.tsx";
import { Empty, Facts, Heading, Loaded, Section } from "../parts/layout.tsx";
import { Marks, Time } from "../parts/marks.tsx";
import { Claims, Notices } from "../parts/notices.tsx";
import { PlanRows } from "../parts/plan-rows.tsx";
import { Transactions } from "../parts/transactions.tsx";
import { Values } from "../parts/values.tsx";
import { href, resourceHref, useQuery } from "../router.ts";
import { useAnswer } from "../server.ts";
import { counted, relative } from "../words.ts";

type Recorded = NonNullable<ResourceDetail["record"]>;

export function ResourcePage({ addr }: { addr: string }) {
  const answer = useAnswer<ResourceDetail>("resource", { addr, ...useQuery("whole") });
  const graph = useAnswer<Neighbourhood>("graph", { focus: addr }).data;
  const history = useAnswer<Page<Transaction>>("log", { addr, ...useQuery("page") });
  return (
    <Loaded answer={answer}>
      {({ record, claims, plans }) => (
        <>
          <Heading
            title={addr}
            above={<a href={href("/estate")}>Estate</a>}
            below={
              record && (
                <>
                  <code>{record.type}</code> <Marks resource={record} />
                </>
              )
            }
          />
          <Claims claims={claims} />
          {record ? (
            <Standing record={record} />
          ) : (
            <Empty title="The state holds no such resource">
              It has not been created yet, or it was destroyed. Its plans and history, if any, are below.
            </Empty>
          )}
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
          {graph && graph.edges.length > 0 && (
            <Section
              title="Dependencies"
              aside={<a href={href("/graph", { focus: addr })}>Open in the graph</a>}
            >
              <Drawing graph={graph} linkTo={resourceHref} />
            </Section>
          )}
          {history.data?.total !== 0 && (
            <Section title="History">
              <Loaded answer={history}>{(page) => <Transactions page={page} />}</Loaded>
            </Section>
          )}
        </>
      )}
    </Loaded>
  );
}

const UNSETTLED = {
  tainted: { summary: "Its create failed part-way.", next: "The next plan replaces it." },
  interrupted: { summary: "A call on it has no recorded result.", next: 'Run "pravo state recover".' },
};

function Standing({
  record: { revision, provider, changed, drift, unsettled, deposed },
}: {
  record: Recorded;
}) {
  const finding = drift && {
    summary: `A read ${relative(drift.time, Date.now())} found that ${
      drift.gone ? "the real object is gone" : `the real object differs in ${drift.attributes.join(", ")}`
    }.`,
    next: '"pravo drift" prints what it found, and the next plan acts on it.',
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
      {finding && <Notices tone="warn" title="Changed outside pravo" notices={[finding]} />}
      {deposed > 0 && (
        <Notices
          tone="warn"
          notices={[
            {
              summary: `A replace left ${counted(deposed, "old object")} behind.`,
              next: "The next plan destroys what is left.",
            },
          ]}
        />
      )}
      {unsettled && <Notices tone="bad" notices={[UNSETTLED[unsettled]]} />}
    </>
  );
}
