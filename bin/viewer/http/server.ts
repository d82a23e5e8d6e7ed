import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { messageOf, PravoError, type Failure } from "../../../kernel/host.ts";
import { Api, type Handler } from "../api.ts";
import type { Trouble } from "../documents.ts";
import type { Subject } from "../subject.ts";
import { noticesOf } from "../views/notices.ts";
import { loadAssets, shell, type Content } from "./assets.ts";
import { PROTECTIONS, refusalOf } from "./guard.ts";
import { Streams } from "./streams.ts";

export interface Server {
  /** With the token. */
  readonly url: string;
  /** Waits for the applies that are running. */
  close(): Promise<void>;
}

const LOOPBACK = "127.0.0.1";
const PAGE = /^\/(?:(?:plans|estate)(?:\/[^/]+)?|graph|log)?$/;

const STATUS: Record<Failure, number> = {
  failed: 400,
  refused: 403,
  stale: 409,
  claimed: 409,
  "invalid-spec": 503,
  "bad-state": 503,
};

export async function listen(subject: Subject, port: number): Promise<Server> {
  const token = randomBytes(24).toString("hex");
  const streams: Streams = new Streams(() => api.pulse);
  const api = new Api(subject, streams.announce);
  const [assets] = await Promise.all([loadAssets(), api.prepare()]);

  function answer(request: IncomingMessage, response: ServerResponse): void {
    for (const [name, value] of Object.entries(PROTECTIONS)) response.setHeader(name, value);
    const [, path = "", search] = /^([^?]*)(.*)$/s.exec(request.url ?? "") ?? [];
    const query = new URLSearchParams(search);
    const refusal = refusalOf(request, query, token);
    const route = `${request.method ?? ""} ${path}`;
    const handler = api.routes.get(route);
    if (refusal) {
      send(response, refusal.status, plain(refusal.message));
    } else if (handler) {
      void call(handler, query, response);
    } else if (route === "GET /api/events") {
      response.on("close", api.watch.follow());
      streams.add(response);
    } else {
      const content = request.method === "GET" && (isPage(path) ? shell(token) : assets.get(path));
      send(response, content ? 200 : 404, content || plain("The viewer has no such page."));
    }
  }

  const server = createServer(answer).listen(port, LOOPBACK);
  await once(server, "listening").catch((error: unknown) => {
    throw new PravoError("failed", {
      summary: `cannot listen on port ${port}: ${messageOf(error)}`,
      next: "Choose another with --port, or let --port 0 pick a free one.",
    });
  });

  return {
    url: `http://${LOOPBACK}:${(server.address() as AddressInfo).port}/?token=${token}`,
    async close() {
      streams.announce();
      await api.written();
      await streams.end(await api.runs.settled());
      server.close().closeAllConnections();
      await once(server, "close");
    },
  };
}

function isPage(path: string): boolean {
  try {
    return PAGE.test(path) && decodeURIComponent(path) !== "";
  } catch {
    // A URL that was cut short may end inside an escape.
    return false;
  }
}

async function call(handler: Handler, query: URLSearchParams, response: ServerResponse): Promise<void> {
  try {
    send(response, 200, json(await handler(query)));
  } catch (error) {
    const trouble: Trouble = { errors: noticesOf(error) };
    send(response, error instanceof PravoError ? STATUS[error.failure] : 500, json(trouble));
  }
}

const plain = (message: string): Content => ({ type: "text/plain", body: `${message}\n` });
const json = (document: unknown): Content => ({
  type: "application/json",
  body: JSON.stringify(document ?? null),
});

function send(response: ServerResponse, status: number, { type, body }: Content): void {
  response.writeHead(status, { "content-type": `${type}; charset=utf-8` }).end(body);
}
