export { Http } from "./http.ts";
export { NetworkMirror } from "./mirror.ts";
export { Registries } from "./registry.ts";
