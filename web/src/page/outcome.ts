// Puts an answer into plain words.
import { printable } from "../printable.js";
import type { GenuineReport, Report } from "../trust/report.js";
import type { Answer } from "./messages.js";

export type Look =
  | "waiting"
  | "trusted"
  | "good"
  | "question"
  | "changed"
  | "cutoff"
  | "unknown"
  | "expired"
  | "refused"
  | "problem";

export interface Outcome {
  readonly look: Look;
  readonly title: string;
  readonly text: string;
  /** The signature, if it is genuine. */
  readonly genuine?: GenuineReport;
  /** What the reader should compare with the publisher's announcement. */
  readonly anchor?: { readonly noun: "pin" | "fingerprint"; readonly value: string };
  /** The namespace, if the reader has still to confirm it. */
  readonly purpose?: string;
}

/** What the reader has told the page, in words. */
export interface Expected {
  /** The name of the file to check. */
  readonly name: string;
  /** A whole pin or fingerprint, in small letters. */
  readonly anchor?: string;
  readonly namespace: string;
}

export const quoted = (text: string): string => `“${printable(text)}”`;

const distrust = (look: Look, title: string, text: string): Outcome => ({
  look,
  title,
  text: `Do not trust this file. ${text}`,
});

function ofGenuine(report: GenuineReport, expected: Expected, noun: string): Outcome {
  const purpose = report.namespace ? `for ${quoted(report.namespace)}` : "ordinary files";
  switch (report.verdict) {
    case "after-cutoff":
      return distrust(
        "cutoff",
        "Signed after the key’s cutoff",
        "The signature is real, but the key has been withdrawn from an earlier point on, so a thief could have made it. Ask the publisher for a new signature.",
      );
    case "stale-keyring":
      return {
        look: "expired",
        title: "The keyring has expired",
        text: "Do not trust this file yet. The signature is real, but this keyring is too old to say whether the key has been withdrawn since. Get the newest keyring from the publisher.",
      };
    case "from-future":
      return distrust(
        "refused",
        "Signed for a time that has not come",
        "Either this device’s clock is wrong, or someone has moved the key ahead.",
      );
    case "not-allowed":
    case "other-namespace":
      return distrust(
        "refused",
        "The signer may not sign this",
        `The signature is real, but this key is not allowed to sign ${purpose}.`,
      );
    case "good":
      if (report.namespace !== expected.namespace && report.namespace) {
        return {
          look: "question",
          title: "Is this the right purpose?",
          text: `The signature is real, but it holds only ${purpose}. Go on only if the publisher’s instructions name that purpose, or “namespace”.`,
          purpose: report.namespace,
        };
      }
      return expected.anchor
        ? {
            look: "trusted",
            title: "You can trust this file",
            text: `${quoted(expected.name)} is exactly what was signed, and the ${noun} is the one that you gave.`,
          }
        : {
            look: "good",
            title: `Good signature. Now compare the ${noun}`,
            text: `${quoted(expected.name)} is exactly what was signed. Anyone can make a ${report.keyring ? "keyring" : "key"}, so trust the file only if the ${noun} below is the one that its publisher announced.`,
          };
  }
}

function ofReport(report: Report, expected: Expected): Outcome {
  const noun = report.keyring ? "pin" : "fingerprint";
  const value = report.keyring?.pin ?? ("fingerprint" in report ? report.fingerprint : undefined);
  const anchor = value === undefined ? undefined : ({ noun, value } as const);
  if (anchor && expected.anchor && expected.anchor !== anchor.value) {
    const thing = report.keyring ? "keyring" : "key";
    const text = `This ${thing} is not the one whose ${noun} you gave, so anyone could have made it.`;
    return { ...distrust("refused", `The ${noun} does not match`, text), anchor };
  }
  if (report.verdict === "invalid") {
    return distrust(
      "changed",
      "The file is not what was signed",
      "It has been changed or damaged, or this signature belongs to another file. Download both again.",
    );
  }
  if (report.verdict === "other-key") {
    const whose = report.keyring ? "that is not in this keyring" : "that you have not added";
    const text = `The signature names a key ${whose}, so nothing could be checked. The publisher may have a newer key or keyring.`;
    return distrust("unknown", "The signer is unknown", text);
  }
  const outcome = ofGenuine(report, expected, noun);
  const isGood = outcome.look === "good" || outcome.look === "trusted";
  return { ...outcome, genuine: report, anchor: isGood ? anchor : undefined };
}

export const unusable = (problem: string): Outcome => ({
  look: "problem",
  title: "Nothing could be checked",
  text: `${printable(problem)}.`,
});

export function outcomeOf(answer: Answer, expected: Expected): Outcome | undefined {
  switch (answer.kind) {
    case "incomplete":
      return undefined;
    case "judged": {
      const outcome = ofReport(answer.report, expected);
      const note =
        "A revocation is ignored, since the keyring does not trust the key that signed it.";
      return answer.ignoredRevocations ? { ...outcome, text: `${outcome.text} ${note}` } : outcome;
    }
    case "unusable":
      return unusable(answer.problem);
    case "weak":
      return distrust("refused", "The key is too weak", `${printable(answer.problem)}.`);
    case "forged-keyring":
      return distrust("refused", "The keyring is not genuine", `${printable(answer.problem)}.`);
  }
}
