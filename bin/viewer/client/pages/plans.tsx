import type { PlanList } from "../../documents.ts";
import { Empty, Heading, Loaded, Pager, Section } from "../parts/layout.tsx";
import { OverlapPicture } from "../parts/overlaps.tsx";
import { PlanRows } from "../parts/plan-rows.tsx";
import { useQuery } from "../router.ts";
import { useAnswer } from "../server.ts";

export function PlansPage() {
  const answer = useAnswer<PlanList>("plans", useQuery("page", "closed"));
  return (
    <>
      <Heading title="Plans" below="What the team means to change, newest first." />
      <Loaded answer={answer}>
        {({ open, closed, overlaps }) => (
          <>
            <Section title="Open">
              {open.total > 0 ? (
                <PlanRows plans={open.items} />
              ) : (
                <Empty title="No plan is waiting" command='pravo plan --store --reason "Why this change"'>
                  Store a plan, and it appears here for everyone who shares this state.
                </Empty>
              )}
              <Pager page={open} />
            </Section>
            {overlaps.rows.length > 0 && (
              <Section
                title="Shared resources"
                aside="Of the plans that change one resource, the first to be applied wins."
              >
                <OverlapPicture overlaps={overlaps} />
              </Section>
            )}
            {closed.total > 0 && (
              <Section title="Closed">
                <PlanRows plans={closed.items} />
                <Pager page={closed} name="closed" />
              </Section>
            )}
          </>
        )}
      </Loaded>
    </>
  );
}
