import { PravoError } from "../../../kernel/index.ts";
import { LOCK_FILE, type Digests } from "./lock.ts";
import { PLATFORM } from "./mirror.ts";

/** One build of a provider, as the lock file names it. With neither digest, any build of the version will do. */
export interface Build extends Digests {
  readonly source: string;
  readonly version: string;
}

export function differs(
  { source, version, hash, archive }: Build,
  found: readonly string[],
  next = `Name a mirror with the pinned build in PRAVO_PROVIDER_MIRROR. If you trust this one, remove ${source} from ${LOCK_FILE} and run \`pravo init\`.`,
): PravoError {
  return new PravoError("failed", {
    summary: `the provider ${source} ${version} differs from the one pinned in ${LOCK_FILE}, and was not run`,
    detail: [`pinned checksum for ${PLATFORM}: ${hash ?? archive ?? ""}`, ...found].join("\n"),
    next,
  });
}
