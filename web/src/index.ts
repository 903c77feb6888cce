export { FormatError, FsigError, KeyringRefused } from "./errors.js";
export {
  type Kind,
  kindsIn,
  LARGEST_FILE,
  LARGEST_KEYRING,
  type Source,
} from "./formats/blocks.js";
export {
  type Algorithm,
  createHasher,
  type Hasher,
  type HashList,
  LARGEST_LIST,
  type ListedHash,
  matchesHashes,
} from "./formats/hash-list.js";
export { type PublicKey, readPublicKeys, type Schedule } from "./formats/public-key.js";
export { readRevocations, type Revocation } from "./formats/revocation.js";
export { readSignature, type Signature } from "./formats/signature.js";
export { printable } from "./printable.js";
export { formatTime } from "./time.js";
export { type FolderFile, readKeyringFolder } from "./trust/folder.js";
export type { Cutoff, Keyring, KeyringVersion, TrustedKey } from "./trust/keyring.js";
export { parseCutoff } from "./trust/policy.js";
export {
  describe,
  type GenuineReport,
  type InvalidReport,
  type OtherKeyReport,
  type Report,
  type Verdict,
  VerificationError,
} from "./trust/report.js";
export { readSignedKeyring, untrustedClaimedPin } from "./trust/signed-keyring.js";
export { type Data, Verifier, type VerifierOptions, WeakKey } from "./trust/verifier.js";
