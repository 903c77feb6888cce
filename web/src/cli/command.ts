import { about, FsigError } from "../errors.js";
import { LARGEST_FILE, LARGEST_KEYRING } from "../formats/blocks.js";
import { LARGEST_LIST, parseHashList } from "../formats/hash-list.js";
import { readPublicKeys } from "../formats/public-key.js";
import { readRevocations, type Revocation } from "../formats/revocation.js";
import { readSignature } from "../formats/signature.js";
import { readKeyringFolder } from "../trust/folder.js";
import type { Keyring } from "../trust/keyring.js";
import { parseCutoff } from "../trust/policy.js";
import type { Report } from "../trust/report.js";
import { parsePin, readSignedKeyring } from "../trust/signed-keyring.js";
import { Verifier } from "../trust/verifier.js";
import { type Arguments, HELP, parseArguments } from "./arguments.js";
import { filesIn, parseFile, sha256Of, statOf } from "./files.js";
import { checkListedFiles } from "./lists.js";
import { Output, type Terminal } from "./output.js";
import { newestSeen, remember } from "./state.js";

async function readKeyring(
  path: string,
  givenPin: string | undefined,
  output: Output,
): Promise<Keyring> {
  if (statOf(path)?.isDirectory()) {
    if (givenPin !== undefined)
      throw new FsigError(`${path}: it is a folder, and only a signed keyring has a pin`);
    return about(path, () => readKeyringFolder(filesIn(path)));
  }
  if (givenPin === undefined) {
    throw new FsigError(
      `${path}: it is not a folder, and a signed keyring is trusted only with --pin`,
    );
  }
  const pin = parsePin(givenPin);
  const keyring = await parseFile(path, LARGEST_KEYRING, (bytes) =>
    readSignedKeyring(bytes, pin, newestSeen(pin)),
  );
  if (!remember(keyring.signed)) {
    output.warn("the state folder cannot be written, so an older keyring would not be noticed");
  }
  return keyring;
}

async function readAll<T>(
  paths: string[] | undefined,
  read: (bytes: Uint8Array) => T[],
): Promise<T[]> {
  const items: T[][] = [];
  for (const path of paths ?? []) items.push(await parseFile(path, LARGEST_FILE, read));
  return items.flat();
}

async function makeVerifier(args: Arguments, output: Output): Promise<Verifier> {
  const { keyring, before } = args;
  const trusted =
    keyring === undefined
      ? await readAll(args["public-key"], readPublicKeys)
      : await readKeyring(keyring, args.pin, output);
  const cutoff = before === undefined ? undefined : about("--before", () => parseCutoff(before));
  if (typeof cutoff === "object") {
    output.warn(
      "--before is rounded down to a period. It must be the time of the last update known to " +
        "precede the theft, and not that of the theft itself",
    );
  }
  const sources = new Map<Revocation, string>();
  for (const path of args.revocation ?? [])
    for (const revocation of await parseFile(path, LARGEST_FILE, readRevocations))
      sources.set(revocation, path);
  const verifier = new Verifier(trusted, {
    namespace: args.namespace,
    before: cutoff,
    revocations: [...sources.keys()],
    signer: args.signer,
    allowWeak: args["allow-weak"],
    allowStale: args["allow-stale"],
  });
  for (const revocation of verifier.ignoredRevocations) {
    output.warn(
      `${sources.get(revocation)} is ignored, since the keyring's policy does not trust the ` +
        "recovery key that signed it",
    );
  }
  return verifier;
}

async function verifyFiles(verifier: Verifier, args: Arguments, output: Output): Promise<void> {
  const given = new Set(args.files);
  for (const file of args.files) {
    const path = args.signature ?? `${file}.fsig`;
    try {
      if (args.signature === undefined && file.endsWith(".fsig") && !statOf(path)) {
        if (given.has(file.slice(0, -".fsig".length))) continue;
        throw new FsigError(`${file}: give the file that was signed, not its signature`);
      }
      const signature = await parseFile(path, LARGEST_FILE, readSignature);
      output.signature(file, verifier.judge(signature, { sha256: await sha256Of(file) }));
    } catch (error) {
      output.failure(error, file);
    }
  }
}

async function verifyList(
  verifier: Verifier,
  list: string,
  args: Arguments,
  output: Output,
): Promise<void> {
  const paths = { list, signature: args.signature ?? `${list}.fsig` };
  let bytes: Uint8Array;
  let report: Report;
  try {
    const signature = await parseFile(paths.signature, LARGEST_FILE, readSignature);
    // The list is read once, so that the bytes that are parsed are the bytes that were verified.
    bytes = await parseFile(list, LARGEST_LIST, (contents) => contents);
    report = verifier.judge(signature, bytes);
  } catch (error) {
    return output.failure(error, list);
  }
  output.signature(list, report);
  if (report.verdict !== "good") return;
  const hashes = about(list, () => parseHashList(bytes));
  for (const warning of hashes.warnings) output.warn(`${list}: ${warning}`);
  await checkListedFiles(hashes, paths, args.files, output);
}

/** Runs the command, and returns its exit code. */
export async function runCommand(words: string[], terminal: Terminal): Promise<number> {
  const output = new Output(terminal, words);
  try {
    const args = parseArguments(words);
    output.json = args.json ?? false;
    if (args.help) {
      terminal.log(HELP);
    } else {
      const verifier = await makeVerifier(args, output);
      if (args.check === undefined) await verifyFiles(verifier, args, output);
      else await verifyList(verifier, args.check, args, output);
    }
  } catch (error) {
    output.failure(error);
  }
  return output.finish();
}
