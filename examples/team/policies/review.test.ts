import { assertAllowed, assertEqual, judge, test } from "pravo/policy/test";
import review from "./review.ts";

async function approvalsFor(action: string, root: string) {
  const context = { state: `s3://acme-pravo-state/${root}` };
  const { approvals } = await judge(review, { changes: [{ type: "aws_iam_role", action }], context });
  return approvals.map(({ count }) => count);
}

test("a change needs one approval", async () => {
  assertEqual(await approvalsFor("update", "prod"), [1]);
  assertEqual(await approvalsFor("delete", "dev"), [1]);
});

test("a destroy in prod needs two", async () => assertEqual(await approvalsFor("replace", "prod"), [2]));

test("no change needs none", async () => assertAllowed(await judge(review, { changes: [] })));
