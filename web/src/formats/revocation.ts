import { sha256 } from "@noble/hashes/sha2.js";
import { EMPTY, Reader } from "../bytes.js";
import { wellFormed } from "../errors.js";
import { LONGEST_SIGNATURE } from "../schemes/names.js";
import { readPayloads, type Source } from "./blocks.js";
import { parsePublicKey, type PublicKey } from "./public-key.js";
import { LONGEST_COMMENT, statement } from "./signature.js";

/** A revocation that has been parsed, and so far proves nothing. */
export interface Revocation {
  /** The fingerprint of the revoked key. */
  readonly revoked: string;
  readonly cutoff: bigint;
  readonly successor?: string;
  readonly signer: PublicKey;
  readonly period: bigint;
  readonly message: Uint8Array;
  readonly raw: Uint8Array;
}

export function parseRevocation(payload: Uint8Array): Revocation {
  return Reader.whole(payload, (reader) => {
    const [terms, data] = reader.spanned(() => ({
      revoked: reader.fingerprint(),
      cutoff: reader.u64(),
      successor: reader.optional((inner) => inner.fingerprint()),
    }));
    const comment = reader.field("the comment", LONGEST_COMMENT);
    const signer = parsePublicKey(reader.field());
    const period = reader.u64();
    const raw = reader.field("the raw signature", LONGEST_SIGNATURE);
    const claims = { fingerprint: signer.fingerprint, period, namespace: EMPTY, comment };
    return {
      ...terms,
      signer,
      period,
      message: statement("revocation", claims, sha256(data)),
      raw,
    };
  });
}

/** Reads a file of one or more revocations. */
export const readRevocations = (source: Source): Revocation[] =>
  readPayloads(source, "revocation").map(parseRevocation);

export const isByRecoveryKey = ({ signer, revoked }: Revocation): boolean =>
  signer.fingerprint !== revoked;

/** Throws unless the revocation, which is about `key`, is valid. */
export function checkRevocation(revocation: Revocation, key: PublicKey): void {
  const { signer, cutoff, period, successor, message, raw } = revocation;
  if (isByRecoveryKey(revocation)) {
    wellFormed(
      signer.fingerprint === key.recovery,
      "the revocation is signed by neither the key nor its recovery key",
    );
  } else {
    wellFormed(
      cutoff >= period && successor === undefined,
      "only a recovery key may revoke the past or name a successor",
    );
  }
  wellFormed(signer.checkRaw(message, period, raw), "the revocation's signature does not verify");
}
