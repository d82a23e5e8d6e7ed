import { approveDestroys } from "pravo/policies";
import { assertAllowed, assertEqual, judge, test } from "pravo/policy/test";

test("a delete, a replace or a forget needs one writer by default", async () => {
  for (const action of ["delete", "replace", "forget"]) {
    const { approvals } = await judge(approveDestroys(), { changes: [{ type: "aws_vpc", action }] });
    assertEqual(approvals, [{ count: 1, role: "writer" }]);
  }
  assertAllowed(await judge(approveDestroys(), { changes: [{ type: "aws_vpc", action: "update" }] }));
});

test("a group can be asked for", async () => {
  const policy = approveDestroys({ count: 2, group: "dba", types: ["aws_db_*"] });
  const { approvals } = await judge(policy, { changes: [{ type: "aws_db_instance", action: "delete" }] });
  assertEqual(approvals, [{ count: 2, role: "writer", group: "dba" }]);
});

test("the count, the role and the types can be chosen", async () => {
  const policy = approveDestroys({ count: 2, role: "admin", types: ["aws_db_*"] });
  const deleting = (type: string) => judge(policy, { changes: [{ type, action: "delete" }] });
  assertEqual((await deleting("aws_db_instance")).approvals, [{ count: 2, role: "admin" }]);
  assertAllowed(await deleting("aws_vpc"));
});
