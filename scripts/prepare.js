// npm runs this after an install, before it packs, and when it installs pravo from git.
import { build } from "./build.js";

// An install that a build started is followed by the rest of that build.
if (!process.env.PRAVO_BUILDING) await build();
