import { test } from "vitest";
import { languageContract } from "../../../contracts/index.ts";
import { cueExample } from "./contract-example.ts";

languageContract(test, cueExample);
