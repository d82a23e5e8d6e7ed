import type { Plugin } from "../kernel/index.ts";
import { approvals } from "./approvals/index.ts";
import { checkout } from "./checkout/index.ts";
import { naclCrypto } from "./crypto-nacl/index.ts";
import { cuePlugin } from "./cue/spec/index.ts";
import { awsKmsKeys } from "./key-aws-kms/index.ts";
import { overlapWarnings } from "./overlap-warnings/index.ts";
import { policySandbox } from "./policy-sandbox/index.ts";
import { grpcProviders, installTools } from "./provider-grpc/index.ts";
import type { GrpcOptions } from "./provider-grpc/options.ts";
import { stdProvider } from "./provider-std/index.ts";
import { provisioners } from "./provisioners/index.ts";
import type { IdentitySource } from "./sealing/identity/index.ts";
import { sealing } from "./sealing/index.ts";
import { localState } from "./state-local/index.ts";
import { s3State } from "./state-s3/index.ts";
import { cliConfig } from "./terraform/cli-config/index.ts";
import { terraformPlugin } from "./terraform/plugin.ts";

export interface BuiltInOptions extends GrpcOptions {
  /** Who opens sealed states. By default `env` says so, and `cacheDir` stands in for the config folder. */
  readonly identity?: IdentitySource;
}

/** Every built-in plugin, in the order in which their taps run. Each loads its heavy parts on first use. */
export function builtInPlugins(options: BuiltInOptions): Plugin[] {
  return [
    cuePlugin,
    terraformPlugin(installTools(options.env)),
    localState,
    s3State,
    naclCrypto,
    sealing(options.identity ?? { configDir: options.cacheDir, env: options.env }),
    awsKmsKeys,
    stdProvider,
    grpcProviders({ ...cliConfig(options.env), ...options }),
    provisioners(options.env),
    checkout(options.env),
    overlapWarnings,
    policySandbox,
    approvals,
  ];
}
