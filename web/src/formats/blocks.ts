// Finds the blocks in a file, however it was saved or pasted.
import { blake2b } from "@noble/hashes/blake2.js";
import { base64 } from "@scure/base";
import { concat, equal, field, MiB, utf8 } from "../bytes.js";
import { FormatError, wellFormed } from "../errors.js";

const KINDS = [
  "parameters",
  "setup-proof",
  "public-key",
  "secret-key",
  "signature",
  "revocation",
  "log-checkpoint",
  "log-excerpt",
  "keyring",
] as const;

export type Kind = (typeof KINDS)[number];

/** A file's bytes, or pasted text. */
export type Source = Uint8Array | string;

export interface Block {
  readonly kind: Kind;
  readonly payload: Uint8Array;
}

export const LARGEST_FILE = 4 * MiB;
export const LARGEST_KEYRING = 16 * MiB;

const words = (kind: Kind): string => kind.replace("-", " ");

/** Spaces are gone by the time that these are matched, but a line may be wrapped anywhere. */
const wrapped = (text: string): string => text.replace(/./g, "$&\\n?");
const DASHES = wrapped("-----");
const EDGE = `(${wrapped("BEGIN")}|${wrapped("END")})${wrapped("FSIG")}`;
const EDGE_AS_WORDS = new RegExp(`(?<![A-Z])${EDGE}`, "g");
const MARKER = new RegExp(`${DASHES}${EDGE}([A-Z\\n]{1,40}V[\\d\\n]{1,9})${wrapped("----")}-`, "g");

/** The labels of fsig's, PEM's and Cardano's secret keys. */
export const SECRET_LABEL = /FSIG\s*SECRET\s*KEY|PRIVATE\s*KEY-----|SigningKey_/;

/** Decodes UTF-16 that has a byte order mark, and otherwise UTF-8. */
export function decoderFor(bytes: Uint8Array): InstanceType<typeof TextDecoder> {
  const mark = bytes[0] * 256 + bytes[1];
  return new TextDecoder(mark === 0xfeff ? "utf-16be" : mark === 0xfffe ? "utf-16le" : "utf-8");
}

const bytesOf = (source: Source): Uint8Array =>
  typeof source === "string" ? utf8(source) : source;

/** Leaves no spaces and no blank lines, and makes each line end an LF. */
const squeezed = (text: string): string =>
  text.replace(/[ \t\u00a0\ufeff]+/g, "").replace(/[\r\n]+/g, "\n");

/** Undoes an email's `>` and, except in a comment, an env file's `\n`. */
const unquoted = (text: string): string =>
  text
    .replace(/(?<![^\n])(#[^\n]*)|\\[rn]/g, (_, comment?: string) => comment ?? "\n")
    .replace(/\n[>\n]+/g, "\n");

/**
 * Counts BEGIN and END lines, even if they are damaged or in another encoding than the file's.
 * Without its zero bytes, ASCII is the same in UTF-16 as in UTF-8.
 */
function edgesIn(bytes: Uint8Array): number {
  const ascii = new TextDecoder()
    .decode(bytes)
    .replace(/[^!-~\r\n]+/g, "")
    .replace(/[\r\n>]+/g, "\n");
  return ascii.match(EDGE_AS_WORDS)?.length ?? 0;
}

function labelOf(marker: RegExpMatchArray): { begins: boolean; kind?: Kind; version: string } {
  const [, name, version] = /^(.*)V(.*)$/.exec(marker[2].replaceAll("\n", "")) ?? [];
  const kind = KINDS.find((known) => known.replace("-", "").toUpperCase() === name);
  return { begins: marker[1].startsWith("B"), kind, version };
}

/**
 * The kinds of the blocks that begin in `head`, which may be just a file's first bytes. Nothing is
 * checked, so the blocks may be damaged. Another program's secret key also counts as `secret-key`.
 * A binary file has none, even if it is an archive of fsig files.
 */
export function kindsIn(head: Source): Kind[] {
  const bytes = bytesOf(head).subarray(0, LARGEST_FILE);
  const text = unquoted(squeezed(decoderFor(bytes).decode(bytes)));
  if (text.includes("\0")) return [];
  const labels = Array.from(text.matchAll(MARKER), labelOf);
  const kinds = labels.flatMap(({ begins, kind }) => (begins && kind ? [kind] : []));
  return !kinds.length && SECRET_LABEL.test(text) ? ["secret-key"] : kinds;
}

/** Says whether a file of any size has even a part of a block. */
export function hasPartOfBlock(bytes: Uint8Array): boolean {
  for (let at = 0; at < bytes.length; at += MiB) {
    // The pieces overlap, so that no line is missed at a seam.
    if (edgesIn(bytes.subarray(at, at + MiB + 4096)) > 0) return true;
  }
  return false;
}

function checkedPayload(kind: Kind, body: string): Uint8Array {
  let bytes: Uint8Array;
  try {
    bytes = base64.decode(body.replaceAll("\n", ""));
  } catch {
    throw new FormatError(`the ${words(kind)} is damaged: its base64 is wrong`);
  }
  const payload = bytes.subarray(0, -16);
  const label = field(`FSIG ${words(kind).toUpperCase()} V1`);
  wellFormed(
    equal(blake2b(concat(label, payload), { dkLen: 16 }), bytes.subarray(-16)),
    `the ${words(kind)} is damaged: its checksum is wrong`,
  );
  return payload;
}

/** Every block in the file. A secret key is refused before it is decoded. */
export function readBlocks(source: Source, limit = LARGEST_FILE): Block[] {
  const bytes = bytesOf(source);
  wellFormed(bytes.length <= limit, `it is larger than the limit of ${limit / MiB} MiB`);
  const quoted = squeezed(decoderFor(bytes).decode(bytes));
  const text = unquoted(quoted);
  const markers = [...text.matchAll(MARKER)];
  const labels = markers.map(labelOf);
  wellFormed(
    markers.length ? labels.every(({ kind }) => kind !== "secret-key") : !SECRET_LABEL.test(text),
    "this is a secret key, which a verifier never needs",
  );

  const stray = "it has a stray or damaged BEGIN or END line";
  const blocks: Block[] = [];
  const around: string[] = [];
  let offset = 0;
  for (let i = 0; i < markers.length; i += 2) {
    wellFormed(i + 1 < markers.length && labels[i].begins && !labels[i + 1].begins, stray);
    const [begin, end, { kind, version }] = [markers[i], markers[i + 1], labels[i]];
    wellFormed(kind === labels[i + 1].kind && version === labels[i + 1].version, stray);
    wellFormed(kind !== undefined, "it has a block of an unknown kind");
    wellFormed(version === "1", `the ${words(kind)} has version ${version}, and only 1 is known`);
    const before = text.slice(offset, begin.index);
    wellFormed(
      before[before.lastIndexOf("\n") + 1] !== "#",
      "it has a block that is commented out",
    );
    around.push(before);
    blocks.push({
      kind,
      payload: checkedPayload(kind, text.slice(begin.index + begin[0].length, end.index)),
    });
    offset = end.index + end[0].length;
  }
  const rest = [...around, text.slice(offset)].join("\n");
  wellFormed(edgesIn(utf8(rest)) === 0, stray);
  wellFormed(
    !text.includes("\0") && edgesIn(bytes) <= edgesIn(utf8(quoted)),
    "it is not text, or mixes UTF-8 and UTF-16",
  );
  wellFormed(
    blocks.length < 2 || !(/^[^#\n]/m.test(rest) || /^>/m.test(quoted)),
    "a file of several blocks may hold nothing else but blank lines and # comments",
  );
  return blocks;
}

/** The payloads of a file that has one or more blocks, all of this kind. */
export function readPayloads(source: Source, kind: Kind): Uint8Array[] {
  const blocks = readBlocks(source, kind === "keyring" ? LARGEST_KEYRING : LARGEST_FILE);
  wellFormed(blocks.length > 0, `it holds no fsig ${words(kind)}`);
  return blocks.map((block) => {
    wellFormed(block.kind === kind, `this is an fsig ${words(block.kind)}, not a ${words(kind)}`);
    return block.payload;
  });
}

export function readPayload(source: Source, kind: Kind): Uint8Array {
  const payloads = readPayloads(source, kind);
  wellFormed(payloads.length === 1, `it holds more than one ${words(kind)}`);
  return payloads[0];
}
