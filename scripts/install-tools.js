// Installs every set of test tools ahead of the suites, each of which would otherwise fetch its own.
import { installTools, TOOL_SETS } from "./tools.js";

for (const set of Object.keys(TOOL_SETS)) installTools(set);
