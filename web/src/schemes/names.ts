// Turns a scheme's name, in which no alias is left, into the scheme.
import { sha256 } from "@noble/hashes/sha2.js";
import { shake256 } from "@noble/hashes/sha3.js";
import { ml_dsa44, ml_dsa65, ml_dsa87 } from "@noble/post-quantum/ml-dsa.js";
import { FormatError, wellFormed } from "../errors.js";
import { bmtree, iprod, isum, mmm, product, sum } from "./compositions.js";
import type { Domain } from "./domain.js";
import { ed25519 } from "./ed25519.js";
import { hwRo, hwStd } from "./hw.js";
import { kesCompact, kesSum } from "./kes.js";
import type { Scheme } from "./scheme.js";
import { dsa2048, ecdsaP256, mlDsa, rsa } from "./standard-leaves.js";
import { type Hash, wots } from "./wots.js";

export const LONGEST_NAME = 256;
export const LONGEST_SIGNATURE = 512 * 1024;

const shake: Hash = (input) => shake256(input, { dkLen: 32 });
const wotsLeaf = (name: string, H: Hash, w: 4 | 16): [string, Scheme] => [name, wots(name, H, w)];

const LEAVES = new Map<string, Scheme>([
  ["ed25519", ed25519],
  ["ecdsa-p256", ecdsaP256],
  ["dsa-2048", dsa2048],
  ["rsa-2048", rsa(2048)],
  ["rsa-3072", rsa(3072)],
  ["ml-dsa-44", mlDsa(ml_dsa44, 1312, 2420)],
  ["ml-dsa-65", mlDsa(ml_dsa65, 1952, 3309)],
  ["ml-dsa-87", mlDsa(ml_dsa87, 2592, 4627)],
  wotsLeaf("wots-sha256", sha256, 16),
  wotsLeaf("wots-sha256-w4", sha256, 4),
  wotsLeaf("wots-shake256", shake, 16),
  wotsLeaf("wots-shake256-w4", shake, 4),
]);

/** The domain must be given exactly when the name has an HW scheme. */
export function parseScheme(name: string, domain?: Domain): Scheme {
  const garbled = "the scheme's name is not in its one written form";
  wellFormed(!name.includes("iprod(0,"), garbled);
  const tokens = name.match(/[a-z0-9-]+|./gs) ?? [];
  wellFormed(name.includes("hw-") || !domain, "the key has a domain, but no HW scheme");

  function hwDomain(): Domain {
    wellFormed(domain !== undefined, "the key has an HW scheme, but no domain");
    return domain;
  }

  /** Takes the punctuation `before`, and then a number. */
  function number(before: string, most: number): number {
    wellFormed(tokens.shift() === before, garbled);
    const digits = tokens.shift() ?? "";
    wellFormed(/^(0|[1-9]\d*)$/.test(digits), garbled);
    wellFormed(Number(digits) <= most, `a number in the scheme's name is above ${most}`);
    return Number(digits);
  }

  function scheme(nesting: number): Scheme {
    wellFormed(nesting <= 16, "the scheme's name is nested more than 16 deep");
    const word = tokens.shift() ?? "";
    const simple = word === "hw-ro" ? hwRo(hwDomain()) : LEAVES.get(word);
    if (simple) return simple;

    const result = withArguments(word, (before) => {
      wellFormed(tokens.shift() === before, garbled);
      return scheme(nesting + 1);
    });
    wellFormed(tokens.shift() === ")", garbled);
    wellFormed(
      result.longestSignature <= LONGEST_SIGNATURE,
      "the scheme's signatures exceed 512 KiB",
    );
    return result;
  }

  function withArguments(word: string, inner: (before: string) => Scheme): Scheme {
    switch (word) {
      case "hw-std":
        return hwStd(hwDomain(), number("(", 256));
      case "kes-sum":
        return kesSum(number("(", 63));
      case "kes-compact":
        return kesCompact(number("(", 63));
      case "sum":
        return sum(inner("("), inner(","));
      case "product":
        return product(inner("("), inner(","));
      case "mmm":
        return mmm(inner("("));
      case "isum":
        return isum(number("(", 63), inner(","));
      case "iprod":
        return iprod(number("(", 64), inner(","));
      case "bmtree":
        return bmtree(number("(", 64), inner(","));
      default:
        throw new FormatError(`this verifier knows no scheme named '${word}'`);
    }
  }

  const result = scheme(1);
  wellFormed(tokens.length === 0, garbled);
  return result;
}
