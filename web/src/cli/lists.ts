// Compares files with a list of hashes whose signature is good.
import { createHash } from "node:crypto";
import { dirname, isAbsolute, join, resolve, sep } from "node:path";
import { wellFormed } from "../errors.js";
import { type HashList, type ListedHash, matchesHashes } from "../formats/hash-list.js";
import { chunksOf, statOf } from "./files.js";
import type { Output } from "./output.js";

/** A place where a listed file may be: beside the list, or in the current folder. */
interface Place {
  readonly file: string;
  readonly hashes: ListedHash[];
  /** Whether to check it when no file is named. */
  isExpected: boolean;
  /** For a place in the current folder, the file of that name beside the list, if it exists. */
  twin?: string;
}

/** Gives the places by their absolute paths. */
function placesOf({ files }: HashList, list: string): Map<string, Place> {
  const places = new Map<string, Place>();
  function add(file: string, hashes: readonly ListedHash[], isExpected: boolean): Place {
    const place = places.get(resolve(file)) ?? { file, hashes: [], isExpected };
    places.set(resolve(file), place);
    for (const hash of hashes) place.hashes.push(hash);
    place.isExpected ||= isExpected;
    return place;
  }
  const folder = dirname(list);
  for (const [name, hashes] of files) {
    const beside = folder === "." || isAbsolute(name) ? name : `${folder}/${name}`;
    const [isBeside, isHere] = [beside, name].map((file) => statOf(file) !== undefined);
    add(beside, hashes, isBeside || !isHere);
    add(name, hashes, isHere).twin = isBeside && isHere ? beside : undefined;
  }
  return places;
}

/** Checks every listed file or, if there are any, only the `named` files and folders. */
export async function checkListedFiles(
  list: HashList,
  paths: { readonly list: string; readonly signature: string },
  named: readonly string[],
  output: Output,
): Promise<void> {
  const places = placesOf(list, paths.list);
  const expected = [...places.values()].filter((place) => place.isExpected).map(({ file }) => file);
  const ownFiles = [resolve(paths.list), resolve(paths.signature)];
  const wanted = named.filter((file) => !ownFiles.includes(resolve(file)));

  function standsFor(file: string): string[] {
    if (statOf(file)?.isDirectory()) {
      output.warn(`${file}: it is a folder, so only the listed files in it are checked`);
      return expected.filter((one) => resolve(one).startsWith(join(resolve(file), sep)));
    }
    const twin = places.get(resolve(file))?.twin;
    return twin === undefined ? [file] : [file, twin];
  }

  const files = wanted.length ? wanted.flatMap(standsFor) : expected;
  wellFormed(files.length > 0, `${paths.list}: it lists no files in the folders that were named`);
  const done = new Set<string>();
  for (const file of files) {
    const path = resolve(file);
    if (done.has(path)) continue;
    done.add(path);
    const hashes = places.get(path)?.hashes;
    try {
      if (hashes) {
        // The absolute path keeps a listed `-` from meaning standard input.
        const isGood = await matchesHashes(hashes, chunksOf(path), createHash);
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
