// Remembers each signed keyring's newest version, in the state folder that `fsig` also uses.
import {
  closeSync,
  constants,
  fsyncSync,
  mkdirSync,
  openSync,
  readFileSync,
  writeSync,
} from "node:fs";
import { homedir } from "node:os";
import { dirname, isAbsolute, join } from "node:path";
import { sha256 } from "@noble/hashes/sha2.js";
import { hexToBytes } from "@noble/hashes/utils.js";
import { concat, EMPTY, equal, hex, toInt, u64, utf8 } from "../bytes.js";
import type { KeyringVersion } from "../trust/keyring.js";

type Seen = Pick<KeyringVersion, "version" | "hash">;

const OFFSETS = [0, 4096];

function pathOf(pin: string): string {
  const home = process.env.XDG_STATE_HOME ?? "";
  return join(
    isAbsolute(home) ? home : join(homedir(), ".local", "state"),
    "fsig",
    "keyrings",
    pin,
  );
}

function encodeSlot(pin: string, { version, hash }: Seen): Uint8Array {
  const body = concat(utf8("FSIGRNG\x01"), hexToBytes(pin), u64(BigInt(version)), hexToBytes(hash));
  return concat(body, sha256(body));
}

/** A missing or damaged slot has version 0. */
function readSlots(pin: string): Seen[] {
  let file: Uint8Array;
  try {
    file = readFileSync(pathOf(pin));
  } catch {
    file = EMPTY;
  }
  return OFFSETS.map((offset) => {
    const slot = file.subarray(offset, offset + 112);
    const seen = {
      version: Number(toInt(slot.subarray(40, 48))),
      hash: hex(slot.subarray(48, 80)),
    };
    return equal(slot, encodeSlot(pin, seen)) ? seen : { version: 0, hash: "" };
  });
}

export function newestSeen(pin: string): Seen | undefined {
  const [newest] = readSlots(pin).sort((a, b) => b.version - a.version);
  return newest.version ? newest : undefined;
}

/** Overwrites the older slot, so that a crash cannot lose the newer. Says whether it could. */
export function remember(keyring: KeyringVersion): boolean {
  const [first, second] = readSlots(keyring.pin).map(({ version }) => version);
  if (Math.max(first, second) >= keyring.version) return true;
  const slot = encodeSlot(keyring.pin, keyring);
  try {
    const path = pathOf(keyring.pin);
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    const file = openSync(path, constants.O_WRONLY | constants.O_CREAT, 0o600);
    try {
      writeSync(file, slot, 0, slot.length, OFFSETS[first <= second ? 0 : 1]);
      fsyncSync(file);
    } finally {
      closeSync(file);
    }
    return true;
  } catch {
    return false;
  }
}
