import { concat, equal, field, Reader, tagged, u64, u8 } from "../bytes.js";
import { bitLength } from "./integers.js";
import { loadInnerKey, loadKey, type Scheme } from "./scheme.js";

const MOST_PERIODS = 2n ** 64n - 1n;
const capped = (periods: bigint): bigint => (periods < MOST_PERIODS ? periods : MOST_PERIODS);

/** Which inner key signs in a period, and in which period of its own. */
type Locate = (period: bigint) => { index: bigint; inner: Scheme; innerPeriod: bigint };

const evenly =
  (inner: Scheme): Locate =>
  (period) => ({ index: period / inner.periods, inner, innerPeriod: period % inner.periods });

/** The most that an inner key and its signature add to a signature. */
const carried = (inner: Scheme): number => inner.longestSignature + inner.keyBytes;

function merkleTree(depth: number, periods: bigint, parts: Scheme[], locate: Locate): Scheme {
  return {
    periods: capped(periods),
    singleSign: parts.some((part) => part.singleSign),
    weakness: parts.find((part) => part.weakness)?.weakness,
    keyBytes: 32,
    longestSignature: Math.max(...parts.map(carried)) + 32 * depth,
    signatureBytes(period) {
      const { inner, innerPeriod } = locate(period);
      return inner.signatureBytes(innerPeriod) + inner.keyBytes + 32 * depth;
    },
    load: (root) => (message, period, signature) => {
      const { index, inner, innerPeriod } = locate(period);
      const reader = new Reader(signature);
      const innerSignature = reader.take(inner.signatureBytes(innerPeriod));
      const key = reader.take(inner.keyBytes);
      let node = tagged("fsig tree leaf v1", u64(index), key);
      for (let height = 1, i = index; height <= depth; height++, i /= 2n) {
        const children = i % 2n ? [reader.take(32), node] : [node, reader.take(32)];
        node = tagged("fsig tree node v1", u8(height), u64(i / 2n), ...children);
      }
      return equal(node, root) && loadInnerKey(inner, key)(message, innerPeriod, innerSignature);
    },
  };
}

export const isum = (depth: number, A: Scheme): Scheme =>
  merkleTree(depth, A.periods << BigInt(depth), [A], evenly(A));

export const sum = (A: Scheme, B: Scheme): Scheme =>
  merkleTree(1, A.periods + B.periods, [A, B], (period) =>
    period < A.periods
      ? { index: 0n, inner: A, innerPeriod: period }
      : { index: 1n, inner: B, innerPeriod: period - A.periods },
  );

/** An upper key that certifies one lower key in each epoch. No lower key outgrows `largest`. */
function certified(upper: Scheme, largest: Scheme, periods: bigint, locate: Locate): Scheme {
  return {
    periods: capped(periods),
    singleSign: largest.singleSign,
    weakness: upper.weakness ?? largest.weakness,
    keyBytes: upper.keyBytes,
    longestSignature: carried(largest) + upper.longestSignature,
    signatureBytes(period) {
      const { index: epoch, inner, innerPeriod } = locate(period);
      return inner.signatureBytes(innerPeriod) + inner.keyBytes + upper.signatureBytes(epoch);
    },
    load(upperKey) {
      const certifies = loadKey(upper, upperKey);
      return (message, period, signature) => {
        const { index: epoch, inner, innerPeriod } = locate(period);
        const reader = new Reader(signature);
        const innerSignature = reader.take(inner.signatureBytes(innerPeriod));
        const key = reader.take(inner.keyBytes);
        const certificate = reader.take(upper.signatureBytes(epoch));
        return (
          certifies(concat(field("fsig certificate v1"), u64(epoch), key), epoch, certificate) &&
          loadInnerKey(inner, key)(message, innerPeriod, innerSignature)
        );
      };
    },
  };
}

export const product = (A: Scheme, B: Scheme): Scheme =>
  certified(A, B, A.periods * B.periods, evenly(B));

export function iprod(n: number, A: Scheme): Scheme {
  if (n === 0) return sum(A, A);
  const half = iprod(n - 1, A);
  return product(half, half);
}

export const mmm = (A: Scheme): Scheme =>
  certified(isum(6, A), isum(63, A), MOST_PERIODS, (period) => {
    const epoch = bitLength(period / A.periods + 1n) - 1;
    const start = A.periods * (2n ** BigInt(epoch) - 1n);
    return { index: BigInt(epoch), inner: isum(epoch, A), innerPeriod: period - start };
  });

export function bmtree(depth: number, A: Scheme): Scheme {
  const linkBytes = 2 * A.keyBytes + A.signatureBytes(0n);
  return {
    ...A,
    periods: capped(A.periods << BigInt(depth)),
    longestSignature: A.longestSignature + depth * linkBytes,
    signatureBytes: (period) => A.signatureBytes(period % A.periods) + depth * linkBytes,
    load(rootKey) {
      const root = loadKey(A, rootKey);
      return (message, period, signature) => {
        const [index, innerPeriod] = [period / A.periods, period % A.periods];
        const reader = new Reader(signature);
        const innerSignature = reader.take(A.signatureBytes(innerPeriod));
        const chain = Array.from({ length: depth }, () => reader.take(linkBytes));
        let check = root;
        for (let height = depth; height >= 1; height--) {
          const link = new Reader(chain[height - 1]);
          const [left, right] = [link.take(A.keyBytes), link.take(A.keyBytes)];
          const node = concat(u8(height), u64(index >> BigInt(height)));
          const children = concat(field("fsig bmtree children v1"), node, left, right);
          if (!check(children, 0n, link.take(A.signatureBytes(0n)))) return false;
          check = loadInnerKey(A, (index >> BigInt(height - 1)) % 2n ? right : left);
        }
        return check(message, innerPeriod, innerSignature);
      };
    },
  };
}
