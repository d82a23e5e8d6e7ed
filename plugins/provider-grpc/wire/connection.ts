import { Client, credentials, status, type ClientReadableStream, type ServiceError } from "@grpc/grpc-js";
import protobuf from "protobufjs/light.js";
import { PravoError } from "../../../kernel/index.ts";
import type { Method, Protocol, Reply, Request } from "./messages.ts";
import type { ProviderProcess } from "./process.ts";
import { codecs, type Codec } from "./protocol.ts";

const CHANNEL = {
  "grpc.max_receive_message_length": 256 * 1024 * 1024,
  // A change must never be sent twice.
  "grpc.enable_retries": 0,
  "grpc.enable_channelz": 0,
  "grpc.enable_http_proxy": 0,
  "grpc.use_local_subchannel_pool": 1,
};

const UNPARSED = { serialize: () => Buffer.alloc(0), deserialize: () => ({}) };
const Printed = new protobuf.Type("Printed").add(new protobuf.Field("data", 2, "bytes"));

/** The calls of one running provider. */
export class Connection {
  readonly #client: Client;
  readonly #codecOf: (method: Method) => Codec;
  readonly #watch = setInterval(() => this.#drainWhileBusy(), 500).unref();
  #inFlight = 0;
  #printed: ClientReadableStream<object> | undefined;
  #closing: Promise<void> | undefined;

  constructor(
    private readonly source: string,
    private readonly child: ProviderProcess,
    { protocol, socket }: { protocol: Protocol; socket: string },
  ) {
    this.#client = new Client(`unix:${socket}`, credentials.createInsecure(), CHANNEL);
    this.#codecOf = codecs(protocol);
  }

  call<M extends Method>(method: M, request: Request<M>): Promise<Reply<M>> {
    return this.#send(this.#codecOf(method), request) as Promise<Reply<M>>;
  }

  /** Makes a call for its effect, without the cost of decoding the reply. */
  async poke(method: "schemas" | "stop"): Promise<void> {
    await this.#send({ ...UNPARSED, path: this.#codecOf(method).path }, {});
  }

  /** Never fails: if the provider cannot be reached, the calls in flight say so. */
  async stop(): Promise<void> {
    const ask = () => this.poke("stop").catch(() => undefined);
    // A stop misses a call that the provider has received and not yet begun.
    setTimeout(() => void (this.#inFlight > 0 && ask()), 1000).unref();
    await ask();
  }

  close(): Promise<void> {
    return (this.#closing ??= this.#shutDown());
  }

  #send({ path, serialize, deserialize }: Codec, request: object): Promise<object> {
    return new Promise((resolve, reject) => {
      if (this.#closing) throw this.#closed();
      this.#inFlight++;
      withoutStackTraces(() =>
        this.#client.makeUnaryRequest(path, serialize, deserialize, request, (error, reply) => {
          this.#inFlight--;
          if (error) this.#explain(error, path).then(reject, reject);
          else resolve(reply ?? {});
        }),
      );
    });
  }

  async #explain(cause: ServiceError, path: string): Promise<PravoError> {
    if (this.#closing) return this.#closed();
    const mayHaveDied = [status.UNAVAILABLE, status.CANCELLED, status.INTERNAL].includes(cause.code);
    const summary = `the provider ${this.source} failed in ${path.slice(path.lastIndexOf("/") + 1)}`;
    const crash = mayHaveDied ? await this.child.crash() : undefined;
    return crash ?? new PravoError("failed", { summary, detail: cause.details }, { cause });
  }

  #closed(): PravoError {
    return new PravoError("failed", {
      summary: `the provider ${this.source} was shut down before it answered`,
    });
  }

  /**
   * What a provider's own code prints goes to a stream, and blocks the provider once 64 KB are unread.
   * An open stream keeps Node alive, so it is open only while there are calls to wait for. The provider
   * can serve it to one reader at a time, and a later reader goes on where the last one stopped.
   */
  #drainWhileBusy(): void {
    if (this.#inFlight === 0) {
      this.#printed?.cancel();
      this.#printed = undefined;
      return;
    }
    this.#printed ??= this.#client
      .makeServerStreamRequest<object, object>(
        "/plugin.GRPCStdio/StreamStdio",
        UNPARSED.serialize,
        (bytes) => Printed.decode(bytes),
        {},
      )
      .on("data", ({ data }: { data: Uint8Array }) => this.child.heard(Buffer.from(data).toString()))
      .on("error", () => undefined);
  }

  async #shutDown(): Promise<void> {
    clearInterval(this.#watch);
    this.#printed?.cancel();
    // The provider exits without a reply.
    const { serialize, deserialize } = UNPARSED;
    this.#client.makeUnaryRequest(
      "/plugin.GRPCController/Shutdown",
      serialize,
      deserialize,
      {},
      () => undefined,
    );
    await this.child.end(1000);
    this.#client.close();
  }
}

/** gRPC takes the caller's stack for every call in case it fails, which is a tenth of the call's cost. */
function withoutStackTraces(start: () => unknown): void {
  const { stackTraceLimit } = Error;
  Error.stackTraceLimit = 0;
  try {
    start();
  } finally {
    Error.stackTraceLimit = stackTraceLimit;
  }
}

export function isUnimplemented(error: unknown): boolean {
  return (
    error instanceof PravoError && (error.cause as ServiceError | undefined)?.code === status.UNIMPLEMENTED
  );
}
