// The notation of docs/format.md: big-endian integers and length-prefixed fields.
import { sha256 } from "@noble/hashes/sha2.js";
import { bytesToHex as hex, concatBytes as concat } from "@noble/hashes/utils.js";
import { wellFormed } from "./errors.js";

export { equalBytes as equal } from "@noble/curves/utils.js";
export { concat, hex };

export const EMPTY: Uint8Array = new Uint8Array();
export const MiB = 2 ** 20;

const encoder = new TextEncoder();
const decoder = new TextDecoder("utf-8", { ignoreBOM: true });

export const utf8 = (text: string): Uint8Array => encoder.encode(text);

/** Bytes that are not UTF-8 become U+FFFD. */
export const lossyText = (bytes: Uint8Array): string => decoder.decode(bytes);

export const toInt = (bytes: Uint8Array): bigint => BigInt(`0x0${hex(bytes)}`);

export function toBytes(value: bigint | number, length: number): Uint8Array {
  const bytes = new Uint8Array(length);
  for (let rest = BigInt(value), i = length - 1; rest > 0n; rest >>= 8n, i--) {
    bytes[i] = Number(BigInt.asUintN(8, rest));
  }
  return bytes;
}

export const u8 = (value: number): Uint8Array => Uint8Array.of(value);
export const u32 = (value: number): Uint8Array => toBytes(value, 4);
export const u64 = (value: bigint): Uint8Array => toBytes(value, 8);
export const bytesFor = (bits: number): number => Math.ceil(bits / 8);

export function field(value: Uint8Array | string): Uint8Array {
  const bytes = typeof value === "string" ? utf8(value) : value;
  return concat(u32(bytes.length), bytes);
}

/** SHA-256(field(tag) ‖ parts). */
export const tagged = (tag: string, ...parts: Uint8Array[]): Uint8Array =>
  sha256(concat(field(tag), ...parts));

/** Takes a layout apart from left to right, and throws if bytes are missing. */
export class Reader {
  #offset = 0;
  readonly #bytes: Uint8Array;

  constructor(bytes: Uint8Array) {
    this.#bytes = bytes;
  }

  /** Parses all of `bytes`, and throws if any are left over. */
  static whole<T>(bytes: Uint8Array, parse: (reader: Reader) => T): T {
    const reader = new Reader(bytes);
    const result = parse(reader);
    wellFormed(reader.#offset === bytes.length, "it has trailing bytes");
    return result;
  }

  take(length: number): Uint8Array {
    wellFormed(length <= this.#bytes.length - this.#offset, "it is cut short");
    return this.#bytes.subarray(this.#offset, (this.#offset += length));
  }

  /** Gives what `parse` returns, and the bytes that it has read. */
  spanned<T>(parse: () => T): [T, Uint8Array] {
    const start = this.#offset;
    return [parse(), this.#bytes.subarray(start, this.#offset)];
  }

  uint(length: 1 | 2 | 4): number {
    return this.take(length).reduce((value, byte) => value * 256 + byte, 0);
  }

  u64(): bigint {
    return toInt(this.take(8));
  }

  flag(): boolean {
    const value = this.uint(1);
    wellFormed(value <= 1, "it has a flag that is neither 0 nor 1");
    return value === 1;
  }

  field(what = "a field", limit = Infinity): Uint8Array {
    const length = this.uint(4);
    wellFormed(length <= limit, `${what} has over ${limit} bytes`);
    return this.take(length);
  }

  fingerprint(): string {
    return hex(this.take(32));
  }

  /** Reads a field that is empty, or else is wholly read by `parse`. */
  optional<T>(parse: (reader: Reader) => T): T | undefined {
    const bytes = this.field();
    return bytes.length ? Reader.whole(bytes, parse) : undefined;
  }
}
