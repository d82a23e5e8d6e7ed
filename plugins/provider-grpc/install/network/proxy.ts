import { EnvHttpProxyAgent, type Dispatcher } from "undici";
import { PravoError } from "../../../../kernel/index.ts";

const PROXY_SCHEME = /^(https?|socks5):/i;
const STRAY_PERCENT = /%(?![\da-f]{2})/i;

/** Connects through the proxy that the environment names, if any. `signal` ends a connection being made. */
export function dispatcherFor(env: NodeJS.ProcessEnv, signal: AbortSignal): Dispatcher {
  const setting = (name: string) => [env[name.toLowerCase()], env[name]].find(Boolean) ?? "";

  function proxy(name: string): string {
    const url = setting(name).replace(/^(?!\w+:\/\/)(?=.)/, "http://");
    if (url === "" || (URL.canParse(url) && PROXY_SCHEME.test(url) && !STRAY_PERCENT.test(url))) return url;
    throw new PravoError("failed", {
      summary: `${name} is not the URL of a proxy`,
      next: "Write it as http://HOST:PORT, or http://USER:PASSWORD@HOST:PORT with the password percent-encoded.",
    });
  }

  const connect = { signal, timeout: 0 };
  return new EnvHttpProxyAgent({
    httpProxy: proxy("HTTP_PROXY"),
    httpsProxy: proxy("HTTPS_PROXY"),
    noProxy: setting("NO_PROXY"),
    connect,
    proxyTls: connect,
  });
}
