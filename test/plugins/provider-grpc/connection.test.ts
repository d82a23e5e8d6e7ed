import { join } from "node:path";
import { setImmediate } from "node:timers/promises";
import { promisify } from "node:util";
import { Server, ServerCredentials } from "@grpc/grpc-js";
import { expect, onTestFinished, test } from "vitest";
import { Connection, isUnimplemented } from "../../../plugins/provider-grpc/wire/connection.ts";
import type { ProviderProcess } from "../../../plugins/provider-grpc/wire/process.ts";
import { Transport } from "../../../plugins/provider-grpc/wire/transport.ts";
import { scratchFolders } from "../../support/providers.ts";

const scratch = scratchFolders();
const same = (bytes: Buffer) => bytes;

/** A server whose one call, like a provider that prints much, cannot end until its output is read. */
async function connectToTalker() {
  const server = new Server({ "grpc.max_receive_message_length": -1 });
  const read = new Promise((resolve) => {
    const print = (stream) => {
      stream.write(Buffer.from("\x12\x7fcut short"));
      stream.write(Buffer.from("\x12\x05hello"), resolve);
    };
    server.register("/plugin.GRPCStdio/StreamStdio", print, same, same, "serverStream");
  });
  const answer = (_, reply) => void read.then(() => reply(null, Buffer.alloc(0)));
  server.register("/tfplugin6.Provider/GetProviderSchema", answer, same, same, "unary");

  const socket = join(scratch(), "s");
  await promisify(server.bindAsync.bind(server))(`unix:${socket}`, ServerCredentials.createInsecure());
  const heard: string[] = [];
  const child = {
    heard: (text: string) => heard.push(text),
    end: async () => server.forceShutdown(),
    crash: async () => undefined,
  };
  const connection = new Connection(
    "a/b",
    child as unknown as ProviderProcess,
    await Transport.open(socket),
    6,
  );
  onTestFinished(() => connection.close());
  return { connection, heard, server };
}

test("what a provider prints is read, even if malformed, so that it is not blocked", async () => {
  const { connection, heard } = await connectToTalker();
  expect((await connection.call("schemas", {})).diagnostics).toEqual([]);
  await expect.poll(() => heard, { timeout: 60_000 }).toEqual(["hello"]);
});

test("a call that an older provider lacks is named, and told apart from a crash", async () => {
  const { connection } = await connectToTalker();
  const error = await connection.call("identitySchemas", {}).catch((thrown) => thrown);
  expect(error.message).toBe("the provider a/b failed in GetResourceIdentitySchemas");
  expect(isUnimplemented(error)).toBe(true);
});

test("a request and a reply of many frames arrive whole", async () => {
  const { connection, server } = await connectToTalker();
  // Between its type and its capabilities lies the request's config, which becomes the reply's state.
  const echo = ({ request }, reply) => reply(null, Buffer.concat([Buffer.of(0x0a), request.subarray(4, -4)]));
  server.register("/tfplugin6.Provider/ReadDataSource", echo, same, same, "unary");
  const msgpack = Buffer.alloc(5_000_000, "pravo");
  const { state } = await connection.call("query", { type: "t", config: { msgpack } });
  expect(msgpack.equals(state.msgpack)).toBe(true);
});

test("a reply that is not the message it should be is named", async () => {
  const { connection, server } = await connectToTalker();
  const cutShort = (_, reply) => reply(null, Buffer.of(0x0a, 0x7f));
  server.register("/tfplugin6.Provider/GetResourceIdentitySchemas", cutShort, same, same, "unary");
  await expect(connection.call("identitySchemas", {})).rejects.toMatchObject({
    diagnostics: [{ detail: expect.stringContaining("Its reply is malformed") }],
  });
});

test("a call that the connection drops is not sent again, and later ones fail too", async () => {
  const { connection, server } = await connectToTalker();
  let received = 0;
  const hangUp = () => {
    received++;
    server.forceShutdown();
  };
  server.register("/tfplugin6.Provider/GetResourceIdentitySchemas", hangUp, same, same, "unary");
  for (let call = 0; call < 3; call++) {
    await expect(connection.call("identitySchemas", {})).rejects.toThrow(
      "failed in GetResourceIdentitySchemas",
    );
    await setImmediate();
  }
  expect(received).toBe(1);
});
