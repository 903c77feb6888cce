// The built command and package, as their users meet them.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import {
  copyFileSync,
  cpSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
} from "node:fs";
import { test } from "node:test";
import { runInNewContext } from "node:vm";
import { buildSync } from "esbuild";
import { utf8 } from "../src/bytes.js";
import * as api from "../src/index.js";
import { KEEPER, Key, keyringContents, signedKeyring } from "./forge.js";
import { Comparison, FIXTURES, ours, text, theirs, WEB, write } from "./support.js";

const data = utf8("the data\n");
const key = new Key("alice");
write("alice.pub", key.text);
for (const [file, period] of [
  ["a", 0n],
  ["b", 1n],
] as const)
  write(`${write(file, data)}.fsig`, key.sign(data, period));
write(`${write("changed", "other data")}.fsig`, text("a.fsig"));

const node = (args: string[], input?: Uint8Array) =>
  spawnSync(process.execPath, args, { input, encoding: "utf8" });

test("the built command is one file, which reads a pipe and gives each exit code", () => {
  copyFileSync(`${WEB}/dist/fsig-verify.mjs`, "alone.mjs");
  const run = (...args: string[]) =>
    node(["alone.mjs", "-p", "alice.pub", "--before", "1", ...args], data);
  assert.match(run("-", "-s", "a.fsig").stdout, /^-: good signature, period 0\n/);
  const codes = [["a"], ["a", "b"], ["b", "missing"], ["b", "missing", "changed"]].map(
    (files) => run(...files).status,
  );
  assert.deepEqual(codes, [0, 4, 2, 1]);
});

test("the help has every flag of `fsig verify`", async () => {
  const flags = (help: string): string[] => [...new Set(help.match(/--[a-z-]+/g))].sort();
  assert.deepEqual(
    flags((await ours(["--help"])).stdout),
    flags(theirs(["verify", "--help"]).stdout),
  );
});

test("both commands take and refuse the same arguments", async () => {
  const comparison = new Comparison();
  write("team/alice.pub", key.text);
  write("b.fsig.fsig", key.sign(readFileSync("b.fsig"), 2n));
  const withKey = [
    ...[
      "",
      "a a.fsig",
      "a.fsig",
      "b b.fsig b.fsig.fsig",
      "team",
      "-",
      "a b -s a.fsig",
      "a -s b.fsig",
      "changed",
      "a --namespace x",
      "-- a",
      "a -s missing",
    ],
    ...[
      "a --unknown",
      "a --before",
      "a --before 1 --before 2",
      "a --signer alice",
      "a --pin 00",
      "a --keyring team",
    ],
    ...[
      "a --threads 1 --backend portable",
      "a --allow-stale --allow-weak",
      "a -p alice.pub",
      "a -p a.fsig",
      "a -p missing",
    ],
    ...[
      "a --revocation alice.pub",
      "a --namespace=",
      "--check missing",
      "--check a",
      "--check a -s b.fsig",
      "a --before 2030-01-01",
    ],
  ];
  const others = [
    "a",
    "--keyring team a",
    "--keyring a a",
    "--keyring missing a",
    "--keyring team --signer= a",
    `--keyring team --pin ${"0".repeat(64)} a`,
  ];
  for (const line of [...withKey.map((rest) => `-p alice.pub ${rest}`.trim()), ...others])
    await comparison.run(line, ...line.split(" "));
  comparison.finish("exit 0", "exit 1", "exit 2");
});

test("both commands remember a keyring's version in the same file", async () => {
  const released = `${FIXTURES}/keyring-v1`;
  const [pin] = readdirSync(`${released}/keyrings`);
  const args = (name: string): string[] => [
    "--keyring",
    `${released}/${name}.keyring`,
    "--pin",
    pin,
    "--allow-stale",
    `${released}/a`,
  ];
  for (const name of ["first", "team"]) assert.equal((await ours(args(name))).code, 0);
  assert.deepEqual(
    readFileSync(`our-state/fsig/keyrings/${pin}`),
    readFileSync(`${released}/keyrings/${pin}`),
  );
  rmSync("our-state", { recursive: true });
  cpSync(`${released}/keyrings`, "our-state/fsig/keyrings", { recursive: true });
  assert.equal((await ours(args("first"))).code, 1);
  rmSync("our-state", { recursive: true });
  write("our-state", "not a folder");
  const run = await ours(args("first"));
  assert.equal(run.code, 0);
  assert.match(run.stderr, /state folder cannot be written/);
});

test("a signer's text cannot steer a terminal", async () => {
  const comment = "\u001b[2J\u009b\u202e\u{e0041}\nb: good";
  write(`${write("c\r", data)}.fsig`, key.sign(data, 0n, "", comment));
  write(`${write("d", data)}.fsig`, key.sign(data, 0n, comment));
  const [plain, json] = [
    await ours(["-p", "alice.pub", "c\r", "d"]),
    await ours(["-p", "alice.pub", "c\r", "--json"]),
  ];
  assert.match(plain.stdout + plain.stderr + json.stdout, /^[ -~\n]+$/);
  assert.doesNotMatch(plain.stdout + plain.stderr, /^b: good/m);
  assert.equal((JSON.parse(json.stdout) as { comment: string }[])[0].comment, comment);
});

test("a secret key is refused by name, and never repeated", async () => {
  const folder = `${FIXTURES}/v1/schemes/kes-sum`;
  const secret = text(`${folder}/k.key`);
  const line = secret.split("\n")[3];
  for (const given of [`${folder}/k.key`, `${folder}/k.skey`, secret, line]) {
    for (const args of [
      ["-p", given, "a"],
      ["-p", "alice.pub", "a", "-s", given],
      ["-p", "alice.pub", "a", `--revocation=${given}`],
    ]) {
      const { code, stdout, stderr } = await ours([...args, "--json"]);
      assert.equal(code, 2);
      assert.match(stderr, given === line ? /might be a key/ : /a secret key/);
      assert.ok(!(stdout + stderr).includes(line.slice(0, 20)));
    }
  }
});

test("the manual's example runs against the built package", () => {
  mkdirSync("node_modules");
  symlinkSync(WEB, "node_modules/fsig-verify");
  write(`${write("report.pdf", data)}.fsig`, key.sign(data, 3n, "reports"));
  const example = /```js\n(.*?)```/s.exec(text(`${WEB}/../docs/web.md`))?.[1] ?? "";
  assert.equal(node([write("example.mjs", example)]).stdout, "signed in period 3\n");
});

test("the package bundles for browsers in under 180 KB, and runs without Node's globals", () => {
  const options = {
    bundle: true,
    minify: true,
    write: false,
    platform: "browser",
    globalName: "fsig",
  } as const;
  const [bundle] = buildSync({ ...options, entryPoints: [`${WEB}/dist/index.js`] }).outputFiles;
  assert.ok(bundle.contents.length < 180_000, `${bundle.contents.length} bytes`);
  const script =
    "new fsig.Verifier(fsig.readPublicKeys(key)).verify(fsig.readSignature(signature), data)";
  const globals = {
    TextEncoder,
    TextDecoder,
    Uint8Array,
    key: key.text,
    signature: text("b.fsig"),
    data,
  };
  assert.equal(runInNewContext(`${bundle.text};${script}`, globals), 1n);
});

test("verify throws where judge reports, and both take a digest", async () => {
  const clock = new Key("clock", { schedule: [1000n, 60n] });
  const verifier = new api.Verifier(api.readPublicKeys(clock.text), {
    before: 2n,
    clock: () => 760_000,
  });
  const signature = (period: bigint, bytes = data) => api.readSignature(clock.sign(bytes, period));
  const hasher = api.createHasher();
  for (const byte of data) hasher.update(Uint8Array.of(byte));
  assert.equal(verifier.verify(signature(1n), { sha256: hasher.digest() }), 1n);
  const report = verifier.judge(signature(2n), data);
  assert.ok(report.verdict === "after-cutoff");
  assert.deepEqual([report.cutoff, report.times?.start, report.times?.end], [2n, 1120n, 1180n]);
  assert.throws(() => verifier.verify(signature(2n), data), { name: "VerificationError", report });
  assert.throws(() => verifier.verify(signature(1n), "text" as never), TypeError);
  const early = new api.Verifier(api.readPublicKeys(clock.text), { clock: () => 759_999 });
  assert.equal(early.judge(signature(1n), data).verdict, "from-future");

  const list = utf8(`${createHash("blake2b512").update(data).digest("hex")}  a\n`);
  const hashes = verifier.verifyList(signature(0n, list), list).files.get("a") ?? [];
  assert.deepEqual(
    [await api.matchesHashes(hashes, [data]), await api.matchesHashes(hashes, [list])],
    [true, false],
  );
  assert.throws(() => verifier.verifyList(signature(0n), list), api.VerificationError);
});

test("a file's kind and a keyring's claimed pin can be read without trust", () => {
  const keeper = new Key("keeper", { recovery: KEEPER });
  const keyring = signedKeyring({
    keepers: [keeper],
    contents: keyringContents([{ key: keeper }]),
  });
  assert.equal(api.untrustedClaimedPin(keyring.text), keyring.pin);
  assert.deepEqual(api.kindsIn(Buffer.from(`\ufeff${keyring.text}`, "utf16le").subarray(0, 101)), [
    "keyring",
  ]);
  assert.deepEqual(api.kindsIn(key.text + key.revoke(key, 0n)), ["public-key", "revocation"]);
  assert.deepEqual(api.kindsIn(text(`${FIXTURES}/v1/guarded/k.key`)), ["secret-key"]);
  for (const other of [data, `alice.pub\0\0${key.text}`]) assert.deepEqual(api.kindsIn(other), []);
});
