module: "infra.local"
language: version: "v0.16.0"
