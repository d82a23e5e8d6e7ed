import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { open } from "node:fs/promises";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { PLATFORM } from "../../../plugins/provider-grpc/install/mirror.ts";
import { initialised } from "../../cli/support.ts";
import { launcher } from "../../support/cli.ts";
import { remainsOf, scratchFolders } from "../../support/providers.ts";
import { describeWith, toolPath } from "../../support/tools.ts";
import { filesUnder, write } from "./packages.ts";

const scratch = scratchFolders();
const patiently = { timeout: 60_000 };
const hasScript = spawnSync("script", ["--version"], { encoding: "utf8" }).stdout?.includes("util-linux");
const LOCAL = "registry.terraform.io/hashicorp/local";

/**
 * Applies one file in a terminal, with the real local provider after the lines of `helper`. The file is copied
 * from a named pipe, so its create lasts until the test lets it end.
 */
async function applyInTerminal(helper: string) {
  const mirror = scratch();
  const [real] = filesUnder(join(toolPath("providers"), LOCAL));
  const program = `#!/bin/sh\nif [ -p source ]; then\necho $PPID $$ >ids\n${helper}\nfi\nexec '${real}'\n`;
  write(join(mirror, LOCAL, "1.0.0", PLATFORM, "terraform-provider-local"), program);
  const root = await initialised(
    ["local"],
    'a: $local.#Resource.local_file & {filename: "a", source: "source"}',
    {
      PRAVO_PROVIDER_MIRROR: mirror,
      PRAVO_CACHE_DIR: scratch(),
      SHELL: "/bin/sh",
    },
  );
  execFileSync("mkfifo", [root.path("source")]);

  // The shell stays, since a terminal that closes would end all that is in it.
  const command = `trap : INT; '${process.execPath}' '${launcher}' apply --auto-approve; echo "exit $?"; read _`;
  const terminal = spawn("script", ["-qc", command, "/dev/null"], { cwd: root.dir, env: root.env });
  const closed = once(terminal, "close");
  onTestFinished(async () => void (terminal.kill("SIGKILL") && (await closed)));
  let screen = "";
  terminal.stdout.on("data", (text) => (screen += text));
  return {
    root,
    shows: (text: string) => expect.poll(() => screen, patiently).toContain(text),
    type: (keys: string) => terminal.stdin.write(keys),
    creating: () => open(root.path("source"), "w"),
    /** Of pravo, of the provider, and any that the helper adds. */
    ids: () => readFileSync(root.path("ids"), "utf8").trim().split(/\s+/).map(Number),
  };
}

describeWith(["providers"], "in a terminal", () => {
  test.runIf(hasScript)(
    "a provider's helper can ask, and Ctrl-C lets the call in flight finish",
    async () => {
      const run = await applyInTerminal(`
      sh -c 'printf "Code: " >/dev/tty; read code </dev/tty; printf "PIN: " >/dev/tty; read pin; echo $code $pin >told'`);
      await run.shows("Code: ");
      run.type("123456\n");
      await run.shows("PIN: ");
      run.type("42\n");
      const source = await run.creating();
      expect(run.root.read("told")).toBe("123456 42\n");

      run.type("\x03");
      await run.shows("Stopping");
      await source.writeFile("text").finally(() => source.close());
      await run.shows("exit ");
      expect((await run.root.json("state", "show", "a")).attributes.filename).toBe("a");
      expect(remainsOf(...run.ids())).toEqual([]);
    },
  );

  test.runIf(hasScript)("kill -9 ends the provider and what it started, and nothing else", async () => {
    const run = await applyInTerminal("sh -c 'sleep 600 & echo $$ $! >>ids; wait' &");
    const source = await run.creating();
    onTestFinished(() => source.close());
    await expect.poll(run.ids, patiently).toHaveLength(4);

    process.kill(Number(run.ids()[0]), "SIGKILL");
    await expect.poll(() => remainsOf(...run.ids()), patiently).toEqual([]);
    await run.shows("exit 137");
  });
});
