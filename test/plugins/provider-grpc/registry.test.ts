import { execFileSync } from "node:child_process";
import * as fs from "node:fs";
import { join } from "node:path";
import * as openpgp from "openpgp";
import { describe, expect, test } from "vitest";
import { sha256 } from "../../../kernel/host.ts";
import { PLATFORM } from "../../../plugins/provider-grpc/install/mirror.ts";
import { scratchFolders, sourceWith } from "../../support/providers.ts";
import { describeWith, toolPath } from "../../support/tools.ts";
import { PROGRAM, source, wrapper, write, zipOf } from "./packages.ts";
import { halfOf, newKey, redirectTo, registry, sign, site, type Handler } from "./registry-server.ts";

const scratch = scratchFolders();
const H1 = `h1:${"A".repeat(43)}=`;
const LONG_AGO = new Date("2020-01-01");

/** A registry that has version 1.0.0, and an empty root and cache. */
async function world() {
  const [root, cache, server] = [scratch(), scratch(), await registry()];
  const env: NodeJS.ProcessEnv = { PRAVO_PROVIDER_MIRROR: "", PRAVO_PROVIDER_REGISTRY: server.url };
  const lockPath = join(root, "pravo.lock.json");
  const warnings: string[] = [];
  const request = (constraints: string[] = []) => ({ root, requirements: [{ source, constraints }] });

  async function init({ constraints = [] as string[], cacheDir = cache, ...flags } = {}) {
    const warn = ({ summary }: { summary: string }) => warnings.push(summary);
    const all = { ...request(constraints), upgrade: false, frozen: false, warn, ...flags };
    return (await sourceWith(cacheDir, env).install(all))[0]?.version;
  }

  return {
    ...server,
    ...(await server.publish("1.0.0")),
    env,
    warnings,
    init: init as (options?: object) => ReturnType<typeof init>,
    open: (cacheDir = cache) => sourceWith(cacheDir, env).open(request()),
    lockText: () => fs.readFileSync(lockPath, "utf8"),
    pin: () => JSON.parse(fs.readFileSync(lockPath, "utf8")).providers[source],
    setPin: (pin: object) => write(lockPath, JSON.stringify({ format: 1, providers: { [source]: pin } })),
    async refuses(message: string | RegExp, options = {}) {
      const before = fs.readdirSync(root);
      await expect(init(options)).rejects.toThrow(message);
      expect([fs.readdirSync(cache), fs.readdirSync(root)]).toEqual([[], before]);
    },
  };
}

type World = Awaited<ReturnType<typeof world>>;

const listKeys = ({ answer }: World, ...keys: string[]) =>
  (answer.signing_keys.gpg_public_keys = keys.map((ascii_armor) => ({ ascii_armor })));

describeWith(["providers"], "a registry", () => {
  test("gives the newest version that fits, runs here and speaks protocol 5 or 6", async () => {
    const { publish, init, refuses, routes } = await world();
    await publish("1.1.0", undefined, { protocols: ["4.0", "6"] });
    await publish("1.2.0", undefined, { protocols: ["7.0"] });
    await publish("1.3.0", undefined, { platforms: [{ os: "plan9", arch: "386" }] });
    routes.delete((await publish("1.4.0")).paths.answer);
    await refuses("null 1.2.0 that speaks plugin protocol 5 or 6", { constraints: ["1.2.0"] });
    await refuses(`null 1.3.0 for ${PLATFORM}`, { constraints: ["1.3.0"] });
    await refuses("the registry has no provider hashicorp/null > 2", { constraints: ["> 2"] });
    expect(await init()).toBe("1.1.0");
    await publish("2.0.0");
    expect([await init(), await init({ upgrade: true })]).toEqual(["1.1.0", "2.0.0"]);
  });

  test("has every platform pinned, and is asked for nothing that the cache holds", async () => {
    const { init, open, pin, setPin, answer, archive, requests, paths } = await world();
    const plan9 = `zh:${sha256("plan9")}`;
    Object.assign(answer, { packages: { plan9_386: { hashes: [plan9, H1] } } });
    await Promise.all([init(), init()]);
    expect(pin()).toEqual({
      version: "1.0.0",
      hashes: { [PLATFORM]: expect.stringMatching(/^h1:/), plan9_386: H1 },
      archives: { [PLATFORM]: `zh:${sha256(archive)}`, plan9_386: plan9 },
    });

    requests.length = 0;
    await init();
    await expect(open(scratch())).rejects.toThrow("hashicorp/null 1.0.0 is not installed");
    expect(requests).toEqual([]);
    setPin({ version: "1.0.0", hashes: {} });
    await init();
    expect(requests.map(({ path }) => path)).toContain(paths.signature);
    expect(requests.map(({ path }) => path)).not.toContain(paths.archive);
  });

  test("a lock file from another platform works unchanged, from the registry or a packed mirror", async () => {
    const { init, open, setPin, lockText, archive, env, refuses } = await world();
    const foreign = { version: "1.0.0", hashes: { plan9_386: H1 } };
    setPin({ ...foreign, archives: { [PLATFORM]: `zh:${sha256("another build")}` } });
    await refuses("differs from the one pinned");

    setPin({ ...foreign, archives: { [PLATFORM]: `zh:${sha256(archive)}` } });
    const before = lockText();
    await init({ frozen: true });
    await init();
    expect((await open()).packages[0]?.schemas.types("resource")).toEqual(["null_resource"]);

    env.PRAVO_PROVIDER_MIRROR = scratch();
    const folder = join(env.PRAVO_PROVIDER_MIRROR, "registry.opentofu.org", source);
    write(join(folder, "1.0.0", PLATFORM, PROGRAM), wrapper("1.0.0"));
    await expect(init({ cacheDir: scratch() })).rejects.toThrow("the mirror has it only unpacked");
    write(join(folder, `${PROGRAM}_1.0.0_${PLATFORM}.zip`), archive);
    await init({ frozen: true, cacheDir: scratch() });
    expect(lockText()).toBe(before);
  });

  test("a lock file from a mirror pins the mirror's platforms, and works with the registry", async () => {
    const { init, pin, env, publish } = await world();
    env.PRAVO_PROVIDER_MIRROR = scratch();
    const folder = join(env.PRAVO_PROVIDER_MIRROR, "registry.terraform.io", source);
    for (const platform of [PLATFORM, "plan9_arm"])
      write(join(folder, "1.0.0", platform, PROGRAM), wrapper("1.0.0"));
    write(join(folder, `${PROGRAM}_1.0.0_plan9_386.zip`), "plan9");
    await init();
    expect(Object.keys(pin().hashes)).toEqual([PLATFORM, "plan9_arm"]);
    expect(pin().archives).toEqual({ plan9_386: `zh:${sha256("plan9")}` });

    env.PRAVO_PROVIDER_MIRROR = "";
    expect(await init({ frozen: true, cacheDir: scratch() })).toBe("1.0.0");
    await publish("1.0.0", await zipOf({ [PROGRAM]: wrapper("released again") }));
    await expect(init({ cacheDir: scratch() })).rejects.toThrow("differs from the one pinned");
  });

  const route = (name: keyof World["paths"], content: Buffer | Handler) => (w: World) =>
    w.routes.set(w.paths[name], content);

  test.each<[string, (w: World) => unknown, string | RegExp]>([
    [
      "edited sums",
      (w) => route("sums", Buffer.from(`${w.sums}\n`))(w),
      "signature of hashicorp/null 1.0.0 is not valid",
    ],
    ["an empty signature", route("signature", Buffer.alloc(0)), "is not valid"],
    ["a missing signature", (w) => w.routes.delete(w.paths.signature), "answered 404"],
    ["no key", (w) => listKeys(w), "it lists no key"],
    [
      "a revoked key",
      async (w) => listKeys(w, (await openpgp.revokeKey({ key: w.key.privateKey })).publicKey),
      "is not valid",
    ],
    [
      "a checksum that is not the signed one",
      (w) => (w.answer.shasum = sha256("")),
      "not the one in SHA256SUMS",
    ],
    [
      "a symbolic link",
      async (w) => w.publish("1.0.0", await zipOf({ [PROGRAM]: "x" }, 0o120777)),
      "is a symbolic link",
    ],
    [
      "a proxy whose password is not encoded",
      (w) => (w.env.HTTPS_PROXY = w.url.replace("//", "//me:50%off@")),
      /^HTTPS_PROXY is not the URL of a proxy$/,
    ],
    ["a file URL", (w) => (w.answer.download_url = "file:///a.zip"), "not an https URL"],
    [
      "a redirect in a circle",
      (w) => route("archive", redirectTo(w.paths.archive))(w),
      "redirects more than 10 times",
    ],
    ["a page for an answer", route("answer", Buffer.from("<html>")), "it is not a JSON object"],
    [
      "no discovery document",
      (w) => w.routes.delete("/.well-known/terraform.json"),
      "is not a provider registry",
    ],
    [
      "an archive past the limit",
      route("archive", (response) => response.writeHead(200, { "content-length": 2 ** 33 }).write("PK")),
      "larger than 4096 MB",
    ],
    [
      "a stalled download",
      (w) => {
        w.env.TF_REGISTRY_CLIENT_TIMEOUT = "0.5";
        route(
          "archive",
          halfOf(w.archive, () => undefined),
        )(w);
      },
      "(tried 3 times): nothing arrived for 0.5 s",
    ],
  ])("with %s installs nothing", async (_, spoil, message) => {
    const spoiled = await world();
    await spoil(spoiled);
    await spoiled.refuses(message);
  });

  test("is asked again after a busy answer and a broken connection", async () => {
    const { routes, paths, archive, init } = await world();
    const answers: Handler[] = [
      (response) => response.writeHead(503).end(),
      halfOf(Buffer.alloc(archive.length * 4), (response) => response.destroy()),
      (response) => response.end(archive),
    ];
    routes.set(paths.archive, ((response, request) => answers.shift()?.(response, request)) as Handler);
    expect(await init()).toBe("1.0.0");
  });

  test("may list a key that has expired, after one that cannot be read", async () => {
    const w = await world();
    const key = await newKey({ date: LONG_AGO, keyExpirationTime: 60 });
    const extended = await openpgp.reformatKey({
      privateKey: key.privateKey,
      userIDs: [{ name: "Publisher" }],
      format: "object",
    });
    listKeys(w, "not a key", key.publicKey.armor());
    w.routes.set(w.paths.signature, await sign(w.sums, extended));
    await w.init();
    expect(w.warnings).toEqual([expect.stringMatching(/^the key \w{16}, which signed .* has expired$/)]);

    // The reverse: an old release, and a key whose expiry was put off since.
    listKeys(w, extended.publicKey.armor());
    w.routes.set(w.paths.signature, await sign(w.sums, key, LONG_AGO));
    await w.init({ upgrade: true });
    expect(w.warnings).toHaveLength(1);
  });

  test("may list no key only if it stands for OpenTofu's", async () => {
    const w = await world();
    listKeys(w);
    w.env.PRAVO_PROVIDER_REGISTRY = `registry.opentofu.org=${w.url}`;
    await w.init();
    expect(w.warnings).toEqual([expect.stringContaining("hashicorp/null 1.0.0 is not signed")]);
  });

  test("gets its token, which goes neither with files nor to where it redirects", async () => {
    const { env, routes, requests, paths, answer, archive, init, url } = await world();
    const elsewhere = await site();
    routes.set(paths.answer, ((response, request) =>
      request.headers.authorization === "Bearer saved"
        ? redirectTo(`${elsewhere.url}/moved/answer`)(response, request)
        : response.writeHead(401).end()) as Handler);
    const absolute = { shasums_url: url + paths.sums, shasums_signature_url: url + paths.signature };
    elsewhere.routes
      .set("/moved/answer", { ...answer, ...absolute, download_url: "a.zip" })
      .set("/moved/a.zip", archive);

    const next = (text: string) => ({ diagnostics: [{ next: expect.stringContaining(text) }] });
    env.TF_TOKEN_registry_test = "of another host";
    await expect(init()).rejects.toMatchObject(next("Set TF_TOKEN_127_0_0_1 to a token"));
    expect(requests.filter(({ token }) => token)).toEqual([]);

    env.HOME = scratch();
    const credentials = { [new URL(url).host]: { token: "saved" } };
    write(join(env.HOME, ".terraform.d/credentials.tfrc.json"), JSON.stringify({ credentials }));
    env.TF_TOKEN_127_0_0_1 = "wrong";
    await expect(init()).rejects.toMatchObject(next("The token was refused."));
    delete env.TF_TOKEN_127_0_0_1;
    await init();
    const files = requests.filter(({ path }) => path.startsWith("/files/"));
    expect([...files, ...elsewhere.requests].map(({ token }) => token)).toEqual(Array(4).fill(undefined));
  });

  test("gets its token at the API that it announces on another host", async () => {
    const { env, url, requests, init } = await world();
    const front = await site();
    front.routes.set("/.well-known/terraform.json", { "providers.v1": `${url}/v1/` });
    Object.assign(env, { PRAVO_PROVIDER_REGISTRY: front.url, [`TF_TOKEN_127_0_0_1:${front.port}`]: "front" });
    await init();
    expect(requests.slice(0, 3).map(({ token }) => token)).toEqual([
      "Bearer front",
      "Bearer front",
      undefined,
    ]);
  });

  describe("gives way to a network mirror, which", () => {
    async function mirrored(hashes: (archive: Buffer) => string[]) {
      const [w, mirror] = [await world(), await site()];
      const folder = `/tf/registry.terraform.io/${source}`;
      const plan9_386 = { url: "b.zip", hashes: [H1] };
      mirror.routes
        .set(`/tf/registry.opentofu.org/${source}/index.json`, ((response) =>
          response.writeHead(403).end()) as Handler)
        .set(`${folder}/index.json`, { versions: { "1.0.0": {}, "2.0.0": {} } })
        .set(`${folder}/2.0.0.json`, { archives: { plan9_386 } })
        .set(`${folder}/1.0.0.json`, {
          archives: { plan9_386, [PLATFORM]: { url: "a.zip", hashes: hashes(w.archive) } },
        })
        .set(`${folder}/a.zip`, w.archive);
      w.env.PRAVO_PROVIDER_MIRROR = `${scratch()}:${mirror.url}/tf:${scratch()}`;
      return w;
    }

    test("has all its platforms pinned", async () => {
      const { init, pin, requests } = await mirrored((archive) => [`zh:${sha256(archive)}`]);
      expect(await init()).toBe("1.0.0");
      expect(pin().hashes).toEqual({ [PLATFORM]: expect.stringMatching(/^h1:/), plan9_386: H1 });
      expect(requests).toEqual([]);
    });

    test("is held to the hash that it lists", async () => {
      await (await mirrored(() => [H1])).refuses("does not match its published checksum");
    });
  });
});

describeWith(["providers", "tofu"], "an archive with entries for folders", () => {
  const files = { [PROGRAM]: wrapper("1.0.0"), "docs/": "", "docs/a.md": "a", "empty/": "", "b/c.md": "c" };

  /** A network mirror of the archive, with the index that OpenTofu writes for it. */
  async function mirrored() {
    const [w, mirror, folder, zip] = [await world(), await site(), scratch(), await zipOf(files)];
    const [path, name] = [`/registry.opentofu.org/${source}`, `${PROGRAM}_1.0.0_${PLATFORM}.zip`];
    write(join(folder, path, name), zip);
    execFileSync(toolPath("tofu"), ["providers", "mirror", folder], { cwd: scratch(), stdio: "pipe" });
    for (const file of fs.readdirSync(join(folder, path)))
      mirror.routes.set(`${path}/${file}`, fs.readFileSync(join(folder, path, file)));
    w.env.PRAVO_PROVIDER_MIRROR = mirror.url;
    const [listed] = JSON.parse(String(mirror.routes.get(`${path}/1.0.0.json`))).archives[PLATFORM].hashes;
    const serve = (other: Buffer) => mirror.routes.set(`${path}/${name}`, other);
    return { ...w, listed, serve, folder, fetches: () => mirror.requests.length };
  }

  test("matches the mirror's hash, and is pinned by its files", async () => {
    const { init, pin, listed, env } = await mirrored();
    expect(await init()).toBe("1.0.0");
    expect(pin().hashes[PLATFORM]).not.toBe(listed);

    const unpacked = (env.PRAVO_PROVIDER_MIRROR = scratch());
    for (const [name, content] of Object.entries(files))
      if (content) write(join(unpacked, "registry.opentofu.org", source, "1.0.0", PLATFORM, name), content);
    expect(await init({ frozen: true, cacheDir: scratch() })).toBe("1.0.0");
  });

  test("matches a pin that another platform took from the mirror", async () => {
    const { init, open, setPin, listed, env, folder, fetches } = await mirrored();
    setPin({ version: "1.0.0", hashes: { [PLATFORM]: listed } });
    expect(await init({ frozen: true })).toBe("1.0.0");
    const before = fetches();
    expect((await open()).packages[0]?.schemas.types("resource")).toEqual(["null_resource"]);
    await init({ frozen: true });
    expect(fetches()).toBe(before);

    env.PRAVO_PROVIDER_MIRROR = folder;
    expect(await init({ frozen: true, cacheDir: scratch() })).toBe("1.0.0");
  });

  test("is refused once a file in it differs", async () => {
    const { refuses, serve, setPin, listed, env, folder } = await mirrored();
    const other = await zipOf({ ...files, "docs/a.md": "b" });
    serve(other);
    await refuses("does not match its published checksum");

    write(join(folder, "registry.opentofu.org", source, `${PROGRAM}_1.0.0_${PLATFORM}.zip`), other);
    env.PRAVO_PROVIDER_MIRROR = folder;
    setPin({ version: "1.0.0", hashes: { [PLATFORM]: listed } });
    await refuses("differs from the one pinned");
  });
});
