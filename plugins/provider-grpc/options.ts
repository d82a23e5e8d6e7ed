export interface GrpcOptions {
  /** Holds nothing that cannot be made again from the lock file and a registry or mirror. */
  readonly cacheDir: string;
  /** Names the mirrors, registries, proxies and tokens, and is what providers inherit. */
  readonly env: NodeJS.ProcessEnv;
}
