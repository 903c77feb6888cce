// Prints results as text or JSON, and works out the exit code.
import { FsigError, KeyringRefused } from "../errors.js";
import { printable, replaceHidden } from "../printable.js";
import { formatTime } from "../time.js";
import { describe, type Report, type Verdict } from "../trust/report.js";
import { WeakKey } from "../trust/verifier.js";
import { statOf } from "./files.js";

/** Where whole lines go. `console` is one. */
export interface Terminal {
  log(line: string): void;
  error(line: string): void;
}

const LIST_VERDICTS = {
  good: "OK",
  changed: "CHANGED: its hash is not the one in the list",
  "not-listed": "NOT LISTED: the list gives no strong hash of it",
};

export type ListVerdict = keyof typeof LIST_VERDICTS;

const EXIT_CODES: Record<Verdict | ListVerdict | "error", number> = {
  good: 0,
  invalid: 1,
  "other-key": 1,
  "other-namespace": 1,
  "not-allowed": 1,
  changed: 1,
  "not-listed": 1,
  error: 2,
  "after-cutoff": 4,
  "from-future": 4,
  "stale-keyring": 4,
};

function toJson(report: Report): object {
  const time = (seconds?: bigint): string | null =>
    seconds === undefined ? null : (formatTime(seconds) ?? null);
  const signed = report.keyring;
  const keyring = signed && {
    pin: signed.pin,
    version: signed.version,
    date: time(signed.date),
    expires: time(signed.expires),
  };
  if (report.verdict === "invalid") return { keyring };
  if (report.verdict === "other-key") {
    return {
      claimed_fingerprint: report.claimedFingerprint,
      successor_of: report.successorOf,
      keyring,
    };
  }
  const { period, namespace, comment, fingerprint, times, signer, vouch } = report;
  const span = times && { period_start: time(times.start), period_end: time(times.end) };
  return {
    period: String(period),
    namespace,
    comment,
    fingerprint,
    ...span,
    signer,
    vouch,
    keyring,
  };
}

/** Says whether text that names no file is long enough, or random enough, to be a key. */
function mightBeKey(text: string): boolean {
  const runs = text.match(/[A-Za-z\d+/]{60,}/g) ?? [];
  return (
    (Buffer.byteLength(text) > 150 || runs.some((run) => !/^[\da-f]{64}$/i.test(run))) &&
    !statOf(text)
  );
}

export class Output {
  readonly #terminal: Terminal;
  readonly #secrets: string[];
  readonly #results: object[] = [];
  readonly #codes = new Set<number>();
  json = false;

  constructor(terminal: Terminal, args: readonly string[]) {
    this.#terminal = terminal;
    this.#secrets = args
      .map((argument) => argument.replace(/^--[\w-]+=|^-[ps]/, ""))
      .filter(mightBeKey);
  }

  #withoutSecrets(message: string): string {
    const hide = (text: string, secret: string): string =>
      text.replaceAll(secret, `(${secret.length} characters that might be a key)`);
    return this.#secrets.reduce(hide, message);
  }

  #complain(message: string): void {
    this.#terminal.error(`fsig-verify: ${printable(this.#withoutSecrets(message))}`);
  }

  #record(file: string, verdict: keyof typeof EXIT_CODES, fields: object): void {
    this.#results.push({ file: this.#withoutSecrets(file), verdict, ...fields });
    this.#codes.add(EXIT_CODES[verdict]);
  }

  #say(line: string): void {
    if (!this.json) this.#terminal.log(printable(line));
  }

  warn(message: string): void {
    this.#complain(`warning: ${message}`);
  }

  signature(file: string, report: Report): void {
    this.#record(file, report.verdict, toJson(report));
    if (report.verdict !== "good") return this.#complain(`${file}: ${describe(report)}`);
    const { fingerprint, comment, keyring } = report;
    this.#say(`${file}: ${describe(report)}`);
    this.#say(`  key: ${fingerprint}`);
    if (comment) this.#say(`  comment: ${comment}`);
    if (keyring) this.#say(`  keyring: version ${keyring.version} of ${formatTime(keyring.date)}`);
  }

  listed(file: string, list: string, verdict: ListVerdict): void {
    this.#record(file, verdict, { list });
    if (verdict === "good") this.#say(`${file}: ${LIST_VERDICTS[verdict]}`);
    else this.#complain(`${file}: ${LIST_VERDICTS[verdict]}`);
  }

  /** Reports a failure of one file or, without `file`, of the whole command. */
  failure(error: unknown, file?: string): void {
    // Node's own exit code for a crash is 1, which would say that a signature is bad.
    const message =
      error instanceof FsigError ? error.message : `unexpected failure: ${String(error)}`;
    this.#complain(
      message +
        (error instanceof WeakKey ? "; give --allow-weak if this is only an experiment" : ""),
    );
    if (file === undefined) this.#codes.add(error instanceof KeyringRefused ? 1 : 2);
    else this.#record(file, "error", { error: this.#withoutSecrets(message) });
  }

  /** Prints any JSON, and returns the exit code. */
  finish(): number {
    if (this.json && this.#results.length > 0) {
      const escape = (character: string): string =>
        character === "\n"
          ? character
          : character.replace(
              /[^]/g,
              (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`,
            );
      // A period can need 64 bits, which JSON.stringify writes exactly only in a string.
      const text = JSON.stringify(this.#results, null, 2).replace(
        /(\n +"period": )"(\d+)"/g,
        "$1$2",
      );
      this.#terminal.log(replaceHidden(text, escape));
    }
    return [1, 2, 4].find((code) => this.#codes.has(code)) ?? 0;
  }
}
