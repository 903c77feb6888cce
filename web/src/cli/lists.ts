// Compares files with a list of hashes whose signature is good.
import { createHash } from "node:crypto";
import { realpathSync } from "node:fs";
import { basename, dirname, isAbsolute, join, sep } from "node:path";
import { wellFormed } from "../errors.js";
import { type HashList, type ListedHash, matchesHashes } from "../formats/hash-list.js";
import { chunksOf, statOf } from "./files.js";
import type { Output } from "./output.js";

/** A place where a listed file may be: beside the list, or in the current folder. */
interface Place {
  readonly hashes: ListedHash[];
  /** For a place in the current folder, the file of that name beside the list, if it exists. */
  twin?: string;
}

/** Where a path leads once its links are followed. A part that is missing stays as it is spelled. */
function realPath(file: string): string {
  const missing = file.endsWith("/") ? [""] : [];
  for (let path = file; ; path = dirname(path)) {
    try {
      const real = realpathSync.native(path);
      return path === file ? real : [real, ...missing.reverse()].join(sep);
    } catch {
      if (dirname(path) === path) return file;
      missing.push(basename(path));
    }
  }
}

/** A file counts by its spelling too, so that a link that leads out of the folder is checked. */
function isWithin(realFolder: string, file: string): boolean {
  for (let path = file; ; path = dirname(path)) {
    if (join(realPath(path), sep).startsWith(join(realFolder, sep))) return true;
    if (basename(path) === ".." || dirname(path) === path) return false;
  }
}

/** Gives the places by their real paths, and the files to check when none is named. */
function placesOf(
  { files }: HashList,
  list: string,
): { places: Map<string, Place>; expected: string[] } {
  const expected: string[] = [];
  const places = new Map<string, Place>();
  function add(file: string, hashes: readonly ListedHash[], isExpected: boolean): Place {
    const path = realPath(file);
    const place = places.get(path) ?? { hashes: [] };
    places.set(path, place);
    for (const hash of hashes) place.hashes.push(hash);
    if (isExpected) expected.push(file);
    return place;
  }
  const folder = dirname(list);
  for (const [name, hashes] of files) {
    const beside = folder === "." || isAbsolute(name) ? name : `${folder}/${name}`;
    const [isBeside, isHere] = [beside, name].map((file) => statOf(file) !== undefined);
    const there = add(beside, hashes, isBeside || !isHere);
    const here = add(name, hashes, isHere);
    if (isBeside && isHere && here !== there) here.twin = beside;
  }
  return { places, expected };
}

/** Checks every listed file or, if there are any, only the `named` files and folders. */
export async function checkListedFiles(
  list: HashList,
  paths: { readonly list: string; readonly signature: string },
  named: readonly string[],
  output: Output,
): Promise<void> {
  const { places, expected } = placesOf(list, paths.list);
  const ownFiles = [realPath(paths.list), realPath(paths.signature)];
  const wanted = named.filter((file) => !ownFiles.includes(realPath(file)));

  function standsFor(file: string): string[] {
    if (statOf(file)?.isDirectory()) {
      output.warn(`${file}: it is a folder, so only the listed files in it are checked`);
      const folder = realPath(file);
      return expected.filter((one) => isWithin(folder, one));
    }
    const twin = places.get(realPath(file))?.twin;
    return twin === undefined ? [file] : [file, twin];
  }

  const files = wanted.length ? wanted.flatMap(standsFor) : expected;
  wellFormed(files.length > 0, `${paths.list}: it lists no files in the folders that were named`);
  const done = new Set<string>();
  for (const file of files) {
    const path = realPath(file);
    // A link and its target are each reported, but two spellings of one name are not.
    const entry = `${realPath(dirname(file))}/${basename(file)}\0${path}`;
    if (done.has(entry)) continue;
    done.add(entry);
    const hashes = places.get(path)?.hashes;
    try {
      if (hashes) {
        wellFormed(statOf(file)?.isFile() ?? true, `${file}: it is not a regular file`);
        // A listed `-` does not mean standard input.
        const chunks = chunksOf(file === "-" ? "./-" : file);
        const isGood = await matchesHashes(hashes, chunks, createHash);
        output.listed(file, paths.list, isGood ? "good" : "changed");
      } else {
        wellFormed(statOf(file) !== undefined, `${file}: there is no such file`);
        output.listed(file, paths.list, "not-listed");
      }
    } catch (error) {
      output.failure(error, file);
    }
  }
}
