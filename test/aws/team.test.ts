import { cpSync } from "node:fs";
import { devNull } from "node:os";
import { join } from "node:path";
import { CreateBucketCommand } from "@aws-sdk/client-s3";
import { afterAll, beforeAll, expect, test } from "vitest";
import { expectInOrder, Root } from "../cli/support.ts";
import { playJob } from "../support/actions.ts";
import { Sandbox } from "../support/cli.ts";
import { newKmsKey } from "../support/kms.ts";
import { startMinio, type Minio } from "../support/minio.ts";
import { startMoto, type Moto } from "../support/moto.ts";
import { describeWith, projectRoot } from "../support/tools.ts";

const DEV = "envs/dev";
const ROLES = { bob: "writer", planner: "reader", applier: "applier" };

describeWith(["aws-provider", "providers", "moto_server", "minio", "cue"], "examples/team", () => {
  let moto: Moto;
  let minio: Minio;
  beforeAll(async () => void ([moto, minio] = await Promise.all([startMoto(), startMinio()])));
  afterAll(() => Promise.all([moto.stop(), minio.stop()]));

  const iam = (parameters: Record<string, string>) => moto.ask("iam", parameters);

  test("its workflows plan, apply and find drift", { timeout: 900_000 }, async () => {
    await minio.client.send(new CreateBucketCommand({ Bucket: "acme-pravo-state" }));
    const env = {
      ...moto.env,
      ...minio.env,
      AWS_ENDPOINT_URL_S3: minio.endpoint,
      GIT_CONFIG_GLOBAL: devNull,
      GIT_CONFIG_NOSYSTEM: "1",
    };
    const keys = new Sandbox();
    const repo = new Root({}, { ...env, PRAVO_CONFIG_DIR: keys.path("config") });
    cpSync(join(projectRoot, "examples/team"), repo.dir, { recursive: true });
    // moto adds a launch template's own tags to its tag_specifications, so a create there never matches its spec.
    repo.write(
      "service/moto.cue",
      'package service\n\n#Service: launch: $lifecycle: ignore_changes: ["tag_specifications"]\n',
    );

    const as = (member: string, ...args: string[]) => {
      repo.env.PRAVO_IDENTITY = keys.path(member);
      return repo.ok(...args);
    };
    const git = async (...args: string[]) => {
      const settings = ["-c", "user.name=alice", "-c", "user.email=alice@example.com"];
      const { code, all } = await repo.spawn("git", [...settings, ...args]).done;
      expect(code, all).toBe(0);
    };
    const job = (workflow: string, ref: string, root: string, number = 0) =>
      playJob({
        workflow,
        repository: repo.dir,
        ref,
        env,
        caches: keys.path("caches"),
        context: {
          "matrix.root": root,
          "github.token": "token",
          "github.event.number": String(number),
          "github.event.pull_request.user.login": "alice",
        },
      });
    const passes = async (...args: Parameters<typeof job>) => {
      const outcome = await job(...args);
      expect(outcome.code, outcome.log).toBe(0);
      return outcome;
    };

    // The first day, as in the example's README. Stage and prod differ from dev in sizes alone.
    const members = Object.entries(ROLES);
    const key: Record<string, string> = {};
    const kms = await newKmsKey(moto);
    for (const name of ["alice", ...Object.keys(ROLES)]) {
      const isPerson = name === "alice" || name === "bob";
      const lock = isPerson ? ["--no-passphrase"] : ["--kms", kms];
      key[name] = JSON.parse(await as(name, "id", "new", "--name", name, ...lock, "--json")).key;
      if (!isPerson) repo.write(`identities/${name}.json`, keys.read(name));
    }
    for (const root of ["network", DEV]) {
      const alice = (...args: string[]) => as("alice", "-C", root, ...args);
      await alice("init");
      await alice("seal", "init");
      for (const [name, role] of members) await alice("seal", "add", name, key[name], "--role", role);
      await alice("policy", "push");
      const { id } = JSON.parse(await alice("plan", "--store", "--json"));
      await as("bob", "-C", root, "plan", "approve", id);
      await alice("apply", id);
    }
    expect(await repo.vet()).toMatchObject({ code: 0, all: "" });
    await git("init", "-q", "-b", "main");
    await git("add", ".");
    await git("commit", "-qm", "Begin");

    for (const { summary } of await Promise.all(
      ["network", DEV].map((root) => passes("drift", "main", root)),
    ))
      expect(summary).toMatch(/No drift\. \d+ resources refreshed; 0 pending changes/);

    // Three pull requests are open at once. The first and the third change one resource.
    const edits = [
      ['"t3.micro"', '"t3.small"', "services.web.launch"],
      ["worker: instances: 1", "worker: instances: 2", "services.worker.group"],
      ['"debug"', '"warn"', "services.web.launch"],
    ];
    for (const [index, [from, to, address]] of edits.entries()) {
      const number = index + 1;
      await git("switch", "-qc", `pr-${number}`, "main");
      repo.edit(`${DEV}/main.cue`, from, to);
      await git("commit", "-qam", "Change dev");

      const { comment } = await passes("plan", `pr-${number}`, DEV, number);
      expectInOrder(comment, "0 to add, 1 to change", "Needs 1 more approval", `<summary><code>${address} `);
      const [, id] = /Stored the plan as (plan-\w+)/.exec(comment) ?? [];
      await as("bob", "-C", DEV, "plan", "approve", id);
    }

    await git("switch", "-q", "main");
    const merge = (number: number) => git("merge", "-q", "--no-ff", "-m", `Merge #${number}`, `pr-${number}`);
    for (const number of [1, 2]) {
      await merge(number);
      expect((await passes("apply", "main", DEV)).log).toContain("0 added, 1 changed, 0 destroyed");
    }
    expect((await passes("apply", "main", "network")).log).toContain("No changes");

    await merge(3);
    const third = await job("apply", "main", DEV);
    expect(third.code, third.log).toBe(3);
    expect(third.log).toContain("services.web.launch");

    // A push with no pull request has no plan, and cannot slip that change in.
    await git("commit", "-q", "--allow-empty", "-m", "Merge #4");
    const unplanned = await job("apply", "main", DEV);
    expect(unplanned.code, unplanned.log).toBe(5);

    // Each role holds the policy that pravo put there, which is no drift. One added by hand is.
    const Statement = [{ Effect: "Allow", Action: "*", Resource: "*" }];
    const PolicyDocument = JSON.stringify({ Version: "2012-10-17", Statement });
    await iam({
      Action: "PutRolePolicy",
      RoleName: "shop-dev-worker",
      PolicyName: "by-hand",
      PolicyDocument,
    });
    const nightly = await job("drift", "main", DEV);
    expect(nightly.code, nightly.log).toBe(2);
    expectInOrder(nightly.summary, "Drift. 1 of 13", "services.worker.role", "inline_policy", "by-hand");
  });
});
