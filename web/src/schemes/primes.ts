// "Hash to prime" in docs/format.md.
import { ecb } from "@noble/ciphers/aes.js";
import { toInt } from "../bytes.js";
import { FsigError } from "../errors.js";
import { bitLength } from "./integers.js";

/** The odd primes below 1000, in groups whose products a double holds exactly. */
const SIEVE: { product: bigint; primes: number[] }[] = [];
for (let p = 3; p < 1000; p += 2) {
  if (SIEVE.some(({ primes }) => primes.some((q) => p % q === 0))) continue;
  if ((SIEVE.at(-1)?.product ?? Infinity) > 2 ** 43) SIEVE.push({ product: 1n, primes: [] });
  SIEVE[SIEVE.length - 1].product *= BigInt(p);
  SIEVE[SIEVE.length - 1].primes.push(p);
}

function hasSmallFactor(n: bigint): boolean {
  return SIEVE.some(({ product, primes }) => {
    const residue = Number(n % product);
    return primes.some((p) => residue % p === 0);
  });
}

/** Writes an even number as d·2^s with d odd, and gives d's binary digits and s. */
function oddPart(even: bigint): [string, number] {
  const bits = even.toString(2);
  const end = bits.lastIndexOf("1") + 1;
  return [bits.slice(0, end), bits.length - end];
}

function passesBase2(n: bigint): boolean {
  const [d, s] = oddPart(n - 1n);
  let x = 1n;
  for (const bit of d) x = (bit === "1" ? (x * x) << 1n : x * x) % n;
  if (x === 1n) return true;
  for (let r = 0; r < s; r++, x = (x * x) % n) if (x === n - 1n) return true;
  return false;
}

function jacobi(a: bigint, n: bigint): number {
  let sign = 1;
  for (a %= n; a !== 0n; [a, n] = [n % a, a]) {
    for (; a % 2n === 0n; a /= 2n) if (n % 8n === 3n || n % 8n === 5n) sign = -sign;
    if (a % 4n === 3n && n % 4n === 3n) sign = -sign;
  }
  return n === 1n ? sign : 0;
}

function isSquare(n: bigint): boolean {
  let root = 1n << BigInt(Math.ceil(bitLength(n) / 2));
  while (root * root > n) root = (root + n / root) / 2n;
  return root * root === n;
}

function passesExtraStrongLucas(n: bigint): boolean {
  let P = 3n;
  while (jacobi(P * P - 4n, n) !== -1) P++;
  const [d, s] = oddPart(n + 1n);
  // V_k and V_(k+1), as k grows to d.
  let [v, w] = [2n, P];
  for (const bit of d) {
    const middle = (v * w + n - P) % n;
    [v, w] = bit === "1" ? [middle, (w * w + n - 2n) % n] : [(v * v + n - 2n) % n, middle];
  }
  // U_d is 0 exactly when 2·V_(d+1) = P·V_d.
  if ((v === 2n || v === n - 2n) && (2n * w - P * v) % n === 0n) return true;
  for (let r = 0; r < s - 1; r++, v = (v * v + n - 2n) % n) if (v === 0n) return true;
  return false;
}

/** The Baillie-PSW test, for an odd n above 1000. */
export const isPrime = (n: bigint): boolean =>
  !hasSmallFactor(n) && passesBase2(n) && !isSquare(n) && passesExtraStrongLucas(n);

/** The number of candidates that one call of AES makes. */
const BATCH = 32;

/** The prime e_index under the hash key K′ ‖ c. */
export function hashToPrime(key: Uint8Array, bits: number, index: bigint): bigint {
  const mask = toInt(key.subarray(32));
  const ends = (1n << BigInt(bits - 1)) | 1n;
  const blocks = Math.ceil(bits / 128);
  const counters = new Uint8Array(BATCH * blocks * 16);
  const view = new DataView(counters.buffer);
  for (let first = 0; first < 2 ** 20; first += BATCH) {
    for (let j = 0; j < BATCH * blocks; j++) {
      view.setBigUint64(16 * j, index);
      view.setUint32(16 * j + 8, first + Math.floor(j / blocks));
      view.setUint32(16 * j + 12, j % blocks);
    }
    const stream = ecb(key.slice(0, 32), { disablePadding: true }).encrypt(counters);
    for (let at = 0; at < stream.length; at += 16 * blocks) {
      const x = toInt(stream.subarray(at, at + 16 * blocks));
      const candidate = BigInt.asUintN(bits, x ^ mask) | ends;
      if (isPrime(candidate)) return candidate;
    }
  }
  throw new FsigError("none of a period's 2^20 candidates is prime");
}
