import { noOpenIngress } from "pravo/policies";
import { assertAllowed, assertDenied, assertEqual, judge, test, unknown } from "pravo/policy/test";

const policy = noOpenIngress({ allowPorts: [80, 443] });
const verdictOn = (type: string, after: object, config?: object) =>
  judge(policy, { changes: [{ addr: "sg", type, after, config }] });
const group = (rule: object) => verdictOn("aws_security_group", { ingress: [{ ...ssh, ...rule }] });
const ssh = { protocol: "tcp", from_port: 22, to_port: 22, cidr_blocks: ["10.0.0.0/8", "0.0.0.0/0"] };

test("each way to write a rule is judged", async () => {
  assertDenied(await group({}), "it opens port 22 to 0.0.0.0/0");
  assertDenied(await verdictOn("aws_security_group_rule", { ...ssh, type: "ingress" }), "port 22");
  const rule = { ip_protocol: "-1", cidr_ipv6: "::/0" };
  assertDenied(await verdictOn("aws_vpc_security_group_ingress_rule", rule), "every port to ::/0");
});

test("half of the internet is everywhere", async () => {
  assertDenied(await group({ cidr_blocks: ["128.0.0.0/1"] }));
});

test("an allowed port passes, but no range or protocol that holds more", async () => {
  assertAllowed(await group({ from_port: 443, to_port: 443 }));
  assertDenied(await group({ from_port: 80, to_port: 443 }), "ports 80 to 443");
  assertDenied(await group({ protocol: "-1", from_port: 443, to_port: 443 }), "every port");
});

test("a private range, egress and a group without rules pass", async () => {
  assertAllowed(await group({ cidr_blocks: ["10.0.0.0/8", "192.0.2.0/30"] }));
  assertAllowed(await verdictOn("aws_security_group_rule", { ...ssh, type: "egress" }));
  assertAllowed(await verdictOn("aws_security_group", { ingress: unknown }, {}));
});

test("an unknown range waits", async () => {
  assertEqual((await group({ cidr_blocks: [unknown] })).undecided, ["sg"]);
});

test("a move to an excepted address is denied, and one between two is not", async () => {
  const change = { addr: "public.sg", type: "aws_security_group", action: "move" };
  const moved = (from: string) =>
    judge(noOpenIngress({ except: ["public.*"] }), { changes: [{ ...change, from }] });
  assertDenied(await moved("sg"), "the move from sg would exempt it");
  assertAllowed(await moved("public.old"));
});
