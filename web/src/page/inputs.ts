// Works out what each thing is that the reader has added, and what is still missing.
import { type Kind, kindsIn, LARGEST_KEYRING } from "../formats/blocks.js";
import type { Input, Role } from "./messages.js";

const BY_KIND: Partial<Record<Kind, Role>> = {
  signature: "signature",
  "public-key": "key",
  keyring: "keyring",
  revocation: "revocation",
  "secret-key": "secret",
};

/** A file with one of these names gets a message that says why it is damaged. */
const BY_NAME: readonly [RegExp, Role][] = [
  [/\.fsig$/i, "signature"],
  [/\.pub$/i, "key"],
  [/\.keyring$/i, "keyring"],
  [/\.(rev|revoked|revocations?)$/i, "revocation"],
];

export const roleOfText = (head: Uint8Array | string): Role | undefined =>
  kindsIn(head)
    .map((kind) => BY_KIND[kind])
    .at(0);

export async function inputOf(file: File): Promise<Input> {
  if (file.size > LARGEST_KEYRING) return { file, role: "data" };
  // Whoever reads the file next reports a failure.
  const head = await file
    .slice(0, 65536)
    .arrayBuffer()
    .catch(() => new ArrayBuffer(0));
  const named = BY_NAME.find(([pattern]) => pattern.test(file.name))?.[1];
  return { file, role: roleOfText(new Uint8Array(head)) ?? named ?? "data" };
}

/** A new file to check, or a new signature, replaces the last. Nothing replaces a cutoff. */
export function withAdded(old: readonly Input[], added: readonly Input[]): Input[] {
  const isReplaced = ({ role }: Input): boolean =>
    (role === "data" || role === "signature") && added.some((input) => input.role === role);
  const all = [...old.filter((input) => !isReplaced(input)), ...added];
  // A signature's name says which file it is for, even if that file holds a key or a keyring.
  const isSigned = ({ name }: File): boolean =>
    all.some(({ file, role }) => role === "signature" && file.name === `${name}.fsig`);
  if (all.some(({ role }) => role === "data")) return all;
  const trustsOnly = (input: Input): boolean =>
    all.every((other) => other === input || (other.role !== "key" && other.role !== "keyring"));
  return all.map((input) =>
    isSigned(input.file) && !trustsOnly(input) ? { ...input, role: "data" } : input,
  );
}

export interface Slot {
  readonly title: string;
  readonly hint: string;
  readonly roles: readonly Role[];
}

export const SLOTS: readonly Slot[] = [
  { title: "the file", hint: "This is what you downloaded.", roles: ["data"] },
  { title: "its signature", hint: "Its name usually ends in .fsig.", roles: ["signature"] },
  {
    title: "a key or keyring",
    hint: "Its name usually ends in .pub or .keyring.",
    roles: ["key", "keyring"],
  },
];

export const isFilled = ({ roles }: Slot, inputs: readonly Input[]): boolean =>
  inputs.some(({ role }) => roles.includes(role));

/** The inputs of a role that may have only one, if there are more. */
export const rivalsAmong = (inputs: readonly Input[]): Input[] | undefined =>
  ["data", "signature", "keyring"]
    .map((role) => inputs.filter((input) => input.role === role))
    .find((rivals) => rivals.length > 1);
