// WOTS+, with the chains of RFC 8391.
import { concat, equal, field, Reader, toBytes, toInt, u32 } from "../bytes.js";
import { leaf, type Scheme } from "./scheme.js";

export type Hash = (input: Uint8Array) => Uint8Array;

const T = [0, 1, 2, 3].map((x) => toBytes(x, 32));

/** The values of the chains, each advanced from the step that its digit of `digest` gives. */
export function chainEnds(
  H: Hash,
  w: 4 | 16,
  seed: Uint8Array,
  address: Uint8Array,
  digest: Uint8Array,
  values: Uint8Array,
): Uint8Array {
  const inBaseW = (value: bigint | number, count: number): number[] =>
    Array.from(value.toString(w).padStart(count, "0"), (digit) => parseInt(digit, w));
  const digits = inBaseW(toInt(digest), w === 16 ? 64 : 128);
  const checksum = digits.reduce((sum, digit) => sum + w - 1 - digit, 0);
  const prefix = concat(T[3], seed, address);
  const ends = [...digits, ...inBaseW(checksum, w === 16 ? 3 : 5)].map((digit, i) => {
    let x = values.subarray(32 * i, 32 * i + 32);
    for (let j = digit; j < w - 1; j++) {
      const [key, mask] = [0, 1].map((k) => H(concat(prefix, u32(i), u32(j), u32(k))));
      x = H(
        concat(
          T[0],
          key,
          x.map((byte, at) => byte ^ mask[at]),
        ),
      );
    }
    return x;
  });
  return concat(...ends);
}

export function wots(name: string, H: Hash, w: 4 | 16): Scheme {
  const valueBytes = 32 * (w === 16 ? 67 : 133);
  const scheme = leaf(32, 64 + valueBytes, (key) => (message, _period, signature) => {
    const reader = new Reader(signature);
    const [P, R, values] = [reader.take(32), reader.take(32), reader.take(valueBytes)];
    const ends = chainEnds(H, w, P, new Uint8Array(20), H(concat(T[2], R, key, message)), values);
    return equal(H(concat(field("fsig wots key v1"), field(name), P, ends)), key);
  });
  return { ...scheme, singleSign: true };
}
