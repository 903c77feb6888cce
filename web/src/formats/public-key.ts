import { field, hex, lossyText, Reader, tagged } from "../bytes.js";
import { wellFormed } from "../errors.js";
import { parseDomain } from "../schemes/domain.js";
import { LONGEST_NAME, parseScheme } from "../schemes/names.js";
import { type Check, loadKey } from "../schemes/scheme.js";
import { LAST_TIME, LONGEST_DURATION } from "../time.js";
import { readPayloads, type Source } from "./blocks.js";

/** A clock-bound key's period p begins at start + p·length, in Unix seconds. */
export interface Schedule {
  readonly start: bigint;
  readonly length: bigint;
}

export interface PublicKey {
  readonly fingerprint: string;
  readonly scheme: string;
  readonly periods: bigint;
  readonly singleSign: boolean;
  /** Why the key is too small for real use, if it is. */
  readonly weakness?: string;
  readonly schedule?: Schedule;
  /** The fingerprint of the key that may revoke this one from any period. */
  readonly recovery?: string;
  /** Checks only the mathematics. Whether to trust a signature is for a Verifier to say. */
  readonly checkRaw: Check;
}

function parseSchedule(reader: Reader): Schedule {
  const [start, length] = [reader.u64(), reader.u64()];
  wellFormed(
    start <= LAST_TIME && length >= 1n && length <= LONGEST_DURATION,
    "the key's schedule is out of range",
  );
  return { start, length };
}

export const fingerprintOf = (payload: Uint8Array): string =>
  hex(tagged("fsig public key v1", field(payload)));

export function parsePublicKey(payload: Uint8Array): PublicKey {
  return Reader.whole(payload, (reader) => {
    const name = lossyText(reader.field("the scheme's name", LONGEST_NAME));
    const domain = reader.field();
    const scheme = parseScheme(name, domain.length ? parseDomain(domain) : undefined);
    const checkRaw = loadKey(scheme, reader.field());
    const schedule = reader.optional(parseSchedule);
    const recovery = reader.optional((inner) => inner.fingerprint());
    const { periods, singleSign, weakness } = scheme;
    wellFormed(!(schedule && singleSign), "a single-sign key cannot be bound to the clock");
    const fingerprint = fingerprintOf(payload);
    return {
      fingerprint,
      scheme: name,
      periods,
      singleSign,
      weakness,
      schedule,
      recovery,
      checkRaw,
    };
  });
}

/** Reads a file of one or more public keys. */
export const readPublicKeys = (source: Source): PublicKey[] =>
  readPayloads(source, "public-key").map(parsePublicKey);
