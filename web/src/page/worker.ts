// All the slow work runs here, so that the page stays responsive.
import { createSHA256 } from "hash-wasm";
import { MiB } from "../bytes.js";
import { answer, unreadable } from "./answer.js";
import type { Answer, Hashing, Question } from "./messages.js";

async function hash(file: File, tell: (news: Hashing) => void): Promise<void> {
  const hasher = await createSHA256();
  const reader = file.stream().getReader();
  let [done, told] = [0, 0];
  try {
    for (let piece; !(piece = await reader.read()).done;) {
      hasher.update(piece.value);
      done += piece.value.length;
      if (done - told >= 4 * MiB) tell({ done: (told = done) });
    }
  } catch {
    return tell({ problem: unreadable(file) });
  }
  tell({ sha256: hasher.digest("binary") });
}

addEventListener("message", ({ data }: MessageEvent<File | Question>) => {
  const tell = (reply: Hashing | Answer): void => postMessage(reply);
  // The page hears of a failure, such as WebAssembly's being turned off, only if it is reported.
  (data instanceof File ? hash(data, tell) : answer(data).then(tell)).catch(reportError);
});
