import { createInterface } from "node:readline";
import { Writable } from "node:stream";
import { PravoError } from "../../kernel/host.ts";
import type { IdentitySource } from "../../plugins/sealing/identity/index.ts";
import { inert } from "./screen.ts";

export function identitySource(configDir: string): IdentitySource {
  return {
    configDir,
    env: process.env,
    // Opening stdin takes time, which only a run that needs a passphrase should spend.
    get askPassphrase() {
      return process.stdin.isTTY ? askHidden : undefined;
    },
  };
}

/** Readline takes the terminal over, so that the line can be edited, and echoes it to nowhere. */
async function askHidden(prompt: string): Promise<string> {
  const output = new Writable({ write: (_chunk, _encoding, done) => done() });
  const input = createInterface({ input: process.stdin, output, terminal: true, historySize: 0 });
  process.stderr.write(inert(prompt));
  const answer = await new Promise<string | undefined>((resolve) => {
    input.once("line", resolve).once("close", () => resolve(undefined));
  });
  input.close();
  process.stderr.write("\n");

  if (answer !== undefined) return answer;
  throw new PravoError("failed", { summary: "cancelled at the passphrase" });
}
