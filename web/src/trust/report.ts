// A verdict on a signature, with the facts behind it.
import { FsigError } from "../errors.js";
import type { Schedule } from "../formats/public-key.js";
import { formatTime } from "../time.js";
import type { KeyringVersion } from "./keyring.js";

/** The signature is by no trusted key, so nothing that it says has been checked. */
export interface OtherKeyReport {
  readonly verdict: "other-key";
  readonly claimedFingerprint: string;
  /** A trusted key whose recovery key has named the claimed key as its successor. */
  readonly successorOf?: string;
  readonly keyring?: KeyringVersion;
}

/** The signature claims a trusted key, but it or the data has been changed. */
export interface InvalidReport {
  readonly verdict: "invalid";
  readonly keyring?: KeyringVersion;
}

/** A trusted key made the signature. Only the verdict `good` says to trust it. */
export interface GenuineReport {
  readonly verdict:
    "good" | "other-namespace" | "not-allowed" | "after-cutoff" | "from-future" | "stale-keyring";
  readonly fingerprint: string;
  /** The key's name in a keyring. */
  readonly signer?: string;
  readonly period: bigint;
  /** For a clock-bound key, its schedule, and the period's span in Unix seconds. */
  readonly times?: { readonly schedule: Schedule; readonly start: bigint; readonly end: bigint };
  /** The key's earliest cutoff. A signature that the keyring vouches for is good even past it. */
  readonly cutoff?: bigint;
  /** Past a cutoff, the value that the keyring's policy could list under `vouched`. */
  readonly vouch?: string;
  readonly namespace: string;
  readonly comment: string;
  readonly keyring?: KeyringVersion;
}

export type Report = OtherKeyReport | InvalidReport | GenuineReport;
export type Verdict = Report["verdict"];

function signing({ signer, period, times }: GenuineReport): string {
  const when = (time: bigint): string => formatTime(time) ?? "after the year 9999";
  const span = times ? ` (${when(times.start)} to ${when(times.end)})` : "";
  return `${signer === undefined ? "" : ` by ${signer}`}, period ${period}${span}`;
}

/** The verdict in one line. It quotes names and namespaces as they are, so escape it to show it. */
export function describe(report: Report): string {
  if (report.verdict === "invalid")
    return "BAD signature: the file or the signature has been changed";
  if (report.verdict === "other-key") {
    const { claimedFingerprint, successorOf } = report;
    const note = successorOf
      ? `; the recovery key of ${successorOf} named it as the successor`
      : "";
    return `UNTRUSTED KEY: not checked, since it claims another key, ${claimedFingerprint}${note}`;
  }
  const genuine = `the signature${signing(report)}, is genuine, but`;
  const namespace = report.namespace ? `namespace '${report.namespace}'` : "no namespace";
  switch (report.verdict) {
    case "good":
      return `good signature${signing(report)}`;
    case "other-namespace":
      return `OTHER NAMESPACE: ${genuine} it was made for ${namespace}`;
    case "not-allowed":
      return `NOT ALLOWED: ${genuine} the keyring's policy does not let that key sign for ${namespace}`;
    case "after-cutoff": {
      const note = report.vouch
        ? `; if it is honest work, the keyring can list it in \`vouched\`, as ${report.vouch}`
        : "";
      return `NOT TRUSTED: ${genuine} that is not before the cutoff, period ${report.cutoff}${note}`;
    }
    case "from-future":
      return `NOT TRUSTED: ${genuine} that period has not begun`;
    case "stale-keyring":
      return `STALE KEYRING: ${genuine} the keyring has expired, so it may lack a cutoff; get a newer version`;
  }
}

/** A signature is not to be trusted. */
export class VerificationError extends FsigError {
  override name = "VerificationError";

  constructor(readonly report: Report) {
    super(describe(report));
  }
}
