// Cardano's SumKES and CompactSumKES.
import { blake2b } from "@noble/hashes/blake2.js";
import { concat, equal, Reader } from "../bytes.js";
import { ed25519 } from "./ed25519.js";
import { fixedSizes, loadInnerKey, type Scheme } from "./scheme.js";

const H = (children: Uint8Array): Uint8Array => blake2b(children, { dkLen: 32 });
const isRight = (period: bigint, height: number): boolean => (period >> BigInt(height)) % 2n === 1n;

export const kesSum = (depth: number): Scheme => ({
  periods: 1n << BigInt(depth),
  singleSign: false,
  ...fixedSizes(32, 64 + 64 * depth),
  load: (root) => (message, period, signature) => {
    let value = root;
    for (let height = depth; height >= 1; height--) {
      const children = signature.subarray(64 * height, 64 * height + 64);
      if (!equal(H(children), value)) return false;
      value = isRight(period, height - 1) ? children.subarray(32) : children.subarray(0, 32);
    }
    return loadInnerKey(ed25519, value)(message, 0n, signature.subarray(0, 64));
  },
});

export const kesCompact = (depth: number): Scheme => ({
  periods: 1n << BigInt(depth),
  singleSign: false,
  ...fixedSizes(32, 96 + 32 * depth),
  load: (root) => (message, period, signature) => {
    const reader = new Reader(signature);
    const [inner, key] = [reader.take(64), reader.take(32)];
    let value = key;
    for (let height = 0; height < depth; height++) {
      const sibling = reader.take(32);
      value = H(isRight(period, height) ? concat(sibling, value) : concat(value, sibling));
    }
    return equal(value, root) && loadInnerKey(ed25519, key)(message, 0n, inner);
  },
});
