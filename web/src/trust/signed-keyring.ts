// The chain of headers that leads from a keyring's pin to its newest version.
import { sha256 } from "@noble/hashes/sha2.js";
import { EMPTY, equal, hex, Reader, tagged } from "../bytes.js";
import { FsigError, KeyringRefused, wellFormed } from "../errors.js";
import { readPayload, type Source } from "../formats/blocks.js";
import { fingerprintOf, parsePublicKey, type PublicKey } from "../formats/public-key.js";
import { statement } from "../formats/signature.js";
import { LONGEST_SIGNATURE } from "../schemes/names.js";
import { LAST_TIME, LONGEST_DURATION } from "../time.js";
import { checkRising, parseContents } from "./keyring-contents.js";
import { type Keyring, type KeyringVersion, MOST_ITEMS, MOST_KEEPERS } from "./keyring.js";

interface Keepers {
  /** Each parses its key when first called, since a key can be slow to parse. */
  readonly keys: readonly (() => PublicKey)[];
  readonly hash: Uint8Array;
}

interface Header {
  readonly number: bigint;
  readonly hash: Uint8Array;
  readonly contentsHash: Uint8Array;
  readonly date: bigint;
  readonly expiry: bigint;
  readonly threshold: number;
  readonly keepers: Keepers;
  readonly signatures: readonly { readonly keeper: () => PublicKey; readonly raw: Uint8Array }[];
}

function parsedOnDemand(payload: Uint8Array): () => PublicKey {
  let key: PublicKey | undefined;
  return () => (key ??= parsePublicKey(payload));
}

const keysOf = ({ keepers }: Header): PublicKey[] => keepers.keys.map((key) => key());

function parseKeepers(reader: Reader, previous?: Keepers): Keepers {
  const [payloads, encoding] = reader.spanned(() => {
    const length = reader.uint(1);
    wellFormed(length <= MOST_KEEPERS, "the keyring has over 16 keepers");
    return Array.from({ length }, () => reader.field());
  });
  if (!payloads.length && previous) return previous;
  const hash = sha256(encoding);
  wellFormed(!previous || !equal(hash, previous.hash), "unchanged keepers are written in full");

  checkRising(payloads.map(fingerprintOf));
  return { keys: payloads.map(parsedOnDemand), hash };
}

function parseHeader(reader: Reader, previous: Header | undefined, isDraft: boolean): Header {
  const [terms, encoding] = reader.spanned(() => ({
    number: reader.u64(),
    previousHash: reader.take(32),
    contentsHash: reader.take(32),
    date: reader.u64(),
    expiry: reader.u64(),
    threshold: reader.uint(1),
  }));
  const { number, previousHash, date, expiry, threshold } = terms;
  wellFormed(
    number === (previous?.number ?? 0n) + 1n &&
      equal(previousHash, previous?.hash ?? new Uint8Array(32)),
    "a version of the keyring does not follow the one before it",
  );
  wellFormed(number <= MOST_ITEMS, "the keyring has over 10,000 versions");
  wellFormed(
    date <= LAST_TIME &&
      (expiry === 0n ||
        (expiry > date && expiry <= LAST_TIME && expiry - date <= LONGEST_DURATION)),
    "the keyring's date or expiry is out of range",
  );
  const keepers = parseKeepers(reader, previous?.keepers);
  wellFormed(
    threshold >= 1 && threshold <= keepers.keys.length,
    "the keyring's threshold is out of range",
  );

  const signers = previous ?? { keepers, threshold };
  const length = reader.uint(1);
  wellFormed(
    isDraft ? length >= 1 && length < signers.threshold : length === signers.threshold,
    "a version of the keyring has the wrong number of signatures",
  );
  const signatures = Array.from({ length }, () => {
    const place = reader.uint(1);
    const keeper = signers.keepers.keys.at(place);
    wellFormed(keeper !== undefined, "the keyring has a signature by no keeper");
    return { place, keeper, raw: reader.field("a raw signature", LONGEST_SIGNATURE) };
  });
  checkRising(signatures.map(({ place }) => place));
  const hash = tagged("fsig keyring header v1", encoding, keepers.hash);
  return { ...terms, hash, keepers, signatures };
}

function takeContents(reader: Reader, header: Header): Uint8Array {
  const contents = reader.field();
  wellFormed(
    equal(sha256(contents), header.contentsHash),
    "the keyring's contents have been changed",
  );
  return contents;
}

/** Checks the layout and the hashes, but no signature and no keeper's key. */
function parseChain(source: Source): { headers: Header[]; contents: Uint8Array; draft?: Header } {
  const chain = Reader.whole(readPayload(source, "keyring"), (reader) => {
    const headers: Header[] = [];
    for (let left = reader.uint(4); left > 0; left--)
      headers.push(parseHeader(reader, headers.at(-1), false));
    const newest = headers.at(-1);
    const contents = newest ? takeContents(reader, newest) : EMPTY;
    const draft = reader.flag() ? parseHeader(reader, newest, true) : undefined;
    if (draft) takeContents(reader, draft);
    return { headers, contents, draft };
  });
  wellFormed(chain.headers.length > 0 || chain.draft !== undefined, "the keyring has no version");
  if (!chain.headers.length)
    throw new KeyringRefused("it is only a draft, which too few keepers have signed");
  return chain;
}

function versionOf(headers: readonly Header[]): KeyringVersion {
  const { hash, date, expiry } = headers[headers.length - 1];
  const pin = hex(headers[0].hash);
  return { pin, version: headers.length, hash: hex(hash), date, expires: expiry || undefined };
}

/**
 * The pin that a file claims, to show to someone who will compare it with one from a trusted place.
 * Anyone can make a keyring, so passing this to `readSignedKeyring` unchecked proves nothing.
 */
export const untrustedClaimedPin = (source: Source): string =>
  versionOf(parseChain(source).headers).pin;

/** Gives a pin in its one written form. */
export function parsePin(text: string): string {
  if (!/^[\da-f]{64}$/i.test(text)) throw new FsigError("a pin has 64 hexadecimal digits");
  return text.toLowerCase();
}

/** Throws unless the keyring has this pin, is genuine, and includes any version already `seen`. */
export function readSignedKeyring(
  source: Source,
  pin: string,
  seen?: Pick<KeyringVersion, "version" | "hash">,
): Keyring & { readonly signed: KeyringVersion } {
  const { headers, contents, draft } = parseChain(source);
  const signed = versionOf(headers);
  if (signed.pin !== parsePin(pin))
    throw new KeyringRefused("it is another keyring than the one with this pin");
  // In this order, a key is parsed only after the pin or a checked signature has vouched for it.
  for (const header of draft ? [...headers, draft] : headers) {
    const { number, hash, signatures } = header;
    for (const { keeper, raw } of signatures) {
      const claims = {
        fingerprint: keeper().fingerprint,
        period: number,
        namespace: EMPTY,
        comment: EMPTY,
      };
      if (!keeper().checkRaw(statement("keyring", claims, hash), number, raw)) {
        throw new KeyringRefused(`a signature on version ${number} of the keyring does not verify`);
      }
    }
    // A malformed keeper is an error even if it has signed nothing.
    keysOf(header);
  }
  if (seen && seen.version > signed.version) {
    throw new KeyringRefused(
      `it is version ${signed.version} of the keyring, and version ${seen.version} has been seen here, ` +
        "so it may lack a cutoff; get the newest version",
    );
  }
  if (seen && hex(headers[seen.version - 1].hash) !== seen.hash) {
    throw new KeyringRefused(
      `it has forked, since another version ${seen.version} has been seen here`,
    );
  }
  const keys = parseContents(contents, keysOf(headers[headers.length - 1]));
  return { keys, signed, keepers: [...new Set(headers.flatMap(keysOf))] };
}
