import { afterAll, beforeAll, expect, test } from "vitest";
import { actionsOf, example, expectInOrder, initialised } from "../cli/support.ts";
import { startMoto, type Moto } from "../support/moto.ts";
import { describeWith } from "../support/tools.ts";

describeWith(["aws-provider", "moto_server", "cue"], "pravo against moto", () => {
  let moto: Moto;
  beforeAll(async () => void (moto = await startMoto()));
  afterAll(() => moto.stop());

  const ec2 = (parameters: Record<string, string>) => moto.ask("ec2", parameters);

  test("the life of examples/aws", { timeout: 600_000 }, async () => {
    const root = await example("aws", moto.env);
    expect(await root.vet()).toMatchObject({ code: 0, all: "" });
    const here = ["-t", `moto=${moto.endpoint}`];
    const network = ['"vpc-main"', '"sg-web"', '"subnet-a"', '"instance-web"'];

    const plan = await root.json("plan", "--out", "first.plan", ...here);
    expect(actionsOf(plan)).toEqual(network.map((address) => `create ${address}`));
    const { summary, outputs } = await root.json("apply", "first.plan");
    expect(summary).toEqual({ add: 4, change: 0, destroy: 0 });
    const vpc = outputs.network_id;
    expect(await ec2({ Action: "DescribeInstances" })).toContain(`<vpcId>${vpc}</vpcId>`);

    const spawned = root.watchSpawns();
    expect(await root.actions(...here)).toEqual([]);
    expect(spawned()).toEqual([]);
    expect(await root.ok("drift", ...here)).toBe(
      "No drift. 4 resources refreshed; 0 pending changes from the specification.\n",
    );
    expect(spawned()).toHaveLength(1);

    here.push("-t", "stage=prod");
    expectInOrder(
      await root.apply(...here),
      '"vpc-main" (aws_vpc) will be updated in place',
      'Stage: "dev" -> "prod"',
      "0 added, 1 changed, 0 destroyed",
      vpc,
    );

    const nameIs = (name: string) =>
      ec2({ Action: "CreateTags", "ResourceId.1": vpc, "Tag.1.Key": "Name", "Tag.1.Value": name });
    const expectNoDrift = async () =>
      expect(await root.json("drift", ...here)).toMatchObject({ drifted: [], pending_changes: 0 });

    // Undoing the change by hand.
    await nameIs("by-hand");
    expectInOrder(
      await root.exits(2, "drift", ...here),
      "1 of 4 resources changed outside pravo",
      '"vpc-main": update',
      'tags.Name: recorded "main", real "by-hand"',
    );
    await nameIs("main");
    await expectNoDrift();

    // Applying the spec.
    await nameIs("by-hand");
    expect(await root.apply("--refresh=all", ...here)).toContain("0 added, 1 changed, 0 destroyed");
    expect(await ec2({ Action: "DescribeVpcs", "VpcId.1": vpc })).not.toContain("by-hand");
    await expectNoDrift();

    // Editing the spec to match.
    await nameIs("by-hand");
    root.edit("main.cue", 'Name: "main"', 'Name: "by-hand"');
    expect(await root.apply(...here)).toContain("0 added, 0 changed, 0 destroyed");
    await expectNoDrift();

    const destroyed = await root.ok("destroy", "--auto-approve", ...here);
    for (const between of network.slice(1, 3)) {
      expectInOrder(
        destroyed,
        '"instance-web": Destruction complete',
        `${between}: Destroying`,
        `${between}: Destruction complete`,
        '"vpc-main": Destroying',
        "4 destroyed",
      );
    }
    expect(await ec2({ Action: "DescribeVpcs" })).not.toContain(vpc);
  });

  test("a create that fails half-way is tainted, and replaced by the next apply", async () => {
    const root = await initialised(
      ["aws", "std"],
      `
build: $std.#Resource.std_random & {bytes: 4}
$aws: ${JSON.stringify(moto.settings)}
$aws: default_tags: [{tags: Build: build.hex}]
group: $aws.#Resource.aws_security_group & {
	name: "half-made"
	ingress: [{from_port: 1, to_port: 1, protocol: "tcp", security_groups: ["sg-00000000"]}]
}`,
      moto.env,
    );
    const groups = () => ec2({ Action: "DescribeSecurityGroups" });

    expect(await root.exits(1, "apply", "--auto-approve")).toContain("InvalidGroup.NotFound");
    const { attributes, tainted } = await root.json("state", "show", "group");
    expect(tainted).toBe(true);
    expect(await groups()).toContain(attributes.id);

    root.edit("main.cue", 'security_groups: ["sg-00000000"]', "self: true");
    expectInOrder(await root.apply(), "must be replaced", "it is tainted", "1 added, 0 changed, 1 destroyed");
    const { hex } = (await root.json("state", "show", "build")).attributes;
    expect(await groups()).toContain(`<value>${hex}</value>`);
    expect(await groups()).not.toContain(attributes.id);

    // A new tag is unknown to the plan that makes it, so it takes the next one to reach the group.
    expect(await root.apply("--replace", "build")).toContain("Plan again after this apply");
    expectInOrder(await root.apply(), "before its provider's settings were known", "0 added, 1 changed");
    expect(await groups()).toContain(await root.json("eval", "-e", "build.hex"));
  });
});
