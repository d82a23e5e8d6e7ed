import { setMaxListeners } from "node:events";
import { PravoError, type ProviderPackage, type ProviderRequirement } from "../../../kernel/index.ts";
import type { GrpcOptions } from "../options.ts";
import { Binaries } from "./binaries.ts";
import { acceptor } from "./constraints.ts";
import { explainFileError } from "./files.ts";
import { LOCK_FILE, readLock, writeLock, type Pin } from "./lock.ts";
import { PLATFORM } from "./mirror.ts";
import { obtain } from "./obtain.ts";
import type { InstallRequest } from "./offers.ts";
import { Distributors } from "./distributors.ts";
import { packageOf, pinned } from "./source.ts";

export async function install(request: InstallRequest, options: GrpcOptions): Promise<ProviderPackage[]> {
  const { root, requirements, upgrade, frozen, signal } = request;
  if (upgrade && frozen) {
    const summary = `--upgrade changes ${LOCK_FILE}, which --frozen forbids`;
    throw new PravoError("failed", { summary, next: "Give only one of them." });
  }
  // Every request and every unpacking listens to it, and Node warns of a leak past ten.
  if (signal) setMaxListeners(0, signal);
  const lock = await readLock(root);
  const binaries = new Binaries(options, request);

  async function installOne(wanted: ProviderRequirement) {
    const current = lock?.pins.get(wanted.source);
    const pin = frozen ? current : await choose(wanted, current, upgrade, binaries);
    const build = pinned(wanted, pin, `Run \`pravo init\` without --frozen, and commit ${LOCK_FILE}.`);
    await binaries.executable(build);
    return { pin, ready: await packageOf(build, root, binaries) };
  }

  // Each runs to its end, so that a failure leaves no other half unpacked.
  const outcomes = await Promise.allSettled(
    requirements.map((wanted) => installOne(wanted).catch(explainFileError)),
  );
  if (signal?.aborted) {
    const summary = `interrupted; ${LOCK_FILE} is unchanged`;
    throw new PravoError("failed", { summary, next: "Run `pravo init` again." });
  }
  const installed = outcomes.map((outcome) => {
    if (outcome.status === "rejected") throw outcome.reason;
    return outcome.value;
  });
  const pins = new Map(installed.flatMap(({ pin, ready }) => (pin ? [[ready.source, pin]] : [])));
  if (!frozen) await writeLock(root, pins, lock);
  return installed.map(({ ready }) => ready);
}

/** Keeps the current pin's version while it fits, and its hashes for as long as it keeps the version. */
async function choose(
  wanted: ProviderRequirement,
  current: Pin | undefined,
  upgrade: boolean,
  binaries: Binaries,
): Promise<Pin> {
  const kept = current && !upgrade && acceptor(wanted)(current.version) ? current : undefined;
  if (kept?.checksums.has(PLATFORM)) return kept;

  const offers = await new Distributors(binaries).newest(
    kept ? { ...wanted, constraints: [kept.version] } : wanted,
  );
  const [{ version }] = offers;
  const known = version === current?.version ? current.checksums : undefined;
  const here = known?.get(PLATFORM);
  const { offer, hash, archive } = await obtain(
    { source: wanted.source, version, ...here },
    offers,
    binaries,
  );
  const checksums = new Map([...(await offer.checksums()), ...(known ?? [])]);
  return { version, checksums: checksums.set(PLATFORM, { hash, archive: here?.archive ?? archive }) };
}
