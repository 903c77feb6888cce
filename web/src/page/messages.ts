// What the page and its workers say to each other.
import type { Report } from "../trust/report.js";

export type Role = "data" | "signature" | "key" | "keyring" | "revocation" | "secret" | "damaged";

/** A file that was dropped or picked, or some pasted text. */
export interface Input {
  readonly file: File;
  readonly role: Role;
  /** What it holds, if it is being checked as the signed file in spite of that. */
  readonly holds?: Role;
}

export interface Question {
  readonly inputs: readonly Input[];
  /** The SHA-256 of the file to check, once that is known. */
  readonly sha256?: Uint8Array;
}

export type Answer =
  | { readonly kind: "incomplete" }
  | { readonly kind: "unusable" | "forged-keyring" | "weak"; readonly problem: string }
  /** The report assumes the keyring's own pin and the signature's own namespace. */
  | { readonly kind: "judged"; readonly report: Report; readonly ignoredRevocations: number };

export type Hashing =
  { readonly done: number } | { readonly sha256: Uint8Array } | { readonly problem: string };
