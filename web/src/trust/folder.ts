// The rules of a keyring folder, by which no key is trusted by accident and no revocation is missed.
import { hex } from "../bytes.js";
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

const POLICY = "policy.toml";

/** The first bytes of gzip, bzip2, xz, zstd, LZ4, lzip, compress, zip and 7z files. */
const COMPRESSED =
  /^(1f8b|425a683[1-9]|fd377a585a00|28b52ffd|04224d18|4c5a4950|1f9d|504b0304|377abcaf271c)/;

const isHidden = (path: string): boolean => /(^|\/)\./.test(path);

function blocksOf(bytes: Uint8Array): Block[] {
  wellFormed(
    !COMPRESSED.test(hex(bytes.subarray(0, 6))),
    "it is compressed, and could hide a revocation",
  );
  if (!hasPartOfBlock(bytes)) return [];
  return readBlocks(bytes, kindsIn(bytes).includes("keyring") ? LARGEST_KEYRING : LARGEST_FILE);
}

function readFile({ path, bytes }: FolderFile): {
  key?: PublicKey;
  revocations: Revocation[];
  needsPolicy: boolean;
} {
  const name = path.slice(path.lastIndexOf("/") + 1);
  const blocks = blocksOf(bytes);
  const payloads = (kind: Block["kind"]): Uint8Array[] =>
    blocks.filter((block) => block.kind === kind).map((block) => block.payload);
  const revocations = payloads("revocation").map(parseRevocation);
  wellFormed(
    revocations.length > 0 ||
      name.endsWith(".fsig") ||
      !/\.(rev|revoked|revocations?)(\.|$)/i.test(name),
    "it is named as a revocation, but holds none",
  );
  wellFormed(
    bytes.length > 0 || !/revoked|revocation/i.test(path),
    "it is empty, and may be a lost revocation",
  );
  if (isHidden(path)) return { revocations, needsPolicy: false };

  wellFormed(name !== POLICY, "a policy must be at the top of the keyring");
  const keys = payloads("public-key").map(parsePublicKey);
  if (name.endsWith(".pub")) {
    wellFormed(keys.length === 1, "a .pub file must hold exactly one public key");
    wellFormed(
      revocations.every(({ revoked }) => revoked === keys[0].fingerprint),
      "it holds a key and another key's revocation",
    );
  } else {
    wellFormed(keys.length === 0, "it holds a public key, but its name does not end in .pub");
  }
  const needsPolicy = payloads("keyring").length > 0 || /^policy\.|\.toml$/i.test(name);
  return { key: keys.at(0), revocations, needsPolicy };
}

/** Reads a keyring from all the files in a folder and its subfolders. */
export function readKeyringFolder(files: Iterable<FolderFile>): Keyring {
  let keys = new Map<string, TrustedKey>();
  const fingerprints = new Set<string>();
  const revocations = new Map<string, { path: string; revocation: Revocation }[]>();
  let policy: Uint8Array | undefined;
  let needsPolicy: string | undefined;
  for (const file of files) {
    const { path, bytes } = file;
    if (path === POLICY) {
      policy = bytes;
      continue;
    }
    const found = about(path, () => readFile(file));
    if (found.needsPolicy) needsPolicy = path;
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
