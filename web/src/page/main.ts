// Holds the page's state, and starts the workers whenever it changes.
import { asData, inputOf, isFilled, rivalsAmong, roleOfText, SLOTS, withAdded } from "./inputs.js";
import type { Answer, Hashing, Input, Question } from "./messages.js";
import { type Outcome, outcomeOf, quoted, unusable } from "./outcome.js";
import { byId, drawInputs, drawOutcome, drawProgress } from "./view.js";

/** The build puts worker.ts here, so that the page is one file. */
declare const WORKER_SOURCE: string;
const WORKER = URL.createObjectURL(new Blob([WORKER_SOURCE], { type: "text/javascript" }));

const picker = byId("picker", HTMLInputElement);
const choose = byId("choose", HTMLButtonElement);
const pasted = byId("pasted", HTMLTextAreaElement);
const pasteNote = byId("paste-note", HTMLElement);
const expected = byId("expected", HTMLInputElement);

let inputs: readonly Input[] = [];
let namespace = "";
let hashing: { file: File; worker: Worker; news: Hashing } | undefined;
let judging: { worker: Worker; answer?: Answer } | undefined;

/** A pin or fingerprint may be written in groups, in capitals, or after its name. */
const anchorIn = (text: string): string | undefined =>
  /^(?:pin|fingerprint)?([\da-f]{64})$/.exec(text.toLowerCase().replace(/[\s:]/g, ""))?.[1];

const waiting = (title: string, text: string): Outcome => ({ look: "waiting", title, text });
const listed = (items: string[]): string => new Intl.ListFormat("en-GB").format(items);

function outcome(): Outcome {
  const rivals = rivalsAmong(inputs)?.map(({ file }) => quoted(file.name));
  if (rivals) return unusable(`The page can use only one of ${listed(rivals)}. Remove the rest`);
  if (hashing && "problem" in hashing.news) return unusable(hashing.news.problem);
  const anchor = anchorIn(expected.value);
  const name = hashing?.file.name ?? "";
  const result = judging?.answer && outcomeOf(judging.answer, { name, anchor, namespace });
  if (result) return result;
  const missing = SLOTS.filter((slot) => !isFilled(slot, inputs)).map(({ title }) => title);
  return missing.length
    ? waiting("Not checked yet", `The page still needs ${listed(missing)}.`)
    : waiting("Checking", "A large file takes a while.");
}

function draw(): void {
  const isPartial = expected.value.trim() !== "" && !anchorIn(expected.value);
  expected.ariaInvalid = String(isPartial);
  byId("expected-note", HTMLElement).textContent = isPartial
    ? "This has not been compared, because it is not 64 digits from 0 to 9 and a to f."
    : "";
  drawOutcome(outcome());
}

function start(job: File | Question, onReply: (reply: unknown) => void): Worker {
  const worker = new Worker(WORKER);
  worker.onmessage = ({ data }) => onReply(data);
  worker.onerror = () => onReply({ kind: "unusable", problem: "This browser stopped the check" });
  worker.postMessage(job);
  return worker;
}

function judge(): void {
  judging?.worker.terminate();
  const sha256 = hashing && "sha256" in hashing.news ? hashing.news.sha256 : undefined;
  const run: NonNullable<typeof judging> = {
    worker: start({ inputs, sha256 }, (answer) => {
      run.answer = answer as Answer;
      draw();
    }),
  };
  judging = run;
  draw();
}

function hash(file?: File): void {
  hashing?.worker.terminate();
  const run: typeof hashing = file && {
    file,
    news: { done: 0 },
    worker: start(file, (reply) => {
      if (!run || run !== hashing) return;
      run.news = reply as Hashing;
      if ("done" in run.news) return drawProgress(file, run.news.done);
      drawProgress();
      judge();
    }),
  };
  hashing = run;
  drawProgress(file);
}

function setInputs(next: readonly Input[]): void {
  inputs = next;
  const file = inputs.find(({ role }) => role === "data")?.file;
  if (file !== hashing?.file) hash(file);
  drawInputs(inputs, {
    remove: (gone) => change(inputs.filter((input) => input !== gone)),
    checkAsFile: (chosen) =>
      change(inputs.map((input) => (input === chosen ? asData(input) : input))),
  });
  judge();
}

/** The button that was pressed is about to vanish, so the keyboard's focus needs a new place. */
function change(next: readonly Input[]): void {
  choose.focus();
  setInputs(next);
}

async function addFiles(files: Iterable<File>): Promise<void> {
  const added = await Promise.all(Array.from(files, inputOf));
  setInputs(withAdded(inputs, added));
}

function addPasted(): void {
  const [text, role] = [pasted.value, roleOfText(pasted.value)];
  const anchor = anchorIn(text);
  pasteNote.textContent = "";
  if (role || anchor) pasted.value = "";
  if (anchor) {
    expected.value = anchor;
    pasteNote.textContent = "The page will compare this with the pin or fingerprint.";
    draw();
  } else if (role === "secret") {
    pasteNote.textContent = "That was a secret key. It is never needed here, and was thrown away.";
  } else if (role) {
    setInputs(withAdded(inputs, [{ file: new File([text], "pasted text"), role }]));
  } else {
    pasteNote.textContent = "Paste all of it, from the line with BEGIN FSIG to the one with END.";
  }
}

const onClick = (id: string, action: () => void): void =>
  byId(id, HTMLButtonElement).addEventListener("click", action);

onClick("choose", () => picker.click());
onClick("add", addPasted);
onClick("cancel", () => change(inputs.filter(({ file }) => file !== hashing?.file)));
onClick("confirm", () => {
  namespace = outcome().purpose ?? namespace;
  draw();
  byId("result", HTMLElement).focus();
});
onClick("restart", () => {
  namespace = expected.value = pasted.value = pasteNote.textContent = "";
  change([]);
});
picker.addEventListener("change", () => {
  void addFiles(picker.files ?? []);
  picker.value = "";
});
pasted.addEventListener("input", (event) => {
  if (event instanceof InputEvent && event.inputType === "insertFromPaste") addPasted();
});
expected.addEventListener("input", draw);
for (const type of ["dragover", "dragleave", "drop"] as const) {
  addEventListener(type, (event) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    document.body.classList.toggle("dragging", type === "dragover");
    if (type === "drop") void addFiles(event.dataTransfer.files);
  });
}
setInputs([]);
