import type { Page, Transaction } from "../../documents.ts";
import { Empty, Heading, Loaded } from "../parts/layout.tsx";
import { Transactions } from "../parts/transactions.tsx";
import { useQuery } from "../router.ts";
import { useAnswer } from "../server.ts";

export function LogPage() {
  const answer = useAnswer<Page<Transaction>>("log", useQuery("page", "txn"));
  return (
    <>
      <Heading title="Log" below="Who changed what, when and why, newest first." />
      <Loaded answer={answer}>
        {(page) =>
          page.total > 0 ? (
            <Transactions page={page} />
          ) : (
            <Empty title="Nothing has happened yet" command='pravo apply --reason "Why this change"'>
              Each apply leaves an entry here.
            </Empty>
          )
        }
      </Loaded>
    </>
  );
}
