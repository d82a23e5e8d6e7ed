import type { Plugin } from "../../kernel/index.ts";
import type { GrpcOptions } from "./options.ts";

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
