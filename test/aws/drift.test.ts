import { devNull } from "node:os";
import { afterAll, beforeAll, expect, test } from "vitest";
import { requiring, TofuRoot } from "../cli/terraform.ts";
import { startMoto, type Moto } from "../support/moto.ts";
import { describeWith, toolPath } from "../support/tools.ts";
import { asCue, asHcl, bucketPolicyOf, firstEstate, policyOf, port, route, subnet } from "./estate.ts";

/** Each alters an object other than the one that it names. */
const EDITS = {
  "a bucket's policy": (e) => (e.data_policy[1].policy = bucketPolicyOf("s3:PutObject")),
  "another route": (e) => (e.lab = ["aws_route", route("private", "172.16.0.0/12")]),
  "a standalone rule's port": (e) => Object.assign(e.ssh[1], port(2222)),
  "an inline policy, and its role with it": (e) => {
    e.worker_logs[1].policy = policyOf("logs:CreateLogStream");
    e.worker[1].description = "does the work";
  },
  "an attachment that moves to another role": (e) => (e.worker_reads[1].role = "@auditor.name"),
  "a subnet that joins an ACL": (e) => {
    e.north = ["aws_subnet", subnet(3)];
    e.north_acl = ["aws_network_acl_association", { subnet_id: "@north.id", network_acl_id: "@acl.id" }];
  },
  "a bucket's CORS rule and versioning": (e) => {
    e.data_cors[1].cors_rule[0].allowed_origins = ["https://b.example"];
    e.data_versions[1].versioning_configuration = [{ status: "Suspended" }];
  },
  "an inline rule beside a standalone one": (e) => {
    e.inline[1].ingress.push(port(8443));
    e.https[1].cidr_ipv4 = "10.2.0.0/16";
  },
  "a route and an ACL rule that go": (e) => delete e.office && delete e.acl_rule,
  "an attachment by a literal name": (e) =>
    (e.literal = [
      "aws_iam_role_policy",
      { name: "literal", role: "auditor", policy: policyOf("s3:ListBucket") },
    ]),
};

describeWith(["aws-provider", "moto_server", "tofu"], "drift beside OpenTofu, against moto", () => {
  let moto: Moto;
  beforeAll(async () => void (moto = await startMoto()));
  afterAll(() => moto.stop());

  /** Each with the resources that `drift` must name from then on. `id` gives the id of a resource's object. */
  const byHand = (id): [string[], () => Promise<unknown>][] => {
    const ec2 = (Action, parameters) => () => moto.ask("ec2", { Action, ...parameters });
    const iam = (Action, parameters) => () => moto.ask("iam", { Action, ...parameters });
    const rule = (GroupId, number) => ({
      GroupId,
      "IpPermissions.1.IpProtocol": "tcp",
      "IpPermissions.1.FromPort": number,
      "IpPermissions.1.ToPort": number,
      "IpPermissions.1.IpRanges.1.CidrIp": "10.0.0.0/8",
    });
    const versioning = "<VersioningConfiguration><Status>Enabled</Status></VersioningConfiguration>";
    return [
      [
        ["vpc"],
        ec2("CreateTags", { "ResourceId.1": id("vpc"), "Tag.1.Key": "Name", "Tag.1.Value": "theirs" }),
      ],
      [["https"], ec2("DeleteTags", { "ResourceId.1": id("https"), "Tag.1.Key": "Owner" })],
      [["inline"], ec2("AuthorizeSecurityGroupIngress", rule(id("inline"), "3389"))],
      [["group", "ssh"], ec2("RevokeSecurityGroupIngress", rule(id("group"), "2222"))],
      [
        ["internet", "public"],
        ec2("DeleteRoute", { RouteTableId: id("public"), DestinationCidrBlock: "0.0.0.0/0" }),
      ],
      [["worker"], iam("AttachRolePolicy", { RoleName: "worker", PolicyArn: id("reading") })],
      [
        ["worker_logs"],
        iam("PutRolePolicy", { RoleName: "worker", PolicyName: "logs", PolicyDocument: policyOf("*") }),
      ],
      [["robot_reads"], iam("DetachUserPolicy", { UserName: "robot", PolicyArn: id("reading") })],
      [
        ["data", "data_versions"],
        () => moto.request("s3", "/data?versioning", { method: "PUT", body: Buffer.from(versioning) }),
      ],
      [["data_policy"], () => moto.request("s3", "/data?policy", { method: "DELETE" })],
    ];
  };

  test(
    "pravo's own applies are never drift, and every change by hand is",
    { timeout: 3_600_000 },
    async () => {
      const estate = firstEstate();
      expect(Object.keys(estate).length).toBeGreaterThanOrEqual(30);
      const env = {
        ...moto.env,
        TF_CLI_CONFIG_FILE: devNull,
        PRAVO_PROVIDER_MIRROR: toolPath("aws-provider"),
      };
      const root = new TofuRoot({ "main.cue": asCue(estate) }, env);
      await root.ok("init");

      await root.apply();
      // moto drops the tags that a bucket is created with, so that create has not converged.
      expect(await root.exits(0, "drift")).toContain("1 pending change");

      for (const [what, edit] of Object.entries(EDITS)) {
        edit(estate);
        root.write("main.cue", asCue(estate));
        expect(await root.apply(), what).not.toContain("No changes");
        expect(await root.exits(0, "drift"), what).toMatch(/^No drift\. \d+ resources refreshed; 0 pending/);
      }

      // OpenTofu gets the same objects, and agrees that nothing is to do.
      root.write("main.tf", requiring("aws") + asHcl(estate));
      await root.tofu("init", `-plugin-dir=${toolPath("aws-provider")}`);
      await root.handBack();
      const { resources } = JSON.parse(root.read("terraform.tfstate"));
      const id = (wanted) => resources.find(({ name }) => name === wanted).instances[0].attributes.id;

      const expected: string[] = [];
      for (const [names, change] of byHand(id)) {
        await change();
        expected.push(...names);
        const [report, events] = await Promise.all([root.run("drift", "--json"), root.tofu("plan", "-json")]);
        expect(report.code, report.all).toBe(2);
        const drifted = JSON.parse(report.stdout).drifted.map(({ addr }) => addr);
        const planned = events
          .trim()
          .split("\n")
          .map((line) => JSON.parse(line))
          .flatMap(({ type, change }) => (type === "planned_change" ? change.resource.resource_name : []));

        expect(drifted).toEqual(expected.toSorted());
        expect(planned.length).toBeGreaterThan(0);
        expect(drifted).toEqual(expect.arrayContaining(planned));
      }
    },
  );
});
