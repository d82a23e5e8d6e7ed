import { afterAll, beforeAll, onTestFinished } from "vitest";
import { startFaultProxy, type Rule, type SeenRequest } from "../support/fault-proxy.ts";
import { startMinio, type Minio } from "../support/minio.ts";

/** One MinIO for the suite that calls this. */
export function useMinio() {
  let minio: Minio;
  beforeAll(async () => void (minio = await startMinio()));
  afterAll(() => minio.stop());

  const bucket = async (options = {}) => ({ state: await minio.newState(options), env: minio.env });

  return {
    bucket,

    /** A bucket that is reached through a proxy. */
    async proxiedBucket(options = {}) {
      const { state, env } = await bucket(options);
      const proxy = await startFaultProxy(minio.endpoint);
      onTestFinished(proxy.stop);
      return { state: { ...state, endpoint: proxy.endpoint }, direct: state, env, proxy };
    },
  };
}

export const isWrite = ({ method }: SeenRequest) => method !== "GET" && method !== "HEAD";

/** A rule that holds back the first `amount` requests that `wanted` picks, until `release`. */
export function holding(wanted: (seen: SeenRequest) => boolean, amount = 1) {
  let arrive: () => void;
  let release = () => {};
  const arrived = new Promise<void>((resolve) => (arrive = resolve));
  const released = new Promise<void>((resolve) => (release = resolve));
  let held = 0;

  const rule: Rule = async (seen) => {
    if (held === amount || !wanted(seen)) return undefined;
    if (++held === amount) arrive();
    await released;
    return undefined;
  };
  return { rule, arrived, release };
}
