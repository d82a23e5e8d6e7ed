import { isAttributes, type Attributes } from "../../../../kernel/index.ts";

// Servers leave out optional parts or send null for them, and either reads as empty.

export const fieldsOf = (value: unknown): Attributes => (isAttributes(value) ? value : {});

export const itemsOf = (value: unknown): readonly unknown[] => (Array.isArray(value) ? value : []);

export const textOf = (value: unknown): string => (typeof value === "string" ? value : "");
