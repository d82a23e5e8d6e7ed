import { afterAll, beforeAll, expect, test } from "vitest";
import { appliedByTofu, requiring } from "../cli/terraform.ts";
import { block, Estate, stateOf } from "../plugins/tfstate/support.ts";
import { startMoto, type Moto } from "../support/moto.ts";
import { describeWith, toolPath } from "../support/tools.ts";

/** examples/aws, and some objects whose settings differ from the defaults by being zero. */
const configuration = (endpoint: string) => `${requiring("aws")}
provider "aws" {
  region                      = "us-east-1"
  access_key                  = "test"
  secret_key                  = "test"
  skip_credentials_validation = true
  skip_metadata_api_check     = true
  skip_requesting_account_id  = true
  default_tags { tags = { Team = "platform" } }
  endpoints { ec2 = "${endpoint}" }
}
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

describeWith(["aws-provider", "moto_server", "tofu", "cue"], "to and from OpenTofu, against moto", () => {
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
