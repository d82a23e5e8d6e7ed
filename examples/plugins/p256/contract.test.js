import { test } from "node:test";
import { Kernel } from "pravo";
import { cryptoContract } from "pravo/testing";
import register from "./register.js";

cryptoContract(test, new Kernel([register()]).crypto.find("p256"));
