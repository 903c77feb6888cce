import { hexToBytes } from "@noble/hashes/utils.js";
import { concat, field, lossyText, Reader, u64 } from "../bytes.js";
import { LONGEST_NAME, LONGEST_SIGNATURE } from "../schemes/names.js";
import { readPayload, type Source } from "./blocks.js";

const LONGEST_NAMESPACE = 255;
export const LONGEST_COMMENT = 4096;

/** What a signer states beside the data. */
export interface Claims {
  readonly fingerprint: string;
  readonly period: bigint;
  readonly namespace: Uint8Array;
  readonly comment: Uint8Array;
}

/** A signature that has been parsed, and so far proves nothing. */
export interface Signature extends Claims {
  readonly scheme: string;
  readonly raw: Uint8Array;
}

/** The message that a raw scheme signs. `digest` is the data's SHA-256. */
export function statement(
  subject: "file" | "revocation" | "keyring",
  { fingerprint, period, namespace, comment }: Claims,
  digest: Uint8Array,
): Uint8Array {
  const tag = field(`fsig ${subject} statement v1`);
  return concat(
    tag,
    hexToBytes(fingerprint),
    u64(period),
    field(namespace),
    field(comment),
    digest,
  );
}

export const readSignature = (source: Source): Signature =>
  Reader.whole(readPayload(source, "signature"), (reader) => ({
    fingerprint: reader.fingerprint(),
    scheme: lossyText(reader.field("the scheme's name", LONGEST_NAME)),
    period: reader.u64(),
    namespace: reader.field("the namespace", LONGEST_NAMESPACE),
    comment: reader.field("the comment", LONGEST_COMMENT),
    raw: reader.field("the raw signature", LONGEST_SIGNATURE),
  }));
