import { readFile } from "node:fs/promises";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";

export interface Content {
  readonly type: string;
  readonly body: string | Buffer;
}

const ASSETS = { "app.js": "text/javascript", "app.css": "text/css", "icon.svg": "image/svg+xml" };

/** What scripts/viewer.js built, by path. */
export async function loadAssets(): Promise<Map<string, Content>> {
  const folder = join(dirname(createRequire(import.meta.url).resolve("pravo/package.json")), "dist/viewer");
  const load = async ([name, type]: [string, string]) =>
    [`/assets/${name}`, { type, body: await readFile(join(folder, name)) }] as const;
  return new Map(await Promise.all(Object.entries(ASSETS).map(load)));
}

/** Every page is this one: the script draws what its URL names. */
export function shell(token: string): Content {
  const asset = (name: keyof typeof ASSETS) => `/assets/${name}?token=${token}`;
  const body = `<!doctype html>
<html lang="en">
  <head>
    <meta charset="utf-8" />
    <meta name="viewport" content="width=device-width, initial-scale=1" />
    <meta name="color-scheme" content="light dark" />
    <title>pravo</title>
    <link rel="icon" href="${asset("icon.svg")}" />
    <link rel="stylesheet" href="${asset("app.css")}" />
    <script type="module" src="${asset("app.js")}"></script>
  </head>
  <body><noscript>The viewer needs JavaScript.</noscript></body>
</html>
`;
  return { type: "text/html", body };
}
