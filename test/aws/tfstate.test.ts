import { afterAll, beforeAll, expect, test } from "vitest";
import { CHOSEN_BY_PROVIDER } from "../../plugins/terraform/state/import/conventions.ts";
import { ANY, PARTS } from "../../plugins/terraform/state/import/parts.ts";
import { appliedByTofu, requiring } from "../cli/terraform.ts";
import { block, Estate, stateOf } from "../plugins/terraform/state/support.ts";
import { startMoto, type Moto } from "../support/moto.ts";
import { installed, scratchFolders } from "../support/providers.ts";
import { describeWith, toolPath } from "../support/tools.ts";

const provider = (endpoint: string) => `${requiring("aws")}
provider "aws" {
  region                      = "us-east-1"
  access_key                  = "test"
  secret_key                  = "test"
  skip_credentials_validation = true
  skip_metadata_api_check     = true
  skip_requesting_account_id  = true
  default_tags { tags = { Team = "platform" } }
  endpoints { ec2 = "${endpoint}" }
}`;

/** examples/aws, and some objects whose settings differ from the defaults by being zero. */
const configuration = (endpoint: string) => `${provider(endpoint)}
resource "aws_vpc" "main" {
  cidr_block = "10.0.0.0/16"
  tags       = { Name = "main", Stage = "dev" }
}
resource "aws_subnet" "a" {
  vpc_id     = aws_vpc.main.id
  cidr_block = "10.0.1.0/24"
}
resource "aws_security_group" "web" {
  vpc_id = aws_vpc.main.id
  name   = "web"
  ingress {
    from_port   = 443
    to_port     = 443
    protocol    = "tcp"
    cidr_blocks = ["0.0.0.0/0"]
  }
  egress {
    from_port   = 0
    to_port     = 0
    protocol    = "-1"
    cidr_blocks = ["0.0.0.0/0"]
  }
}
resource "aws_instance" "web" {
  ami                    = "ami-12c6146b"
  instance_type          = "t3.micro"
  subnet_id              = aws_subnet.a.id
  vpc_security_group_ids = [aws_security_group.web.id]
  source_dest_check      = false
}
resource "aws_ssm_parameter" "password" {
  name  = "/db/password"
  type  = "SecureString"
  value = "hunter2hunter2"
}
output "network_id" { value = aws_vpc.main.id }
output "web_address" { value = aws_instance.web.private_ip }`;

/** Objects of which other resources change a part. */
const withParts = (endpoint: string) => `${provider(endpoint)}
resource "aws_vpc" "v" {
  cidr_block = "10.1.0.0/16"
  lifecycle { ignore_changes = [tags, tags_all] }
}
resource "aws_subnet" "a" {
  vpc_id     = aws_vpc.v.id
  cidr_block = "10.1.1.0/24"
}
resource "aws_default_network_acl" "d" {
  default_network_acl_id = aws_vpc.v.default_network_acl_id
  lifecycle { ignore_changes = [subnet_ids, ingress] }
}
resource "aws_network_acl_rule" "in" {
  network_acl_id = aws_default_network_acl.d.id
  rule_number    = 200
  protocol       = "-1"
  rule_action    = "allow"
  cidr_block     = "10.1.0.0/16"
}
resource "aws_ec2_tag" "owner" {
  resource_id = aws_vpc.v.id
  key         = "Owner"
  value       = "ann"
}`;

describeWith(["aws-provider", "moto_server", "tofu", "cue"], "to and from OpenTofu, against moto", () => {
  const scratch = scratchFolders();
  let moto: Moto;
  beforeAll(async () => void (moto = await startMoto()));
  afterAll(() => moto.stop());

  test("the AWS example imports, plans no change, and goes back", async () => {
    const root = await appliedByTofu(
      { "main.tf": configuration(moto.endpoint) },
      toolPath("aws-provider"),
      moto.env,
    );
    expect(await root.ok("state", "import-tfstate", "terraform.tfstate")).toContain(
      "endpoints and the like to $aws",
    );

    const spec = root.read("imported.cue").replace(/\s+/g, " ");
    for (const part of [
      '$aws: aws.#Provider & { region: "us-east-1" default_tags: [{ tags: { Team: "platform" } }] }',
      'aws_vpc & { cidr_block: "10.0.0.0/16" tags: { Name: "main" Stage: "dev" } }',
      "source_dest_check: false subnet_id: aws_subnet.a.id",
      "vpc_security_group_ids: [aws_security_group.web.id]",
      "value: aws_instance.web.private_ip",
    ])
      expect(spec).toContain(part);
    expect(spec).not.toMatch(/hunter2|tags_all|vpc-|subnet-|sg-|eni-/);
    await root.expectFormatted();

    root.declare(`$aws: ${JSON.stringify(moto.settings)}`);
    await root.ok("init");
    expect(await root.ok("plan", "--detailed-exitcode", "--out", "first.plan")).toContain("No changes.");
    const { configuration: written, planned_values: planned } = JSON.parse(
      await root.ok("show", "first.plan", "--terraform-json"),
    );
    expect(written.provider_config.aws.expressions).toEqual({ region: { constant_value: "us-east-1" } });
    expect(planned.root_module.resources[0]).toMatchObject({
      address: "aws_instance.web",
      values: { instance_type: "t3.micro" },
    });

    await root.ok("apply", "first.plan");
    await root.handBack();
  });

  test("what other resources change is not pinned, so changing those leaves nothing to undo", async () => {
    const root = await appliedByTofu(
      { "main.tf": withParts(moto.endpoint) },
      toolPath("aws-provider"),
      moto.env,
    );
    await root.tofu("apply", "-refresh-only", "-auto-approve");
    const report = JSON.parse(await root.ok("state", "import-tfstate", "terraform.tfstate", "--json"));
    expect(report.changed_by_others).toEqual([
      "aws_default_network_acl.d.subnet_ids",
      "aws_default_network_acl.d.ingress",
      "aws_vpc.v.tags.Owner",
    ]);
    expect(root.read("imported.cue")).not.toMatch(/subnet_ids:|ingress:/);

    root.declare(`$aws: ${JSON.stringify(moto.settings)}
b: $aws.#Resource.aws_subnet & {vpc_id: aws_vpc.v.id, cidr_block: "10.1.2.0/24"}`);
    root.write("imported.cue", root.read("imported.cue").replace(/(value:\s+)"ann"/, '$1"bob"'));
    await root.ok("init");
    await root.apply();
    await root.exits(0, "plan", "--refresh", "all", "--detailed-exitcode");
    await root.exits(0, "drift");
  });

  test("an owner's provider keeps the blocks that its spec leaves to other resources", async () => {
    const root = new Estate({}, moto.env);
    const one = (address: string, attributes: object, version = 0) =>
      block(address, [{ schema_version: version, attributes: { region: "us-east-1", ...attributes } }]);
    const cidr = "192.0.2.0/24";
    const disk = { device_name: "/dev/sdf", volume_id: "vol-1" };
    const list = { id: "pl-1", name: "l", address_family: "IPv4", max_entries: 5, entry: [{ cidr }] };
    const target = { service_namespace: "ecs", scalable_dimension: "ecs:service:DesiredCount" };
    const report = await root.import(
      stateOf([
        one("aws_ec2_managed_prefix_list.l", list),
        one("aws_ec2_managed_prefix_list_entry.e", { id: "e", prefix_list_id: "pl-1", cidr }),
        one(
          "aws_instance.i",
          {
            id: "i-1",
            ami: "ami-1",
            instance_type: "t3.micro",
            ebs_block_device: [disk],
            security_groups: [],
          },
          2,
        ),
        one("aws_volume_attachment.v", { id: "v", instance_id: "i-1", ...disk }),
        one("aws_ecs_service.s", { id: "s", name: "web", desired_count: 3 }, 1),
        one("aws_appautoscaling_target.t", {
          ...{ id: "t", resource_id: "service/main/web", min_capacity: 1, max_capacity: 9, ...target },
        }),
      ]),
    );
    expect(report?.changed_by_others).toEqual(["aws_ecs_service.s.desired_count"]);
    expect(root.spec()).toContain("desired_count: 3");
    expect(root.spec()).not.toMatch(/ entry:|ebs_block_device/);

    root.declare(`$aws: ${JSON.stringify(moto.settings)}`);
    await root.ok("init");
    const { changes } = await root.json("plan", "--refresh", "false");
    const after = (address: string) => changes.find(({ addr }: { addr: string }) => addr === address).after;
    expect(after("aws_instance.i").ebs_block_device).toMatchObject([disk]);
    expect(after("aws_ec2_managed_prefix_list.l").entry).toMatchObject([{ cidr }]);
  });

  test("the types and attributes that the import knows are the provider's", async () => {
    const { schemas } = await installed("aws", scratch(), moto.env);
    const has = (type: string, name: string) => schemas.schema("resource", type)?.attributes[name];
    const wrong: string[] = [];
    for (const [type, names] of CHOSEN_BY_PROVIDER)
      if (type.startsWith("aws_")) wrong.push(...names.filter((name) => !has(type, name)?.optional));
    for (const [type, { owners, leftOut = [], ignored = [] }] of PARTS) {
      if (!type.startsWith("aws_")) continue;
      const kinds = Object.values(owners).flat();
      const isOwned = (name: string) => kinds.some((kind) => kind === ANY || has(`aws_${kind}`, name));
      const unknown = [
        ...Object.keys(owners).filter((name) => !has(type, name)),
        ...kinds.filter((kind) => kind !== ANY && !schemas.schema("resource", `aws_${kind}`)),
        ...[...leftOut, ...ignored].filter((name) => !isOwned(name)),
      ];
      wrong.push(...unknown.map((name) => `${type} ${name}`));
    }
    expect(wrong).toEqual([]);
  });

  test("an identity goes in and comes out, and a group leaves its rules to the resources that manage them", async () => {
    const id = "sg-0123456789abcdef0";
    const identity = { account_id: "123456789012", id, region: "eu-west-1" };
    const ports = { from_port: 22, to_port: 22, protocol: "tcp", cidr_blocks: ["10.0.0.0/8"] };
    const group = {
      id,
      name: "ssh",
      description: "",
      region: "eu-west-1",
      ingress: [ports],
      revoke_rules_on_delete: false,
    };
    const rule = {
      ...ports,
      id: "sgrule-1",
      type: "ingress",
      region: "eu-west-1",
      security_group_id: id,
      self: false,
    };
    const root = new Estate({}, moto.env);
    await root.import(
      stateOf([
        block("aws_security_group.ssh", [
          { schema_version: 1, attributes: group, identity_schema_version: 0, identity },
        ]),
        block("aws_security_group_rule.ssh", [{ schema_version: 2, attributes: rule }]),
      ]),
    );
    expect(root.spec()).toContain('aws_security_group & { description: "" name: "ssh" }');
    expect(root.spec()).toContain("security_group_id: aws_security_group.ssh.id");
    expect((await root.export()).resources[0].instances).toMatchObject([
      { identity_schema_version: 0, identity },
    ]);
  });
});
