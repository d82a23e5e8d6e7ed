import type { Plugin } from "../../kernel/index.ts";

export interface GrpcOptions {
  /** Holds nothing that cannot be made again from the lock file and a registry or mirror. */
  readonly cacheDir: string;
  /** Names the mirrors, registries, proxies and tokens, and is what providers inherit. */
  readonly env: NodeJS.ProcessEnv;
}

/** Installs and runs Terraform and OpenTofu provider binaries. */
export function grpcProviders(options: GrpcOptions): Plugin {
  return {
    name: "provider-grpc",
    apiVersion: 1,
    apply({ providerSource }) {
      providerSource.register({
        install: async (request) => (await import("./install/install.ts")).install(request, options),
        open: async (request) => (await import("./install/source.ts")).open(request, options),
      });
    },
  };
}
