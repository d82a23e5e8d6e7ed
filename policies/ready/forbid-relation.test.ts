import { forbidRelation } from "pravo/policies";
import { assertAllowed, assertDenied, assertEqual, judge, test, unknown } from "pravo/policy/test";
import type { ChangeDraft } from "pravo/policy/test";

const policy = forbidRelation({
  types: ["aws_db_instance"],
  via: [
    { attribute: "db_subnet_group_name", type: "aws_db_subnet_group", key: "name" },
    { attribute: "subnet_ids", type: "aws_subnet" },
  ],
  where: (subnet) => subnet.attributes.map_public_ip_on_launch === true,
  message: "a database may not sit in a public subnet",
});

const subnet = (id: unknown, isPublic: unknown) => ({ id, map_public_ip_on_launch: isPublic });
const estate = [
  { addr: "open", type: "aws_subnet", attributes: subnet("s-1", true) },
  { addr: "closed", type: "aws_subnet", attributes: subnet("s-2", false) },
  { addr: "idle", type: "aws_subnet", attributes: subnet("s-3", false) },
  { addr: "outer", type: "aws_db_subnet_group", attributes: { name: "outer", subnet_ids: ["s-3", "s-1"] } },
  { addr: "inner", type: "aws_db_subnet_group", attributes: { name: "inner", subnet_ids: ["s-2"] } },
  { addr: "old", type: "aws_db_instance", attributes: { db_subnet_group_name: "inner" } },
];
const on = (...changes: ChangeDraft[]) => judge(policy, { estate, changes });
const db = (group: unknown) => ({
  addr: "db",
  type: "aws_db_instance",
  after: { db_subnet_group_name: group },
});
const update = (addr: string, type: string, after: object) => ({ addr, type, action: "update", after });

test("a new database is judged by subnets that do not change", async () => {
  assertDenied(await on(db("outer")), "db: a database may not sit in a public subnet: db -> outer -> open");
  assertAllowed(await on(db("inner")));
  assertAllowed(await on(db(null)));
});

test("a change further down is judged by the databases above it", async () => {
  assertDenied(await on(update("closed", "aws_subnet", subnet("s-2", true))), "old -> inner -> closed");
  const regrouped = update("inner", "aws_db_subnet_group", { name: "inner", subnet_ids: ["s-1"] });
  assertDenied(await on(regrouped), "old -> inner -> open");
  assertAllowed(await on(update("idle", "aws_subnet", subnet("s-3", true))));
  assertAllowed(await on(regrouped, { addr: "old", type: "aws_db_instance", action: "delete" }));
});

test("an unknown on the way waits, and one elsewhere does not", async () => {
  assertEqual((await on(db(unknown))).undecided, ["db"]);
  assertEqual((await on(update("closed", "aws_subnet", subnet("s-2", unknown)), db("inner"))).undecided, [
    "closed",
    "db",
  ]);
  assertAllowed(await on({ addr: "new", type: "aws_subnet", after: subnet(unknown, unknown) }, db("inner")));
  assertAllowed(await on({ ...db(unknown), config: {} }));
});

test("a misspelt attribute fails", async () => {
  const failure = await on({ type: "aws_db_instance", after: {} }).catch((error: unknown) => String(error));
  assertEqual(typeof failure === "string" && failure.includes('no attribute "db_subnet_group_name"'), true);
});
