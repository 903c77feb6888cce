// Hohenberger and Waters' two schemes.
import { shake256 } from "@noble/hashes/sha3.js";
import { bytesFor, concat, field, Reader, tagged, toBytes, toInt, u64 } from "../bytes.js";
import { wellFormed } from "../errors.js";
import { type Domain, domainWeakness } from "./domain.js";
import { invert, multiplyPowers, type Power } from "./integers.js";
import { hashToPrime } from "./primes.js";
import { fixedSizes, type Scheme } from "./scheme.js";

interface HwKey {
  readonly id: Uint8Array;
  readonly elements: readonly bigint[];
  /** The inverse of the elements' product, which exists only if each is coprime to N. */
  readonly inverse: bigint;
}

interface HwSignature {
  readonly period: bigint;
  readonly e: bigint;
  readonly sigma1: bigint;
  readonly sigma2: bigint;
}

/** What the schemes share: a key of `count` public elements, and a signature σ1 ‖ σ2. */
function hw(
  name: string,
  domain: Domain,
  count: number,
  sigma2Bits: number,
  accepts: (key: HwKey, message: Uint8Array, signature: HwSignature) => boolean,
): Omit<Scheme, "singleSign"> {
  const N = domain.modulus;
  const size = bytesFor(domain.modulusBits);
  return {
    periods: (2n << BigInt(domain.levels)) - 2n,
    weakness: domainWeakness(domain),
    ...fixedSizes(count * size, size + bytesFor(sigma2Bits)),
    load(key) {
      const reader = new Reader(key);
      const elements = Array.from({ length: count }, () => toInt(reader.take(size)));
      const inverse = invert(
        elements.reduce((product, U) => (product * U) % N, 1n),
        N,
      );
      wellFormed(
        inverse !== undefined && elements.every((U) => U > 1n && U < N - 1n),
        "the key has a value that is not a public element",
      );
      const id = tagged("fsig hw key v1", field(name), field(domain.encoding), field(key));
      return (message, period, signature) => {
        const sigma1 = toInt(signature.subarray(0, size));
        const sigma2 = toInt(signature.subarray(size));
        if (sigma1 < 1n || sigma1 >= N) return false;
        const e = hashToPrime(domain.hashKey, domain.primeBits, period + 1n);
        return accepts({ id, elements, inverse }, message, { period, e, sigma1, sigma2 });
      };
    },
  };
}

export function hwRo(domain: Domain): Scheme {
  const bits = domain.challengeBits;
  const scheme = hw("hw-ro", domain, 1, bits, (key, message, { period, e, sigma1, sigma2 }) => {
    const a = multiplyPowers(
      [
        [sigma1, e],
        [key.inverse, sigma2],
      ],
      domain.modulus,
    );
    const element = toBytes(a, bytesFor(domain.modulusBits));
    const input = concat(field("fsig hw-ro challenge v1"), key.id, u64(period), element, message);
    return BigInt.asUintN(bits, toInt(shake256(input, { dkLen: bytesFor(bits) }))) === sigma2;
  });
  return { ...scheme, singleSign: false };
}

export function hwStd(domain: Domain, k: number): Scheme {
  const [lambda, ell, N] = [domain.primeBits - 1, 256 / k, domain.modulus];
  wellFormed(256 % k === 0, "in hw-std(k), k must divide 256");
  wellFormed(ell < lambda, `hw-std(${k}) can be forged with primes of ${domain.primeBits} bits`);
  const scheme = hw(`hw-std(${k})`, domain, k + 2, lambda, (key, message, signature) => {
    const { period, e, sigma1, sigma2 } = signature;
    if (sigma2 > (1n << BigInt(lambda)) - (1n << BigInt(ell))) return false;
    const D = toInt(tagged("fsig hw-std message v1", key.id, u64(period), message));
    const m = Array.from({ length: k }, (_, i) =>
      BigInt.asUintN(ell, D >> BigInt(256 - ell * (i + 1))),
    );
    const powers = [1n, ...m, sigma2].map((exponent, i): Power => [key.elements[i], exponent]);
    return multiplyPowers([[sigma1, e]], N) === multiplyPowers(powers, N);
  });
  const margin = `hw-std(${k}) leaves a margin of ${lambda - ell} bits, fewer than 80`;
  const weakness = scheme.weakness ?? (lambda - ell < 80 ? margin : undefined);
  return { ...scheme, singleSign: true, weakness };
}
