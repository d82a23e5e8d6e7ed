import { afterAll, beforeAll, expect, test } from "vitest";
import { toJson, type ProviderPackage } from "../../kernel/host.ts";
import { startMoto, type Moto } from "../support/moto.ts";
import { driver, installed, scratchFolders, started } from "../support/providers.ts";
import { describeWith } from "../support/tools.ts";

describeWith(["aws-provider", "moto_server"], "the AWS provider against moto", () => {
  const scratch = scratchFolders();
  let moto: Moto;
  let aws: ProviderPackage;

  beforeAll(async () => {
    moto = await startMoto();
    aws = await installed("aws", scratch(), moto.env);
  });
  afterAll(() => moto.stop());

  test("a network is created, plans nothing, changes a tag in place, and is destroyed", async () => {
    const provider = await started(aws, scratch(), moto.settings);
    const vpcs = driver(provider, "aws_vpc");
    const vpcConfig = { cidr_block: "10.0.0.0/16", tags: { Name: "main" } };
    const vpc = await vpcs.change(null, vpcConfig);
    const vpc_id = String(vpc.attributes.id);

    const rule = (port: number) => ({
      from_port: port,
      to_port: port,
      protocol: "tcp",
      cidr_blocks: ["0.0.0.0/0"],
    });
    const parts = [
      { type: driver(provider, "aws_subnet"), config: { vpc_id, cidr_block: "10.0.1.0/24" } },
      {
        type: driver(provider, "aws_security_group"),
        config: { vpc_id, name: "web", ingress: [rule(443), rule(80)] },
      },
    ];
    const made = await Promise.all(
      parts.map(async (part) => ({ ...part, object: await part.type.change(null, part.config) })),
    );

    for (const { type, config, object } of [{ type: vpcs, config: vpcConfig, object: vpc }, ...made]) {
      const stored = await type.upgrade(object);
      expect(await type.validate(config)).toEqual([]);
      expect((await type.plan(stored, config)).action).toBe("none");
      expect((await type.plan(await type.read(stored), config)).action).toBe("none");
    }

    const renamed = { ...vpcConfig, tags: { Name: "other" } };
    expect((await vpcs.plan(vpc, renamed, [["tags", "Name"]])).action).toBe("none");
    expect((await vpcs.plan(vpc, { ...vpcConfig, cidr_block: "10.1.0.0/16" })).forcesReplacement).toEqual([
      ["cidr_block"],
    ]);
    const updated = await vpcs.change(vpc, renamed);
    expect(updated.attributes).toMatchObject({ id: vpc_id, tags: { Name: "other" } });
    expect(updated.private).toMatchObject({ identity: { attributes: { id: vpc_id } } });
    expect((await vpcs.plan(await vpcs.import(vpc_id), renamed)).action).toBe("none");

    for (const { type, object } of made) expect(await type.change(object, null)).toBeNull();
    await vpcs.change(updated, null);
    expect(await vpcs.read(updated)).toBeNull();
    expect(await vpcs.import(vpc_id)).toBeNull();
  });

  test("a write-only value reaches AWS, and is in no plan or object", async () => {
    const parameters = driver(await started(aws, scratch(), moto.settings), "aws_ssm_parameter");
    const config = {
      name: "/db/password",
      type: "SecureString",
      value_wo: "hunter2-hunter2",
      value_wo_version: 1,
    };
    expect((await parameters.plan(null, config)).after?.value_wo).toBeNull();

    const made = await parameters.change(null, config);
    expect(toJson(made)).not.toContain("hunter2");
    expect((await parameters.query({ name: config.name })).value).toBe(config.value_wo);
    expect((await parameters.plan(made, { ...config, value_wo: "another" })).action).toBe("none");
  });
});
