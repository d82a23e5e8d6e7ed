import {
  PravoError,
  type Provider,
  type ProviderPackage,
  type ProviderRequest,
  type ProviderRequirement,
} from "../../../kernel/index.ts";
import { Catalogue } from "../catalogue.ts";
import type { GrpcOptions } from "../options.ts";
import type { Launch } from "../wire/process.ts";
import { Binaries } from "./binaries.ts";
import type { Build } from "./build.ts";
import { acceptor } from "./constraints.ts";
import { explainFileError } from "./files.ts";
import { LOCK_FILE, readLock, type Pin } from "./lock.ts";
import { PLATFORM } from "./mirror.ts";
import { packedSchemas } from "./schemas.ts";

/** The pinned providers. This is on the path of every plan, and never uses the network. */
export async function open({ root, requirements }: ProviderRequest, options: GrpcOptions) {
  if (requirements.length === 0) return { packages: [], files: {} };
  const lock = await readLock(root);
  const builds = requirements.map((wanted) =>
    pinned(wanted, lock?.pins.get(wanted.source), "Run `pravo init`."),
  );
  const binaries = new Binaries(options);
  const packages = builds.map((build) => packageOf(build, root, binaries));
  return {
    packages: await Promise.all(packages).catch(explainFileError),
    files: { ...(lock && { [LOCK_FILE]: lock.digest }) },
  };
}

export function pinned(wanted: ProviderRequirement, pin: Pin | undefined, next: string): Build {
  const { source, constraints } = wanted;
  const refusal = (summary: string) => new PravoError("invalid-spec", { summary, next });
  const accepts = acceptor(wanted);
  if (!pin) throw refusal(`the provider ${source} is not in ${LOCK_FILE}`);
  if (!accepts(pin.version)) {
    const asked = constraints.join(", ") || "a release";
    throw refusal(`${LOCK_FILE} pins ${source} at ${pin.version}, and the spec asks for ${asked}`);
  }
  const digests = pin.checksums.get(PLATFORM);
  if (!digests) throw refusal(`${LOCK_FILE} has no hash of ${source} ${pin.version} for ${PLATFORM}`);
  return { source, version: pin.version, ...digests };
}

export async function packageOf(build: Build, home: string, binaries: Binaries): Promise<ProviderPackage> {
  const { source, version } = build;
  const { env } = binaries;
  const launchIn = async (root: string): Promise<Launch> => ({
    source,
    root,
    env,
    executable: await binaries.executable(build),
  });

  const schemas = new Catalogue(source, await packedSchemas(build, binaries, () => launchIn(home)));
  return {
    source,
    version,
    schemas,
    start: ({ root, maskLog }) =>
      launchIn(root)
        .then((launch) => start({ ...launch, maskLog }, version, schemas))
        .catch(explainFileError),
  };
}

async function start(launch: Launch, version: string, catalogue: Catalogue): Promise<Provider> {
  const connection = await (await import("../wire/connect.ts")).connect(launch);
  try {
    if (catalogue.needsSchemaCall) await connection.poke("schemas");
    const { GrpcProvider } = await import("../provider.ts");
    return new GrpcProvider(`${launch.source} ${version}`, catalogue, connection);
  } catch (error) {
    await connection.close();
    throw error;
  }
}
