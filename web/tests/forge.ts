// A small signer, which makes genuine signatures on things that the C++ command refuses to write.
import { ed25519 } from "@noble/curves/ed25519.js";
import { blake2b } from "@noble/hashes/blake2.js";
import { sha256 } from "@noble/hashes/sha2.js";
import { concat, EMPTY, field, hex, tagged, u32, u64, u8, utf8 } from "../src/bytes.js";

export function armored(kind: string, payload: Uint8Array): string {
  const label = `FSIG ${kind} V1`;
  const checksum = blake2b(concat(field(label), payload), { dkLen: 16 });
  const body = Buffer.from(concat(payload, checksum))
    .toString("base64")
    .replace(/.{1,64}/g, "$&\n");
  return `-----BEGIN ${label}-----\n${body}-----END ${label}-----\n`;
}

export const payloadOf = (block: string): Uint8Array =>
  Buffer.from(block.replace(/-----.*/g, ""), "base64").subarray(0, -16);

export const keyPayload = (
  name: string,
  domain: Uint8Array,
  raw: Uint8Array,
  schedule = EMPTY,
  recovery = EMPTY,
): Uint8Array => concat(...[name, domain, raw, schedule, recovery].map(field));

export const KEEPER = sha256(utf8("fsig keeper v1"));

type Text = Uint8Array | string;

/** A key of kes-compact(3), with the same Ed25519 key at every leaf. */
export class Key {
  readonly payload: Uint8Array;
  readonly fingerprint: Uint8Array;
  readonly text: string;
  readonly #seed: Uint8Array;
  readonly #values: Uint8Array[];

  constructor(
    readonly name: string,
    options: { schedule?: [bigint, bigint]; recovery?: Uint8Array } = {},
  ) {
    this.#seed = sha256(utf8(name));
    this.#values = [ed25519.getPublicKey(this.#seed)];
    for (const h of [0, 1, 2])
      this.#values.push(blake2b(concat(this.#values[h], this.#values[h]), { dkLen: 32 }));
    const schedule = concat(...(options.schedule ?? []).map(u64));
    this.payload = keyPayload("kes-compact(3)", EMPTY, this.#values[3], schedule, options.recovery);
    this.fingerprint = tagged("fsig public key v1", field(this.payload));
    this.text = armored("PUBLIC KEY", this.payload);
  }

  statement(
    subject: string,
    period: bigint,
    data: Uint8Array,
    namespace: Text = "",
    comment: Text = "",
  ): Uint8Array {
    const tag = field(`fsig ${subject} statement v1`);
    return concat(
      tag,
      this.fingerprint,
      u64(period),
      field(namespace),
      field(comment),
      sha256(data),
    );
  }

  raw(message: Uint8Array): Uint8Array {
    return field(
      concat(ed25519.sign(message, this.#seed), this.#values[0], ...this.#values.slice(0, 3)),
    );
  }

  sign(data: Uint8Array, period: bigint, namespace: Text = "", comment: Text = ""): string {
    const claims = [
      this.fingerprint,
      field("kes-compact(3)"),
      u64(period),
      field(namespace),
      field(comment),
    ];
    return armored(
      "SIGNATURE",
      concat(...claims, this.raw(this.statement("file", period, data, namespace, comment))),
    );
  }

  revoke(key: Key, cutoff: bigint, period = 0n, successor?: Key): string {
    const terms = concat(key.fingerprint, u64(cutoff), field(successor?.fingerprint ?? EMPTY));
    const raw = this.raw(this.statement("revocation", period, terms));
    return armored("REVOCATION", concat(terms, field(""), field(this.payload), u64(period), raw));
  }
}

const sorted = <T>(items: T[], by: (item: T) => Uint8Array): T[] =>
  [...items].sort((a, b) => Buffer.compare(by(a), by(b)));

const list = (items: Uint8Array[]): Uint8Array => concat(u32(items.length), ...items);

export interface Member {
  key: Key;
  name?: Text;
  member?: Text;
  namespaces?: Text[];
  emails?: Text[];
  before?: bigint;
  vouched?: Uint8Array[];
  distrustsRecovery?: boolean;
}

export function keyringContents(members: Member[], revocations: string[] = []): Uint8Array {
  const keys = sorted(members, ({ key }) => key.fingerprint).map((member) =>
    concat(
      ...[
        member.name ?? member.key.name,
        member.key.payload,
        member.member ?? member.name ?? member.key.name,
      ].map(field),
      list((member.namespaces ?? []).map(field)),
      list((member.emails ?? []).map(field)),
      member.before === undefined ? u8(0) : concat(u8(1), u64(member.before)),
      list(member.vouched ?? []),
      u8(member.distrustsRecovery ? 0 : 1),
    ),
  );
  return concat(list(keys), list(sorted(revocations.map(payloadOf), (bytes) => bytes).map(field)));
}

export interface Version {
  keepers: Key[];
  contents: Uint8Array;
  threshold?: number;
  date?: bigint;
  expiry?: bigint;
  /** Makes this last version a draft with one signature. */
  isDraft?: boolean;
}

export function signedKeyring(...versions: Version[]): { text: string; pin: string } {
  const hashes: Uint8Array[] = [];
  const inOrder = (version: Version): Key[] => sorted(version.keepers, (key) => key.fingerprint);
  const encode = (version: Version): Uint8Array =>
    concat(u8(version.keepers.length), ...inOrder(version).map((key) => field(key.payload)));
  const headers = versions.map((version, i) => {
    const { contents, threshold = 1, date = 1_700_000_000n, expiry = 0n, isDraft } = version;
    const [number, previous] = [BigInt(i + 1), versions[Math.max(0, i - 1)]];
    const link = hashes.at(-1) ?? new Uint8Array(32);
    const terms = concat(
      u64(number),
      link,
      sha256(contents),
      u64(date),
      u64(expiry),
      u8(threshold),
    );
    const header = concat(field("fsig keyring header v1"), terms, sha256(encode(version)));
    hashes.push(sha256(header));
    const signatures = inOrder(previous)
      .slice(0, isDraft ? 1 : (previous.threshold ?? 1))
      .map((key, place) => concat(u8(place), key.raw(key.statement("keyring", number, header))));
    const keepers = i > 0 && previous.keepers === version.keepers ? u8(0) : encode(version);
    return concat(terms, keepers, u8(signatures.length), ...signatures);
  });
  const n = versions.filter(({ isDraft }) => !isDraft).length;
  const contents = n ? field(versions[n - 1].contents) : EMPTY;
  const draft =
    n < versions.length ? concat(u8(1), headers[n], field(versions[n].contents)) : u8(0);
  return {
    text: armored("KEYRING", concat(list(headers.slice(0, n)), contents, draft)),
    pin: hex(hashes[0]),
  };
}
