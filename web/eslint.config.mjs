import js from "@eslint/js";
import { defineConfig } from "eslint/config";
import ts from "typescript-eslint";

/** Each folder of src/ may import only from those before it. */
const LAYERS = ["schemes", "formats", "trust", "cli", "page"];

export default defineConfig(
  { ignores: ["dist"] },
  js.configs.recommended,
  { files: ["*.mjs"], languageOptions: { globals: { process: "readonly" } } },
  {
    files: ["**/*.ts"],
    extends: [ts.configs.strictTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      "@typescript-eslint/no-confusing-void-expression": "off",
      "@typescript-eslint/restrict-template-expressions": ["error", { allowNumber: true }],
      "@typescript-eslint/no-floating-promises": [
        "error",
        { allowForKnownSafeCalls: [{ from: "package", package: "node:test", name: "test" }] },
      ],
    },
  },
  {
    files: ["src/**/*.ts"],
    rules: {
      "@typescript-eslint/explicit-function-return-type": ["error", { allowExpressions: true }],
    },
  },
  LAYERS.slice(0, -1).map((layer, i) => ({
    files: [`src/${layer}/*.ts`],
    rules: {
      "no-restricted-imports": [
        "error",
        { patterns: LAYERS.slice(i + 1).map((later) => `../${later}/*`) },
      ],
    },
  })),
);
