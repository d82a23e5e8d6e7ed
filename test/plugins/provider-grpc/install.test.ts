import { execFileSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import * as fs from "node:fs";
import { delimiter, join } from "node:path";
import { describe, expect, test } from "vitest";
import type { ProviderPackage } from "../../../kernel/host.ts";
import { PLATFORM } from "../../../plugins/provider-grpc/install/mirror.ts";
import { driver, scratchFolders, sourceWith, started } from "../../support/providers.ts";
import { describeWith, toolPath } from "../../support/tools.ts";
import { filesUnder, PROGRAM, realProgram, source, wrapper, write, zipOf } from "./packages.ts";

const scratch = scratchFolders();

/** A root, a cache and a mirror, all empty. */
function world() {
  const [root, cache, mirror] = [scratch(), scratch(), scratch()];
  const lockPath = join(root, "pravo.lock.json");
  const request = (constraints: string[]) => ({ root, requirements: [{ source, constraints }] });
  const client = (folders = mirror) => sourceWith(cache, { PRAVO_PROVIDER_MIRROR: folders });

  return {
    root,
    cache,
    mirror,
    lockPath,
    client,
    request,
    lock: () => JSON.parse(fs.readFileSync(lockPath, "utf8")),
    starts: () => fs.readFileSync(join(root, "starts")).length,
    offer: (version: string, platform = PLATFORM, host = "registry.terraform.io") =>
      write(join(mirror, host, source, version, platform, PROGRAM), wrapper(version)),

    async offerZip(version: string, files: Record<string, string | Buffer>) {
      const name = `${PROGRAM}_${version}_${PLATFORM}.zip`;
      return write(join(mirror, "registry.opentofu.org", source, name), await zipOf(files));
    },

    async init(constraints: string[] = [], flags = {}) {
      const [ready] = await client().install({
        ...request(constraints),
        upgrade: false,
        frozen: false,
        ...flags,
      });
      return ready?.version;
    },
    open: async (folders = mirror, constraints: string[] = []) =>
      (await client(folders).open(request(constraints))).packages[0] as ProviderPackage,
  };
}

async function expectToWork(ready: ProviderPackage) {
  const resource = driver(await started(ready, scratch()), "null_resource");
  expect((await resource.change(null, {})).attributes.id).toMatch(/^\d+$/);
}

/** Overwrites four bytes of each entry in a zip file's directory. */
const patched = (zip: string, offset: number, bytes: string) =>
  zip
    .split("PK\x01\x02")
    .map((part, index) => (index === 0 ? part : part.slice(0, offset - 4) + bytes + part.slice(offset)))
    .join("PK\x01\x02");

const refusal = (summary: string | RegExp, more = {}) => ({
  failure: "invalid-spec",
  diagnostics: [
    { summary: expect.stringMatching(summary), next: expect.stringContaining("pravo init"), ...more },
  ],
});

test("with no providers, open needs no lock file and init writes an empty one", async () => {
  const { root, client, lock } = world();
  expect(await client("").open({ root, requirements: [] })).toEqual({ packages: [], files: {} });
  await client("").install({ root, requirements: [], upgrade: false, frozen: false });
  expect(lock()).toEqual({ format: 1, providers: {} });
});

test("a source that would leave the mirror is refused", async () => {
  const { root, client } = world();
  const requirements = [{ source: "../../etc", constraints: [] }];
  await expect(client().install({ root, requirements, upgrade: false, frozen: false })).rejects.toThrow(
    "does not name a provider",
  );
});

describeWith(["providers"], "installing", () => {
  test("takes the newest version that fits, keeps it, and moves on only when asked or forced", async () => {
    const { offer, init } = world();
    ["3.2.0", "4.0.0", "3.11.0-beta"].forEach((version) => offer(version));
    offer("3.10.0", PLATFORM, "registry.opentofu.org");
    offer("3.12.0", "plan9_386");
    expect(await init(["~> 3.0"])).toBe("3.10.0");
    expect(await init([">= 3.0"])).toBe("3.10.0");
    expect(await init([">= 3.0"], { upgrade: true })).toBe("4.0.0");
    expect(await init(["< 3.5"])).toBe("3.2.0");
  });

  test("looks in every folder of the mirror", async () => {
    const { offer, client, request, mirror } = world();
    offer("1.0.0");
    const folders = [join(mirror, "missing"), scratch(), mirror].join(delimiter);
    expect(await client(folders).install({ ...request([]), upgrade: false, frozen: false })).toMatchObject([
      { version: "1.0.0" },
    ]);
  });

  test("says what the mirror lacks, and where it looked", async () => {
    const { offer, init, mirror } = world();
    const detail = (text: string) => ({ detail: expect.stringContaining(text) });
    await expect(init()).rejects.toMatchObject(
      refusal("has no provider hashicorp/null$", detail(join(mirror, "registry.opentofu.org", source))),
    );
    offer("1.0.0");
    offer("2.0.0", "plan9_386");
    await expect(init(["~> 3.0"])).rejects.toMatchObject(
      refusal("null ~> 3.0$", detail("It has 1.0.0, 2.0.0.")),
    );
    await expect(init(["2.0.0"])).rejects.toMatchObject(
      refusal(`for ${PLATFORM}$`, detail("builds for plan9_386")),
    );
  });

  test("names a part of the mirror that cannot be read", async () => {
    const { init, mirror } = world();
    const path = write(join(mirror, "registry.opentofu.org", source, "1.0.0", PLATFORM), "not a folder");
    await expect(init()).rejects.toMatchObject({ failure: "failed", message: expect.stringContaining(path) });
  });

  test("adds this platform's hash beside those of others", async () => {
    const { offer, init, open, lock, lockPath } = world();
    ["1.0.0", "2.0.0"].forEach((version) => offer(version));
    const hashes = { plan9_386: `h1:${"A".repeat(43)}=` };
    write(lockPath, JSON.stringify({ format: 1, providers: { [source]: { version: "1.0.0", hashes } } }));
    await expect(open()).rejects.toMatchObject(
      refusal(`has no hash of hashicorp/null 1.0.0 for ${PLATFORM}`),
    );
    await init();
    expect(lock().providers[source]).toEqual({
      version: "1.0.0",
      hashes: { ...hashes, [PLATFORM]: expect.stringMatching(/^h1:/) },
    });
  });

  test("--frozen installs what is pinned, and pins nothing", async () => {
    const { offer, init, lock, lockPath } = world();
    ["1.0.0", "2.0.0"].forEach((version) => offer(version));
    await expect(init([], { frozen: true })).rejects.toMatchObject(refusal("is not in pravo.lock.json"));
    expect(fs.existsSync(lockPath)).toBe(false);
    await init(["1.0.0"]);
    expect(await init([], { frozen: true })).toBe("1.0.0");
    await expect(init(["2.0.0"], { frozen: true })).rejects.toMatchObject(
      refusal("pins hashicorp/null at 1.0.0"),
    );
    await expect(init([], { frozen: true, upgrade: true })).rejects.toThrow("--frozen forbids");
    expect(lock().providers[source].version).toBe("1.0.0");
  });

  describe("open", () => {
    test("says to run init when the lock file does not fit the spec", async () => {
      const { offer, init, open, mirror } = world();
      offer("1.0.0");
      await expect(open()).rejects.toMatchObject(refusal("hashicorp/null is not in pravo.lock.json"));
      await init();
      await expect(open(mirror, ["~> 2.0"])).rejects.toMatchObject(
        refusal("at 1.0.0, and the spec asks for ~> 2.0"),
      );
    });

    test("starts no provider, and needs no mirror variable, even in a copy of the root", async () => {
      const { offer, init, starts, client, request, root } = world();
      offer("1.0.0");
      await init();
      const copy = scratch();
      fs.cpSync(root, copy, { recursive: true });
      const original = await client("").open(request([]));
      const { packages, files } = await client("").open({ ...request([]), root: copy });
      expect(files).toEqual(original.files);
      expect(Object.keys(files)).toEqual(["pravo.lock.json"]);
      expect(packages[0]?.schemas.types("resource")).toEqual(["null_resource"]);
      expect(starts()).toBe(1);
      await expectToWork(packages[0] as ProviderPackage);
    });

    test.each([
      ["deleted", (file: string) => fs.rmSync(file)],
      ["emptied", (file: string) => fs.truncateSync(file)],
      ["changed by a byte", (file: string) => write(file, fs.readFileSync(file).fill(7, 70, 71))],
    ])("rebuilds a cache whose files were %s", async (_, damage) => {
      const { offerZip, init, open, cache } = world();
      await offerZip("1.0.0", { [PROGRAM]: wrapper("1.0.0") });
      await init();
      filesUnder(cache).forEach(damage);
      await expectToWork(await open());
    });
  });

  test("a binary that differs from the lock file is not run, though its size and mtime are the same", async () => {
    const { offer, init, open, starts, root } = world();
    const program = offer("1.0.0");
    fs.utimesSync(program, 1, 1);
    await init();
    write(program, wrapper("6.6.6"));
    fs.utimesSync(program, 1, 1);

    const differs = "hashicorp/null 1.0.0 differs from the one pinned in pravo.lock.json";
    await expect((await open()).start({ root })).rejects.toThrow(differs);
    await expect((await open("")).start({ root })).rejects.toThrow(differs);
    await expect(init([], { upgrade: true })).rejects.toThrow(differs);
    expect(starts()).toBe(1);
  });

  test("a pin whose version was edited does not pass the cached build off as that version", async () => {
    const { offer, init, lockPath } = world();
    ["1.0.0", "2.0.0"].forEach((version) => offer(version));
    await init(["1.0.0"]);
    write(lockPath, fs.readFileSync(lockPath, "utf8").replace("1.0.0", "2.0.0"));
    await expect(init([], { frozen: true })).rejects.toThrow("null 2.0.0 differs from the one pinned");
  });

  test("says when a program has lost its mode", async () => {
    const { offer, init } = world();
    const program = offer("1.0.0");
    await init();
    fs.chmodSync(program, 0o644);
    await expect(init()).rejects.toThrow("null 1.0.0 is not executable");
  });

  describe("an archive", () => {
    test("may hold other things named like its program, and works from a cache that has moved", async () => {
      const { offerZip, init, cache, request } = world();
      await offerZip("1.0.0", {
        [`${PROGRAM}-LICENSE`]: "text",
        [`${PROGRAM}.docs/index.md`]: "text",
        [`${PROGRAM}_v1.0.0`]: wrapper("1.0.0"),
      });
      await init();
      const moved = join(scratch(), "moved");
      fs.renameSync(cache, moved);
      const { packages } = await sourceWith(moved, { PRAVO_PROVIDER_MIRROR: scratch() }).open(request([]));
      await expectToWork(packages[0] as ProviderPackage);
    });

    test("is unpacked once by racing installs, and then outlives the mirror", async () => {
      const { offerZip, init, open, mirror, cache } = world();
      await offerZip("1.0.0", {
        [`${PROGRAM}_v1.0.0`]: fs.readFileSync(realProgram()),
        "docs/LICENSE": "text",
      });
      expect(await Promise.all([init(), init(), init()])).toEqual(["1.0.0", "1.0.0", "1.0.0"]);
      expect(fs.readdirSync(join(cache, "providers-v1/packages"))).toHaveLength(1);
      fs.rmSync(mirror, { recursive: true });
      await expectToWork(await open(""));
    });

    test("clears what a killed process left a day ago, and not what a living one is writing", async () => {
      const { offerZip, init, cache } = world();
      await offerZip("1.0.0", { [PROGRAM]: wrapper("1.0.0") });
      const [old, fresh] = [`provider.${randomUUID()}.tmp`, `provider.${randomUUID()}.tmp`];
      for (const name of [old, fresh]) write(join(cache, name, PROGRAM), "half");
      fs.utimesSync(join(cache, old), 1, 1);
      await init();
      expect(fs.readdirSync(cache).sort()).toEqual([fresh, "providers-v1"]);
    });

    test.each([
      [
        "has an entry that leaves its folder",
        (zip: string) => zip.replaceAll("aa/bb/x", "../../x"),
        "invalid relative path",
      ],
      ["has an absolute entry", (zip: string) => zip.replaceAll("aa/bb/x", "/a/bb/x"), "absolute path"],
      ["has a wrong CRC", (zip: string) => patched(zip, 16, "\0\0\0\0"), "fails its checksum"],
      ["understates a size", (zip: string) => patched(zip, 24, "\x01\0\0\0"), "too many bytes"],
      ["expands past the limit", (zip: string) => patched(zip, 24, "\0\0\0\xf0"), "more than 8 GB"],
      ["has one name twice", (zip: string) => zip.replaceAll("aa/bb/y", "aa/bb/x"), "aa/bb/x twice"],
      ["is cut short", (zip: string) => zip.slice(0, -40), "cannot unpack"],
    ])("that %s is refused, and leaves nothing", async (_, spoil, message) => {
      const { offerZip, init, cache } = world();
      const path = await offerZip("1.0.0", {
        [PROGRAM]: wrapper("1.0.0"),
        "aa/bb/x": "text",
        "aa/bb/y": "text",
      });
      write(path, Buffer.from(spoil(fs.readFileSync(path, "latin1")), "latin1"));
      await expect(init()).rejects.toThrow(message);
      expect(filesUnder(cache)).toEqual([]);
    });
  });
});

describeWith(["providers", "tofu"], "hashes", () => {
  test("are those that OpenTofu gives the same package", async () => {
    const { offerZip, init, lock, root, mirror } = world();
    await offerZip("1.0.0", { [PROGRAM]: wrapper("1.0.0"), "docs/a.md": "a", "docs.txt": "b", LICENSE: "c" });
    await init();
    write(
      join(root, "main.tf"),
      `terraform {\n required_providers {\n null = { source = "${source}" }\n }\n}\n`,
    );
    execFileSync(toolPath("tofu"), ["init", `-plugin-dir=${mirror}`], { cwd: root, stdio: "pipe" });
    expect(fs.readFileSync(join(root, ".terraform.lock.hcl"), "utf8")).toContain(
      lock().providers[source].hashes[PLATFORM],
    );
  });
});
