// Ed25519 without the cofactor. The library's own `verify` multiplies by the cofactor, and so
// accepts signatures that the format refuses.
import type { EdwardsPoint } from "@noble/curves/abstract/edwards.js";
import { ed25519 as curve } from "@noble/curves/ed25519.js";
import { bytesToNumberLE } from "@noble/curves/utils.js";
import { sha512 } from "@noble/hashes/sha2.js";
import { concat, equal } from "../bytes.js";
import { leaf } from "./scheme.js";

const { Point } = curve;
const L = Point.Fn.ORDER;

/** Decodes as in RFC 8032, which refuses a non-canonical encoding. */
function decode(bytes: Uint8Array): EdwardsPoint | undefined {
  try {
    return Point.fromBytes(bytes, false);
  } catch {
    return undefined;
  }
}

export const ed25519 = leaf(32, 64, (key) => {
  const A = decode(key);
  if (!A || A.isSmallOrder()) return () => false;
  return (message, _period, signature) => {
    const encodedR = signature.subarray(0, 32);
    const S = bytesToNumberLE(signature.subarray(32));
    if (S >= L) return false;
    const h = bytesToNumberLE(sha512(concat(encodedR, key, message))) % L;
    const R = Point.BASE.multiplyUnsafe(S).subtract(A.multiplyUnsafe(h));
    return !R.isSmallOrder() && equal(R.toBytes(), encodedR);
  };
});
