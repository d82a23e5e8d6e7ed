import {
  messageOf,
  PravoError,
  providersNamed,
  type Address,
  type Attributes,
  type Mode,
  type Output,
  type Plan,
  type ProviderPackage,
  type ProviderSchemas,
  type Resource,
  type Spec,
  type Workspace,
} from "../../../../kernel/host.ts";
import { sourceIn } from "../../modules/providers.ts";
import { blockAt, nodeAt, type ModuleNode } from "../../modules/tree.ts";
import { splitModule } from "../../modules/addresses.ts";
import { TerraformSpec } from "../../spec/spec.ts";
import type { Nameable } from "../names.ts";
import { isOfHclRoot, madeNames, ownNames, type Naming } from "./naming.ts";
import { DEFAULT_REGISTRY } from "../../modules/registries.ts";

/** What Terraform's format holds and a plan does not. */
export interface Context {
  readonly naming: Naming;
  readonly resources: ReadonlyMap<Address, Resource>;
  readonly outputs: ReadonlyMap<Address, Output>;
  readonly providerOf: (address: Address) => Nameable["provider"] | undefined;
  /** The data sources that the plan has read. */
  readonly read: readonly Nameable[];
  /** Of each provider of a root that is not in HCL, the settings that prices depend on. */
  readonly settings: ReadonlyMap<Address, Attributes>;
  readonly schemasOf: (source: string) => ProviderSchemas | undefined;
  readonly fullSource: (source: string) => string;
  /** The modules of an HCL root, if this checkout has them as the plan had. */
  readonly tree?: ModuleNode;
}

/** The others may be credentials, which not every provider calls sensitive. */
export const PLACING = new Set(["region", "location", "zone", "project"]);

const NOTHING: Context = {
  naming: madeNames,
  resources: new Map(),
  outputs: new Map(),
  providerOf: () => undefined,
  read: [],
  settings: new Map(),
  schemasOf: () => undefined,
  fullSource: (source) => source,
};

export const schemaOf = ({ schemasOf }: Context, { provider, type }: Nameable, mode: Mode) =>
  schemasOf(provider.source)?.schema(mode, type);

/** As much as this root can tell. A plan file may be shown far from its spec and its state. */
export async function contextOfPlan(workspace: Workspace, plan: Plan): Promise<Context> {
  const isHcl = isOfHclRoot(plan);
  const open = async () => {
    const pinned = workspace.pinnedTo(plan.inputs);
    const [spec, packages] = [
      await pinned.spec(),
      await pinned.packages(providersNamed(plan.inputs.providers)),
    ];
    const found = isHcl ? fromModules(spec, plan) : fromEvaluation(spec, packages, plan);
    return { ...found, schemasOf: schemasAmong(packages) };
  };
  const lost = isHcl ? "the configuration and the variables' defaults" : "the providers' settings";
  const spec = await open().catch(without(workspace, lost));
  const state = await fromState(workspace, plan).catch(
    without(workspace, "the resources that do not change"),
  );
  return { ...NOTHING, ...(isHcl && namesIn()), ...spec, ...state };
}

export async function contextOfState(workspace: Workspace): Promise<Context> {
  const { resources, outputs } = await (await workspace.state()).snapshot();
  const spec = await workspace.spec();
  const open = async () => ({
    schemasOf: schemasAmong(
      await workspace.packages([...resources.values()].map(({ provider }) => provider)),
    ),
    ...(spec instanceof TerraformSpec && namesIn(spec)),
  });
  const opened = await open().catch(without(workspace, "the providers' schemas"));
  return { ...NOTHING, ...(spec instanceof TerraformSpec && namesIn()), ...opened, resources, outputs };
}

const without = (workspace: Workspace, what: string) => (error: unknown) => {
  if (!(error instanceof PravoError)) throw error;
  workspace.warn({ summary: `${what} are left out: ${messageOf(error)}` });
  return undefined;
};

const schemasAmong = (packages: readonly ProviderPackage[]) => (source: string) =>
  packages.find((each) => each.source === source)?.schemas;

/** The lock file says which of the two public registries the root's rules were written for. */
function namesIn(spec?: Spec): Pick<Context, "naming" | "fullSource"> {
  const pinned = [...(spec?.requirements() ?? []), ...(spec?.spareRequirements?.() ?? [])];
  const hosts = new Map(pinned.map(({ source, pin }) => [source, pin?.host]));
  const fullSource = (source: string) =>
    source.split("/").length === 2 ? `${hosts.get(source) ?? DEFAULT_REGISTRY}/${source}` : source;
  return { naming: ownNames(fullSource), fullSource };
}

async function fromState(workspace: Workspace, { lineage, inputs }: Plan) {
  if (lineage === null) return undefined;
  const snapshot = await (await workspace.pinnedTo(inputs).state()).snapshot();
  if (snapshot.lineage === lineage) return { resources: snapshot.resources, outputs: snapshot.outputs };
  throw new PravoError("failed", { summary: "the plan was made for another state" });
}

/** Nothing is evaluated, so no ephemeral variable is needed. */
function fromModules(spec: Spec, { inputs, data }: Plan): Partial<Context> {
  if (!(spec instanceof TerraformSpec))
    throw new PravoError("failed", { summary: "the plan was made in an HCL root, and this is none" });
  const [tree, files] = [spec.tree(), spec.files()];
  const edited = Object.keys({ ...inputs.files, ...files }).find(
    (path) => /\.(tf|tofu)(\.json)?$/.test(path) && inputs.files[path] !== files[path],
  );
  if (edited !== undefined)
    throw new PravoError("failed", { summary: `${edited} has changed since the plan was made` });

  const providerOf = (address: Address) => {
    const [node, block] = [nodeAt(tree, splitModule(address).module), blockAt(tree, address)];
    return node && block && { address, source: sourceIn(node.module, block.provider.name) };
  };
  const read = (Object.keys(data) as Address[]).flatMap((address) => {
    const [block, provider] = [blockAt(tree, address), providerOf(address)];
    return block && provider ? [{ address, type: block.type, provider }] : [];
  });
  return { ...namesIn(spec), tree, providerOf, read };
}

function fromEvaluation(spec: Spec, packages: readonly ProviderPackage[], { data }: Plan): Partial<Context> {
  const evaluation = spec.begin(packages);
  for (const [address, value] of Object.entries(data)) evaluation.supply(address as Address, value);

  const nodes = new Map<Address, Nameable>();
  const settings = new Map<Address, Attributes>();
  for (const node of evaluation.discover().nodes) {
    if ("type" in node) nodes.set(node.address, node);
    if (node.kind !== "provider") continue;
    const { value, sensitive } = evaluation.evaluate(node.address).config;
    const isShown = (name: string) =>
      PLACING.has(name) && !sensitive.some(([first = name]) => first === name);
    settings.set(node.address, Object.fromEntries(Object.entries(value).filter(([name]) => isShown(name))));
  }
  return {
    providerOf: (address) => nodes.get(address)?.provider,
    read: Object.keys(data).flatMap((address) => nodes.get(address as Address) ?? []),
    settings,
  };
}
