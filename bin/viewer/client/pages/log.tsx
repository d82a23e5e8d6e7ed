import type { Page, Transaction } from "../../documents.ts";
import { Empty, Heading, Loaded } from "../parts/layout.tsx";
import { Transactions } from "../parts/transactions.tsx";
import { href, useQuery } from "../router.ts";
import { useAnswer } from "../server.ts";

export function LogPage() {
  const query = useQuery("page", "txn", "plan", "addr");
  const answer = useAnswer<Page<Transaction>>("log", query);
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
          if (page.total > 0) return <Transactions page={page} />;
          if (query.plan) return <Empty title="The log says nothing of it">It has never been applied.</Empty>;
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
