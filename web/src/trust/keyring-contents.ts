// The contents of one version of a signed keyring.
import { equal, hex, lossyText, Reader, utf8 } from "../bytes.js";
import { wellFormed } from "../errors.js";
import { parsePublicKey, type PublicKey } from "../formats/public-key.js";
import {
  checkRevocation,
  isByRecoveryKey,
  parseRevocation,
  type Revocation,
} from "../formats/revocation.js";
import {
  checkKeeper,
  isAddress,
  isKeyName,
  isMember,
  isNamespace,
  MOST_ITEMS,
  type TrustedKey,
} from "./keyring.js";

export function checkRising(values: readonly string[] | readonly number[]): void {
  wellFormed(
    values.every((value, i) => i === 0 || values[i - 1] < value),
    "a list in the keyring is out of order, or has a repeat",
  );
}

/** Reads a counted list, which must rise by the hexadecimal text that `order` gives. */
function list<T>(reader: Reader, parse: () => T, order: (item: T) => string): T[] {
  const length = reader.uint(4);
  wellFormed(length <= MOST_ITEMS, "a list in the keyring has over 10,000 items");
  const items = Array.from({ length }, parse);
  checkRising(items.map(order));
  return items;
}

function parseKey(reader: Reader): TrustedKey & { revocations: Revocation[] } {
  const text = (what: string, isAllowed: (text: string) => boolean): string => {
    const bytes = reader.field();
    const value = lossyText(bytes);
    wellFormed(
      equal(utf8(value), bytes) && isAllowed(value),
      `the keyring has a malformed ${what}`,
    );
    return value;
  };
  const byBytes = (value: string): string => hex(utf8(value));
  const name = text("name", isKeyName);
  const key = parsePublicKey(reader.field());
  const member = text("member", isMember);
  const namespaces = list(reader, () => text("namespace", isNamespace), byBytes);
  // Addresses restrict only commits and tags, which this package does not verify.
  list(reader, () => text("address", isAddress), byBytes);
  const before = reader.flag() ? reader.u64() : undefined;
  const vouched = list(reader, () => reader.fingerprint(), String);
  return {
    key,
    name,
    member,
    namespaces,
    before,
    vouched,
    trustRecovery: reader.flag(),
    revocations: [],
  };
}

export function parseContents(contents: Uint8Array, keepers: readonly PublicKey[]): TrustedKey[] {
  return Reader.whole(contents, (reader) => {
    const keys = list(
      reader,
      () => parseKey(reader),
      ({ key }) => key.fingerprint,
    );
    wellFormed(
      new Set(keys.map(({ name }) => name)).size === keys.length,
      "two keys have one name",
    );
    const byFingerprint = new Map(keys.map((entry) => [entry.key.fingerprint, entry]));
    for (const { fingerprint } of keepers) checkKeeper(byFingerprint.get(fingerprint));
    for (const revocation of list(reader, () => reader.field(), hex).map(parseRevocation)) {
      const entry = byFingerprint.get(revocation.revoked);
      wellFormed(entry !== undefined, "the keyring has a revocation of a key that it lacks");
      wellFormed(
        entry.trustRecovery || !isByRecoveryKey(revocation),
        "the keyring has a revocation by a recovery key that it distrusts",
      );
      checkRevocation(revocation, entry.key);
      entry.revocations.push(revocation);
    }
    return keys;
  });
}
