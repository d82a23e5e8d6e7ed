import { spawn } from "node:child_process";
import { once } from "node:events";
import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { parseNumber, type ProviderPackage } from "../../../kernel/host.ts";
import { pack } from "../../../plugins/provider-grpc/catalogue.ts";
import { Cache } from "../../../plugins/provider-grpc/install/cache.ts";
import { PLATFORM } from "../../../plugins/provider-grpc/install/mirror.ts";
import { LAYOUT } from "../../../plugins/provider-grpc/install/schemas.ts";
import { LastWords } from "../../../plugins/provider-grpc/wire/stderr.ts";
import {
  driver,
  installed,
  providersStartedBy,
  remainsOf,
  scratchFolders,
  sourceWith,
  started,
} from "../../support/providers.ts";
import { describeWith, providerMirror, toolPath } from "../../support/tools.ts";
import { compiledPlugin } from "./compiled.ts";

const scratch = scratchFolders();
const patiently = { timeout: 60_000 };

function onlyProvider(parent?: number) {
  const found = providersStartedBy(parent);
  expect(found).toHaveLength(1);
  return Number(found[0]?.pid);
}

/** The real time provider, under a name of which nothing is known. */
async function installedAs(source: string, root: string) {
  const mirror = scratch();
  mkdirSync(join(mirror, "registry.terraform.io"));
  symlinkSync(
    join(toolPath("providers"), "registry.terraform.io/hashicorp"),
    join(mirror, "registry.terraform.io", dirname(source)),
  );
  const request = { root, requirements: [{ source, constraints: [] }], upgrade: false, frozen: false };
  const [ready] = await sourceWith(join(root, "cache"), { PRAVO_PROVIDER_MIRROR: mirror }).install(request);
  return ready as ProviderPackage;
}

describeWith(["providers"], "a provider's process", () => {
  let time: ProviderPackage;
  beforeAll(async () => {
    time = await installed("time", scratch());
  });

  async function sleeping(from = time) {
    const provider = await started(from, scratch());
    const call = {
      type: "time_sleep",
      warn() {},
      prior: null,
      config: { create_duration: "1h" },
      ignoreChanges: [],
    };
    const applying = provider.apply({ ...call, proposal: await provider.plan(call) });
    // It may fail before the test gets to look.
    applying.catch(() => undefined);
    return { provider, applying };
  }

  test("stop ends a call in flight, which made nothing if its type is only a record", async () => {
    const { provider, applying } = await sleeping();
    await provider.stop();
    expect(await applying).toMatchObject({
      object: null,
      errors: [{ detail: expect.stringContaining("cancel") }],
    });
  });

  test("a stopped call of any other type may have made something, and throws", async () => {
    const unknown = await installedAs("acme/time", scratch());
    const { provider, applying } = await sleeping(unknown);
    await provider.stop();
    await expect(applying).rejects.toThrow("Create time sleep error");
  });

  test("a kill fails the call in flight and every later one", async () => {
    const { provider, applying } = await sleeping();
    process.kill(onlyProvider(), "SIGKILL");
    const crashed = "the provider hashicorp/time crashed (killed by SIGKILL)";
    await expect(applying).rejects.toThrow(crashed);
    await expect(driver(provider, "time_static").plan(null, {})).rejects.toThrow(crashed);
    await expect(provider.stop()).resolves.toBeUndefined();
  });

  test("a panic is reported with its message", async () => {
    const random = await started(await installed("random", scratch()), scratch());
    const overflowing = { min: 0, max: parseNumber("9223372036854775807") };
    await expect(driver(random, "random_integer").attempt(null, overflowing)).rejects.toMatchObject({
      diagnostics: [
        {
          summary: "the provider hashicorp/random crashed (exit code 2)",
          detail: expect.stringMatching(/^panic: invalid argument/),
        },
      ],
    });
  });

  test("close ends a busy provider and its watchdog, and removes the private socket folder", async () => {
    const temporary = scratch();
    vi.stubEnv("TMPDIR", temporary);
    onTestFinished(() => void vi.unstubAllEnvs());
    const { provider, applying } = await sleeping();
    const outcome = applying.catch((error) => error.message);
    const pid = onlyProvider();
    const [folder = ""] = readdirSync(temporary).filter((name) => !name.startsWith("pravo-test-"));
    expect(statSync(join(temporary, folder)).mode & 0o777).toBe(0o700);

    await provider.close();
    expect(await outcome).toBe("the provider hashicorp/time was shut down before it answered");
    expect(existsSync(join(temporary, folder))).toBe(false);
    await expect.poll(() => remainsOf(pid), patiently).toEqual([]);
  });

  test.each([true, false])(
    "with needsSchemaCall %s, is asked for its schemas or spared that",
    async (needsSchemaCall) => {
      const root = scratch();
      const { schemas } = await installed("time", root);
      const hash = JSON.parse(readFileSync(join(root, "pravo.lock.json"), "utf8")).providers["hashicorp/time"]
        .hashes[PLATFORM];
      const description = {
        settings: schemas.settings,
        plansDestroy: false,
        needsSchemaCall,
        resource: [],
        data: [],
        ephemeral: [],
        functions: [],
      };
      const cache = new Cache(join(root, "cache"));
      const [{ digest }] = JSON.parse(String(await cache.read("environments", `${hash} ${LAYOUT}`)));
      await cache.write("schemas", digest, pack(description));

      const log = vi.spyOn(process.stderr, "write").mockReturnValue(true);
      onTestFinished(() => log.mockRestore());
      await (await started(await installed("time", root, { PRAVO_LOG: "trace" }), root)).close();
      expect(log.mock.calls.join("").includes('"tf_rpc":"GetProviderSchema"')).toBe(needsSchemaCall);
    },
  );

  test("starts though TMPDIR is too long for a socket", async () => {
    const long = join(scratch(), "x".repeat(120));
    mkdirSync(long);
    vi.stubEnv("TMPDIR", long);
    onTestFinished(() => void vi.unstubAllEnvs());
    expect((await driver(await started(time, long), "time_static").plan(null, {})).action).toBe("create");
  });

  describe("when its parent", () => {
    let plugin: string;
    beforeAll(() => {
      plugin = compiledPlugin(scratch());
    });

    /** A program that starts a provider, says so, and then runs `rest`. */
    async function parent(rest: string, env = {}) {
      const [root, temporary] = [scratch(), scratch()];
      const program = `
        import { grpcProviders } from ${JSON.stringify(plugin)};
        let source;
        const host = { providerSource: { register: (given) => (source = given) } };
        grpcProviders({ cacheDir: "cache", env: process.env }).apply(host);
        const requirements = [{ source: "hashicorp/time", constraints: [] }];
        const [time] = await source.install({ root: ".", requirements });
        const provider = await time.start({ root: "." });
        await provider.configure({ settings: {} });
        async function sleep(create_duration) {
          const call = { type: "time_sleep", prior: null, config: { create_duration }, ignoreChanges: [] };
          return provider.apply({ ...call, proposal: await provider.plan(call) });
        }
        const told = new Promise((resolve) => process.stdin.on("end", resolve).resume());
        process.on("SIGINT", () => {}).on("SIGTERM", () => {});
        console.log("started");
        await told;
        ${rest}`;
      const child = spawn(process.execPath, ["--input-type=module", "-e", program], {
        cwd: root,
        env: { PRAVO_PROVIDER_MIRROR: providerMirror, TMPDIR: temporary, ...env },
        detached: true,
      });
      onTestFinished(() => void child.kill("SIGKILL"));
      let stderr = "";
      child.stderr.on("data", (chunk) => (stderr += chunk));
      const closed = once(child, "close");
      await once(child.stdout, "data");
      const provider = onlyProvider(child.pid);
      child.stdin.end();

      async function ended() {
        const [code] = await closed;
        await expect.poll(() => remainsOf(provider), patiently).toEqual([]);
        await expect.poll(() => readdirSync(temporary), patiently).toEqual([]);
        return { code, stderr };
      }
      return { pid: Number(child.pid), ended };
    }

    test.each([
      ["is killed", 1],
      ["is killed with all its group", -1],
    ])("%s, nothing stays behind", async (_, sign) => {
      const { pid, ended } = await parent(`await sleep("1h");`);
      process.kill(sign * pid, "SIGKILL");
      expect((await ended()).code).toBeNull();
    });

    test.each(["SIGINT", "SIGTERM"])(
      "gets %s with all its group, the call in flight completes",
      async (signal) => {
        const { pid, ended } = await parent(`if ((await sleep("700ms")).errors) process.exitCode = 9;`);
        process.kill(-pid, signal);
        expect(await ended()).toEqual({ code: 0, stderr: "" });
      },
    );

    test("never closes it, the parent still exits, in silence", async () => {
      const { ended } = await parent(`await sleep("700ms");`);
      expect(await ended()).toEqual({ code: 0, stderr: "" });
    });

    test("has PRAVO_LOG set, the provider's log is passed on", async () => {
      const { ended } = await parent(`await sleep("1ms"); await provider.close();`, { PRAVO_LOG: "trace" });
      expect((await ended()).stderr).toContain('"tf_rpc":"ApplyResourceChange"');
    });
  });
});

describe("a program that is no provider", () => {
  function installing(script: string, env = {}) {
    const [mirror, root] = [scratch(), scratch()];
    const folder = join(mirror, "registry.opentofu.org/hashicorp/fake/1.0.0", PLATFORM);
    mkdirSync(folder, { recursive: true });
    writeFileSync(join(folder, "terraform-provider-fake"), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
    return { root, result: installed("fake", root, { ...env, PRAVO_PROVIDER_MIRROR: mirror }) };
  }

  test("and exits is reported with what it printed, and is not pinned", async () => {
    const { root, result } = installing("echo 'no such library' >&2; exit 3");
    await expect(result).rejects.toMatchObject({
      diagnostics: [
        { summary: "the provider hashicorp/fake did not start (exit code 3)", detail: "no such library" },
      ],
    });
    expect(existsSync(join(root, "pravo.lock.json"))).toBe(false);
  });

  test("and speaks another protocol is refused and ended", async () => {
    const { root, result } = installing("echo $$ > pid; echo '1|4|unix|none|netrpc|'; sleep 600");
    await expect(result).rejects.toThrow("speaks neither protocol 5 nor protocol 6");
    await expect
      .poll(() => remainsOf(Number(readFileSync(join(root, "pid"), "utf8"))), patiently)
      .toEqual([]);
  });

  test("and names a socket that is not there is reported with the cause", async () => {
    const { result } = installing("echo '1|6|unix|none|grpc|'; sleep 600");
    await expect(result).rejects.toThrow("does not answer on its socket (connect ENOENT none)");
  });

  test("inherits the environment, without pravo's secrets", async () => {
    const { root, result } = installing("env > seen", {
      PRAVO_PASSPHRASE: "a",
      PRAVO_IDENTITY: "b",
      TOKEN: "c",
    });
    await expect(result).rejects.toThrow("did not start");
    const seen = readFileSync(join(root, "seen"), "utf8");
    expect(seen.split("\n")).toEqual(
      expect.arrayContaining(["TOKEN=c", "TF_LOG_SDK=off", "TF_LOG_PROVIDER_FAKE=off"]),
    );
    expect(seen).not.toMatch(/PRAVO_PASSPHRASE|PRAVO_IDENTITY/);
  });
});

test("last words are the start of a panic, however long its trace, and never log lines", () => {
  const words = new LastWords();
  words.add('2026/01/01 [DEBUG] password=hunter2\n{"@level":"debug"}\nplain\n');
  expect(words.text()).toBe("plain");
  words.add("pan");
  words.add(`ic: boom\n${"frame\n".repeat(1000)}`);
  expect(words.text()).toBe(`panic: boom${"\nframe".repeat(29)}`);
});
