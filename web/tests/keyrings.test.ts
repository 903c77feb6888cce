// The C++ command and this one judge keyrings and lists of hashes alike.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { mkdirSync, readdirSync, rmSync, symlinkSync } from "node:fs";
import { resolve } from "node:path";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import { sha256 } from "@noble/hashes/sha2.js";
import { hex, utf8 } from "../src/bytes.js";
import {
  armored,
  KEEPER,
  Key,
  keyringContents,
  type Member,
  payloadOf,
  signedKeyring,
  type Version,
} from "./forge.js";
import { both, Comparison, FIXTURES, makeWeakKey, ours, Random, text, write } from "./support.js";

const data = utf8("the data\n");
const [safe, stranger] = [new Key("safe"), new Key("stranger")];
const alice = new Key("alice", { recovery: safe.fingerprint });
const bob = new Key("bob", { schedule: [1_700_000_000n, 86_400n] });
const keepers = ["k1", "k2"].map((name) => new Key(name, { recovery: KEEPER }));
const vouch = sha256(alice.statement("file", 3n, data));

const files = (
  [
    [alice, 0n],
    [alice, 2n],
    [alice, 3n],
    [bob, 1n],
    [stranger, 0n],
  ] as const
).map(([key, period]) => {
  write(`${key.name}${period}.fsig`, key.sign(data, period));
  return write(`${key.name}${period}`, data);
});

const members: Member[] = [
  {
    key: alice,
    member: "al",
    namespaces: ["", "git"],
    emails: ["a@example.org"],
    vouched: [vouch],
  },
  { key: bob, namespaces: ["git"], before: 5n },
  ...keepers.map((key) => ({ key })),
];
const contents = keyringContents(members, [safe.revoke(alice, 2n, 0n, stranger)]);

function forget(): void {
  for (const state of ["our-state", "their-state"]) rmSync(state, { recursive: true, force: true });
}

function signedArgs(...versions: Version[]): string[] {
  const { text, pin } = signedKeyring(...versions);
  return ["--keyring", write("team.keyring", text), "--pin", pin, ...files];
}

test("altered keyrings, and altered contents that their keepers have signed", async (t) => {
  const [comparison, random] = [new Comparison(), new Random("keyrings")];
  const version = { keepers, contents, threshold: 2 };
  const keyring = signedKeyring({ keepers: [keepers[0]], contents }, version, version, {
    ...version,
    isDraft: true,
  });
  for (let i = 0; i < 100; i++) {
    forget();
    write("altered.keyring", armored("KEYRING", random.alter(payloadOf(keyring.text))));
    await comparison.run(
      `keyring ${i}`,
      "--keyring",
      "altered.keyring",
      "--pin",
      keyring.pin,
      files[0],
    );
    await comparison.run(
      `contents ${i}`,
      ...signedArgs({ keepers, contents: random.alter(contents) }),
    );
  }
  t.diagnostic(JSON.stringify(comparison.tally));
  comparison.finish("good", "after-cutoff", "not-allowed", "exit 1", "exit 2");
});

test("the rules for a signed keyring's headers and contents", async () => {
  const comparison = new Comparison();
  const first = { keepers, contents };
  const withAlice = (change: Partial<Member>, ...revocations: string[]): Partial<Version> => ({
    contents: keyringContents([{ ...members[0], ...change }, ...members.slice(1)], revocations),
  });
  const withKeeper = (keeper: Member, ...revocations: string[]): Partial<Version> => ({
    keepers: [keeper.key],
    contents: keyringContents([members[0], keeper], revocations),
  });
  const names = [
    "",
    ".a",
    "a/.b",
    "a/",
    "a//b",
    "bob",
    "a\0",
    "a\n",
    Uint8Array.of(0xff),
    "x".repeat(240),
    "x".repeat(241),
    "a/".repeat(8) + "a",
    "a/".repeat(9) + "a",
  ];
  const changes: Partial<Version>[] = [
    {},
    ...[1_700_000_000n, 1_700_000_001n, 4_853_600_000n, 4_853_600_001n].map((expiry) => ({
      expiry,
    })),
    ...[0n, 253_402_300_799n, 253_402_300_800n].map((date) => ({ date })),
    { date: 253_402_300_799n, expiry: 253_402_300_800n },
    ...[0, 2, 3].map((threshold) => ({ threshold })),
    { isDraft: true },
    ...names.map((name) => withAlice({ name })),
    ...["", "A@b", "a b", "<a>", "a\r", "É"].map((email) => withAlice({ emails: [email] })),
    ...[["git", ""], ["", ""], ["", "aa", "b"], ["", "b", "aa"], ["x".repeat(256)]].map(
      (namespaces) => withAlice({ namespaces }),
    ),
    ...["", "bob", ".a", "x".repeat(2049)].map((member) => withAlice({ member })),
    withAlice({ distrustsRecovery: true }, safe.revoke(alice, 0n)),
    withAlice({ distrustsRecovery: true }, alice.revoke(alice, 1n)),
    withAlice({}, stranger.revoke(stranger, 0n)),
    withAlice({}, stranger.revoke(alice, 0n)),
    withAlice({}, alice.revoke(alice, 1n), alice.revoke(alice, 1n)),
    ...[{}, { namespaces: [""] }, { before: 5n }, { emails: ["a@b"] }].map((change) =>
      withKeeper({ key: keepers[0], ...change }),
    ),
    withKeeper({ key: keepers[0] }, keepers[0].revoke(keepers[0], 5n)),
    withKeeper({ key: stranger }),
    withKeeper({ key: new Key("clock", { recovery: KEEPER, schedule: [0n, 1n] }) }),
    { contents: keyringContents(members.slice(0, 3)) },
  ];
  for (const [i, change] of changes.entries()) {
    forget();
    await comparison.run(`change ${i}`, ...signedArgs(first, { ...first, ...change }));
  }
  forget();
  const both = { ...first, threshold: 2 };
  await comparison.run("only a draft", ...signedArgs({ ...both, isDraft: true }));
  await comparison.run(
    "a malformed draft",
    ...signedArgs(both, { ...both, contents: data, isDraft: true }),
  );
  await comparison.run(
    "a former keeper that is no keeper",
    ...signedArgs({ keepers: [stranger], contents }, first),
  );
  comparison.finish("good", "stale-keyring", "exit 2");
});

test("older and forked versions are refused", async () => {
  const comparison = new Comparison();
  const [version, fork] = [
    { keepers, contents },
    { keepers, contents, date: 1_700_000_001n },
  ];
  forget();
  const histories = [[], [version], [], [fork], [fork, version], [version, fork], [version]];
  for (const [i, later] of histories.entries())
    await comparison.run(`history ${i}`, ...signedArgs(version, ...later));
  const released = `${FIXTURES}/keyring-v1`;
  for (const name of ["first", "team", "first"]) {
    const args = [
      "--keyring",
      `${released}/${name}.keyring`,
      "--pin",
      readdirSync(`${released}/keyrings`)[0],
    ];
    for (const flags of [[], ["--allow-stale"]])
      await comparison.run(name, ...args, ...flags, `${released}/a`, `${released}/b`);
  }
  comparison.finish("good", "stale-keyring", "exit 1");
});

test("a verifier's own cutoffs and choice of signer, against a keyring's", async () => {
  const comparison = new Comparison();
  const flags = [
    ...["alice", "al", "bob", "k1", "nobody"].map((name) => ["--signer", name]),
    ...["0", "2", "3", "4", "2023-11-16"].map((cutoff) => ["--before", cutoff]),
    ["--signer", "bob", "--before", "2023-11-15"],
    ["--signer", "bob", "--revocation", write("invalid", stranger.revoke(alice, 0n))],
    ...[0n, 1n, 2n, 3n, 4n].map((cutoff) => [
      "--revocation",
      write(`from${cutoff}`, safe.revoke(alice, cutoff)),
    ]),
  ];
  const variants = [{ before: 2n }, {}, { distrustsRecovery: true }, { before: 2n, vouched: [] }];
  for (const [i, change] of variants.entries()) {
    const args = signedArgs({
      keepers,
      contents: keyringContents([{ ...members[0], ...change }, ...members.slice(1)]),
    });
    for (const more of flags)
      await comparison.run(`variant ${i}, ${more.join(" ")}`, ...args, ...more);
  }
  comparison.finish("good", "after-cutoff", "exit 2");
});

type Folder = Record<string, Uint8Array | string>;

function folderArgs(extra: Folder): string[] {
  rmSync("team", { recursive: true, force: true });
  const folder = {
    "alice.pub": alice.text,
    "sub/bob.pub": bob.text,
    "k1.pub": keepers[0].text,
    ...extra,
  };
  for (const [path, bytes] of Object.entries(folder)) write(`team/${path}`, bytes);
  return ["--keyring", "team", ...files];
}

test("keyring folders", async () => {
  const comparison = new Comparison();
  const revocation = safe.revoke(alice, 2n);
  makeWeakKey();
  const each = (bytes: Uint8Array | string, ...paths: string[]): Folder[] =>
    paths.map((path) => ({ [path]: bytes }));
  const folders: Folder[] = [
    {},
    ...each(revocation, "notes", ".hidden/x", ".git/x", "sub/.git/x", "x.pub", ".x.pub", "x.fsig"),
    ...each(
      stranger.text,
      "s.pub",
      "s.PUB",
      "s.txt",
      ".s.pub",
      ".pub",
      ".old/s.pub",
      ".old/s.txt",
      "s.pub.gz",
      "s.rev.pub",
      `${"a/".repeat(8)}s.pub`,
      `${"a/".repeat(9)}s.pub`,
    ),
    ...each(gzipSync(stranger.text), "s.pub", "s.pub.gz"),
    ...each(gzipSync(revocation), "r.gz", "r"),
    ...each(gzipSync(gzipSync(revocation)), "r.gz.gz"),
    ...each(gzipSync(revocation).subarray(0, 60), "r.gz"),
    ...[
      "BZh91AY&SY",
      "\xfd7zXZ\0",
      "\x28\xb5\x2f\xfd",
      "PK\x03\x04",
      "\x04\x22\x4d\x18",
      "7z\xbc\xaf\x27\x1c",
      "Rar!\x1a\x07",
    ].flatMap((magic) => each(Buffer.from(`${magic}......`, "latin1"), "archive")),
    ...each(
      "words",
      "README",
      "x.pub",
      ".x.pub",
      "a.REV",
      "a.revoked.txt",
      "a.review",
      "a.rev~",
      "a.revocations",
      ".a.rev",
      "a.rev.fsig",
      "a.rev.sig",
      "a.rev.asc",
      "a.rev/x",
      "revoked",
    ),
    ...each("", "empty", "revoked/x", "Revocation", "revoked/.gitkeep"),
    ...each(
      'keepers = ["k1"]\n',
      "sub/policy.toml",
      ".old/policy.toml",
      "Policy.toml",
      "policy.toml.txt",
      "policy.yaml",
      "other.toml",
      "policy",
      ".policy.toml",
      "policy.toml~",
      "rules",
    ),
    ...each("[tool]\nwords = 1\n", "other.toml", "policy.md", "policy.toml.txt"),
    ...each(text("weak.key"), "weak.key", ".weak.key"),
    ...each(`-----BEGIN PRIVATE KEY-----\n`, "id.pem"),
    ...each(text("weak.pub"), "weak.pub"),
    ...each(signedKeyring({ keepers, contents }).text, "team.keyring", ".team.keyring"),
    ...each(alice.text, "again.pub", ".again.pub"),
    ...each(text("alice0.fsig"), "x.fsig", "a.rev.fsig", "a.rev"),
    ...["a.rev.fsig", "a.rev.asc", "a.rev.txt"].map((name) => ({
      "a.rev": revocation,
      [name]: "words",
    })),
    ...each(revocation.slice(0, 200), "cut", ".cut"),
    ...each(`Dear all,\n${revocation}`, "letter"),
    ...each(" ".repeat(2 ** 22) + revocation, "large"),
    ...each(" ".repeat(2 ** 22) + "words", "large"),
    ...[stranger.revoke(stranger, 0n), stranger.revoke(alice, 0n), alice.revoke(stranger, 0n)].map(
      (r) => ({ r }),
    ),
    ...[revocation, bob.revoke(bob, 0n), stranger.text, alice.text, text("alice0.fsig")].map(
      (more) => ({ "alice.pub": alice.text + more }),
    ),
  ];
  for (const [i, folder] of folders.entries())
    await comparison.run(`${i} ${Object.keys(folder).join()}`, ...folderArgs(folder));
  await comparison.run(
    "another signer beside a weak key",
    ...folderArgs({ "weak.pub": text("weak.pub") }),
    "--signer",
    "alice",
  );
  for (const target of [write("outside/r", revocation), "outside", "nowhere", "team"]) {
    const args = folderArgs({});
    symlinkSync(resolve(target), "team/link");
    await comparison.run(`a link to ${target}`, ...args);
  }
  comparison.finish("good", "after-cutoff", "exit 2");
});

test("a misnamed policy or a lost revocation makes a folder an error", async () => {
  const comparison = new Comparison();
  const policy = '[key.alice]\nnamespaces = [""]\nbefore = 3\n';
  const names = ["policy.txt", "policies.toml", ".policy.toml", "x.TOML", "Polic/x", "rules"];
  const folders: Folder[] = [
    ...names.map((name) => ({ [name]: policy })),
    { "policy.txt": Buffer.from(`\ufeff${policy}`, "utf16le") },
    { "policy.txt": policy, "policy.toml": policy },
    { "policy.toml/x": "words" },
    { "a.lzma": Uint8Array.of(0x5d, 0, 0, 0x80, 0, ...new Uint8Array(8).fill(255)) },
    ...[".old/revoked/a", ".old/revoked/.gitkeep", "a.rev/.gitkeep"].map((name) => ({
      [name]: "",
    })),
  ];
  for (const folder of folders)
    await comparison.run(Object.keys(folder).join(), ...folderArgs(folder));
  for (const name of ["policy.toml", "sub/policy.toml", "alice.revoked", ".old/a.rev", "revoked"]) {
    const args = folderArgs({});
    mkdirSync(`team/${name}`, { recursive: true });
    await comparison.run(`an empty ${name}/`, ...args);
  }
  folderArgs({});
  write("far/team/alice.pub", alice.text + safe.revoke(alice, 0n));
  mkdirSync("far/inner");
  symlinkSync("far/inner", "near");
  await comparison.run("a folder behind a link", "--keyring", "near/../team", ...files);
  comparison.finish("good", "after-cutoff", "exit 2");
});

test("a revocation that the policy ignores gets a warning", async () => {
  const args = folderArgs({ "policy.toml": "key.alice.trust_recovery = false" });
  args.push("--revocation", write("by-safe", safe.revoke(alice, 0n)));
  args.push("--revocation", write("by-alice", alice.revoke(alice, 1n)));
  for (const { stderr } of await both(args)) {
    assert.match(stderr, /warning: by-safe is ignored, since the keyring's policy does not trust/);
    assert.doesNotMatch(stderr, /by-alice is ignored/);
  }
});

test("a time is a cutoff for a signed keyring, although its keepers have no schedule", async () => {
  const comparison = new Comparison();
  const args = signedArgs({
    keepers,
    contents: keyringContents([{ key: bob, namespaces: [""] }, ...members.slice(2)]),
  });
  forget();
  for (const time of ["2023-11-15", "2023-11-20"])
    await comparison.run(time, ...args, "--before", time);
  comparison.finish("good", "after-cutoff");
});

test("no keeper's key is parsed until the pin or a signature vouches for it", async () => {
  const broken = Object.assign(new Key("broken"), { payload: utf8("no key") });
  const refusal = async (text: string, pin: string): Promise<string> =>
    (await ours(["--keyring", write("team.keyring", text), "--pin", pin, files[0]])).stderr;
  const first = { keepers: [keepers[0]], contents };
  const { pin } = signedKeyring(first);
  forget();
  assert.match(
    await refusal(signedKeyring({ keepers: [broken], contents }).text, pin),
    /another keyring/,
  );
  const forger = Object.assign(new Key("forger"), { payload: keepers[0].payload });
  const forged = signedKeyring({ keepers: [forger], contents }, { keepers: [broken], contents });
  assert.match(await refusal(forged.text, pin), /does not verify/);
});

test("a policy's durations and unquoted dates", async () => {
  const comparison = new Comparison();
  const durations =
    "90min,90m,90 m,90M,90MIN,1h30min,1h 30m,1m1m,90mins,1minute,2hours,2hr,2hrs,5sec,5secs,5seconds,1D,1 d,2days,2weeks,2wk,1year,1yr,1mo,90, 1d,1d ";
  const dates = [
    "2023-11-31",
    "2023-02-29",
    "2024-02-29",
    "2024-02-30T00:00:00Z",
    "2023-11-20T10:00Z",
    "2023-11-20 10:00:00Z",
    "2023-11-30 # 2023-11-31",
    '2023-11-30\nmember = "2023-11-31"',
  ];
  for (const policy of [
    ...durations.split(",").map((duration) => `current_for = "${duration}"`),
    ...dates.map((date) => `[key."sub/bob"]\nnamespaces = [""]\nbefore = ${date}`),
  ])
    await comparison.run(policy, ...folderArgs({ "policy.toml": policy }));
  comparison.finish("good", "exit 2");
});

test("lists with links, carriage returns and special files", { timeout: 60_000 }, async () => {
  const comparison = new Comparison();
  const good = hex(sha256(data));
  const check = (path: string, list: string, ...named: string[]): Promise<void> => {
    write(`${write(path, list)}.fsig`, alice.sign(utf8(list), 0n));
    const key = write("alice.pub", alice.text);
    return comparison.run(
      JSON.stringify([path, list, named]),
      "-p",
      key,
      "--check",
      path,
      ...named,
    );
  };
  for (const name of ["app", "other"]) write(name, data);
  write("releases/app", "other data");
  for (const name of ["releases/v1", "links"]) mkdirSync(name);
  symlinkSync("releases/v1", "latest");
  symlinkSync("../releases/app", "links/out");
  symlinkSync("app", "alias");
  execFileSync("mkfifo", ["pipe"]);
  for (const named of ["latest/../app", "missing/../app", "latest/..", "alias"])
    await check("LIST", `${good}  app\n`, named);
  await check("latest/LIST", `${good}  ../app\n`);
  await check("LIST", `${good}  app\n${good}  latest/../app\n`);
  await check("LIST", `${good}  app\n${good}  missing/../app\n`);
  await check("LIST", `${good}  app\n${good}  alias\n`);
  await check("LIST", `${good}  app\n${"0".repeat(64)}  alias\n`, "app");
  await check("LIST", `${good}  ${write("links/in", data)}\n${good}  links/out\n`, "links");
  await check("LIST", `${good}  app\n${good}  x\r${good}  other\n`, "other");
  for (const end of ["\r", "\r\n"]) await check("LIST", `${good}  app${end}${good}  other\r`);
  await check("LIST", `${good}  pipe\n`);
  comparison.finish("good", "changed", "not-listed", "error");
});

test("every known kind of archive in a folder is refused, since it could hide a revocation", async () => {
  for (const magic of ["\x1f\x9d", "LZIP"]) {
    const args = folderArgs({ archive: Buffer.from(`${magic}......`, "latin1") });
    for (const { stderr } of await both(args)) assert.match(stderr, /archive: it is compressed/);
  }
});

test("a distrusted recovery key cannot recommend a successor", async () => {
  const args = folderArgs({ "policy.toml": "key.alice.trust_recovery = false" });
  const revocation = write("r", safe.revoke(alice, 0n, 0n, stranger));
  for (const { stderr } of await both([...args, "--revocation", revocation])) {
    assert.match(stderr, /stranger0: UNTRUSTED KEY/);
    assert.doesNotMatch(stderr, /successor/);
  }
});

test("policies", async () => {
  const comparison = new Comparison();
  const forAlice = [
    ...[
      "",
      "before = 1",
      'before = "1"',
      'before = "2^0"',
      "before = -1",
      "before = 1.0",
      "before = 2023-11-16",
      "befor = 1",
    ],
    ...[
      `vouched = ["${hex(vouch)}"]`,
      `vouched = ["${hex(vouch).toUpperCase()}"]`,
      'vouched = ["ab"]',
    ],
    ...[
      "trust_recovery = false",
      'trust_recovery = "no"',
      'member = "x"',
      'member = ""',
      "member = 1",
    ],
    ...['emails = ["A@b", "a@b"]', 'emails = ["a b"]', 'emails = [""]', 'emails = "a@b"'],
  ];
  const forBob = [
    "2023-11-16",
    '"2023-11-17"',
    "2023-11-16T23:13:20+01:00",
    "2023-11-16T22:13:20Z",
    "2023-11-16T22:13:20",
    "12:00:00",
  ];
  const policies = [
    ...forAlice.map((line) => `[key.alice]\nnamespaces = [""]\n${line}`),
    ...forBob.map((time) => `[key."sub/bob"]\nnamespaces = [""]\nbefore = ${time}`),
    ...['""', '["", ""]', "[1]", "[]"].map((value) => `key.alice.namespaces = ${value}`),
    ...['["k1"]', '["k1", "k1"]', '["alice"]', '["nobody"]', "[]", '"k1"'].map(
      (value) => `keepers = ${value}`,
    ),
    ...["0", "1", "2", '"1"'].map((value) => `keepers = ["k1"]\nthreshold = ${value}`),
    ...['"90d"', '"1h30m"', '"ever"', '"100y"', '"101y"', '"36501d"', '"0s"', '"soon"', "90"].map(
      (value) => `current_for = ${value}`,
    ),
    ...[
      "",
      "threshold = 1",
      "[key.nobody]",
      "key = 1",
      "other = 1",
      "[key",
      "[key.__proto__]",
      "\ufeff[key.alice]\r\n",
    ],
    'keepers = ["k1"]\n[key.k1]\nnamespaces = [""]',
    Buffer.from('\ufeff[key.alice]\nnamespaces = [""]', "utf16le"),
    gzipSync('[key.alice]\nnamespaces = [""]'),
  ];
  for (const policy of policies) {
    await comparison.run(
      policy.toString(),
      ...folderArgs({ "policy.toml": policy, r: safe.revoke(alice, 2n, 0n, stranger) }),
    );
  }
  comparison.finish("good", "after-cutoff", "not-allowed", "exit 2");
});

test("a file must match every line that lists it, however the line is spelled", async () => {
  const [good, bad] = [hex(sha256(data)), "0".repeat(64)];
  for (const line of [`${bad}  ./alice0`, `SHA-256 (alice0) = ${bad}`]) {
    const list = `${good}  alice0\n${line}\n`;
    write(`${write("SUMS", list)}.fsig`, alice.sign(utf8(list), 0n));
    const args = ["-p", write("alice.pub", alice.text), "--check", "SUMS", "alice0"];
    for (const { stderr } of await both(args)) assert.match(stderr, /alice0: CHANGED/);
  }
});

test("lists of hashes", async () => {
  const comparison = new Comparison();
  const of = (algorithm: string): string => createHash(algorithm).update(data).digest("hex");
  const [good, bad] = [of("sha256"), "0".repeat(64)];
  for (const name of [
    "a",
    "dist/beside",
    "dist/both",
    "dist/sub/b",
    "dist/with space",
    "dist/back\\slash",
    "dist/(a) = b",
  ])
    write(name, data);
  write("both", "other data");
  mkdirSync("empty");
  const check = (list: Uint8Array | string, ...named: string[]): Promise<void> => {
    write("dist/SUMS.fsig", alice.sign(Buffer.from(list), 0n));
    return comparison.run(
      `${list.toString()} ${named.join()}`,
      "-p",
      write("alice.pub", alice.text),
      "--check",
      write("dist/SUMS", list),
      ...named,
    );
  };
  const tags = {
    SHA256: "sha256",
    "SHA2-256": "sha256",

    sha256: "sha256",
    SHA384: "sha384",
    "SHA2-512": "sha512",
    "SHA3-256": "sha3-256",
    "SHA3-512": "sha3-512",
    "SHA3-384": "sha3-384",
    BLAKE2b: "blake2b512",
    "BLAKE2b-512": "blake2b512",

    MD5: "md5",
    SHA512: "sha256",
  };
  const lines = [
    ...["sha1", "sha224", "sha256", "sha384", "sha512", "sha3-256", "sha3-512", "blake2b512"].map(
      (one) => `${of(one)}  a`,
    ),
    ...Object.entries(tags).map(([tag, one]) => `${tag} (a) = ${of(one)}`),
    ...["both", "sub/b", "./a", "with space", "missing", "sub", "a ", "-"].map(
      (name) => `${good}  ${name}`,
    ),
    ...[
      `${good} *a`,
      `${good} a`,
      `${good}\ta`,
      `  ${good}  a`,
      `${good.toUpperCase()}  a`,
      `${bad}  a`,
      `# ${bad}  a`,
      good,
    ],
    ...[
      `SHA256(a)= ${good}`,
      `SHA256 ((a) = b) = ${good}`,
      `\\${good}  back\\\\slash`,
      `${good}  back\\slash`,
    ],
    ...[`${good}  a\n${bad}  a`, `${good}  a\n${of("md5")}  a`, `${good}  a\r`],
  ];
  for (const line of lines) await check(`${good}  beside\n${line}\n`);
  const list = ["a", "beside", "both", "sub/b", "missing"]
    .map((name) => `${good}  ${name}\n`)
    .join("");
  const wrapping = "-----BEGIN PGP SIGNATURE-----\n\nabcd\n-----END PGP SIGNATURE-----\n";
  for (const form of [
    "",
    "words",
    `\ufeff${list}`,
    Buffer.from(`\ufeff${list}`, "utf16le"),
    `-----BEGIN PGP SIGNED MESSAGE-----\nHash: SHA256\n\n- ${list}${wrapping}${bad}  after\n`,
  ])
    await check(form);
  for (const named of [
    "a",
    "./a",
    "dist/beside",
    "beside",
    "both",
    "dist/both",
    "dist",
    "dist/sub/",
    ".",
    "empty",
    "alice0",
    "missing",
    "nowhere",
    "dist/SUMS",
  ]) {
    await check(list, named, "dist/SUMS.fsig");
  }
  comparison.finish("good", "changed", "not-listed", "error", "exit 0");
});
