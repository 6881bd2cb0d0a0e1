import { createRequire } from "node:module";

// scripts/lint installs the linter there.
const require = createRequire(new URL(".tools/node/lint/", import.meta.url));

export default [
  { ignores: [".tools"] },
  { files: ["**/probe.js"], languageOptions: { sourceType: "script" } },
  require("@eslint/js").configs.recommended,
  { languageOptions: { globals: require("globals").node }, rules: { "no-unused-vars": ["error", { argsIgnorePattern: "^_" }] } },
];
