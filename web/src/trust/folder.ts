// The rules of a keyring folder, by which no key is trusted by accident and no revocation is missed.
import { hex, utf8 } from "../bytes.js";
import { about, wellFormed } from "../errors.js";
import {
  type Block,
  hasPartOfBlock,
  kindsIn,
  LARGEST_FILE,
  LARGEST_KEYRING,
  readBlocks,
} from "../formats/blocks.js";
import { parsePublicKey, type PublicKey } from "../formats/public-key.js";
import {
  checkRevocation,
  isByRecoveryKey,
  parseRevocation,
  type Revocation,
} from "../formats/revocation.js";
import { type Keyring, type TrustedKey, unrestricted } from "./keyring.js";
import { applyPolicy } from "./policy.js";

export interface FolderFile {
  /** The path within the folder, with slashes. */
  readonly path: string;
  /** The contents, after any gzip has been undone. */
  readonly bytes: Uint8Array;
}

export const POLICY = "policy.toml";

/** The first bytes of gzip, bzip2, xz, zstd, LZ4, lzip, LZMA, compress, zip and 7z files. */
const COMPRESSED =
  /^(1f8b|425a683[1-9]|fd377a585a00|28b52ffd|04224d18|4c5a4950|5d0000|1f9d|504b0304|377abcaf271c)/;

const isHidden = (path: string): boolean => /(^|\/)\./.test(path);

export const isNamedAsRevocation = (path: string): boolean =>
  /\.(rev|revoked|revocations?)([^a-z/][^/]*)?$/i.test(path);

/** The start of a policy's table for a key, in UTF-8 and in UTF-16 of either byte order. */
const KEY_TABLE = ["[key.", "[\0k\0e\0y\0."].map((text) => utf8(text));

function includes(bytes: Uint8Array, part: Uint8Array): boolean {
  for (let at = bytes.indexOf(part[0]); at >= 0; at = bytes.indexOf(part[0], at + 1))
    if (part.every((byte, i) => bytes[at + i] === byte)) return true;
  return false;
}

const looksLikePolicy = ({ path, bytes }: FolderFile): boolean =>
  /polic|\.toml$/i.test(path) && KEY_TABLE.some((part) => includes(bytes, part));

function blocksOf({ path, bytes }: FolderFile): Block[] {
  wellFormed(
    !COMPRESSED.test(hex(bytes.subarray(0, 6))),
    "it is compressed, and could hide a revocation",
  );
  if (!hasPartOfBlock(bytes)) return [];
  const kinds = kindsIn(bytes);
  if (isHidden(path) && kinds.join() === "secret-key") return [];
  return readBlocks(bytes, kinds.includes("keyring") ? LARGEST_KEYRING : LARGEST_FILE);
}

function readFile(file: FolderFile): {
  key?: PublicKey;
  revocations: Revocation[];
  needsPolicy: boolean;
} {
  const { path, bytes } = file;
  const blocks = blocksOf(file);
  const payloads = (kind: Block["kind"]): Uint8Array[] =>
    blocks.filter((block) => block.kind === kind).map((block) => block.payload);
  const revocations = payloads("revocation").map(parseRevocation);
  // An empty dot file, such as .gitkeep, only keeps its folder in being.
  wellFormed(
    bytes.length > 0 || !/revoked|revocation/i.test(path) || /(^|\/)\.[^/]*$/.test(path),
    "it is empty, and may be a lost revocation",
  );
  wellFormed(!path.startsWith(`${POLICY}/`), `${POLICY} must be a file`);
  if (isHidden(path)) return { revocations, needsPolicy: false };

  wellFormed(!path.endsWith(`/${POLICY}`), "a policy must be at the top of the keyring");
  const keys = payloads("public-key").map(parsePublicKey);
  const key = keys.at(0);
  if (key) {
    wellFormed(path.endsWith(".pub"), "it holds a public key, but its name does not end in .pub");
    wellFormed(
      keys.length === 1 && revocations.every(({ revoked }) => revoked === key.fingerprint),
      "it holds a key with another key, or with another key's revocation",
    );
  } else {
    wellFormed(!path.endsWith(".pub") || revocations.length > 0, "it holds no public key");
  }
  const needsPolicy = payloads("keyring").length > 0 || /(^|\/)policy\.toml[^/]*$/i.test(path);
  return { key, revocations, needsPolicy };
}

/** Throws for a file that is named as a revocation, unless it is the signature of one of `paths`. */
function checkNotLost(path: string, paths: ReadonlySet<string>): void {
  const signed = /^(.*)\.(fsig|sig|asc|minisig)$/s.exec(path)?.[1];
  wellFormed(
    !isNamedAsRevocation(path) || (signed !== undefined && paths.has(signed)),
    `${path}: it is named as a revocation, but holds none`,
  );
}

/** Reads a keyring from all the files in a folder and its subfolders. */
export function readKeyringFolder(files: Iterable<FolderFile>): Keyring {
  let keys = new Map<string, TrustedKey>();
  const fingerprints = new Set<string>();
  const revocations = new Map<string, { path: string; revocation: Revocation }[]>();
  const paths = new Set<string>();
  const passedOver: string[] = [];
  let policy: Uint8Array | undefined;
  let needsPolicy: string | undefined;
  for (const file of files) {
    const { path, bytes } = file;
    if (path === POLICY) {
      policy = bytes;
      continue;
    }
    const found = about(path, () => readFile(file));
    paths.add(path);
    if (!found.key && !found.revocations.length) passedOver.push(path);
    if (found.needsPolicy || looksLikePolicy(file)) needsPolicy = path;
    if (found.key) {
      const name = path.slice(0, -".pub".length);
      wellFormed(
        !fingerprints.has(found.key.fingerprint),
        `${path}: the same key is in another file`,
      );
      fingerprints.add(found.key.fingerprint);
      keys.set(name, { ...unrestricted(found.key), name });
    }
    for (const revocation of found.revocations) {
      const others = revocations.get(revocation.revoked) ?? [];
      revocations.set(revocation.revoked, [...others, { path, revocation }]);
    }
  }
  for (const path of passedOver) checkNotLost(path, paths);
  wellFormed(keys.size > 0, "the keyring holds no public key");
  if (policy) keys = about(POLICY, () => applyPolicy(policy, keys));
  else wellFormed(!needsPolicy, `${needsPolicy}: it suggests a policy, but there is no ${POLICY}`);

  const withRevocations = (entry: TrustedKey): TrustedKey => {
    const applied = (revocations.get(entry.key.fingerprint) ?? []).filter(
      ({ revocation }) => entry.trustRecovery || !isByRecoveryKey(revocation),
    );
    for (const { path, revocation } of applied)
      about(path, () => checkRevocation(revocation, entry.key));
    return { ...entry, revocations: applied.map(({ revocation }) => revocation) };
  };
  return { keys: Array.from(keys.values(), withRevocations) };
}
