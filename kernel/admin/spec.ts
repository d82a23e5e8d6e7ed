import type { Address } from "../model/address.ts";
import { byAddress, sortedSet } from "../model/collections.ts";
import { PravoError, throwAll } from "../model/diagnostics.ts";
import { markedOf } from "../model/record.ts";
import { schedule } from "../model/schedule.ts";
import { isWhollyKnown, type Marked } from "../model/value.ts";
import { checkSteps } from "../planning/provisioning.ts";
import { SpecGraph } from "../planning/spec-graph.ts";
import type { InstallRequest, ProviderPackage } from "../ports/provider.ts";
import type { Deferred, Evaluation, InstalledPart, SpecNode } from "../ports/spec.ts";
import { Connections } from "../run/providers/connections.ts";
import { leftoversAmong, providersIn, unversioned, type Used } from "../run/providers/leftovers.ts";
import { interruption, type Workspace } from "../run/workspace.ts";
import type { Snapshot } from "../state/snapshot.ts";
import { supplyData } from "./data.ts";
import { snapshotOf } from "./records.ts";

// What can be done with a spec without planning it.

export interface Initialised {
  readonly created: readonly string[];
  readonly modules: readonly InstalledPart[];
  readonly providers: readonly ProviderPackage[];
  /** Those that the spec does not need, and the state's records do or may. */
  readonly leftovers: readonly ProviderPackage[];
}

export async function initialise(
  workspace: Workspace,
  {
    upgrade = false,
    frozen = false,
    onDownload,
    noState = false,
  }: Partial<Pick<InstallRequest, "upgrade" | "frozen" | "onDownload">> & { noState?: boolean } = {},
): Promise<Initialised> {
  const [{ host }, { language, options }] = [workspace.run, workspace];
  // A folder with no spec is most likely the wrong one, and is left as it was.
  const isRoot = await language.detect(options.root);
  const created = (isRoot ? await language.scaffold?.(options.root) : undefined) ?? [];
  const spec = await workspace.spec();
  const modules = (await spec.install?.({ upgrade, frozen, onDownload, signal: options.signal })) ?? [];
  const { registered, requirements } = await workspace.requirements();
  const used = frozen || noState ? undefined : await recordedProviders(workspace);
  const spare = spec.spareRequirements?.().map((wanted) => ({ ...wanted, recordedBy: [] }));
  const leftovers = used ? leftoversAmong(used, spec) : (spare ?? []);
  const installed = await host.providerSource.get().install({
    root: options.root,
    requirements: [...requirements, ...leftovers.filter(({ source }) => !host.providers.find(source))],
    keepsUnused: !used,
    upgrade,
    frozen,
    onDownload,
    signal: options.signal,
    warn: (warning) => workspace.warn(warning),
  });
  const isRequired = ({ source }: ProviderPackage) => requirements.some((wanted) => wanted.source === source);
  const providers = [...registered, ...installed.filter(isRequired)];
  await spec.writeDefinitions?.(providers);
  return { created, modules, providers, leftovers: installed.filter((ready) => !isRequired(ready)) };
}

/** Undefined if the state cannot be read, which must not keep a root from being initialised. */
async function recordedProviders(workspace: Workspace): Promise<Used[] | undefined> {
  try {
    const state = await workspace.state();
    const foreign = await state.custodian?.foreign();
    return foreign ? unversioned(foreign.sources) : providersIn(await state.snapshot());
  } catch (error) {
    if (!(error instanceof PravoError)) throw error;
    workspace.run.states.forgetOwn();
    return undefined;
  }
}

async function begin(workspace: Workspace): Promise<Evaluation> {
  return (await workspace.spec()).begin(await workspace.packages());
}

export interface Outlined {
  readonly nodes: readonly (SpecNode & { readonly reads: readonly Address[] })[];
  readonly deferred: readonly Deferred[];
}

function outline(graph: SpecGraph): Outlined {
  const nodes = [...graph.nodes.values()].map((node) => {
    const through = "provider" in node ? graph.latest(node.provider.address).reads : [];
    return { ...node, reads: sortedSet([...graph.latest(node.address).reads, ...through]) };
  });
  return { nodes: nodes.sort(byAddress), deferred: graph.deferred };
}

async function beginWithRecords(
  workspace: Workspace,
): Promise<{ evaluation: Evaluation; snapshot: Snapshot }> {
  const evaluation = await begin(workspace);
  const snapshot = await snapshotOf(workspace);
  for (const [address, resource] of snapshot.resources) evaluation.supply(address, markedOf(resource));
  return { evaluation, snapshot };
}

/** The state is opened only for the parts that the spec alone cannot give. */
export async function outlineSpec(workspace: Workspace): Promise<Outlined> {
  const alone = new SpecGraph(await begin(workspace));
  return outline(
    alone.deferred.length === 0 ? alone : new SpecGraph((await beginWithRecords(workspace)).evaluation),
  );
}

/** Checks the spec, and has each provider check its part. Opens no state, and configures no provider. */
export async function validateSpec(workspace: Workspace): Promise<Outlined> {
  await workspace.settings();
  const evaluation = (await workspace.spec()).begin(await workspace.packages(), { isValidating: true });
  const graph = new SpecGraph(evaluation);
  evaluation.check();
  for (const unbuilt of await checkSteps(evaluation, workspace)) workspace.warn(unbuilt);

  const connections = new Connections(workspace, await workspace.packages(), undefined, () => evaluation, {
    locate: (address, path) => evaluation.locate(address, path),
    warn: (warning) => workspace.warn(warning),
  });
  async function validate(address: Address): Promise<boolean> {
    const node = graph.nodes.get(address);
    const { config, deferred } = graph.latest(address);
    if (!node || node.kind === "output" || deferred) return true;
    workspace.redactor.learn(connections.withSecrets(node, config), address);
    await (
      await connections.unconfigured(node)
    ).validate(node.kind === "provider" ? "settings" : node.kind, config.value);
    return true;
  }

  const halted = () => workspace.interrupted;
  const errors = await schedule({
    nodes: graph.nodes.keys(),
    prerequisites: () => [],
    parallelism: workspace.parallelism,
    run: validate,
    halted,
  });
  if (halted()) throw interruption();
  throwAll(errors.values());
  return outline(graph);
}

/**
 * The value of an expression, or of the whole spec. Resources have their recorded values, or are unknown. Data
 * sources are unknown unless `read`. One that cannot be read is an error only if the value is left with an unknown.
 */
export async function inspectSpec(
  workspace: Workspace,
  expression?: string,
  { read = false }: { readonly read?: boolean } = {},
): Promise<Marked> {
  const { evaluation, snapshot } = await beginWithRecords(workspace);
  const inspect = () => workspace.redactor.markEchoes(evaluation.inspect(expression));
  if (!read) return inspect();

  const { failures, waiting } = await supplyData(workspace, evaluation, snapshot);
  const value = inspect();
  if (failures.length > 0 && (expression === undefined || !isWhollyKnown(value.value)))
    throw new PravoError("failed", failures);
  for (const warning of [...failures, ...waiting]) workspace.warn(warning);
  return value;
}
