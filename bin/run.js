#!/usr/bin/env node
import { launch } from "../dist/bin/launch.js";

await launch(process.argv.slice(2));
