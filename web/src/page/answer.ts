// Reads the small inputs, and judges the signature if nothing is missing.
import { lossyText } from "../bytes.js";
import { about, FsigError, KeyringRefused } from "../errors.js";
import { LARGEST_KEYRING } from "../formats/blocks.js";
import { readPublicKeys } from "../formats/public-key.js";
import { readRevocations } from "../formats/revocation.js";
import { readSignature } from "../formats/signature.js";
import { readSignedKeyring, untrustedClaimedPin } from "../trust/signed-keyring.js";
import { Verifier, WeakKey } from "../trust/verifier.js";
import type { Answer, Question, Role } from "./messages.js";

export const unreadable = ({ name }: File): string =>
  `${name}: it cannot be read, so it is a folder or has changed since you added it`;

async function judge({ inputs, sha256 }: Question): Promise<Answer> {
  const readAll = <T>(role: Role, parse: (bytes: Uint8Array) => T): Promise<T[]> =>
    Promise.all(
      inputs
        .filter((input) => input.role === role)
        .map(async ({ file }) => {
          // One byte beyond the largest limit is enough for the parser to refuse the file.
          const start = file.slice(0, LARGEST_KEYRING + 1).arrayBuffer();
          const bytes = await start.catch(() => {
            throw new FsigError(unreadable(file));
          });
          return about(file.name, () => parse(new Uint8Array(bytes)));
        }),
    );
  const signature = (await readAll("signature", readSignature)).at(0);
  await readAll("damaged", readRevocations); // This throws, and names the damage.
  const keys = (await readAll("key", readPublicKeys)).flat();
  const revocations = (await readAll("revocation", readRevocations)).flat();
  // The page shows this pin, and trusts nothing until the reader has compared it.
  const keyring = (
    await readAll("keyring", (bytes) => readSignedKeyring(bytes, untrustedClaimedPin(bytes)))
  ).at(0);
  if (!signature || !sha256 || !(keyring || keys.length)) return { kind: "incomplete" };

  // A lone key must not get around the keyring's cutoffs, so a keyring takes the place of all keys.
  const namespace = lossyText(signature.namespace);
  const verifier = new Verifier(keyring ?? keys, { namespace, revocations });
  const report = verifier.judge(signature, { sha256 });
  return { kind: "judged", report, ignoredRevocations: verifier.ignoredRevocations.length };
}

export async function answer(question: Question): Promise<Answer> {
  try {
    return await judge(question);
  } catch (error) {
    const problem = error instanceof FsigError ? error.message : String(error);
    if (error instanceof KeyringRefused) return { kind: "forged-keyring", problem };
    return { kind: error instanceof WeakKey ? "weak" : "unusable", problem };
  }
}
