// What a module's source means. Shorthands are spelt out as OpenTofu spells them in its list of installed modules.

import { posix } from "node:path";
import { isPlainParameter, isSecretParameter } from "../modules/credentials.ts";
import { sha256 } from "../modules/reader.ts";
import { fail } from "../syntax/problem.ts";
import type { Span } from "../syntax/source.ts";
import { DEFAULT_REGISTRY, PUBLIC_REGISTRIES } from "../modules/registries.ts";

const NAME = "[\\dA-Za-z](?:[\\w-]{0,62}[\\dA-Za-z])?";
const IN_REGISTRY = new RegExp(`^(?:([^/@?]+\\.[^/@?]+)/)?(${NAME}/${NAME}/[\\da-z]{1,64})$`);
const FORGE = /^((?:github\.com|bitbucket\.org)\/[^/?]+\/[^/?]+?)(?:\.git)?(?:\/([^?]*))?(\?.*)?$/;
const SCP = /^([\w.-]+@[^:/]+):\/?([^?]+)(?:\?(.*))?$/;
const BUCKET = /^(?:([^/]+)\.)?(s3(?:[.-][\w-]+)?\.amazonaws\.com)\/(.*)$/;
/** With these, signed links say how long they hold, and for whom. */
const SIGNING = /^(x-amz-.*|x-goog-.*|expires|awsaccesskeyid|aws_profile|s[eprtv]|spr|sk\w+)$/i;

const SCHEMES = {
  git: ["https", "http", "ssh", "git", "file"],
  http: ["https", "http"],
  s3: ["https", "http"],
  file: ["file"],
};
const NOT_BUILT = new Map([
  ["hg", "Mercurial"],
  ["gcs", "Google Cloud Storage"],
  ["oci", "OCI registries"],
]);

interface Common {
  /** Names the package, and holds no credential. It is what messages and the lock file show. */
  readonly name: string;
  /** The module's folder in the package. It may hold `*`, and is empty for the top. */
  readonly folder: string;
  /** The whole source, with any credentials. */
  readonly spelt: string;
}

export interface RegistryAddress extends Common {
  readonly kind: "registry";
  readonly host: string;
  /** `NAMESPACE/NAME/SYSTEM`. */
  readonly path: string;
}

export interface Location extends Common {
  readonly kind: keyof typeof SCHEMES;
  readonly url: URL;
}

export type ModuleAddress = RegistryAddress | Location;

/** Its messages never quote the source, in which a credential could not be told from the rest. */
export function parseAddress(source: string, at: Span): ModuleAddress {
  const [base, folder] = splitFolder(source, at);
  const [, written = DEFAULT_REGISTRY, path] = IN_REGISTRY.exec(base) ?? [];
  const host = URL.parse(`https://${written}`)?.host;
  if (!path || !host || ["github.com", "bitbucket.org"].includes(host)) return parseLocation(source, at);
  // Terraform and OpenTofu each write their own registry where a source names none.
  const name = PUBLIC_REGISTRIES.includes(host) ? path : `${host}/${path}`;
  return { kind: "registry", host, path, name, folder, spelt: withFolder(`${host}/${path}`, folder) };
}

/** Any source but a registry's. This is all that a server may point to. */
export function parseLocation(source: string, at: Span): Location {
  const [base, outer] = splitFolder(source, at);
  const [, forced, rest = ""] = /^(?:([a-z\d]+)::)?(.*)$/is.exec(base) ?? [];
  const expanded = expand(rest);
  const url = /^[a-z][a-z\d+]*:\/\//i.test(expanded.text) ? URL.parse(expanded.text) : null;
  const scheme = url?.protocol.slice(0, -1);
  const getter = forced ?? expanded.getter;
  const kind = (getter ?? scheme)?.replace("https", "http") ?? "";

  const missing = NOT_BUILT.get(kind);
  if (missing)
    fail(
      at,
      `modules from ${missing} are not supported`,
      "Publish the module in git, a registry or an archive, or copy it into the repository.",
    );
  if (!url || !isKind(kind) || !SCHEMES[kind].includes(scheme ?? "") || /\p{Cc}/u.test(source))
    fail(
      at,
      "this is not the source of a module",
      "Write a path that starts with ./ or ../, NAMESPACE/NAME/SYSTEM, git::URL, s3::URL or the URL of an archive.",
    );
  const folder = innerFolder(posix.join(expanded.folder ?? "", outer), at);
  const spelt = withFolder(getter ? `${getter}::${expanded.text}` : expanded.text, folder);
  const name = (["git", "s3"].includes(kind) ? `${kind}::` : "") + nameOf(url);
  return { kind, url, name, folder, spelt };
}

const isKind = (name: string): name is Location["kind"] => Object.hasOwn(SCHEMES, name);

function expand(text: string): { text: string; getter?: string; folder?: string } {
  const [, repository, folder, query = ""] = FORGE.exec(text) ?? [];
  if (repository) return { getter: "git", text: `https://${repository}.git${query}`, folder };

  const [, login, path = "", parameters] = SCP.exec(text) ?? [];
  if (login) {
    const sorted = new URLSearchParams(parameters);
    sorted.sort();
    return { getter: "git", text: `ssh://${login}/${path}${parameters ? `?${sorted.toString()}` : ""}` };
  }

  const [, bucket, host, key = ""] = BUCKET.exec(text) ?? [];
  if (host) return { getter: "s3", text: `https://${host}/${bucket ? `${bucket}/` : ""}${key}` };
  if (/^[\w.]+\.googleapis\.com\//.test(text)) return { getter: "gcs", text };
  return { text: text.startsWith("/") ? `file://${text.replace(/[%#]/g, encodeURIComponent)}` : text };
}

/** `//` starts the folder, which ends at the query. */
function splitFolder(source: string, at: Span): [base: string, folder: string] {
  const query = /\?.*/s.exec(source)?.[0] ?? "";
  const head = source.slice(0, source.length - query.length);
  const start = head.indexOf("//", head.includes("://") ? head.indexOf("://") + 3 : 0);
  return start < 0 ? [source, ""] : [head.slice(0, start) + query, innerFolder(head.slice(start + 2), at)];
}

function innerFolder(path: string, at: Span): string {
  const folder = posix.join(".", path, ".");
  if (folder.split("/").includes(".."))
    fail(at, "the folder after // leads out of the module's package", "Name a folder inside the package.");
  return folder === "." ? "" : folder;
}

const withFolder = (base: string, folder: string) =>
  folder ? base.replace(/\?|$/, (end) => `//${folder}${end}`) : base;

/** A new token leaves the name as it is. A parameter that may be one shows only as a short hash. */
function nameOf({ protocol, username, host, pathname, searchParams }: URL): string {
  const parameters = [...searchParams]
    .filter(([name]) => !isSecretParameter(name) && !SIGNING.test(name))
    .map(([name, value]) => {
      if (isPlainParameter(name)) return `${name}=${encodeURI(value)}`;
      return value ? `${encodeURI(name)}=~${sha256(value).slice(0, 6)}` : `~${sha256(name).slice(0, 6)}`;
    });
  const user = protocol === "ssh:" && username ? `${username}@` : "";
  return `${protocol}//${user}${host}${pathname}${parameters.length > 0 ? "?" : ""}${parameters.sort().join("&")}`;
}
