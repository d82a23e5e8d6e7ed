// Types that change a part of another object. If that object's spec set the part too, each would undo the other.

import type { Attributes, Path } from "../../../../kernel/host.ts";

/** For each attribute of the part that may name its owner: the owner's types, without their provider's prefix. */
type Owners = Readonly<Record<string, string | readonly string[]>>;

export interface Part {
  readonly owners: Owners;
  /** What the owner's provider keeps as it is when the spec leaves it out. */
  readonly leftOut?: readonly string[];
  /** What the owner needs to be created, or would be reset to nothing. */
  readonly ignored?: readonly string[];
  /** Narrows those to what this very object changes. */
  readonly narrow?: (attribute: string, part: Attributes) => Path | undefined;
}

const leaves = (owners: Owners, ...leftOut: string[]): Part => ({ owners, leftOut });
const ignores = (owners: Owners, ...ignored: string[]): Part => ({ owners, ignored });
const only = (isChanged: (attribute: string, part: Attributes) => boolean): Pick<Part, "narrow"> => ({
  narrow: (attribute, part) => (isChanged(attribute, part) ? [attribute] : undefined),
});

const GROUP = { security_group_id: ["security_group", "default_security_group"] };
const TABLE = { route_table_id: ["route_table", "default_route_table"] };
const ENDPOINT = { vpc_endpoint_id: "vpc_endpoint" };
const QUEUE = { queue_url: "sqs_queue" };
const SCALING = { autoscaling_group_name: "autoscaling_group" };
const ROLE = { role: "iam_role" };
const PEERING = { vpc_peering_connection_id: ["vpc_peering_connection", "vpc_peering_connection_accepter"] };

/** As an owner's type, it stands for all. */
export const ANY = "*";

const tag = (owner: string): Part => ({
  ...ignores({ [owner]: ANY }, "tags"),
  narrow: (attribute, { key }) => (typeof key === "string" ? [attribute, key] : undefined),
});

/** The attribute that each `scalable_dimension` of Application Auto Scaling sets. */
const SCALED = new Map<unknown, string>([
  ["ecs:service:DesiredCount", "desired_count"],
  ["dynamodb:table:ReadCapacityUnits", "read_capacity"],
  ["dynamodb:table:WriteCapacityUnits", "write_capacity"],
]);

const AWS: Readonly<Record<string, Part>> = {
  api_gateway_rest_api_policy: leaves({ rest_api_id: "api_gateway_rest_api" }, "policy"),
  appautoscaling_target: {
    ...ignores({ resource_id: ["ecs_service", "dynamodb_table"] }, ...SCALED.values()),
    ...only((attribute, part) => SCALED.get(part.scalable_dimension) === attribute),
  },
  autoscaling_attachment: leaves(SCALING, "load_balancers", "target_group_arns", "traffic_source"),
  autoscaling_group_tag: ignores(SCALING, "tag"),
  autoscaling_policy: leaves(SCALING, "desired_capacity"),
  autoscaling_schedule: {
    ...leaves(SCALING, "desired_capacity"),
    ignored: ["min_size", "max_size"],
    // -1 leaves a size alone.
    ...only((attribute, part) => part[attribute] !== -1),
  },
  autoscaling_traffic_source_attachment: leaves(
    SCALING,
    "load_balancers",
    "target_group_arns",
    "traffic_source",
  ),
  dynamodb_table_replica: ignores({ global_table_arn: "dynamodb_table" }, "replica"),
  dynamodb_tag: tag("resource_arn"),
  ec2_managed_prefix_list_entry: leaves({ prefix_list_id: "ec2_managed_prefix_list" }, "entry"),
  ec2_tag: tag("resource_id"),
  ecs_tag: tag("resource_arn"),
  eip: ignores({ instance: "instance" }, "associate_public_ip_address"),
  eip_association: {
    ...leaves({ allocation_id: "eip", instance_id: "instance" }, "instance"),
    ignored: ["associate_public_ip_address"],
  },
  elasticache_user_group_association: ignores({ user_group_id: "elasticache_user_group" }, "user_ids"),
  elb_attachment: leaves({ elb: "elb" }, "instances"),
  iam_role_policy: leaves(ROLE, "inline_policy"),
  iam_role_policy_attachment: leaves(ROLE, "managed_policy_arns"),
  internet_gateway_attachment: leaves({ internet_gateway_id: "internet_gateway" }, "vpc_id"),
  kms_key_policy: leaves({ key_id: "kms_key" }, "policy"),
  nat_gateway_eip_association: leaves({ nat_gateway_id: "nat_gateway" }, "secondary_allocation_ids"),
  network_acl_association: leaves({ network_acl_id: "network_acl" }, "subnet_ids"),
  network_acl_rule: {
    ...leaves({ network_acl_id: ["network_acl", "default_network_acl"] }, "ingress", "egress"),
    ...only((attribute, { egress }) => attribute === (egress ? "egress" : "ingress")),
  },
  network_interface_sg_attachment: ignores(
    { network_interface_id: ["instance", "network_interface"] },
    "vpc_security_group_ids",
    "security_groups",
  ),
  opensearch_domain_policy: leaves({ domain_name: "opensearch_domain" }, "access_policies"),
  rds_cluster_role_association: leaves({ db_cluster_identifier: "rds_cluster" }, "iam_roles"),
  redshift_cluster_iam_roles: leaves({ cluster_identifier: "redshift_cluster" }, "iam_roles"),
  route: leaves(TABLE, "route"),
  route53_zone_association: ignores({ zone_id: "route53_zone" }, "vpc"),
  secretsmanager_secret_policy: leaves({ secret_arn: "secretsmanager_secret" }, "policy"),
  security_group_rule: {
    ...leaves(GROUP, "ingress", "egress"),
    ...only((attribute, { type }) => attribute === type),
  },
  sns_topic_policy: leaves({ arn: "sns_topic" }, "policy"),
  sqs_queue_policy: leaves(QUEUE, "policy"),
  sqs_queue_redrive_allow_policy: leaves(QUEUE, "redrive_allow_policy"),
  sqs_queue_redrive_policy: leaves(QUEUE, "redrive_policy"),
  volume_attachment: leaves({ instance_id: "instance" }, "ebs_block_device"),
  vpc_endpoint_policy: leaves(ENDPOINT, "policy"),
  vpc_endpoint_route_table_association: leaves(ENDPOINT, "route_table_ids"),
  vpc_endpoint_security_group_association: leaves(ENDPOINT, "security_group_ids"),
  vpc_endpoint_service_allowed_principal: leaves(
    { vpc_endpoint_service_id: "vpc_endpoint_service" },
    "allowed_principals",
  ),
  vpc_endpoint_subnet_association: leaves(ENDPOINT, "subnet_ids"),
  vpc_peering_connection_options: leaves(PEERING, "accepter", "requester"),
  vpc_security_group_egress_rule: leaves(GROUP, "egress"),
  vpc_security_group_ingress_rule: leaves(GROUP, "ingress"),
  vpn_gateway_attachment: leaves({ vpn_gateway_id: "vpn_gateway" }, "vpc_id"),
  vpn_gateway_route_propagation: leaves(TABLE, "propagating_vgws"),
  wafv2_web_acl_rule: ignores({ web_acl_arn: "wafv2_web_acl" }, "rule"),
};

const AZURE: Readonly<Record<string, Part>> = {
  key_vault_access_policy: leaves({ key_vault_id: "key_vault" }, "access_policy"),
  network_security_rule: leaves({ network_security_group_name: "network_security_group" }, "security_rule"),
  route: leaves({ route_table_name: "route_table" }, "route"),
  subnet: leaves({ virtual_network_name: "virtual_network" }, "subnet"),
};

const GOOGLE: Readonly<Record<string, Part>> = {
  compute_attached_disk: ignores({ instance: "compute_instance" }, "attached_disk"),
  compute_instance_group_named_port: ignores({ group: "compute_instance_group" }, "named_port"),
};

/** By type. */
export const PARTS: ReadonlyMap<string, Part> = new Map(
  Object.entries({ aws: AWS, azurerm: AZURE, google: GOOGLE }).flatMap(([prefix, parts]) =>
    Object.entries(parts).map(([name, part]) => [`${prefix}_${name}`, part] as const),
  ),
);
