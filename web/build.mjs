// Builds the package, with its type declarations, the command and the page, all in dist/.
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { readFileSync, rmSync, writeFileSync } from "node:fs";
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

async function bundled(name, define = {}) {
  const options = { bundle: true, minify: true, write: false, target: "es2022", define };
  return (await build({ entryPoints: [`src/page/${name}`], ...options })).outputFiles[0].text;
}

const style = await bundled("style.css");
const script = await bundled("main.ts", {
  WORKER_SOURCE: JSON.stringify(await bundled("worker.ts")),
});
const hashed = (text) => `'sha256-${createHash("sha256").update(text).digest("base64")}'`;
// The page may run its own script and workers, and may request nothing.
const policy = [
  "default-src 'none'",
  `script-src ${hashed(script)} 'wasm-unsafe-eval'`,
  `style-src ${hashed(style)}`,
  "worker-src blob:",
  "base-uri 'none'",
  "form-action 'none'",
];
writeFileSync(
  "dist/verify.html",
  readFileSync("src/page/verify.html", "utf8")
    .replace("{policy}", policy.join("; "))
    .replace("<!-- style -->", () => `<style>${style}</style>`)
    .replace("<!-- script -->", () => `<script>${script}</script>`),
);
