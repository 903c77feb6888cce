// What a verifier trusts, whether it came from public keys, a folder or a signed file.
import { sha256 } from "@noble/hashes/sha2.js";
import { hex, utf8 } from "../bytes.js";
import { wellFormed } from "../errors.js";
import type { PublicKey } from "../formats/public-key.js";
import type { Revocation } from "../formats/revocation.js";

export const MOST_ITEMS = 10_000;
export const MOST_KEEPERS = 16;

export interface TrustedKey {
  readonly key: PublicKey;
  readonly name?: string;
  readonly member?: string;
  /** What the key may sign. Without a policy this is undefined, and it may sign anything. */
  readonly namespaces?: readonly string[];
  /** The policy's cutoff. */
  readonly before?: bigint;
  readonly vouched: readonly string[];
  readonly trustRecovery: boolean;
  /** The keyring's revocations of this key, which have all been checked. */
  readonly revocations: readonly Revocation[];
}

/** One version of a signed keyring. Times are Unix seconds. */
export interface KeyringVersion {
  readonly pin: string;
  readonly version: number;
  /** The hash of this version's header. */
  readonly hash: string;
  readonly date: bigint;
  readonly expires?: bigint;
}

export interface Keyring {
  readonly keys: readonly TrustedKey[];
  readonly signed?: KeyringVersion;
  /** The keepers of every version of a signed keyring, on whom trust in it rests. */
  readonly keepers?: readonly PublicKey[];
}

/** A key with no policy, which is trusted for everything. */
export const unrestricted = (key: PublicKey): TrustedKey => ({
  key,
  vouched: [],
  trustRecovery: true,
  revocations: [],
});

/** A cutoff is a period or, for a clock-bound key, a time in Unix seconds. */
export type Cutoff = bigint | { readonly time: bigint };

/** A time is rounded down to its period. */
export function cutoffPeriod(cutoff: Cutoff, { schedule }: PublicKey): bigint {
  if (typeof cutoff === "bigint") return cutoff;
  wellFormed(
    schedule !== undefined,
    "the key is not bound to the clock, so its cutoff must be a period",
  );
  return cutoff.time < schedule.start ? 0n : (cutoff.time - schedule.start) / schedule.length;
}

const KEEPER_MARK = hex(sha256(utf8("fsig keeper v1")));

export function checkKeeper(keeper: TrustedKey | undefined): void {
  wellFormed(keeper !== undefined, "a keeper is not among the keys");
  const { recovery, schedule, singleSign } = keeper.key;
  wellFormed(
    recovery === KEEPER_MARK && !schedule && !singleSign,
    "a keeper's key was not made with --keeper",
  );
  wellFormed(
    !keeper.namespaces?.length && keeper.before === undefined,
    "a keeper has a namespace or a cutoff",
  );
}

const fits = (text: string, limit: number): boolean =>
  !text.includes("\0") && utf8(text).length <= limit;

export const isNamespace = (text: string): boolean => fits(text, 255);
export const isMember = (text: string): boolean => text !== "" && fits(text, 2048);
export const isAddress = (text: string): boolean =>
  fits(text, 255) && /^[^A-Z \t\n<>]+$/.test(text);

export function isKeyName(text: string): boolean {
  const parts = text.split("/");
  return (
    fits(text, 2048) &&
    parts.length <= 9 &&
    parts.every((part) => /^[^.]/.test(part) && fits(part, 240))
  );
}
