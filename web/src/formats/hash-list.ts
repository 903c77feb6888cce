// Lists of hashes, as sha256sum and its kin write them.
import { blake2b } from "@noble/hashes/blake2.js";
import { sha256, sha384, sha512 } from "@noble/hashes/sha2.js";
import { sha3_256, sha3_512 } from "@noble/hashes/sha3.js";
import { hex, MiB } from "../bytes.js";
import { wellFormed } from "../errors.js";
import { decoderFor } from "./blocks.js";

export const LARGEST_LIST = 64 * MiB;

const HASHES = {
  sha256,
  sha384,
  sha512,
  "sha3-256": sha3_256,
  "sha3-512": sha3_512,
  blake2b512: blake2b,
};

/** These are also the names that `node:crypto` uses. */
export type Algorithm = keyof typeof HASHES;

export interface Hasher {
  update(chunk: Uint8Array): unknown;
  digest(): Uint8Array;
}

/** An incremental hasher. The default, SHA-256, is the one that a signature covers. */
export const createHasher = (algorithm: Algorithm = "sha256"): Hasher => HASHES[algorithm].create();

/** A line's hash. Without a tag, its length may fit more than one algorithm. */
export interface ListedHash {
  readonly algorithms: readonly Algorithm[];
  readonly digest: string;
}

export interface HashList {
  readonly files: ReadonlyMap<string, readonly ListedHash[]>;
  /** One for each line that vouches for nothing. */
  readonly warnings: readonly string[];
}

/** Each tag is in capitals, without its dashes. */
const BY_TAG = new Map<string, Algorithm>([
  ["SHA256", "sha256"],
  ["SHA2256", "sha256"],
  ["SHA384", "sha384"],
  ["SHA2384", "sha384"],
  ["SHA512", "sha512"],
  ["SHA2512", "sha512"],
  ["SHA3256", "sha3-256"],
  ["SHA3512", "sha3-512"],
  ["BLAKE2B", "blake2b512"],
  ["BLAKE2B512", "blake2b512"],
]);
const UNTAGGED: readonly Algorithm[] = ["sha256", "sha384", "sha512", "blake2b512"];

const TAGGED_LINE = /^(?<tag>[\w/-]+) ?\((?<name>.+)\) ?= ?(?<digest>[\da-f]+)[ \t]*$/is;
const PLAIN_LINE = /^(?<digest>[\da-f]{32,})[ \t][ *]?(?<name>.+)$/is;

function parseLine(line: string): { name: string; hash: ListedHash } | undefined {
  // A backslash before the line says that the name has escapes.
  const bare = line.replace(/^\\/, "");
  const groups = (PLAIN_LINE.exec(bare) ?? TAGGED_LINE.exec(bare))?.groups;
  if (!groups || line.includes("\0")) return undefined;
  const unescape = (_: string, letter: string): string => ({ n: "\n", r: "\r" })[letter] ?? letter;
  const name = bare === line ? groups.name : groups.name.replace(/\\([nr\\])/g, unescape);
  const named =
    "tag" in groups ? (BY_TAG.get(groups.tag.toUpperCase().replaceAll("-", "")) ?? []) : UNTAGGED;
  const algorithms = [named]
    .flat()
    .filter((one) => 2 * HASHES[one].outputLen === groups.digest.length);
  return { name, hash: { algorithms, digest: groups.digest.toLowerCase() } };
}

/** The numbered lines, without comments or the wrapping of a PGP clearsigned message. */
function* linesOf(text: string): Generator<[number, string]> {
  let place: "outside" | "headers" | "message" | "signature" = "outside";
  // In a text that has an LF, a lone CR is part of a name.
  for (const [i, raw] of text.split(text.includes("\n") ? /\r?\n|\r$/ : "\r").entries()) {
    const line = raw.trimStart();
    if (line.startsWith("-----BEGIN PGP SIGNED MESSAGE-----")) place = "headers";
    else if (line.startsWith("-----BEGIN PGP SIGNATURE-----")) place = "signature";
    else if (line.startsWith("-----END PGP SIGNATURE-----")) place = "outside";
    else if (place === "headers" && !line) place = "message";
    else if ((place === "outside" || place === "message") && line && !line.startsWith("#")) {
      yield [i + 1, place === "message" ? line.replace(/^- /, "") : line];
    }
  }
}

/** Parses a list, whose signature the caller must have verified. */
export function parseHashList(bytes: Uint8Array): HashList {
  wellFormed(bytes.length <= LARGEST_LIST, "it is larger than the limit of 64 MiB");
  const files = new Map<string, ListedHash[]>();
  const unused: [line: number, name?: string][] = [];
  for (const [number, line] of linesOf(decoderFor(bytes).decode(bytes))) {
    const entry = parseLine(line);
    if (!entry?.hash.algorithms.length) unused.push([number, entry?.name]);
    else if (files.has(entry.name)) files.get(entry.name)?.push(entry.hash);
    else files.set(entry.name, [entry.hash]);
  }
  wellFormed(files.size > 0, "it lists no file with a strong hash");
  const warnings = unused.flatMap(([number, name]) => {
    if (name === undefined)
      return `line ${number} is neither \`HASH  NAME\` nor \`SHA256 (NAME) = HASH\``;
    return files.has(name)
      ? []
      : `line ${number} has a weak or unknown hash, so ${name} is not checked`;
  });
  return { files, warnings };
}

/** Says whether the data has every one of a listed file's hashes. */
export async function matchesHashes(
  hashes: readonly ListedHash[],
  chunks: AsyncIterable<Uint8Array> | Iterable<Uint8Array>,
  create: (algorithm: Algorithm) => Hasher = createHasher,
): Promise<boolean> {
  const algorithms = [...new Set(hashes.flatMap((hash) => hash.algorithms))];
  const hashers = algorithms.map((algorithm) => create(algorithm));
  for await (const chunk of chunks) for (const hasher of hashers) hasher.update(chunk);
  const digests = new Map(algorithms.map((algorithm, i) => [algorithm, hex(hashers[i].digest())]));
  return (
    hashes.length > 0 &&
    hashes.every((hash) =>
      hash.algorithms.some((algorithm) => digests.get(algorithm) === hash.digest),
    )
  );
}
