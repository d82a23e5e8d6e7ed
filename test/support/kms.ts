import type { IncomingMessage, ServerResponse } from "node:http";
import { json } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import { serve } from "./loopback.ts";
import type { Moto } from "./moto.ts";

export const AWS_KEYS = { AWS_ACCESS_KEY_ID: "test", AWS_SECRET_ACCESS_KEY: "test" };

export interface KmsCall {
  readonly action: string;
  readonly region: string;
  readonly body: Record<string, unknown>;
}

/** Calls moto's KMS behind pravo's back. */
export async function askKms(moto: Moto, action: string, body: object = {}) {
  const headers = { "x-amz-target": `TrentService.${action}`, "content-type": "application/x-amz-json-1.1" };
  return JSON.parse(await moto.request("kms", "/", { method: "POST", headers, body: JSON.stringify(body) }));
}

export const newKmsKey = async (moto: Moto): Promise<string> =>
  (await askKms(moto, "CreateKey")).KeyMetadata.Arn;

/** Stands where KMS would, for the length of a test, and notes each call. An answer with a `__type` is a refusal. */
export async function kmsEndpoint(answer: (call: KmsCall) => object | Promise<object>) {
  const calls: KmsCall[] = [];
  async function handle(request: IncomingMessage, response: ServerResponse) {
    const { "x-amz-target": target, authorization } = request.headers;
    const body = (await json(request)) as KmsCall["body"];
    calls.push({ action: String(target).split(".")[1], region: authorization.split("/")[2], body });
    const reply = await answer(calls.at(-1));
    response.writeHead("__type" in reply ? 400 : 200, { "content-type": "application/x-amz-json-1.1" });
    response.end(JSON.stringify(reply));
  }
  const { endpoint, stop } = await serve((request, response) => {
    handle(request, response).catch(() => response.destroy());
  });
  onTestFinished(stop);
  return { endpoint, calls };
}
