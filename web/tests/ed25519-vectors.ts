// Prints tests/vectors/ed25519.jsonl, when run with `node --import tsx`.
import { ed25519, ED25519_TORSION_SUBGROUP } from "@noble/curves/ed25519.js";
import { bytesToNumberLE, numberToBytesLE } from "@noble/curves/utils.js";
import { sha512 } from "@noble/hashes/sha2.js";
import { concat, hex, u32, utf8 } from "../src/bytes.js";

const { Point } = ed25519;
const [L, P] = [Point.Fn.ORDER, Point.Fp.ORDER];
const scalar = (input: Uint8Array): bigint => bytesToNumberLE(sha512(input)) % L;
const [a, r] = [scalar(utf8("key")), scalar(utf8("nonce"))];

/** The torsion subgroup is the multiples of T. */
const [T] = ED25519_TORSION_SUBGROUP.map((point) => Point.fromHex(point)).filter(
  (point) => !point.double().double().is0(),
);

/** The point x·B + t·T, perhaps in an encoding that is not canonical. */
interface Term {
  x: bigint;
  t: number;
  encoding?: bigint;
}

const encode = ({ x, t, encoding }: Term): Uint8Array =>
  encoding === undefined
    ? Point.BASE.multiplyUnsafe(x)
        .add(T.multiplyUnsafe(BigInt(t)))
        .toBytes()
    : numberToBytesLE(encoding, 32);

/**
 * With S = r + h·a, the equation always holds with the cofactor. It holds without it exactly when
 * the torsion parts of R and h·A cancel, so messages are tried until they do, or do not.
 */
function vector(name: string, result: string, A: Term, R: Term, cancels: boolean): string {
  const [key, commitment] = [encode(A), encode(R)];
  for (let i = 0; ; i++) {
    const h = scalar(concat(commitment, key, u32(i)));
    if (((BigInt(R.t) + h * BigInt(A.t)) % 8n === 0n) !== cancels) continue;
    const signature = hex(concat(commitment, numberToBytesLE((R.x + h * A.x) % L, 32)));
    const row = {
      name: `ed25519: ${name}`,
      result,
      scheme: "ed25519",
      period: 0,
      message: hex(u32(i)),
    };
    return `${JSON.stringify({ ...row, public_key: hex(key), signature })}\n`;
  }
}

function* vectors(): Generator<string> {
  yield vector("no torsion", "good", { x: a, t: 0 }, { x: r, t: 0 }, true);
  for (const [t, order] of [
    [4, 2],
    [2, 4],
    [1, 8],
  ]) {
    const [A, R, mixed] = [{ x: a, t }, { x: r, t }, `of order ${order}L`];
    yield vector(`a key ${mixed}, whose torsion h removes`, "good", A, { x: r, t: 0 }, true);
    yield vector(`a key ${mixed}, whose torsion stays`, "invalid", A, { x: r, t: 0 }, false);
    yield vector(`R ${mixed}`, "invalid", { x: a, t: 0 }, R, false);
    yield vector(`a key and R ${mixed}, whose torsion cancels`, "good", A, R, true);
    yield vector(`a key and R ${mixed}, whose torsion does not cancel`, "invalid", A, R, false);
  }
  for (let t = 0; t < 8; t++) {
    yield vector(
      `small-order point ${t} as the key`,
      "invalid",
      { x: 0n, t },
      { x: r, t: 0 },
      true,
    );
    yield vector(`small-order point ${t} as R`, "invalid", { x: a, t: 1 }, { x: 0n, t }, true);
  }
  for (const [form, encoding] of [
    ["y = p + 1", P + 1n],
    ["its sign bit set", 1n + 2n ** 255n],
  ] as const) {
    const identity = { x: 0n, t: 0, encoding };
    yield vector(
      `the identity, with ${form}, as the key`,
      "invalid",
      identity,
      { x: r, t: 0 },
      true,
    );
    yield vector(`the identity, with ${form}, as R`, "invalid", { x: a, t: 0 }, identity, true);
  }
}

export const ed25519Vectors = (): string => [...vectors()].join("");

if (process.argv[1] === import.meta.filename) process.stdout.write(ed25519Vectors());
