import type { Diagnostic, ProviderSource } from "../../../kernel/index.ts";
import type { Checksums, Digests } from "./lock.ts";

export type InstallRequest = Parameters<ProviderSource["install"]>[0];

/** Somewhere that providers come from: a registry or a mirror. */
export interface Distributor {
  /** Where it looks for a provider, for messages. */
  places(source: string): string[];
  releases(source: string): Promise<Release[]>;
}

/** One version at a distributor. Platforms and protocols are absent where the distributor does not list them. */
export interface Release {
  readonly version: string;
  readonly platforms?: readonly string[];
  readonly protocols?: readonly string[];
  /** Undefined if there turns out to be no build for this platform. */
  offer(): Promise<Offer | undefined>;
}

/** The build of one version for this platform. */
export type Offer = {
  readonly version: string;
  /** A path, or a URL that is safe to print. */
  readonly place: string;
  /** What the distributor knows of this version, on every platform. */
  checksums(): Promise<Checksums>;
} & ({ readonly kind: "folder" | "archive" } | ({ readonly kind: "download" } & Remote));

export interface Remote {
  /** What the distributor says that the download will be. */
  readonly promised: Digests;
  /** Why that can be believed, in words. */
  readonly checked: string;
  /** Starts again from position 0 when it retries. */
  download(write: Sink): Promise<void>;
}

export type Sink = (chunk: Buffer, position: number, size: number | undefined) => Promise<void> | void;

export type Warn = (warning: Diagnostic) => void;
