import { resolve } from "node:path";
import { PravoError, type ProviderRequirement } from "../../../kernel/index.ts";
import { acceptor, oldestFirst } from "./constraints.ts";
import type { InstallContext } from "./context.ts";
import { FolderMirror, PLATFORM } from "./mirror.ts";
import type { Offer, Distributor, Release } from "./offers.ts";

/** An entry of a list that colons separate: a URL, whose own colons stay in it, or a folder. */
const ENTRY = /https?:\/\/(?:[^/]*@)?(?:\[.*?\]|[^:/]*)(?::\d+)?[^:]*|[^:]+/gi;
const isUrl = (entry: string) => /^https?:\/\//i.test(entry);

const speaksOurProtocol = ({ protocols = [] }: Release) =>
  protocols.length === 0 || protocols.some((protocol) => /^[56](\.|$)/.test(protocol));

/** The mirrors in PRAVO_PROVIDER_MIRROR or, if there are none, the registries. */
export class Distributors {
  readonly #mirrors: readonly string[];

  constructor(private readonly context: InstallContext) {
    this.#mirrors = context.env.PRAVO_PROVIDER_MIRROR?.match(ENTRY) ?? [];
  }

  /** The builds for this platform of the newest version that meets the requirement. There is at least one. */
  async newest(requirement: ProviderRequirement): Promise<readonly [Offer, ...Offer[]]> {
    const accepts = acceptor(requirement);
    const distributors = await this.#open();
    const all = (
      await Promise.all(distributors.map((distributor) => distributor.releases(requirement.source)))
    ).flat();
    const fitting = all.filter(({ version }) => accepts(version));
    const runnable = fitting
      .filter(speaksOurProtocol)
      .filter(({ platforms }) => platforms?.includes(PLATFORM) ?? true);

    for (const version of oldestFirst(runnable.map((release) => release.version)).reverse()) {
      const offers = runnable
        .filter((release) => release.version === version)
        .map((release) => release.offer());
      const [first, ...others] = (await Promise.all(offers)).filter((offer) => offer !== undefined);
      if (first) return [first, ...others];
    }
    throw this.#lacks(requirement, distributors, all, fitting);
  }

  async #open(): Promise<Distributor[]> {
    const { cache, env, installing } = this.context;
    const urls = this.#mirrors.filter(isUrl);
    const folders = this.#mirrors.filter((entry) => !isUrl(entry)).map((folder) => resolve(folder));
    const local = new FolderMirror(folders, cache);
    if (!installing || (folders.length > 0 && urls.length === 0)) return [local];

    const { Http, Registries, NetworkMirror } = await import("./network/index.ts");
    const http = new Http(env, installing.signal);
    if (urls.length > 0) return [local, ...urls.map((url) => new NetworkMirror(url, http))];
    return [new Registries(env.PRAVO_PROVIDER_REGISTRY ?? "", http, (warning) => installing.warn?.(warning))];
  }

  #lacks(
    { source, constraints }: ProviderRequirement,
    distributors: Distributor[],
    all: Release[],
    fitting: Release[],
  ) {
    const wanted = `${source} ${constraints.join(", ")}`.trim();
    const places = distributors.flatMap((distributor) => distributor.places(source));
    if (places.length === 0 || (!this.context.installing && this.#mirrors.some(isUrl))) {
      const summary = `the provider ${wanted} is not installed`;
      return new PravoError("invalid-spec", { summary, next: "Run `pravo init`." });
    }

    const { lack, held } = shortfall(all, fitting);
    const mirrored = this.#mirrors.length > 0;
    const fill = `, or add it to PRAVO_PROVIDER_MIRROR with \`tofu providers mirror -platform=${PLATFORM} FOLDER\``;
    return new PravoError("invalid-spec", {
      summary: `the ${mirrored ? "mirror" : "registry"} has no provider ${wanted}${lack}`,
      detail: [`It has ${held}. Looked in:`, ...places].join("\n  "),
      next: `Check the name and version${mirrored ? fill : ""}; then run \`pravo init\`.`,
    });
  }
}

const MOST_VERSIONS_SHOWN = 20;

function shortfall(all: readonly Release[], fitting: readonly Release[]): { lack: string; held: string } {
  const listed = (names: readonly string[]) => [...new Set(names)].sort().join(", ");
  if (fitting.length === 0) {
    const versions = oldestFirst(all.map(({ version }) => version));
    const older = versions.length > MOST_VERSIONS_SHOWN ? "..., " : "";
    return { lack: "", held: older + versions.slice(-MOST_VERSIONS_SHOWN).join(", ") || "no version of it" };
  }
  const spoken = fitting.filter(speaksOurProtocol);
  if (spoken.length === 0) {
    const protocols = listed(fitting.flatMap(({ protocols = [] }) => protocols));
    return { lack: " that speaks plugin protocol 5 or 6", held: `builds for protocol ${protocols}` };
  }
  const platforms = listed(spoken.flatMap(({ platforms = [] }) => platforms));
  return { lack: ` for ${PLATFORM}`, held: `builds for ${platforms || "other platforms"}` };
}
