// Times this package beside its yardsticks, in alternating rounds, and fails if it misses a target.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { closeSync, openSync, readSync, writeFileSync } from "node:fs";
import { ed25519 } from "@noble/curves/ed25519.js";
import { MiB } from "../src/bytes.js";
import { readPublicKeys, readSignature, Verifier } from "../src/index.js";
import { browser, pick, shows, withPage } from "../tests/browser.js";
import { fsig, text, VECTORS, WEB, write } from "../tests/support.js";

const TARGET = 3;
const median = (values: number[]): number => values.sort((a, b) => a - b)[values.length >> 1];

/** The first contender is the yardstick, and the first round is a warm-up. */
async function race(
  rounds: number,
  calls: number,
  contenders: Record<string, () => unknown>,
): Promise<void> {
  const times = Object.values(contenders).map((): number[] => []);
  for (let round = 0; round <= rounds; round++) {
    for (const [i, run] of Object.values(contenders).entries()) {
      const start = performance.now();
      await run();
      if (round > 0) times[i].push((performance.now() - start) / calls);
    }
  }
  for (const [i, name] of Object.keys(contenders).entries()) {
    const ratio = median(times[i].map((time, round) => time / times[0][round]));
    console.log(
      `${name.padEnd(44)}${median([...times[i]])
        .toFixed(2)
        .padStart(9)} ms${ratio.toFixed(2).padStart(7)}x`,
    );
    // A browser has no SHA-256 of its own that streams, so the page has no target.
    if (ratio > TARGET && !name.startsWith("the page")) process.exitCode = 1;
  }
}

const large = write("large", "");
for (let i = 0; i < 8; i++) writeFileSync(large, Buffer.alloc(64 * MiB, i), { flag: "a" });
const data = new Uint8Array(100);
fsig("keygen", "-o", "key", "--params", `${VECTORS}/rsa3072.params`, "--no-passphrase");
fsig("sign", "-k", "key.key", large);

// Each signature has its own period, so each needs its own search for a prime.
const signatures = Array.from({ length: 24 }, () =>
  fsig("sign", "-k", "key.key", write("data", data), "-o", "-"),
);
const publicKey = text("key.pub");
const kept = new Verifier(readPublicKeys(publicKey));
const { secretKey, publicKey: edKey } = ed25519.keygen();
const edSignature = ed25519.sign(data, secretKey);

await race(15, signatures.length, {
  "@noble's Ed25519": () =>
    signatures.map(() => assert.ok(ed25519.verify(edSignature, data, edKey))),
  "hw-ro at rsa3072, a kept verifier": () =>
    signatures.map((one) => kept.verify(readSignature(one), data)),
  "hw-ro at rsa3072, a new verifier": () =>
    signatures.map((one) =>
      new Verifier(readPublicKeys(publicKey)).verify(readSignature(one), data),
    ),
});

await race(3, 1, {
  "Node's SHA-256 of a 512 MiB file": () => {
    const [hash, file, piece] = [createHash("sha256"), openSync(large, "r"), Buffer.alloc(MiB)];
    for (let size; (size = readSync(file, piece)) > 0;) hash.update(piece.subarray(0, size));
    closeSync(file);
    return hash.digest();
  },
  "the command on it, with Node's start": () =>
    execFileSync(process.execPath, [`${WEB}/dist/fsig-verify.mjs`, "-p", "key.pub", large]),
  "the page on it, with its loading": () =>
    withPage(async (page) => {
      await pick(page, large, `${large}.fsig`, "key.pub");
      await shows(page, "good", "Good signature");
    }),
});
await browser.close();
