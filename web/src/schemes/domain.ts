import { bytesFor, Reader, toInt } from "../bytes.js";
import { wellFormed } from "../errors.js";
import { bitLength } from "./integers.js";

/** The part of the parameters that every HW key carries. */
export interface Domain {
  readonly encoding: Uint8Array;
  readonly modulusBits: number;
  readonly primeBits: number;
  readonly challengeBits: number;
  readonly levels: number;
  readonly modulus: bigint;
  readonly hashKey: Uint8Array;
}

export function parseDomain(encoding: Uint8Array): Domain {
  return Reader.whole(encoding, (reader) => {
    const [modulusBits, primeBits, challengeBits] = [
      reader.uint(2),
      reader.uint(2),
      reader.uint(2),
    ];
    const levels = reader.uint(1);
    const half = Math.floor(modulusBits / 2);
    wellFormed(modulusBits >= 256 && modulusBits <= 8192, "a modulus has 256 to 8192 bits");
    wellFormed(
      primeBits === half + 1
        ? primeBits <= 1537
        : primeBits >= 32 && primeBits <= Math.min(512, half - 2),
      "the primes' size is out of range",
    );
    wellFormed(
      challengeBits >= 16 && challengeBits < primeBits,
      "the challenge's size is out of range",
    );
    wellFormed(levels >= 1 && levels <= 47, "parameters have 1 to 47 levels");
    const modulus = toInt(reader.take(bytesFor(modulusBits)));
    wellFormed(
      modulus % 2n === 1n && bitLength(modulus) === modulusBits,
      "the modulus is even, or does not have its stated size",
    );
    const hashKey = reader.take(32 + bytesFor(primeBits));
    return { encoding, modulusBits, primeBits, challengeBits, levels, modulus, hashKey };
  });
}

/** Says why the sizes are too small for real use, if they are. */
export function domainWeakness(domain: Domain): string | undefined {
  const { modulusBits, primeBits, challengeBits, levels } = domain;
  if (modulusBits < 2048) return `the modulus has ${modulusBits} bits, fewer than 2048`;
  if (primeBits < 113) return `the primes have ${primeBits} bits, fewer than 113`;
  if (challengeBits < 112) return `the challenge has ${challengeBits} bits, fewer than 112`;
  const lgPairs = 2 * levels + 1;
  const lgPrimes = primeBits - 1 - Math.log2(primeBits * Math.LN2);
  if (lgPairs - lgPrimes > -40) return "two periods share a prime with probability above 2^-40";
  return undefined;
}
