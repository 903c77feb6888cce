import assert from "node:assert/strict";
import { checkPrimeSync } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { test } from "node:test";
import { pow } from "@noble/curves/abstract/modular.js";
import { ed25519 } from "@noble/curves/ed25519.js";
import { sha256 } from "@noble/hashes/sha2.js";
import { shake256 } from "@noble/hashes/sha3.js";
import { hexToBytes as bytes } from "@noble/hashes/utils.js";
import { hex, Reader, toInt } from "../src/bytes.js";
import { readPayload } from "../src/formats/blocks.js";
import { statement } from "../src/formats/signature.js";
import {
  FormatError,
  KeyringRefused,
  readPublicKeys,
  readRevocations,
  readSignature,
  readSignedKeyring,
  VerificationError,
  Verifier,
} from "../src/index.js";
import { parseDomain } from "../src/schemes/domain.js";
import { invert, multiplyPowers } from "../src/schemes/integers.js";
import { parseScheme } from "../src/schemes/names.js";
import { hashToPrime, isPrime } from "../src/schemes/primes.js";
import { loadKey } from "../src/schemes/scheme.js";
import { chainEnds } from "../src/schemes/wots.js";
import { ed25519Vectors } from "./ed25519-vectors.js";
import { FIXTURES, Random, rowsOf, text, VECTORS } from "./support.js";

type Row = Record<string, string>;

function resultOf(action: () => unknown): string {
  try {
    return action() === false ? "invalid" : "good";
  } catch (error) {
    if (error instanceof VerificationError || error instanceof KeyringRefused) return "invalid";
    if (error instanceof FormatError) return "malformed";
    throw error;
  }
}

function rawResult(row: Row): string {
  const parameters =
    row.parameters && readPayload(text(`${VECTORS}/${row.parameters}`), "parameters");
  const scheme = parseScheme(
    row.scheme,
    parameters ? parseDomain(new Reader(parameters).field()) : undefined,
  );
  return resultOf(() =>
    loadKey(scheme, bytes(row.public_key))(
      bytes(row.message),
      BigInt(row.period),
      bytes(row.signature),
    ),
  );
}

test("each period has the prime that the vectors give", () => {
  for (const row of rowsOf<Row>(`${VECTORS}/primes.jsonl`)) {
    assert.equal(
      hashToPrime(bytes(row.key), Number(row.prime_bits), BigInt(row.index)),
      toInt(bytes(row.prime)),
    );
  }
});

test("the test for primes agrees with OpenSSL's, on base-2 pseudoprimes too", () => {
  const random = new Random("primes");
  const pseudoprimes = [
    1093n ** 2n,
    3511n ** 2n,
    25326001n,
    2152302898747n,
    2n ** 67n - 1n,
    2n ** 128n + 1n,
  ];
  const others = Array.from({ length: 3000 }, (_, i) => toInt(random.bytes(4 + (i % 13))) | 1025n);
  for (const n of [...pseudoprimes, 2n ** 127n - 1n, ...others])
    assert.equal(isPrime(n), checkPrimeSync(n), `${n}`);
});

test("inverses and powers are right at every size", () => {
  const random = new Random("integers");
  const gcd = (a: bigint, b: bigint): bigint => (b ? gcd(b, a % b) : a);
  for (let i = 0; i < 500; i++) {
    const modulus = toInt(random.bytes(1 + random.below(100))) + 2n;
    const value = toInt(random.bytes(random.below(100))) % modulus;
    const inverse = invert(value, modulus);
    assert.equal(
      inverse && (inverse * value) % modulus,
      gcd(value, modulus) === 1n ? 1n : undefined,
    );
    const exponent = toInt(random.bytes(random.below(20)));
    assert.equal(
      multiplyPowers(
        [
          [value, exponent],
          [3n, 5n],
        ],
        modulus,
      ),
      (pow(value, exponent, modulus) * 243n) % modulus,
    );
  }
});

for (const file of ["raw.jsonl", "ed25519.jsonl"]) {
  test(`the raw signatures of ${file}`, () => {
    for (const row of rowsOf<Row>(`${VECTORS}/${file}`))
      assert.equal(rawResult(row), row.result, row.name);
  });
}

test("the Ed25519 vectors can be made again, and a lax verifier accepts them all", () => {
  assert.equal(text(`${VECTORS}/ed25519.jsonl`), ed25519Vectors());
  for (const row of rowsOf<Row>(`${VECTORS}/ed25519.jsonl`)) {
    assert.ok(
      ed25519.verify(bytes(row.signature), bytes(row.message), bytes(row.public_key), {
        zip215: true,
      }),
      row.name,
    );
  }
});

test("the files of files.jsonl", () => {
  for (const row of rowsOf<Row>(`${VECTORS}/files.jsonl`)) {
    const result = resultOf(() => {
      const [keys, signature] = [
        readPublicKeys(row.public_key_file),
        readSignature(row.signature_file),
      ];
      const verifier = new Verifier(keys, { namespace: row.namespace, allowWeak: true });
      assert.equal(String(verifier.verify(signature, bytes(row.data))), row.period);
      assert.equal(keys[0].fingerprint, row.fingerprint);
      assert.equal(hex(statement("file", signature, sha256(bytes(row.data)))), row.statement);
    });
    assert.equal(result, row.result, row.name);
  }
});

test("the keyrings of keyrings.jsonl", () => {
  for (const row of rowsOf<Row & { names: string[] }>(`${VECTORS}/keyrings.jsonl`)) {
    const result = resultOf(() => {
      const { keys, signed } = readSignedKeyring(row.keyring_file, row.pin);
      assert.equal(signed.version, row.version);
      assert.deepEqual(keys.map(({ name }) => name).sort(), row.names.sort());
    });
    assert.equal(result, row.result, row.name);
  }
});

test("every released public key reads, and every released signature and revocation applies", () => {
  const files = readdirSync(FIXTURES, { recursive: true, encoding: "utf8" });
  const read = (file: string): Uint8Array => readFileSync(`${FIXTURES}/${file}`);
  const named = (ending: string): string[] => files.filter((file) => file.endsWith(ending));
  const keys = named(".pub").flatMap((file) => readPublicKeys(read(file)));
  const signatures = named(".fsig").filter((file) => !file.startsWith("keyring"));
  assert.ok(signatures.length >= 18 && named(".revoked").length >= 14);
  for (const file of signatures) {
    const [signature, data] = [readSignature(read(file)), read(file.replace(/[^/]*$/, "data"))];
    const options = { allowWeak: true, namespace: Buffer.from(signature.namespace).toString() };
    assert.equal(new Verifier(keys, options).verify(signature, data), signature.period, file);
    const revocation = file.replace(/[^/]*$/, "k.revoked");
    if (!files.includes(revocation)) continue;
    const revocations = readRevocations(read(revocation));
    const report = new Verifier(keys, { ...options, revocations }).judge(signature, data);
    assert.equal("cutoff" in report && report.cutoff, revocations[0].cutoff, file);
  }
});

const outside = process.env.FSIG_INTEROP_VECTORS;
const needsOutside = { skip: !outside && "FSIG_INTEROP_VECTORS is not set" };

test("Cardano's signatures verify in their own periods only", needsOutside, () => {
  const rows = ["cardano-headers", "kes-interop"].flatMap((file) =>
    rowsOf<Row>(`${outside}/${file}.jsonl`),
  );
  const signed = rows.filter((row) => "signature" in row);
  assert.ok(signed.length >= 64);
  for (const row of signed) {
    const scheme = row.scheme === "compact-sum" ? "kes-compact(6)" : "kes-sum(6)";
    assert.equal(rawResult({ ...row, scheme }), "good");
    assert.equal(rawResult({ ...row, scheme, period: String(Number(row.period) ^ 1) }), "invalid");
  }
});

test("WOTS+ chains end where those of RFC 8391's reference do", needsOutside, () => {
  for (const row of rowsOf<Row>(`${outside}/wots-rfc8391.jsonl`)) {
    const H = row.parameter_set.includes("SHAKE")
      ? (input: Uint8Array) => shake256(input, { dkLen: 32 })
      : sha256;
    const address = bytes(row.address).subarray(0, 20);
    assert.equal(
      hex(chainEnds(H, 16, bytes(row.pub_seed), address, bytes(row.message), bytes(row.signature))),
      row.public_key,
    );
  }
});
