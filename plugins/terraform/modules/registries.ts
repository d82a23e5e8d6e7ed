export const DEFAULT_REGISTRY = "registry.opentofu.org";

/** A source leaves these out. The first is preferred. */
export const PUBLIC_REGISTRIES = [DEFAULT_REGISTRY, "registry.terraform.io"];
