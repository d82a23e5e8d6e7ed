import { readFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import {
  addressOf,
  ensure,
  entryOf,
  isWhollyKnown,
  messageOf,
  parsePath,
  PravoError,
} from "../../../kernel/index.ts";
import type {
  Address,
  Attributes,
  Evaluation,
  Provider,
  ProviderPackage,
  Workspace,
} from "../../../kernel/index.ts";
import { Names, pravoSource } from "../addresses.ts";
import { AWS, awsSettings, withoutAccount } from "./aws.ts";
import { toIdentifier } from "./cue.ts";
import type { Instance } from "./read.ts";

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

/** As `init` does. New ones get the version in Terraform's lock file, if that lies beside the state or in the root. */
export async function install(workspace: Workspace, instances: readonly Instance[], file: string) {
  const { host, options } = workspace;
  const { root } = options;
  const locks = [root, dirname(file)].map((folder) =>
    readFile(join(folder, ".terraform.lock.hcl"), "utf8").catch(() => ""),
  );
  const pins = [...(await Promise.all(locks)).join("\n").matchAll(LOCKED)];
  const locked = new Map(pins.map(([, source = "", version = ""]) => [pravoSource(source), [version]]));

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
  const installed = await attempt((source) => locked.get(source) ?? []).catch(async (error: unknown) => {
    if (!(error instanceof PravoError) || !binaries.some((source) => locked.has(source))) throw error;
    const newest = await attempt(() => []);
    workspace.warn({ summary: `the versions in .terraform.lock.hcl are not used: ${error.message}` });
    return newest;
  });
  return [...registered, ...[...added].flatMap((source) => host.providers.find(source) ?? []), ...installed];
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
      const type = source.slice(source.lastIndexOf("/") + 1);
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
            address: addressOf([names.take(own.replace(/^\$(?=[\d_])/, "$p"))]),
            isDeclared: false,
            settings: inferred,
          };
      const settings: Attributes = { ...(inferred.region && { region: inferred.region }), ...slot.settings };
      return [text, { ...slot, settings, package: entryOf(bySource, source) }];
    }),
  );
}

export const packageNameOf = (source: string) => toIdentifier(source.slice(source.lastIndexOf("/") + 1));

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
        provider: await workspace.pool.get(slot.address, slot.package, configure),
        canPlan: true,
        close,
      };
    } catch (error) {
      if (!(error instanceof PravoError)) throw error;
      const summary = `it could not be configured, so its defaults stay in the spec: ${messageOf(error)}`;
      workspace.warn({ address: slot.address, summary });
    }
  }
  return { provider: await workspace.pool.get(source, slot.package), canPlan: false, close };
}
