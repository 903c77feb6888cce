// The leaves that FIPS 186, FIPS 204 and RFC 8017 define.
import { p256 } from "@noble/curves/nist.js";
import { sha256 } from "@noble/hashes/sha2.js";
import { shake256 } from "@noble/hashes/sha3.js";
import type { ml_dsa44 } from "@noble/post-quantum/ml-dsa.js";
import { concat, equal, field, toBytes, toInt, u32, u8 } from "../bytes.js";
import { wellFormed } from "../errors.js";
import { bitLength, invert, multiplyPowers } from "./integers.js";
import { leaf, type Scheme } from "./scheme.js";

export const ecdsaP256 = leaf(33, 64, (key) => {
  wellFormed(p256.utils.isValidPublicKey(key, true), "the ECDSA key is not a point on P-256");
  return (message, _period, signature) =>
    p256.verify(signature, message, key, { prehash: true, lowS: true, format: "compact" });
});

export const mlDsa = (set: typeof ml_dsa44, keyBytes: number, signatureBytes: number): Scheme =>
  leaf(
    keyBytes,
    signatureBytes,
    (key) => (message, _period, signature) => set.verify(signature, message, key),
  );

function dsaGroup(): { p: bigint; q: bigint; g: bigint } {
  const X = (label: string, i: number, n: number): bigint =>
    toInt(shake256(concat(field(label), u32(i)), { dkLen: n })) | (1n << BigInt(8 * n - 1));
  const q = X("fsig dsa-2048 q v1", 10, 32) | 1n;
  const p = 2n * q * (X("fsig dsa-2048 p v1", 794, 256) / (2n * q)) + 1n;
  return { p, q, g: multiplyPowers([[2n, (p - 1n) / q]], p) };
}

let group: ReturnType<typeof dsaGroup> | undefined;

export const dsa2048 = leaf(256, 64, (key) => {
  const { p, q, g } = (group ??= dsaGroup());
  const y = toInt(key);
  wellFormed(y > 1n && y < p - 1n, "the DSA key is out of range");
  return (message, _period, signature) => {
    const [r, s] = [toInt(signature.subarray(0, 32)), toInt(signature.subarray(32))];
    const w = s < q ? invert(s, q) : undefined;
    if (w === undefined || r < 1n || r >= q) return false;
    const z = toInt(sha256(message));
    return (
      multiplyPowers(
        [
          [g, (z * w) % q],
          [y, (r * w) % q],
        ],
        p,
      ) %
        q ===
      r
    );
  };
});

/** EMSA-PSS-VERIFY with SHA-256 and a 32-byte salt, for a modulus that fills its bytes. */
function isPssEncoding(encoded: Uint8Array, message: Uint8Array): boolean {
  if (encoded[0] >= 0x80 || encoded.at(-1) !== 0xbc) return false;
  const [masked, H] = [encoded.subarray(0, -33), encoded.subarray(-33, -1)];
  const mask = concat(
    ...Array.from({ length: encoded.length / 32 }, (_, i) => sha256(concat(H, u32(i)))),
  );
  const block = masked.map((byte, i) => byte ^ mask[i]);
  block[0] &= 0x7f;
  const salt = block.subarray(-32);
  return (
    equal(block, concat(new Uint8Array(block.length - 33), u8(1), salt)) &&
    equal(H, sha256(concat(new Uint8Array(8), sha256(message), salt)))
  );
}

export const rsa = (bits: number): Scheme =>
  leaf(bits / 8, bits / 8, (key) => {
    const N = toInt(key);
    wellFormed(N % 2n === 1n && bitLength(N) === bits, "the RSA modulus is even or too short");
    return (message, _period, signature) => {
      const s = toInt(signature);
      return s < N && isPssEncoding(toBytes(multiplyPowers([[s, 65537n]], N), bits / 8), message);
    };
  });
