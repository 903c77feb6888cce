// Works out what each thing is that the reader has added, and what is still missing.
import { hasPartOfBlock, type Kind, kindsIn, LARGEST_KEYRING } from "../formats/blocks.js";
import type { Input, Role } from "./messages.js";

/** A file is recognised by so many of its first bytes. */
const HEAD = 65536;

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
  [/\.(rev|revoked|revocations?)(\.|$)/i, "revocation"],
];

export const roleOfText = (head: Uint8Array | string): Role | undefined =>
  kindsIn(head)
    .map((kind) => BY_KIND[kind])
    .at(0);

export async function inputOf(file: File): Promise<Input> {
  if (file.size > LARGEST_KEYRING) return { file, role: "data" };
  // Whoever reads the file next reports a failure.
  const start = await file
    .slice(0, HEAD)
    .arrayBuffer()
    .catch(() => new ArrayBuffer(0));
  const head = new Uint8Array(start);
  const named = BY_NAME.find(([pattern]) => pattern.test(file.name))?.[1];
  // What is left of a revocation must not be passed over.
  const isDamaged = file.size <= HEAD && hasPartOfBlock(head);
  return { file, role: roleOfText(head) ?? named ?? (isDamaged ? "damaged" : "data") };
}

export const asData = (input: Input): Input => ({ holds: input.role, ...input, role: "data" });

/** A new file to check, or a new signature, replaces the last. Nothing replaces a cutoff. */
export function withAdded(old: readonly Input[], added: readonly Input[]): Input[] {
  const adds = (role: Role): boolean => added.some((input) => input.role === role);
  const kept = old.filter(({ role }) => role !== "signature" || !adds(role));
  // A signature's name says which file it is for, even if that file holds a key or a keyring.
  const signatures = [...kept, ...added].filter(({ role }) => role === "signature");
  const isNamed = ({ file }: Input): boolean =>
    signatures.some((signature) => signature.file.name === `${file.name}.fsig`);
  const hasNamed = kept.some((input) => input.role === "data" && isNamed(input));
  const signed =
    adds("data") || hasNamed
      ? undefined
      : [...added, ...(adds("signature") ? kept : [])].find(isNamed);
  return [...kept, ...added].flatMap((input) => {
    if (input === signed) return asData(input);
    if (input.role !== "data" || added.includes(input) || !(signed || adds("data"))) return input;
    return input.holds ? { file: input.file, role: input.holds } : [];
  });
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
