import { readFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import {
  ensure,
  entryOf,
  isWhollyKnown,
  messageOf,
  parsePath,
  PravoError,
  type Address,
  type Attributes,
  type Evaluation,
  type Provider,
  type ProviderPackage,
  type Workspace,
} from "../../../../kernel/host.ts";
import { Names, pravoSource, terraformSource, typeOfSource } from "../addresses.ts";
import { AWS, awsSettings, withoutAccount } from "./aws.ts";
import { cueAddress, toIdentifier } from "./cue.ts";
import type { Instance, TfState } from "./read.ts";

/** One of Terraform's provider configurations, as a provider of the spec. */
export interface Slot {
  readonly address: Address;
  readonly package: ProviderPackage;
  /** The root has it already. */
  readonly isDeclared: boolean;
  /** As the root declares them, or else as far as the objects tell. */
  readonly settings: Attributes;
}

export interface Running {
  readonly provider: Provider;
  /** It is configured, so that it can say what a spec would change. */
  readonly canPlan: boolean;
  readonly close?: () => void;
}

const LOCKED = /^provider\s+"([^"]+)"\s*\{\s*version\s*=\s*"([^"]+)"/gm;

/** What Terraform's lock file pins, if that lies beside the state or in the root. */
async function lockedVersions(root: string, file: string): Promise<Map<string, string[]>> {
  const locks = [root, dirname(file)].map((folder) =>
    readFile(join(folder, ".terraform.lock.hcl"), "utf8").catch(() => ""),
  );
  const pins = [...(await Promise.all(locks)).join("\n").matchAll(LOCKED)];
  return new Map(pins.map(([, source = "", version = ""]) => [pravoSource(source), [version]]));
}

/** A provider that an old state only names is the one of that name in the root or the lock file, if there is one. */
export async function withKnownSources(workspace: Workspace, state: TfState, file: string): Promise<TfState> {
  const { registered, requirements } = await workspace.requirements();
  const locked = await lockedVersions(workspace.options.root, file);
  const sources = [...locked.keys(), ...[...registered, ...requirements].map(({ source }) => source)];
  const byType = new Map(sources.map((source) => [typeOfSource(source), terraformSource(source)]));
  const resolve = (instance: Instance): Instance => {
    const { source: guess, text, isGuessed } = instance.provider;
    const source = isGuessed ? byType.get(typeOfSource(guess)) : undefined;
    if (source === undefined) return instance;
    const provider = { ...instance.provider, source, text: text.replace(guess, source), isGuessed: false };
    return { ...instance, provider };
  };
  return { ...state, managed: state.managed.map(resolve), data: state.data.map(resolve) };
}

/** As `init` does. New ones get the version in Terraform's lock file. */
export async function install(workspace: Workspace, instances: readonly Instance[], file: string) {
  const { host, options } = workspace.run;
  const { root } = options;
  const locked = await lockedVersions(root, file);
  const { registered, requirements } = await workspace.requirements();
  const added = new Set(instances.map(({ provider }) => pravoSource(provider.source)));
  for (const { source } of [...registered, ...requirements]) added.delete(source);
  const binaries = [...added].filter((source) => !host.providers.find(source));
  const attempt = (constraintsOf: (source: string) => string[]) => {
    const all = [
      ...requirements,
      ...binaries.map((source) => ({ source, constraints: constraintsOf(source) })),
    ];
    return host.providerSource.get().install({ root, requirements: all, upgrade: false, frozen: false });
  };
  const installing = attempt((source) => locked.get(source) ?? []).catch(async (error: unknown) => {
    if (!(error instanceof PravoError) || !binaries.some((source) => locked.has(source))) throw error;
    const newest = await attempt(() => []);
    workspace.warn({ summary: `the versions in .terraform.lock.hcl are not used: ${error.message}` });
    return newest;
  });
  const installed = await installing.catch((error: unknown) => {
    throw error instanceof PravoError ? explainGuess(error, instances) : error;
  });
  return [...registered, ...[...added].flatMap((source) => host.providers.find(source) ?? []), ...installed];
}

function explainGuess(error: PravoError, instances: readonly Instance[]): PravoError {
  const guesses = new Set(
    instances.flatMap(({ provider }) => (provider.isGuessed ? pravoSource(provider.source) : [])),
  );
  const source = [...guesses].find((guess) => error.message.includes(guess));
  if (source === undefined) return error;
  const type = typeOfSource(source);
  return new PravoError(error.failure, [
    ...error.diagnostics,
    {
      summary: `the state does not say who publishes the provider ${type}, so it was taken for ${source}`,
      next: `If it is another's, declare it in the root first, with an import of "pravo.dev/providers/NAMESPACE/${type}".`,
    },
  ]);
}

/** By Terraform's address of each. A provider that the root declares stands for the one that it is named like. */
export function slotsFor(
  instances: readonly Instance[],
  packages: readonly ProviderPackage[],
  root: Evaluation,
): Map<string, Slot> {
  const users = new Map<string, { provider: Instance["provider"]; objects: Attributes[] }>();
  for (const { provider, objects } of instances)
    ensure(users, provider.text, () => ({ provider, objects: [] })).objects.push(
      ...objects.map((o) => o.attributes),
    );

  const bySource = new Map(packages.map((each) => [each.source, each]));
  const declared = root.discover().nodes.filter((node) => node.kind === "provider");
  const names = new Names(declared.map(({ address }) => address));
  return new Map(
    [...users].map(([text, { provider, objects }]): [string, Slot] => {
      const source = pravoSource(provider.source);
      const type = typeOfSource(source);
      const [own = "", short] = [[type, ...provider.qualifiers], provider.qualifiers].map(
        (words) => `$${words.join("_").replace(/\W/g, "_")}`,
      );
      const rivals = declared.filter((node) => node.source === source);
      const existing =
        rivals.find(({ address }) => address === own) ??
        rivals.find(({ address }) => address === short) ??
        (provider.qualifiers.length === 0 && rivals.length === 1 ? rivals[0] : undefined);

      const inferred = source === AWS ? awsSettings(objects) : {};
      const isReachable = existing && /^\$?[A-Za-z]\w*$/.test(String(parsePath(existing.address)?.[0]));
      const slot = isReachable
        ? {
            address: existing.address,
            isDeclared: true,
            settings: root.evaluate(existing.address).config.value,
          }
        : {
            address: cueAddress([names.take(own.replace(/^\$(?=[\d_])/, "$p"))]),
            isDeclared: false,
            settings: inferred,
          };
      const settings: Attributes = { ...(inferred.region && { region: inferred.region }), ...slot.settings };
      return [text, { ...slot, settings, package: entryOf(bySource, source) }];
    }),
  );
}

export const packageNameOf = (source: string) => toIdentifier(typeOfSource(source));

/** Blocks aside, such as the `proxy` of tls. One that takes none reaches no account. */
export function takesSettings({ package: { schemas } }: Slot): boolean {
  return Object.values(schemas.settings.attributes).some(({ type }) => typeof type === "string");
}

/** Configures it only where that needs no guess at an account. */
export async function start(workspace: Workspace, slot: Slot): Promise<Running> {
  const { source, schemas } = slot.package;
  const offline = source === AWS ? await withoutAccount(schemas.settings, slot.settings) : undefined;
  const settings = offline?.settings ?? slot.settings;
  const close = offline?.close;
  if (isWhollyKnown(settings) && (offline || slot.isDeclared || !takesSettings(slot))) {
    try {
      const configure = async (started: Provider) => started.configure?.({ settings, warn: () => undefined });
      return {
        provider: await workspace.run.providers.get(slot.address, slot.package, configure),
        canPlan: true,
        close,
      };
    } catch (error) {
      if (!(error instanceof PravoError)) throw error;
      const summary = `it could not be configured, so its defaults stay in the spec: ${messageOf(error)}`;
      workspace.warn({ address: slot.address, summary });
    }
  }
  return { provider: await workspace.run.providers.get(source, slot.package), canPlan: false, close };
}
