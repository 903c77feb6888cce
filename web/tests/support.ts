// Runs both commands in a scratch folder, and compares what they say.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { concat } from "../src/bytes.js";
import { runCommand } from "../src/cli/command.js";

export const WEB = resolve(import.meta.dirname, "..");
export const VECTORS = resolve(WEB, "../tests/vectors");
export const FIXTURES = resolve(WEB, "../tests/fixtures");
const FSIG = resolve(WEB, process.env.FSIG ?? "../build/cli/fsig");

const scratch = mkdtempSync(join(tmpdir(), "fsig-web-"));
process.on("exit", () => rmSync(scratch, { recursive: true }));
process.chdir(scratch);
process.env.FSIG_TPM = "none";
process.env.XDG_STATE_HOME = join(scratch, "our-state");

export function write(path: string, contents: Uint8Array | string): string {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, contents);
  return path;
}

export const text = (path: string): string => readFileSync(path, "utf8");

/** JSON whose periods are read as strings, since they can need 64 bits. */
export const parseJson = (json: string): unknown =>
  JSON.parse(json.replace(/("period": ?)(\d+)/g, '$1"$2"'));

export const rowsOf = <Row>(path: string): Row[] =>
  text(path).trim().split("\n").map(parseJson) as Row[];

export interface Run {
  code: number | null;
  stdout: string;
  stderr: string;
}

export function theirs(args: string[], state = join(scratch, "their-state")): Run {
  const env = { ...process.env, XDG_STATE_HOME: state };
  const run = spawnSync(FSIG, args, { env, encoding: "utf8", maxBuffer: 2 ** 28, timeout: 60_000 });
  assert.ifError(run.error);
  return { code: run.status, stdout: run.stdout, stderr: run.stderr };
}

/** Runs the C++ command, which must succeed. */
export function fsig(...args: string[]): string {
  const { code, stdout, stderr } = theirs(args);
  assert.equal(code, 0, stderr);
  return stdout;
}

/** Writes weak.key and weak.pub. */
export const makeWeakKey = (): string =>
  fsig(
    "keygen",
    "-o",
    "weak",
    "--params",
    `${VECTORS}/toy.params`,
    "--allow-weak",
    "--no-passphrase",
  );

export async function ours(args: string[]): Promise<Run> {
  const run = { stdout: "", stderr: "" };
  const code = await runCommand(args, {
    log: (line) => (run.stdout += `${line}\n`),
    error: (line) => (run.stderr += `${line}\n`),
  });
  assert.doesNotMatch(run.stderr, /unexpected failure/);
  return { code, ...run };
}

export const both = async (args: string[]): Promise<Run[]> => [
  theirs(["verify", ...args]),
  await ours(args),
];

/** Gathers the disagreements of many runs, so that one failure shows them all. */
export class Comparison {
  readonly #disagreements: string[] = [];
  /** How often the C++ command gave each verdict, and each exit code. */
  readonly tally: Record<string, number> = {};

  async run(name: string, ...args: string[]): Promise<void> {
    const runs = [theirs(["verify", "--json", ...args]), await ours(["--json", ...args])];
    const [expected, actual] = runs.map(({ code, stdout }) => [
      // Only the wording of an error may differ.
      ...(parseJson(stdout || "[]") as { verdict: string }[]).map((row) => ({
        ...row,
        error: undefined,
      })),
      { verdict: `exit ${code}` },
    ]);
    for (const { verdict } of expected) this.tally[verdict] = (this.tally[verdict] ?? 0) + 1;
    const at = expected.findIndex((row, i) => !isDeepStrictEqual(row, actual[i]));
    if (at < 0) return;
    const said = [expected, actual].map(
      (rows, i) =>
        `${JSON.stringify(rows[at])} ${at + 1 < rows.length ? "" : runs[i].stderr.split("\n")[0]}`,
    );
    this.#disagreements.push(`${name}\n  C++: ${said[0]}\n  ours: ${said[1]}`);
  }

  /** Fails on any disagreement, or if the runs never gave one of these outcomes. */
  finish(...outcomes: string[]): void {
    assert.ok(this.#disagreements.length === 0, this.#disagreements.join("\n"));
    for (const outcome of outcomes) assert.ok(outcome in this.tally, `nothing gave ${outcome}`);
  }
}

/** A stream of choices that depends only on its name and on FSIG_SEED. */
export class Random {
  #counter = 0;

  constructor(readonly name: string) {}

  bytes(length: number): Buffer {
    const input = `${process.env.FSIG_SEED ?? 0} ${this.name} ${this.#counter++}`;
    return createHash("shake256", { outputLength: length }).update(input).digest();
  }

  below(limit: number): number {
    return this.bytes(6).readUIntBE(0, 6) % limit;
  }

  pick<T>(choices: readonly T[]): T {
    return choices[this.below(choices.length)];
  }

  /** One small change, which is often among the first bytes, where lengths and counts are. */
  alter(bytes: Uint8Array): Uint8Array {
    const at = this.below(this.below(3) ? bytes.length : Math.min(bytes.length, 100));
    const splice = (count: number, ...added: number[]): Uint8Array =>
      concat(bytes.subarray(0, at), Uint8Array.from(added), bytes.subarray(at + count));
    const flipped = splice(1, bytes[at] ^ (1 << this.below(8)));
    const others = [
      splice(1, bytes[at] + 1),
      splice(1, bytes[at] ? 0 : 255),
      splice(1),
      splice(0, 0),
    ];
    return this.below(3) ? flipped : this.pick(others);
  }
}
