// All the slow work runs here, so that the page stays responsive.
import { createSHA256 } from "hash-wasm";
import { MiB } from "../bytes.js";
import { answer, problemWith } from "./answer.js";
import type { Hashing, Question } from "./messages.js";

const PIECE = 4 * MiB;

async function hash(file: File): Promise<void> {
  const tell = (news: Hashing): void => postMessage(news);
  try {
    const hasher = await createSHA256();
    const read = (at: number): Promise<ArrayBuffer> => file.slice(at, at + PIECE).arrayBuffer();
    let next = read(0);
    for (let at = 0; at < file.size || at === 0; at += PIECE) {
      const piece = await next;
      next = read(at + PIECE);
      hasher.update(new Uint8Array(piece));
      tell({ done: at + piece.byteLength });
    }
    tell({ sha256: hasher.digest("binary") });
  } catch (error) {
    tell({ problem: problemWith(file, error) });
  }
}

addEventListener("message", ({ data }: MessageEvent<File | Question>) => {
  void (data instanceof File ? hash(data) : answer(data).then((reply) => postMessage(reply)));
});
