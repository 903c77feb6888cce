// Reads files, standard input and keyring folders.
import { createHash } from "node:crypto";
import { createReadStream, readdirSync, readFileSync, type Stats, statSync } from "node:fs";
import { getSystemErrorMap } from "node:util";
import { gunzipSync } from "node:zlib";
import { MiB } from "../bytes.js";
import { about, FsigError, wellFormed } from "../errors.js";
import { type FolderFile, isNamedAsRevocation, POLICY } from "../trust/folder.js";

function unreadable(path: string, error: unknown): FsigError {
  const { errno = 0, code } = error as NodeJS.ErrnoException;
  return new FsigError(`${path}: cannot read it: ${getSystemErrorMap().get(errno)?.[1] ?? code}`);
}

function reading<T>(path: string, action: () => T): T {
  try {
    return action();
  } catch (error) {
    throw unreadable(path, error);
  }
}

/** Gives undefined for a path that cannot be reached, which reading it will then explain. */
export function statOf(path: string): Stats | undefined {
  try {
    return statSync(path);
  } catch {
    return undefined;
  }
}

/** The name `-` means standard input. */
export async function* chunksOf(path: string): AsyncGenerator<Uint8Array> {
  try {
    // A large buffer speeds a large file up, but slows a run over many small ones.
    const highWaterMark = (statOf(path)?.size ?? 0) > MiB ? MiB : MiB / 32;
    const stream = path === "-" ? process.stdin : createReadStream(path, { highWaterMark });
    yield* stream as AsyncIterable<Buffer>;
  } catch (error) {
    throw unreadable(path, error);
  }
}

export async function sha256Of(path: string): Promise<Uint8Array> {
  const hash = createHash("sha256");
  for await (const chunk of chunksOf(path)) hash.update(chunk);
  return hash.digest();
}

/** Reads a whole file of at most `limit` bytes, and names it in any error from `parse`. */
export async function parseFile<T>(
  path: string,
  limit: number,
  parse: (bytes: Uint8Array) => T,
): Promise<T> {
  const chunks: Uint8Array[] = [];
  let length = 0;
  for await (const chunk of chunksOf(path)) {
    length += chunk.length;
    wellFormed(length <= limit, `${path}: it is larger than the limit of ${limit / MiB} MiB`);
    chunks.push(chunk);
  }
  return about(path, () => parse(Buffer.concat(chunks)));
}

const LARGEST_IN_FOLDER = 1024 * MiB;
const LEFT_OUT = [".git", ".hg", ".svn", ".jj"];

function gunzipped(bytes: Uint8Array): Uint8Array {
  if (bytes[0] !== 0x1f || bytes[1] !== 0x8b) return bytes;
  try {
    return gunzipSync(bytes, { maxOutputLength: LARGEST_IN_FOLDER });
  } catch {
    throw new FsigError("its gzip data is damaged, or is larger than the limit of 1 GiB");
  }
}

/** The files of a keyring folder, within the format's limits. */
export function filesIn(root: string): Iterable<FolderFile> {
  let count = 0;
  // `join` would remove a `..` from the root without following the link before it.
  const within = (path: string): string => `${root}/${path}`;
  function* walk(folder: string, depth: number): Generator<FolderFile> {
    wellFormed(depth <= 8, `${folder}: a keyring's folders are nested at most 8 deep`);
    const names = reading(folder || ".", () => readdirSync(within(folder))).sort();
    wellFormed(
      names.length > 0 || !isNamedAsRevocation(folder.slice(0, -1)),
      `${folder}: it is named as a revocation, but is an empty folder`,
    );
    for (const name of names) {
      if (LEFT_OUT.includes(name)) continue;
      const path = folder + name;
      const stats = reading(path, () => statSync(within(path)));
      wellFormed(++count <= 100_000, "a keyring has at most 100,000 files");
      if (stats.isDirectory() && path !== POLICY) {
        yield* walk(`${path}/`, depth + 1);
      } else {
        wellFormed(stats.isFile(), `${path}: it is not a regular file`);
        wellFormed(
          stats.size <= LARGEST_IN_FOLDER,
          `${path}: it is larger than the limit of 1 GiB`,
        );
        const bytes = reading(path, () => readFileSync(within(path)));
        yield { path, bytes: path === POLICY ? bytes : about(path, () => gunzipped(bytes)) };
      }
    }
  }
  return walk("", 0);
}
