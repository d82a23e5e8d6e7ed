/** Rules by which each of these folders imports only those before it, types included. */
const floors = (house, names) =>
  names.map((name, index) => ({
    name: `${house}/${name}-imports-only-earlier-floors`,
    from: { path: `^${house}/${name}/` },
    to: { path: `^${house}/`, pathNot: `^${house}/(${names.slice(0, index + 1).join("|")})/` },
  }));

const KERNEL = ["model", "ports", "state", "run", "planning", "verdict", "applying", "stored-plans", "admin"];
const CUE = ["syntax", "eval", "stdlib", "load", "spec"];
const HCL = ["syntax", "values", "eval", "functions", "modules"];

/** The parts of plugins that are commands or programs, and so may run operations. */
const COMMANDS = [
  "^plugins/[^/]+/commands(/|\\.ts$)",
  "^plugins/terraform/(state/|index\\.ts$)",
  "^plugins/policy-sandbox/child/",
];

const rules = [
  {
    name: "kernel-is-pure",
    comment: "Files, the network, the console and the clock reach the kernel through its ports.",
    from: { path: "^kernel/" },
    to: {
      pathNot: [
        "^kernel/",
        "(^|/)node_modules/(tapable|lossless-json|p-limit|fastest-levenshtein)/",
        "^(node:)?crypto$",
      ],
    },
  },
  ...floors("kernel", KERNEL),
  {
    name: "all-of-the-kernel-is-on-a-floor",
    from: {},
    to: { path: "^kernel/", pathNot: `^kernel/((${KERNEL.join("|")})/|(index|host)\\.ts$)` },
  },
  {
    name: "kernel-has-two-entries",
    from: { pathNot: "^kernel/" },
    to: { path: "^kernel/", pathNot: "^kernel/(index|host)\\.ts$" },
  },
  {
    name: "the-plugin-entry-has-only-ports-and-model",
    from: { path: "^kernel/index\\.ts$" },
    to: { pathNot: "^kernel/(model|ports)/" },
  },
  {
    name: "only-commands-run-operations",
    from: { path: "^(plugins|policies|test)/", pathNot: COMMANDS },
    to: { path: ["^kernel/host\\.ts$", COMMANDS[0]] },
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
  ...floors("plugins/cue", CUE),
  {
    name: "only-cue-spec-knows-the-kernel",
    from: { path: "^plugins/cue/", pathNot: "^plugins/cue/spec/" },
    to: { path: "^(kernel|plugins/cue/spec)/" },
  },
  ...floors("plugins/terraform", [...HCL, "cli-config", "sources"]),
  {
    name: "hcl-knows-no-kernel",
    from: { path: `^plugins/terraform/(${HCL.join("|")})/` },
    to: { path: "^kernel/" },
  },
  {
    name: "contracts-know-only-ports",
    from: { path: "^test/contracts/" },
    to: { pathNot: "^(kernel|test/contracts)/", dependencyTypesNot: ["core"] },
  },
  {
    name: "no-circle",
    comment:
      "Of types either. The evaluator is exempt: values, unification and evaluation define each other.",
    from: { pathNot: "^plugins/cue/eval/" },
    to: { circular: true },
  },
  {
    name: "the-browser-knows-only-the-viewer's-documents",
    from: { path: "^bin/viewer/client/" },
    to: { pathNot: ["^bin/viewer/(client/|documents\\.ts$)", "(^|/)node_modules/(preact|@dagrejs)/"] },
  },
  {
    name: "imports-only-what-is-shipped",
    comment: "The browser's code ships as a bundle.",
    from: { pathNot: "^bin/viewer/client/" },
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
