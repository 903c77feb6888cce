// Builds the package, with its type declarations, and the command, all in dist/.
import { execFileSync } from "node:child_process";
import { rmSync } from "node:fs";
import { createRequire } from "node:module";
import { build } from "esbuild";

process.chdir(import.meta.dirname);
rmSync("dist", { recursive: true, force: true });

// This compiles without Node's types, and so also shows that the package needs nothing from Node.
const tsc = createRequire(import.meta.url).resolve("typescript/bin/tsc");
execFileSync(process.execPath, [tsc, "--project", "tsconfig.package.json"], { stdio: "inherit" });

await build({
  entryPoints: ["src/cli/main.ts"],
  outfile: "dist/fsig-verify.mjs",
  bundle: true,
  format: "esm",
  platform: "node",
  target: "node20",
});
