// Compares files with a list of hashes whose signature is good.
import { createHash } from "node:crypto";
import { dirname, join, resolve, sep } from "node:path";
import { FsigError } from "../errors.js";
import { type HashList, type ListedHash, matchesHashes } from "../formats/hash-list.js";
import { chunksOf, statOf } from "./files.js";
import type { Output } from "./output.js";

interface Entry {
  readonly name: string;
  readonly hashes: readonly ListedHash[];
  /** Where the file may be: beside the list, or in the current folder. */
  readonly places: readonly string[];
}

/** Checks every listed file or, if there are any, only the `named` files and folders. */
export async function checkListedFiles(
  { files }: HashList,
  paths: { readonly list: string; readonly signature: string },
  named: readonly string[],
  output: Output,
): Promise<void> {
  const entries = Array.from(files, ([name, hashes]): Entry => {
    return {
      name,
      hashes,
      places: [...new Set([resolve(dirname(paths.list), name), resolve(name)])],
    };
  });
  const byPlace = new Map<string, ListedHash[]>();
  for (const { places, hashes } of entries) {
    for (const place of places) byPlace.set(place, [...(byPlace.get(place) ?? []), ...hashes]);
  }

  async function compare(
    file: string,
    places: readonly string[],
    hashes: readonly ListedHash[],
  ): Promise<void> {
    try {
      let isGood = true;
      for (const place of places)
        isGood &&= await matchesHashes(hashes, chunksOf(place), createHash);
      output.listed(file, paths.list, isGood ? "good" : "changed");
    } catch (error) {
      output.failure(error, file);
    }
  }

  async function compareEntry({ name, hashes, places }: Entry): Promise<void> {
    const found = places.filter((place) => statOf(place));
    await compare(name, found.length ? found : places, hashes);
  }

  if (!named.length) for (const entry of entries) await compareEntry(entry);
  const ownFiles = [resolve(paths.list), resolve(paths.signature)];
  const wanted = named.filter((file) => !ownFiles.includes(resolve(file)));
  if (named.length && !wanted.length)
    output.failure(new FsigError("only the list and its signature were named"));
  for (const file of wanted) {
    const path = resolve(file);
    const hashes = byPlace.get(path);
    const inside = statOf(path)?.isDirectory()
      ? entries.filter(({ places }) => places.some((place) => place.startsWith(join(path, sep))))
      : [];
    if (inside.length) {
      output.warn(`${file}: it is a folder, so only the listed files in it are checked`);
      for (const entry of inside) await compareEntry(entry);
    } else if (hashes) {
      await compare(file, [path], hashes);
    } else {
      output.listed(file, paths.list, "not-listed");
    }
  }
}
