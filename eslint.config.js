import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["target", ".venv"] },
  js.configs.recommended,
  { files: ["crates/tracelore/src/report/page/**"], languageOptions: { globals: globals.browser } },
  { files: ["crates/tracelore-cli/tests/page/**"], languageOptions: { globals: { ...globals.node, ...globals.browser } } },
];
