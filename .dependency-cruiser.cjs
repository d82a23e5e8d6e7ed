/** Each may import those before it. */
const CUE_LAYERS = ["syntax", "eval", "stdlib", "load", "spec"];

const cueLayers = CUE_LAYERS.slice(0, -1).map((layer, index) => ({
  name: `cue-${layer}-imports-only-earlier-layers`,
  from: { path: `^plugins/cue/${layer}/` },
  to: { path: "^plugins/", pathNot: `^plugins/cue/(${CUE_LAYERS.slice(0, index + 1).join("|")})/` },
}));

const rules = [
  {
    name: "kernel-is-pure",
    comment: "Files, the network, the console and the clock reach the kernel through its ports.",
    from: { path: "^kernel/" },
    to: { pathNot: ["^kernel/", "(^|/)node_modules/(tapable|lossless-json|yaml)/", "^(node:)?crypto$"] },
  },
  {
    name: "kernel-has-one-entry",
    from: { pathNot: "^kernel/" },
    to: { path: "^kernel/", pathNot: "^kernel/index\\.ts$" },
  },
  {
    name: "nothing-imports-the-cli",
    from: { pathNot: "^bin/" },
    to: { path: "^bin/" },
  },
  {
    name: "plugins-meet-only-through-ports",
    from: { path: "^plugins/([^/]+)/" },
    to: { path: "^(plugins/|index\\.ts$)", pathNot: "^plugins/$1/" },
  },
  ...cueLayers,
  {
    name: "only-cue-spec-knows-the-kernel",
    from: { path: "^plugins/cue/", pathNot: "^plugins/cue/spec/" },
    to: { path: "^(kernel|plugins/cue/spec)/" },
  },
  {
    name: "contracts-know-only-ports",
    from: { path: "^test/contracts/" },
    to: { pathNot: "^(kernel|test/contracts)/", dependencyTypesNot: ["core"] },
  },
  {
    name: "no-runtime-cycle",
    comment:
      "The evaluator is exempt: values, unification and evaluation are defined in terms of each other.",
    from: { pathNot: "^plugins/cue/eval/" },
    to: { circular: true, viaOnly: { dependencyTypesNot: ["type-only"] } },
  },
  {
    name: "the-browser-knows-only-the-viewer's-documents",
    from: { path: "^plugins/viewer/client/" },
    to: { pathNot: ["^plugins/viewer/(client/|documents\\.ts$)", "(^|/)node_modules/(preact|@dagrejs)/"] },
  },
  {
    name: "imports-only-what-is-shipped",
    comment: "The browser's code ships as a bundle.",
    from: { pathNot: "^plugins/viewer/client/" },
    to: { dependencyTypes: ["npm-dev", "npm-no-pkg", "npm-unknown"], dependencyTypesNot: ["type-only"] },
  },
  { name: "source-imports-no-test", from: { pathNot: "^test/" }, to: { path: "^test/" } },
  { name: "every-import-resolves", from: {}, to: { couldNotResolve: true } },
];

module.exports = {
  forbidden: rules.map((rule) => ({ severity: "error", ...rule })),
  options: {
    doNotFollow: { path: "node_modules" },
    exclude: { path: "^dist/" },
    tsPreCompilationDeps: true,
    tsConfig: { fileName: "tsconfig.json" },
    enhancedResolveOptions: { exportsFields: ["exports"], conditionNames: ["node", "import", "default"] },
  },
};
