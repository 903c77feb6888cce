// Draws the page. Everything is added as text, and never parsed as HTML.
import { printable } from "../printable.js";
import { LAST_TIME } from "../time.js";
import type { GenuineReport } from "../trust/report.js";
import { isFilled, SLOTS } from "./inputs.js";
import type { Input, Role } from "./messages.js";
import { type Outcome, quoted } from "./outcome.js";

export function byId<T extends HTMLElement>(id: string, type: new () => T): T {
  const found = document.getElementById(id);
  if (!(found instanceof type)) throw new TypeError(`the page has no ${id}`);
  return found;
}

const part = (id: string): HTMLElement => byId(id, HTMLElement);

function make(tag: string, className: string, ...children: (Node | string)[]): HTMLElement {
  const element = Object.assign(document.createElement(tag), { className });
  element.append(...children);
  return element;
}

const ROLES: Record<Role, string> = {
  data: "File to check",
  signature: "Signature",
  key: "Key",
  keyring: "Keyring",
  revocation: "Withdrawal of a key",
  damaged: "Damaged fsig file",
  secret: "Secret key, which is never needed here",
};

export interface Actions {
  remove(input: Input): void;
  checkAsFile(input: Input): void;
}

export function drawInputs(inputs: readonly Input[], actions: Actions): void {
  const has = (role: Role): boolean => inputs.some((input) => input.role === role);
  const rows = inputs.map((input) => {
    const name = printable(input.file.name);
    const button = (label: string, action: keyof Actions): HTMLElement => {
      const element = make("button", "small", label);
      element.ariaLabel = `${label}: ${name}`;
      element.addEventListener("click", () => actions[action](input));
      return element;
    };
    const role =
      input.role === "key" && has("keyring") ? "Key, not used beside a keyring" : ROLES[input.role];
    // A file that quotes a key or a signature may still be the one that was signed.
    const mayBeData = !has("data") && !/^pasted text$|\.fsig$/i.test(name);
    return make(
      "li",
      "",
      make("span", "what", make("strong", "", role), make("bdi", "", name)),
      ...(mayBeData ? [button("Check this file", "checkAsFile")] : []),
      button("Remove", "remove"),
    );
  });
  const missing = SLOTS.filter((slot) => !isFilled(slot, inputs)).map(({ title, hint }) =>
    make("li", "missing", make("span", "what", make("strong", "", `Add ${title}`), hint)),
  );
  part("inputs").replaceChildren(...rows, ...missing);
}

/** Such as "3 Jan 2026, 09:30 UTC". A line may break only at the comma. */
function date(time: bigint): string {
  if (time > LAST_TIME) return "after the year 9999";
  const [, day, month, year, clock] = new Date(Number(time) * 1000).toUTCString().split(" ");
  return `${Number(day)}\u00a0${month}\u00a0${year}, ${clock.replace(/:00$/, "")}\u00a0UTC`;
}

function factsOf(report: GenuineReport): [string, string][] {
  const { signer, period, times, namespace, comment, keyring } = report;
  const facts: [string, string | undefined][] = [
    ["Signed with", signer === undefined ? "A key that you added" : `The key of ${quoted(signer)}`],
    [
      "When",
      times
        ? `Between ${date(times.start)} and ${date(times.end)}`
        : `In the key’s period ${period}. This key counts its periods, and records no dates.`,
    ],
    ["Purpose", namespace && quoted(namespace)],
    ["Signer’s comment", comment && quoted(comment)],
    [
      "Keyring",
      keyring &&
        `Version ${keyring.version}, of ${date(keyring.date)}` +
          (keyring.expires === undefined ? "" : `, current until ${date(keyring.expires)}`),
    ],
  ];
  return facts.flatMap(([term, value]) => (value ? [[term, value]] : []));
}

function drawTimeline({ verdict, period, cutoff, times, keyring }: GenuineReport): void {
  const label = (at: bigint): string =>
    times ? date(times.schedule.start + at * times.schedule.length) : `period ${at}`;
  const order = cutoff === undefined ? "none" : period < cutoff ? "before" : "after";
  part("timeline").dataset.order = order;
  part("early").textContent = cutoff === undefined ? "No cutoff is known" : "Before the cutoff";
  part("signed-at").textContent = label(period);
  part("cutoff-at").textContent = cutoff === undefined ? "" : label(cutoff);
  const story = {
    none: keyring
      ? "This version of the keyring has no cutoff for the key. A newer one might."
      : "A key alone cannot say whether it was withdrawn. If the publisher has a keyring or a revocation, add that.",
    before: "The signature comes before the cutoff, so a later thief could not have made it.",
    after:
      verdict === "after-cutoff"
        ? "The signature does not come before the cutoff."
        : "The signature does not come before the cutoff, but the keyring vouches for this one.",
  };
  part("story").textContent = story[order];
}

export function drawOutcome({ look, title, text, genuine, anchor, purpose }: Outcome): void {
  const isNews = part("result").dataset.look === "waiting" && look !== "waiting";
  part("result").dataset.look = look;
  // A screen reader repeats whatever is set here, even if it has not changed.
  if (part("title").textContent !== title || part("text").textContent !== text) {
    part("title").textContent = title;
    part("text").textContent = text;
  }
  // On a phone, the result lies below the screen.
  if (isNews) part("verdict").scrollIntoView({ block: "nearest" });
  part("confirm").hidden = purpose === undefined;
  part("confirm").textContent = `Yes, I expect ${quoted(purpose ?? "")}`;

  part("anchor").hidden = !anchor;
  for (const noun of document.querySelectorAll(".noun")) noun.textContent = anchor?.noun ?? "";
  const groups = anchor?.value.match(/.{8}/g) ?? [];
  part("value").replaceChildren(...groups.map((group) => make("span", "", group)));

  part("details").hidden = !genuine;
  if (!genuine) return;
  part("facts").replaceChildren(
    ...factsOf(genuine).flatMap(([term, value]) => [make("dt", "", term), make("dd", "", value)]),
  );
  drawTimeline(genuine);
}

export function drawProgress(file?: File, done = 0): void {
  part("reading").hidden = !file;
  const total = file?.size || 1;
  byId("progress", HTMLProgressElement).value = done / total;
  part("percent").textContent = `${Math.floor((100 * done) / total)}%`;
}
