// The C++ command and this one judge real and altered signatures, keys and revocations alike.
import assert from "node:assert/strict";
import { copyFileSync, readdirSync } from "node:fs";
import { test } from "node:test";
import { concat, EMPTY, toBytes, u8, utf8 } from "../src/bytes.js";
import { readSignature } from "../src/index.js";
import { armored, Key, keyPayload, payloadOf } from "./forge.js";
import {
  Comparison,
  FIXTURES,
  fsig,
  makeWeakKey,
  Random,
  text,
  VECTORS,
  write,
} from "./support.js";

const SCHEMES = [
  ...[
    "hw-ro",
    "hw-std(16)",
    "hw-hybrid",
    "sum(ed25519,hw-ro)",
    "isum(2,ecdsa-p256)",
    "isum(0,ed25519)",
  ],
  ...["bmtree(2,sum(ed25519,ecdsa-p256))", "bmtree(0,dsa-2048)", "rsa-2048", "iprod(1,ed25519)"],
  ...["mmm(ed25519)", "product(kes-sum(1),kes-compact(2))", "kes-compact(0)", "kes-sum(0)"],
  ...["sum(wots-sha256-w4,wots-sha256)", "sum(wots-shake256,wots-shake256-w4)"],
  ...["sum(ml-dsa-44,sum(ml-dsa-65,ml-dsa-87))"],
];

const data = utf8("the data\n");

function signed(file: string, signature: Uint8Array | string): string {
  write(`${file}.fsig`, signature);
  return write(file, data);
}

test("real and altered signatures of every scheme", async (t) => {
  const [comparison, random] = [new Comparison(), new Random("signatures")];
  write("data", data);
  for (const [i, scheme] of SCHEMES.entries()) {
    const parameters = scheme.includes("hw") ? ["--params", `${VECTORS}/rsa2048.params`] : [];
    const made = fsig(
      "keygen",
      "-o",
      `k${i}`,
      "--scheme",
      scheme,
      ...parameters,
      "--no-passphrase",
      "--json",
    );
    const periods = Math.min(4, (JSON.parse(made) as { periods: number }).periods);
    const real = Array.from({ length: periods }, () =>
      fsig("sign", "-k", `k${i}.key`, "data", "-o", "-", "--comment", "née"),
    );
    const altered = Array.from({ length: /wots|ml-dsa/.test(scheme) ? 40 : 150 }, (_, j) =>
      j % 10
        ? armored("SIGNATURE", random.alter(payloadOf(random.pick(real))))
        : random.alter(utf8(random.pick(real))),
    );
    const files = [...real, ...altered].map((signature, j) => signed(`s${j}`, signature));
    await comparison.run(scheme, "-p", `k${i}.pub`, "--before", "3", ...files);
    for (let j = 0; j < 6; j++) {
      write("altered.pub", armored("PUBLIC KEY", random.alter(payloadOf(text(`k${i}.pub`)))));
      await comparison.run(`${scheme}, key ${j}`, "-p", "altered.pub", "s0");
    }
  }
  t.diagnostic(JSON.stringify(comparison.tally));
  comparison.finish("good", "invalid", "other-key", "after-cutoff", "error", "exit 2");
  assert.ok(comparison.tally.invalid > 1000);
});

test("the last of 2^64 - 1 periods is reported exactly", async () => {
  const comparison = new Comparison();
  const last = String(2n ** 64n - 2n);
  fsig("keygen", "-o", "long", "--scheme", "bmtree(64,ed25519)", "--no-passphrase");
  fsig("update", "-k", "long.key", "--to", last, "--yes");
  fsig("sign", "-k", "long.key", write("last", data));
  for (const cutoff of [last, String(2n ** 64n - 1n)])
    await comparison.run(cutoff, "-p", "long.pub", "--before", cutoff, "last");
  comparison.finish("good", "after-cutoff");
});

test("released fixtures, and alterations of their revocations", async () => {
  const [comparison, random] = [new Comparison(), new Random("fixtures")];
  for (const scheme of readdirSync(`${FIXTURES}/v1/schemes`)) {
    const folder = `${FIXTURES}/v1/schemes/${scheme}`;
    const namespace = Buffer.from(readSignature(text(`${folder}/data.fsig`)).namespace).toString();
    const args = [
      "-p",
      `${folder}/k.pub`,
      "--allow-weak",
      "--namespace",
      namespace,
      `${folder}/data`,
    ];
    copyFileSync(`${folder}/k.revoked`, "revocation");
    for (let i = 0; i < 5; i++) {
      await comparison.run(`${scheme} ${i}`, "--revocation", "revocation", ...args);
      write(
        "revocation",
        armored("REVOCATION", random.alter(payloadOf(text(`${folder}/k.revoked`)))),
      );
    }
  }
  comparison.finish("good", "exit 2");
});

test("schemes' names and sizes, at their limits", async () => {
  const comparison = new Comparison();
  signed("other", new Key("other").sign(data, 0n));
  const tryKey = (name: string, payload: Uint8Array, ...flags: string[]): Promise<void> =>
    comparison.run(name, "-p", write("key.pub", armored("PUBLIC KEY", payload)), "other", ...flags);
  const nested = (depth: number): string => `${"isum(0,".repeat(depth)}ed25519${")".repeat(depth)}`;
  const names = [
    ...["isum", "bmtree", "iprod"].flatMap((word) =>
      [0, 11, 12, 63, 64, 65, "01"].map((d) => `${word}(${d},ed25519)`),
    ),
    ...[
      "kes-sum(63)",
      "kes-sum(64)",
      "kes-compact(64)",
      "iprod(7,ml-dsa-44)",
      "iprod(8,ml-dsa-44)",
    ],
    ...[
      "frog",
      "mmm(frog)",
      "",
      "ed25519()",
      "sum(ed25519)",
      "mmm(ed25519",
      "mmm(ed25519))",
      "Ed25519",
    ],
    ...["hw-ro", "mmm(mmm(mmm(ed25519)))", "sum(ed25519, ed25519)", nested(15), nested(16)],
  ];
  const raw = new Uint8Array(32);
  for (const name of names) await tryKey(name, keyPayload(name, EMPTY, raw));

  const domain = (
    bits: number,
    primeBits: number,
    challengeBits: number,
    levels: number,
  ): Uint8Array => {
    const sizes = [bits, primeBits, challengeBits].map((size) => toBytes(size, 2));
    const modulus = toBytes(2n ** BigInt(bits) - 1n, Math.ceil(bits / 8));
    return concat(...sizes, u8(levels), modulus, new Uint8Array(32 + Math.ceil(primeBits / 8)));
  };
  const sizes: Parameters<typeof domain>[] = [
    [2048, 113, 112, 32],
    [2048, 113, 112, 33],
    [2048, 114, 112, 33],
    [2048, 115, 112, 34],
    [2048, 128, 127, 39],
    [2048, 128, 127, 40],
    [2048, 128, 111, 4],
    [2048, 112, 111, 4],
    [2047, 113, 112, 4],
    [2048, 144, 143, 47],
    [2048, 145, 143, 47],
    [2048, 145, 143, 48],
    [2048, 513, 112, 4],
    [2048, 1025, 112, 4],
    [3074, 1538, 112, 4],
    [2048, 113, 113, 4],
    [8193, 113, 112, 4],
  ];
  for (const size of sizes) {
    for (const name of ["isum(1,hw-ro)", "isum(1,hw-std(4))", "sum(ed25519,hw-std(8))"]) {
      await tryKey(`${name} at ${size.join()}`, keyPayload(name, domain(...size), raw));
    }
  }
  for (const inner of ["hw-std(0)", "hw-std(2)", "hw-std(3)", "hw-std(4)", "hw-std", "ed25519"]) {
    await tryKey(
      inner,
      keyPayload(`isum(1,${inner})`, domain(2048, 113, 112, 4), raw),
      "--allow-weak",
    );
  }
  await tryKey(
    "a single-sign key with a schedule",
    keyPayload("wots-sha256", EMPTY, raw, toBytes(1, 16)),
  );
  comparison.finish("exit 1", "exit 2");
});

test("schedules, cutoffs, namespaces and comments", async () => {
  const comparison = new Comparison();
  const now = BigInt(Math.floor(Date.now() / 1000));
  const schedules: [bigint, bigint][] = [
    [now - 2000n, 1100n],
    [now + 500n, 1n],
    [1_700_000_000n, 86_400n],
    [253_402_300_799n - 10n, 5n],
    [253_402_300_800n, 1n],
    [0n, 0n],
    [0n, 3_153_600_000n],
    [0n, 3_153_600_001n],
  ];
  const cutoffs = [
    ...[
      "2",
      "2^1",
      "2^64",
      "18446744073709551615",
      "-1",
      "1.5",
      "",
      "2023-11-16",
      "2023-02-30",
      "1969-12-31",
    ],
    ...[
      "2023-11-16T23:13:20+01:00",
      "2023-11-16T22:13:19Z",
      "2023-11-16T22:13Z",
      "2023-11-16T22:13",
    ],
    ...[
      "2023-11-16t22:13:20z",
      "2023-11-16 22:13:20Z",
      "2023-11-16T22:13:19.9Z",
      "2023-11-16T24:00Z",
    ],
  ];
  for (const [i, schedule] of schedules.entries()) {
    const key = new Key("clock", { schedule });
    const files = [0n, 1n, 2n, 3n, 7n, 8n].map((period) =>
      signed(`p${period}`, key.sign(data, period)),
    );
    const args = ["-p", write("clock.pub", key.text), ...files];
    await comparison.run(schedule.join(), ...args);
    for (const cutoff of i === 2 ? cutoffs : ["3"])
      await comparison.run(cutoff, `--before=${cutoff}`, ...args);
  }
  const key = new Key("texts");
  const texts = [
    "",
    "é",
    "\u001b[2J\u202e\n\0",
    "\ufeffa",
    Uint8Array.of(0xff, 0x61),
    ...[255, 256, 4096, 4097].map((n) => "x".repeat(n)),
  ];
  const files = texts.flatMap((one, i) => [
    signed(`n${i}`, key.sign(data, 0n, one)),
    signed(`c${i}`, key.sign(data, 0n, "", one)),
  ]);
  for (const namespace of ["", "é", "\ufffda", "x".repeat(255), "x".repeat(256)]) {
    await comparison.run(
      namespace,
      "-p",
      write("texts.pub", key.text),
      "--namespace",
      namespace,
      ...files,
    );
  }
  comparison.finish("good", "from-future", "after-cutoff", "other-namespace", "invalid", "error");
});

test("who may revoke a key, and from when", async () => {
  const comparison = new Comparison();
  const [safe, next] = [new Key("safe"), new Key("next")];
  const key = new Key("key", { recovery: safe.fingerprint });
  const files = [
    signed("early", key.sign(data, 1n)),
    signed("late", key.sign(data, 2n)),
    signed("new", next.sign(data, 0n)),
  ];
  const revocations = [
    ...[key, safe, next].flatMap((by) => [
      by.revoke(key, 2n, 2n),
      by.revoke(key, 2n, 3n),
      by.revoke(key, 2n, 0n, next),
    ]),
    ...[
      safe.revoke(key, 9n, 8n),
      safe.revoke(key, 2n ** 64n - 1n),
      next.revoke(next, 0n),
      safe.revoke(key, 2n, 0n, key),
    ],
    safe.revoke(key, 5n) + key.revoke(key, 1n) + safe.revoke(key, 2n),
  ];
  for (const [i, revocation] of revocations.entries()) {
    await comparison.run(
      `revocation ${i}`,
      "-p",
      write("key.pub", key.text),
      "--revocation",
      write("r", revocation),
      ...files,
    );
  }
  makeWeakKey();
  fsig(
    "keygen",
    "-o",
    "strong",
    "--scheme",
    "kes-sum(1)",
    "--recovery",
    "weak.pub",
    "--allow-weak",
    "--no-passphrase",
  );
  fsig("revoke", "-k", "weak.key", "-p", "strong.pub", "--from", "0", "-o", "by-weak");
  await comparison.run("a weak recovery key", "-p", "strong.pub", "--revocation", "by-weak", "new");
  comparison.finish("good", "after-cutoff", "exit 2");
});

test("pasted and saved files", async () => {
  const comparison = new Comparison();
  const [key, other] = [new Key("pasted"), new Key("other")];
  const utf16 = (block: string): Buffer => Buffer.from(`\ufeff${block}`, "utf16le");
  const forms: ((block: string) => Uint8Array | string)[] = [
    utf16,
    (b) => utf16(b).swap16(),
    (b) => utf16(b).subarray(2),
    (b) => concat(utf8(b), utf16(b)),
    (b) => concat(utf16(b), utf8(b)),
    (b) => `${b}SEND FSIG\n`,
    (b) => `${b}\0`,
    (b) => concat(Uint8Array.of(0xe9, 0x0a), utf8(b)),
    (b) => `\ufeff${b.replaceAll("\n", "\r\n")}`,
    ...["\r", " ", "", "\n\n", "\\n", "\\r\\n", "\n\u00a0\t", "\n> ", "\n> > ", "\n# ", "\n| "].map(
      (end) => (b: string) => `\n${b}`.replaceAll("\n", end),
    ),
    ...[7, 30].map(
      (width) => (b: string) =>
        b.replaceAll("\n", "").replace(new RegExp(`.{${width}}`, "g"), "$&\n"),
    ),
    (b) => b.replace(/^/gm, "> "),
    (b) => `KEY="${b.replaceAll("\n", "\\n")}"\n`,
    (b) => `# ${b.replaceAll("\n", "\\n")}\n`,
    (b) => `Hello,\n\n${b}\nYours, Al\n`,
    (b) => `Here it is: ${b.trim()} and that is all`,
    (b) => `# ${b}`,
    (b) => `# From C:\\new\\ring\n\n${b}# the end`,
    (b) => `${b}-----END FSIG REVOCATION V1-----\n`,
    (b) => `${b}-----BEGIN FSIG REVOCATION V1-----\n`,
    (b) => `${b}--BEGIN FSIG REVOC\n`,
    (b) => `${b}BEGIN FSIG REVOCATION V1\n`,
    (b) => `Look for BEGIN FSIG in it.\n${b}`,
    (b) => b.slice(1),
    (b) => `-${b.trim()}-`,
    (b) => b.replaceAll("-----", "\u2014"),
    (b) => b.replaceAll("V1", "V2"),
    (b) => b.replaceAll("V1", "V01"),
    (b) => b.replaceAll("=", ""),
    (b) => b + " ".repeat(2 ** 22 - b.length),
    (b) => b + " ".repeat(2 ** 22 - b.length + 1),
    () => "",
  ];
  const signature = key.sign(data, 0n);
  const files = forms.map((form, i) => signed(`form${i}`, form(signature)));
  write("pasted.pub", key.text);
  for (const [i, form] of forms.entries()) {
    await comparison.run(
      `one block, ${i}: ${form.toString()}`,
      "-p",
      "pasted.pub",
      files[i],
      signed("twice", signature + signature),
    );
    await comparison.run(
      `two blocks, ${i}: ${form.toString()}`,
      "-p",
      write("two.pub", form(other.text + key.text)),
      "form0",
    );
  }
  comparison.finish("good", "error", "exit 0");
});
