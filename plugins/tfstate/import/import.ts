import { addressOf, adopt, listSome, PravoError, requireRole } from "../../../kernel/index.ts";
import type { Address, Evaluation, Workspace } from "../../../kernel/index.ts";
import { formatAddress } from "../addresses.ts";
import { addNotes, originOf } from "../origin.ts";
import { layOut } from "./layout.ts";
import { isTainted } from "./objects.ts";
import { outputsOf } from "./outputs.ts";
import { install, slotsFor, start, takesSettings, withKnownSources } from "./providers.ts";
import { readTfstate, type TfState } from "./read.ts";
import { recordOf } from "./records.ts";
import { SPEC_FILE, SpecFile } from "./spec-file.ts";
import { specText } from "./spec-text.ts";
import { learnSecrets, survey, type Station } from "./survey.ts";
import { Wiring, type Withheld } from "./wiring.ts";

export interface ImportOptions {
  readonly name: string;
  readonly path: string;
  readonly lockTimeout?: number;
}

export interface ImportReport {
  readonly spec: string;
  readonly resources: readonly { readonly addr: Address; readonly terraform: string }[];
  readonly outputs: readonly Address[];
  /** The providers that the spec now declares, and whose settings no state holds. */
  readonly unconfigured: readonly Address[];
  readonly secrets: readonly Withheld[];
  /** Secret outputs that are not in the spec. */
  readonly outputs_left_out: readonly string[];
  readonly data_sources: readonly string[];
  readonly tainted: readonly Address[];
  readonly deposed: readonly Address[];
  /** Those that OpenTofu would keep, and that now have `prevent_destroy`. */
  readonly protected: readonly Address[];
  /** By Terraform's address, those whose deposed objects OpenTofu would forget. No record holds these objects. */
  readonly deposed_left_out: readonly string[];
}

/** Undefined if all of it was imported before. */
export async function importTfstate(
  workspace: Workspace,
  options: ImportOptions,
): Promise<ImportReport | undefined> {
  const state = await readTfstate(options);
  if (state.managed.length + state.outputs.size === 0) {
    throw new PravoError("failed", {
      summary: `${options.name} holds no resource and no output`,
      next: 'If the state is in a backend or another workspace, fetch it with "tofu state pull".',
    });
  }

  const { root } = workspace.options;
  const file = await SpecFile.reserve(root, state.lineage);
  const progress = { hasWritten: false };
  try {
    await workspace.host.language.get().scaffold(root);
    requireRole(await workspace.trust(), "admin", "import a Terraform state");
    const held = await heldAlready(workspace, state);
    if (file.found !== "spec") {
      const resolved = await withKnownSources(workspace, state, options.path);
      return await takeOver(workspace, resolved, { ...options, file, held, progress });
    }
    if (held.size > 0 && held.size === state.managed.length) return undefined;
    throw new PravoError("failed", {
      summary: `${SPEC_FILE} exists, and an import overwrites no file`,
      next: "Give that file another name, and run the command again.",
    });
  } catch (error) {
    if (!progress.hasWritten) await file.withdraw();
    throw error;
  }
}

/** Where the state has the instances that an earlier import brought, by Terraform's address. */
async function heldAlready(
  workspace: Workspace,
  { lineage, managed }: TfState,
): Promise<Map<string, Address>> {
  const wanted = new Set(managed.map(({ address }) => formatAddress(address)));
  const { resources } = await (await workspace.state()).snapshot();
  return new Map(
    [...resources].flatMap(([address, resource]) => {
      const origin = originOf(resource);
      return origin?.lineage === lineage && wanted.has(formatAddress(origin))
        ? [[formatAddress(origin), address]]
        : [];
    }),
  );
}

interface Job extends ImportOptions {
  readonly file: SpecFile;
  readonly held: ReadonlyMap<string, Address>;
  readonly progress: { hasWritten: boolean };
}

async function takeOver(workspace: Workspace, state: TfState, job: Job): Promise<ImportReport> {
  const packages = await install(workspace, state.managed, job.path);
  learnSecrets(workspace, state, packages);
  const root = (await workspace.spec()).begin(packages);
  const pathOf = layOut(state.managed.map(({ address }) => address));
  const resources = state.managed.map(({ address }) => ({
    addr: addressOf(pathOf(address)),
    terraform: formatAddress(address),
  }));
  refuseDeclared(resources, root, job.held);

  const slots = slotsFor(state.managed, packages, root);
  const stations = new Map<string, Station>();
  for (const [text, slot] of slots) stations.set(text, { slot, running: await start(workspace, slot) });
  const wiring = new Wiring(await survey(workspace, state, pathOf, stations), workspace.redactor);
  const declarations = await wiring.resources();
  for (const { running } of stations.values()) running.close?.();

  const entries = declarations.map(({ entry }) => entry);
  const outputs = outputsOf(
    state,
    wiring,
    root,
    entries.map(({ path }) => String(path[0])),
  );
  const providers = [...slots.values()].filter(({ isDeclared }) => !isDeclared);
  const secrets = declarations.flatMap(({ withheld }) => withheld);
  const text = specText({
    packageName: job.file.packageName,
    providers,
    resources: declarations.map(({ entry, expr }) => [entry.path, expr]),
    outputs: outputs.declared,
  });

  const { lineage, serial, version } = state;
  const records = new Map(
    declarations.map((each) => [each.entry.address, recordOf(each, lineage, workspace)]),
  );
  await adopt(
    workspace,
    { resources: records, outputs: outputs.records },
    {
      lockTimeout: job.lockTimeout,
      async onBegin() {
        await addNotes(workspace, { lineage, serial, version, outputs: outputs.notes });
        job.progress.hasWritten = true;
      },
    },
  );
  await job.file.finish(text);

  for (const { address, instance, object } of entries) {
    if (instance.address.type !== "terraform_data" || !object.written.attributes.triggers_replace) continue;
    workspace.warn({
      address,
      summary: "it is now a std_value, which has no triggers_replace",
      next: "Use --replace, or a null_resource.",
    });
  }
  if (state.unknownFields.length > 0) {
    workspace.warn({
      summary: `objects in ${job.name} have fields that pravo does not know, and has not kept: ${listSome(state.unknownFields)}`,
      next: "Look up what they mean before you apply, or upgrade pravo.",
    });
  }
  return {
    spec: SPEC_FILE,
    resources,
    outputs: [...outputs.records.keys()],
    unconfigured: providers.filter(takesSettings).map(({ address }) => address),
    secrets,
    outputs_left_out: outputs.notes.filter(({ address }) => address === undefined).map(({ name }) => name),
    data_sources: state.data.map(({ address }) => formatAddress(address, "data")),
    tainted: entries.filter(({ object }) => isTainted(object)).map(({ address }) => address),
    deposed: entries.filter(({ deposed }) => deposed.length > 0).map(({ address }) => address),
    protected: entries.filter(({ object }) => object.written.skip_destroy).map(({ address }) => address),
    deposed_left_out: state.forgotten.map((address) => formatAddress(address)),
  };
}

/** Two declarations at one address would be unified, and one object at two addresses would be destroyed twice. */
function refuseDeclared(
  resources: ImportReport["resources"],
  root: Evaluation,
  held: ReadonlyMap<string, Address>,
): void {
  const declared = new Set(root.discover().nodes.map(({ address }) => address));
  const clashing = resources.filter(
    ({ addr, terraform }) => declared.has(addr) || (held.get(terraform) ?? addr) !== addr,
  );
  if (clashing.length === 0) return;
  throw new PravoError("failed", {
    summary: `this root already has ${listSome(clashing.map(({ addr, terraform }) => held.get(terraform) ?? addr))}`,
    next: "Import into another root, or take these out of the Terraform state or the spec.",
  });
}
