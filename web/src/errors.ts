/** Every failure of this package. No message quotes a file's contents, other than names. */
export class FsigError extends Error {
  override name = "FsigError";
}

/** The input is damaged, is of another kind, or is beyond one of the format's limits. */
export class FormatError extends FsigError {
  override name = "FormatError";
}

/** A signed keyring parses, but is forged, has another pin, is out of date or has forked. */
export class KeyringRefused extends FsigError {
  override name = "KeyringRefused";
}

export function wellFormed(condition: boolean, problem: string): asserts condition {
  if (!condition) throw new FormatError(problem);
}

/** Runs `action`, and puts `subject` before the message of any failure. */
export function about<T>(subject: string, action: () => T): T {
  try {
    return action();
  } catch (error) {
    if (error instanceof FsigError) error.message = `${subject}: ${error.message}`;
    throw error;
  }
}
