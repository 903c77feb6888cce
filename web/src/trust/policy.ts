// A keyring folder's policy.toml.
import { parse, TomlDate, TomlError } from "smol-toml";
import { about, FormatError, wellFormed } from "../errors.js";
import { decoderFor, LARGEST_FILE } from "../formats/blocks.js";
import { isDuration, parseTime } from "../time.js";
import {
  checkKeeper,
  type Cutoff,
  cutoffPeriod,
  isAddress,
  isKeyName,
  isMember,
  isNamespace,
  MOST_ITEMS,
  MOST_KEEPERS,
  type TrustedKey,
} from "./keyring.js";

/** Reads a period, as in `12` or `2^20`, or else a time. */
export function parseCutoff(text: string): Cutoff {
  const power = /^2\^(\d{1,2})$/.exec(text);
  if (!power && !/^\d{1,100}$/.test(text)) return { time: parseTime(text) };
  const period = power ? 2n ** BigInt(power[1]) : BigInt(text);
  wellFormed(period < 2n ** 64n, "a period is below 2^64");
  return period;
}

/**
 * The library takes November 31 for December 1, and allows a time without seconds. An underscore
 * after the year makes such a value a syntax error, and is harmless in a string, key or comment.
 */
const withBadDatesSpoiled = (text: string): string =>
  text.replace(/(\d{4}-\d\d-\d\d)([T ]\d\d:\d\d(?!:))?/gi, (whole, date: string, time?: string) => {
    const isReal = new Date(date).getUTCDate() === Number(date.slice(8));
    return isReal && !time ? whole : whole.replace("-", "_-");
  });

function parseToml(bytes: Uint8Array): unknown {
  wellFormed(bytes.length <= LARGEST_FILE, "it is larger than the limit of 4 MiB");
  const text = decoderFor(bytes).decode(bytes);
  wellFormed(
    text.split("\n").every((line) => line.split(".").length <= 1001),
    "a line has over 1,000 dots",
  );
  try {
    parse(withBadDatesSpoiled(text), { integersAsBigInt: true });
    return parse(text, { integersAsBigInt: true });
  } catch (error) {
    // The library's message quotes the file, which could be a secret.
    if (error instanceof TomlError) throw new FormatError(`line ${error.line} is not valid TOML`);
    throw error;
  }
}

function table(value: unknown, settings?: readonly string[]): Map<string, unknown> {
  wellFormed(
    typeof value === "object" &&
      value !== null &&
      !Array.isArray(value) &&
      !(value instanceof Date),
    "it must be a table",
  );
  const entries = new Map<string, unknown>(Object.entries(value));
  for (const name of entries.keys())
    wellFormed(settings?.includes(name) ?? true, `there is no setting '${name}'`);
  return entries;
}

function strings(
  settings: Map<string, unknown>,
  name: string,
  isAllowed: (text: string) => boolean,
): string[] {
  const value = settings.get(name) ?? [];
  wellFormed(
    Array.isArray(value) && value.length <= MOST_ITEMS,
    `${name} must be a list of at most 10,000 items`,
  );
  return value.map((item: unknown) => {
    wellFormed(
      typeof item === "string" && isAllowed(item),
      `${name} has an item that is not allowed`,
    );
    return item;
  });
}

function restricted(entry: TrustedKey, value: unknown): TrustedKey {
  const settings = table(value, [
    "namespaces",
    "emails",
    "member",
    "before",
    "vouched",
    "trust_recovery",
  ]);
  const member = settings.get("member") || entry.name;
  const trustRecovery = settings.get("trust_recovery") ?? true;
  const cutoff = settings.get("before");
  wellFormed(
    typeof member === "string" && isMember(member),
    "member must be text of 1 to 2,048 bytes",
  );
  wellFormed(typeof trustRecovery === "boolean", "trust_recovery must be true or false");
  strings(settings, "emails", (text) => isAddress(text.replace(/[A-Z]/g, "a")));
  const before = about("before", () => {
    if (cutoff === undefined) return undefined;
    const text = cutoff instanceof TomlDate ? cutoff.toISOString() : cutoff;
    wellFormed(
      typeof text === "string" || typeof text === "bigint",
      "it must be a period or a time",
    );
    return cutoffPeriod(
      typeof text === "string" ? { time: parseTime(text) } : parseCutoff(String(text)),
      entry.key,
    );
  });
  return {
    ...entry,
    member,
    namespaces: strings(settings, "namespaces", isNamespace),
    before,
    vouched: strings(settings, "vouched", (text) => /^[\da-f]{64}$/i.test(text)).map((text) =>
      text.toLowerCase(),
    ),
    trustRecovery,
  };
}

/** Gives the keys, by name, as the policy restricts them. */
export function applyPolicy(
  bytes: Uint8Array,
  keys: ReadonlyMap<string, TrustedKey>,
): Map<string, TrustedKey> {
  const settings = table(parseToml(bytes), ["keepers", "threshold", "current_for", "key"]);
  const tables = about("key", () => table(settings.get("key") ?? {}));
  wellFormed(keys.size <= MOST_ITEMS, "a keyring with a policy has at most 10,000 keys");
  for (const name of tables.keys()) wellFormed(keys.has(name), `there is no key named '${name}'`);
  const result = new Map<string, TrustedKey>();
  for (const [name, entry] of keys) {
    wellFormed(isKeyName(name), `a key cannot have the name '${name}'`);
    result.set(
      name,
      about(`key.${name}`, () => restricted(entry, tables.get(name) ?? {})),
    );
  }

  const keepers = new Set(strings(settings, "keepers", isKeyName));
  wellFormed(keepers.size <= MOST_KEEPERS, "there are over 16 keepers");
  for (const name of keepers) about(name, () => checkKeeper(result.get(name)));
  const threshold = settings.get("threshold");
  wellFormed(
    threshold === undefined ||
      (typeof threshold === "bigint" && threshold >= 1 && threshold <= keepers.size),
    "threshold must be from 1 to the number of keepers",
  );
  const life = settings.get("current_for") ?? "ever";
  wellFormed(
    typeof life === "string" && (life === "ever" || isDuration(life)),
    'current_for must be a duration like "90d", or "ever"',
  );
  return result;
}
