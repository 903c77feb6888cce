import { FormatError } from "../errors.js";

/** Says whether a raw signature on the message is good in the period. */
export type Check = (message: Uint8Array, period: bigint, signature: Uint8Array) => boolean;

/** The verifying half of a raw scheme. */
export interface Scheme {
  readonly periods: bigint;
  readonly singleSign: boolean;
  readonly weakness?: string;
  readonly keyBytes: number;
  readonly longestSignature: number;
  signatureBytes(period: bigint): number;
  /**
   * Throws a FormatError for a malformed key. The key's length, the period and the signature's
   * length are taken to be right, so call this only through `loadKey`.
   */
  load(key: Uint8Array): Check;
}

/** The sizes of a scheme whose signatures have one length. */
export function fixedSizes(
  keyBytes: number,
  signatureBytes: number,
): Pick<Scheme, "keyBytes" | "longestSignature" | "signatureBytes"> {
  return { keyBytes, longestSignature: signatureBytes, signatureBytes: () => signatureBytes };
}

/** A scheme with one period, whose keys may sign many times. */
export function leaf(keyBytes: number, signatureBytes: number, load: Scheme["load"]): Scheme {
  return { periods: 1n, singleSign: false, ...fixedSizes(keyBytes, signatureBytes), load };
}

export function loadKey(scheme: Scheme, key: Uint8Array): Check {
  if (key.length !== scheme.keyBytes) throw new FormatError("the raw key has the wrong length");
  const check = scheme.load(key);
  return (message, period, signature) =>
    period < scheme.periods &&
    signature.length === scheme.signatureBytes(period) &&
    check(message, period, signature);
}

/** Loads a key that is part of a signature. If it is malformed, nothing verifies under it. */
export function loadInnerKey(scheme: Scheme, key: Uint8Array): Check {
  try {
    return loadKey(scheme, key);
  } catch (error) {
    if (error instanceof FormatError) return () => false;
    throw error;
  }
}
