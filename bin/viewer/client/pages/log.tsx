import type { LogEntry, Page } from "../../documents.ts";
import { Empty, Heading, Loaded, Pager } from "../parts/layout.tsx";
import { LogEntries } from "../parts/transactions.tsx";
import { href, useQuery } from "../router.ts";
import { useAnswer } from "../server.ts";

export function LogPage() {
  const query = useQuery("page", "txn", "plan", "addr");
  const answer = useAnswer<Page<LogEntry>>("log", query);
  return (
    <>
      {query.plan ? (
        <Heading
          title={query.plan}
          above={<a href={href("/log")}>Log</a>}
          below="What the log says of this plan. It keeps this after the plan is removed."
        />
      ) : query.addr ? (
        <Heading
          title={query.addr}
          above={<a href={href("/log")}>Log</a>}
          below="Every transaction that set out to change it, newest first."
        />
      ) : (
        <Heading title="Log" below="Who changed what, when and why, newest first." />
      )}
      <Loaded answer={answer}>
        {(page) => {
          if (page.total > 0)
            return (
              <>
                <LogEntries entries={page.items} />
                <Pager page={page} />
              </>
            );
          if (query.plan)
            return <Empty title="The log says nothing of it">Nobody has applied or rejected it.</Empty>;
          return (
            <Empty title="Nothing has happened yet" command='pravo apply --reason "Why this change"'>
              Each apply leaves an entry here.
            </Empty>
          );
        }}
      </Loaded>
    </>
  );
}
