import { sha256 } from "../../../kernel/index.ts";
import { pack } from "../catalogue.ts";
import type { Launch } from "../wire/process.ts";
import type { Binaries } from "./binaries.ts";
import type { Build } from "./build.ts";

/** The variables of pravo, npm, shells and terminals, which come and go and mean nothing to a provider. */
const INCIDENTAL = /^(PRAVO_|npm_|LC_|TERM|TMUX|(_|SHLVL|OLDPWD|COLUMNS|LINES|(NO|FORCE)_COLOR)$)/;
const SWITCH = /^(true|false|t|f|yes|no|on|off|0|1)$/i;

/**
 * A schema may depend on the environment: a required setting turns optional once a variable supplies it, and
 * a switch may bring other types. Other values are left out, as tokens and job numbers differ in every run.
 */
function outlineOf(env: NodeJS.ProcessEnv): string[] {
  return Object.entries(env)
    .flatMap(([name, value]) =>
      !value || INCIDENTAL.test(name) ? [] : [SWITCH.test(value) ? `${name}=${value}` : name],
    )
    .sort();
}

/** What a build declares in this environment. It is asked once, and again by `init --upgrade`. */
export async function packedSchemas(
  build: Build,
  binaries: Binaries,
  launch: () => Promise<Launch>,
): Promise<Buffer> {
  const { cache, env, installing } = binaries;
  const key = JSON.stringify([await binaries.hashOf(build), outlineOf(env)]);
  // Most environments give the same answer, so they share one copy of it.
  const digest = installing?.upgrade ? undefined : await cache.read("environments", key);
  const known = digest && (await cache.read("schemas", digest.toString()));
  if (known) return known;

  const { describe } = await import("../wire/describe.ts");
  const packed = pack(await describe(await launch()));
  const name = sha256(packed);
  await cache.write("schemas", name, packed);
  await cache.write("environments", key, Buffer.from(name));
  return packed;
}
