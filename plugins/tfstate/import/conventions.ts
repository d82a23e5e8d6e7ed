import { ensure, type Attributes } from "../../../kernel/index.ts";

// A state does not say who set an attribute that both a person and the provider may. These tables do.

/** Nearly always the provider's choice. In a spec they would tie a replacement to the old object. */
const CHOSEN_BY_PROVIDER = new Map([
  [
    "aws_instance",
    ["availability_zone", "cpu_options", "primary_network_interface", "private_ip", "security_groups"],
  ],
  ["aws_network_interface", ["attachment", "private_ip", "private_ip_list"]],
  ["aws_eip", ["network_border_group", "network_interface"]],
  ["aws_nat_gateway", ["private_ip"]],
  ["aws_subnet", ["availability_zone_id"]],
  ["time_offset", ["base_rfc3339"]],
  ["time_rotating", ["rfc3339", "rotation_rfc3339"]],
  ["time_static", ["rfc3339"]],
]);

/** Types that manage a part of another object, which must then leave that part alone. */
const PARTS = new Map([
  ["aws_security_group_rule", { owner: "security_group_id", parts: ["ingress", "egress"] }],
  ["aws_vpc_security_group_ingress_rule", { owner: "security_group_id", parts: ["ingress"] }],
  ["aws_vpc_security_group_egress_rule", { owner: "security_group_id", parts: ["egress"] }],
  ["aws_route", { owner: "route_table_id", parts: ["route"] }],
  ["aws_network_acl_rule", { owner: "network_acl_id", parts: ["ingress", "egress"] }],
]);

interface Typed {
  readonly type: string;
  readonly attributes: Attributes;
}

/** For any of these objects, the attributes that a person would have left out. */
export function leftOut(objects: readonly Typed[]): (object: Typed) => string[] {
  const managedElsewhere = new Map<unknown, Set<string>>();
  for (const { type, attributes } of objects) {
    const { owner = "", parts = [] } = PARTS.get(type) ?? {};
    for (const part of parts) ensure(managedElsewhere, attributes[owner], () => new Set()).add(part);
  }
  return ({ type, attributes }) => [
    ...(CHOSEN_BY_PROVIDER.get(type) ?? []),
    ...(managedElsewhere.get(attributes.id) ?? []),
  ];
}
