// Decides whether to trust a signature.
import { sha256 } from "@noble/hashes/sha2.js";
import { equal, hex, lossyText, utf8 } from "../bytes.js";
import { about, FsigError, wellFormed } from "../errors.js";
import { type HashList, parseHashList } from "../formats/hash-list.js";
import type { PublicKey } from "../formats/public-key.js";
import { checkRevocation, isByRecoveryKey, type Revocation } from "../formats/revocation.js";
import { type Signature, statement } from "../formats/signature.js";
import {
  type Cutoff,
  cutoffPeriod,
  type Keyring,
  type KeyringVersion,
  type TrustedKey,
  unrestricted,
} from "./keyring.js";
import { type GenuineReport, type Report, VerificationError } from "./report.js";

export interface VerifierOptions {
  /** The namespace that the signer gave. The default is none. */
  readonly namespace?: string;
  /** A cutoff for every key. */
  readonly before?: Cutoff;
  /** Each must be valid, and be about one of the keys. */
  readonly revocations?: readonly Revocation[];
  /** Trust only the keyring's key or member with this name. */
  readonly signer?: string;
  readonly allowWeak?: boolean;
  readonly allowStale?: boolean;
  /** Gives the time in milliseconds. The default is `Date.now`. */
  readonly clock?: () => number;
}

/** The signed bytes, or their SHA-256. */
export type Data = Uint8Array | { readonly sha256: Uint8Array };

/** A key is too small for real use, and `allowWeak` was not given. */
export class WeakKey extends FsigError {
  override name = "WeakKey";
}

interface Signer extends TrustedKey {
  /** The earliest of the key's cutoffs. */
  readonly cutoff?: bigint;
  /** The earliest of those that a vouched signature is not excused from. */
  readonly firmCutoff?: bigint;
}

/** A period may begin this many seconds ahead of the verifier's clock. */
const CLOCK_SKEW = 300n;

const reaches = (period: bigint, cutoff?: bigint): boolean =>
  cutoff !== undefined && period >= cutoff;

const earliest = (cutoffs: (bigint | undefined)[]): bigint | undefined =>
  cutoffs.reduce(
    (least, next) => (next === undefined || reaches(next, least) ? least : next),
    undefined,
  );

function withCutoffs(entry: TrustedKey, given: readonly Revocation[], before?: Cutoff): Signer {
  const keyrings = earliest([entry.before, ...entry.revocations.map(({ cutoff }) => cutoff)]);
  // Keepers who vouched did not know of a revocation that is earlier than their own cutoff.
  const news = given.map(({ cutoff }) => cutoff).filter((cutoff) => !reaches(cutoff, keyrings));
  // A key that may sign nothing, such as a keeper's, needs no cutoff and may have no schedule.
  const firmCutoff = earliest([
    before === undefined || entry.namespaces?.length === 0
      ? undefined
      : cutoffPeriod(before, entry.key),
    ...news,
  ]);
  return { ...entry, cutoff: earliest([keyrings, firmCutoff]), firmCutoff };
}

function digestOf(data: Data): Uint8Array {
  if (data instanceof Uint8Array) return sha256(data);
  if (data.sha256 instanceof Uint8Array && data.sha256.length === 32) return data.sha256;
  throw new TypeError("the data must be a Uint8Array, or an object with its 32-byte sha256");
}

export class Verifier {
  /** The given revocations that have no effect, since the policy distrusts their recovery key. */
  readonly ignoredRevocations: Revocation[] = [];
  readonly #signers = new Map<string, Signer>();
  /** For each successor's fingerprint, that of the key that it replaces. */
  readonly #predecessors = new Map<string, string>();
  readonly #keyring?: KeyringVersion;
  readonly #options: VerifierOptions;

  /** Throws if a key is weak, a revocation is invalid, or an option does not fit the keys. */
  constructor(trusted: readonly PublicKey[] | Keyring, options: VerifierOptions = {}) {
    const keyring: Keyring = "length" in trusted ? { keys: trusted.map(unrestricted) } : trusted;
    const { signer, before, revocations = [], allowWeak } = options;
    this.#keyring = keyring.signed;
    this.#options = { ...options };

    const checkStrength = ({ weakness }: PublicKey): void => {
      if (weakness && !allowWeak) throw new WeakKey(`the key is weak: ${weakness}`);
    };
    for (const keeper of keyring.keepers ?? []) about("a keeper", () => checkStrength(keeper));
    for (const { revoked } of revocations) {
      const isKnown = keyring.keys.some(({ key }) => key.fingerprint === revoked);
      wellFormed(isKnown, `a revocation is about another key, ${revoked}, which is not trusted`);
    }

    for (const entry of keyring.keys) {
      const { key, name, member, trustRecovery } = entry;
      about(name ?? `key ${key.fingerprint}`, () => {
        const own = revocations.filter(({ revoked }) => revoked === key.fingerprint);
        for (const revocation of own) checkRevocation(revocation, key);
        if (signer !== undefined && signer !== name && signer !== member) return;
        checkStrength(key);
        const given = own.filter((revocation) => trustRecovery || !isByRecoveryKey(revocation));
        for (const revocation of own)
          if (!given.includes(revocation)) this.ignoredRevocations.push(revocation);
        this.#signers.set(key.fingerprint, withCutoffs(entry, given, before));
        for (const { successor, signer: revoker } of [...entry.revocations, ...given]) {
          about("a revocation's signer", () => checkStrength(revoker));
          if (successor) this.#predecessors.set(successor, key.fingerprint);
        }
      });
    }
    if (this.#signers.size === 0) {
      throw new FsigError(
        signer === undefined ? "no key is trusted" : `the keyring has no key named '${signer}'`,
      );
    }
  }

  /** Returns the period, and throws a VerificationError unless the signature is to be trusted. */
  verify(signature: Signature, data: Data): bigint {
    const report = this.judge(signature, data);
    if (report.verdict !== "good") throw new VerificationError(report);
    return report.period;
  }

  /** Verifies a list of hashes as `verify` does, and only then parses it. */
  verifyList(signature: Signature, list: Uint8Array): HashList {
    this.verify(signature, list);
    return parseHashList(list);
  }

  /** Gives a verdict instead of throwing. The caller must check that it is `good`. */
  judge(signature: Signature, data: Data): Report {
    const { fingerprint, period } = signature;
    const keyring = this.#keyring;
    const message = statement("file", signature, digestOf(data));
    const signer = this.#signers.get(fingerprint);
    if (!signer) {
      const successorOf = this.#predecessors.get(fingerprint);
      return { verdict: "other-key", claimedFingerprint: fingerprint, successorOf, keyring };
    }
    const { scheme, schedule, checkRaw } = signer.key;
    if (signature.scheme !== scheme || !checkRaw(message, period, signature.raw)) {
      return { verdict: "invalid", keyring };
    }
    const times = schedule && {
      schedule,
      start: schedule.start + period * schedule.length,
      end: schedule.start + (period + 1n) * schedule.length,
    };
    const vouch = hex(sha256(message));
    const verdict = this.#verdictOnGenuine(signer, signature, vouch, times?.start);
    return {
      verdict,
      fingerprint,
      signer: signer.name,
      period,
      times,
      cutoff: signer.cutoff,
      vouch: verdict === "after-cutoff" && signer.name !== undefined ? vouch : undefined,
      namespace: lossyText(signature.namespace),
      comment: lossyText(signature.comment),
      keyring,
    };
  }

  #verdictOnGenuine(
    signer: Signer,
    signature: Signature,
    vouch: string,
    start?: bigint,
  ): GenuineReport["verdict"] {
    const { namespace = "", allowStale, clock = Date.now } = this.#options;
    const now = BigInt(Math.floor(clock() / 1000));
    const cutoff = signer.vouched.includes(vouch) ? signer.firmCutoff : signer.cutoff;
    if (!equal(signature.namespace, utf8(namespace))) return "other-namespace";
    if (signer.namespaces && !signer.namespaces.includes(namespace)) return "not-allowed";
    if (reaches(signature.period, cutoff)) return "after-cutoff";
    if (start !== undefined && start > now + CLOCK_SKEW) return "from-future";
    if (!allowStale && reaches(now, this.#keyring?.expires)) return "stale-keyring";
    return "good";
  }
}
