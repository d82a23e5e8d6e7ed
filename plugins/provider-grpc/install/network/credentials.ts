import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { isAttributes, PravoError } from "../../../../kernel/index.ts";
import { ifPresent } from "../files.ts";

const PREFIX = "TF_TOKEN_";

export const tokenVariable = ({ hostname }: URL) =>
  PREFIX + hostname.replaceAll("-", "__").replaceAll(".", "_");

/** The token for a host, from where Terraform keeps it: the environment, or the file that its `login` writes. */
export async function tokenFor(url: URL, env: NodeJS.ProcessEnv): Promise<string | undefined> {
  const hostOf = (name: string) =>
    name.slice(PREFIX.length).replaceAll("__", "-").replaceAll("_", ".").toLowerCase();
  const variables = Object.keys(env).filter((name) => name.startsWith(PREFIX) && env[name]);
  // A shell cannot put a port in a variable's name.
  const name =
    variables.find((name) => hostOf(name) === url.host) ??
    variables.find((name) => hostOf(name) === url.hostname);
  if (name) return env[name]?.trim();
  return env.HOME ? savedToken(join(env.HOME, ".terraform.d", "credentials.tfrc.json"), url.host) : undefined;
}

async function savedToken(path: string, host: string): Promise<string | undefined> {
  const bytes = await ifPresent(readFile(path));
  if (!bytes) return undefined;
  let found: unknown;
  try {
    found = JSON.parse(new TextDecoder().decode(bytes));
  } catch {
    // The parser's own message would quote the file.
    throw new PravoError("failed", { summary: `${path} is not JSON`, next: "Correct it, or delete it." });
  }
  for (const key of ["credentials", host, "token"]) found = isAttributes(found) ? found[key] : undefined;
  return typeof found === "string" ? found : undefined;
}
