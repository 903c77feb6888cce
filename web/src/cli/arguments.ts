import { parseArgs } from "node:util";
import { FsigError } from "../errors.js";
import { SECRET_LABEL } from "../formats/blocks.js";

export const HELP = `Check files against their fsig signatures
Usage: fsig-verify [OPTIONS] [FILE...]

  FILE ...                  The files to check; - is standard input
  -h, --help                Print this help message and exit
  -p, --public-key FILE     A file of public keys to trust; may be repeated
  --keyring DIR|FILE        A folder of public keys to trust, or a signed keyring
  --pin HEX                 The signed keyring's pin, from a place that you trust
  --allow-stale             Accept a signed keyring that has expired, as for an archive
  --signer NAME             Trust only the keyring's key or member NAME
  --before PERIOD|TIME      Trust only what was signed before this period, as after a theft
  --revocation FILE         A file of revocations to apply; may be repeated
  --allow-weak              Accept a key that is too small for real use
  -s, --signature FILE      The signature of a single file (default: FILE.fsig)
  --check LIST              Verify this list of hashes, then its files, or only the FILEs
  --namespace TEXT          The namespace that the signer gave (default: none)
  --json                    Print the result as JSON
  --threads, --backend      Accepted as by \`fsig verify\`, and ignored

Exit codes; where several apply, the first listed:
  1  a signature, keyring or listed file does not verify
  2  wrong usage, or a missing, damaged or oversized file
  4  genuine, but signed at or after a cutoff, or in the future; or the keyring has expired
  0  everything given was checked and is good`;

const OPTIONS = {
  help: { type: "boolean", short: "h" },
  "public-key": { type: "string", short: "p", multiple: true },
  keyring: { type: "string" },
  pin: { type: "string" },
  "allow-stale": { type: "boolean" },
  signer: { type: "string" },
  before: { type: "string" },
  revocation: { type: "string", multiple: true },
  "allow-weak": { type: "boolean" },
  signature: { type: "string", short: "s" },
  check: { type: "string" },
  namespace: { type: "string" },
  json: { type: "boolean" },
  threads: { type: "string" },
  backend: { type: "string" },
} as const;

const CONFIG = { options: OPTIONS, allowPositionals: true, tokens: true } as const;

type Parsed = ReturnType<typeof parseArgs<typeof CONFIG>>;
export type Arguments = Parsed["values"] & { readonly files: string[] };

function usage(condition: boolean, problem: string): void {
  if (!condition) throw new FsigError(`${problem}; see --help`);
}

function parse(args: string[]): Parsed {
  try {
    return parseArgs({ ...CONFIG, args });
  } catch (error) {
    throw new FsigError(`${(error as Error).message.split(/\.\s/)[0]}; see --help`);
  }
}

export function parseArguments(args: string[]): Arguments {
  if (args.some((argument) => SECRET_LABEL.test(argument))) {
    throw new FsigError(
      "an argument holds a secret key, where a file's name belongs; treat that key as exposed",
    );
  }
  const { values, positionals: files, tokens } = parse(args);
  if (values.help) return { ...values, files };
  for (const [name, value] of Object.entries(values)) {
    const uses = tokens.filter((token) => token.kind === "option" && token.name === name);
    usage(typeof value !== "string" || uses.length === 1, `--${name} may be given only once`);
    // An unset shell variable must not turn a check off.
    usage(value !== "" || name === "namespace", `--${name} is empty`);
  }
  const {
    "public-key": keys = [],
    revocation = [],
    keyring,
    pin,
    signer,
    signature,
    check,
  } = values;
  usage(keys.length > 0 !== (keyring !== undefined), "give either --public-key or --keyring");
  usage(
    keyring !== undefined || (pin ?? signer) === undefined,
    "--pin and --signer need --keyring",
  );
  const signed = check === undefined ? files : [check];
  usage(signed.length > 0, "a FILE is required, or else --check");
  usage(signature === undefined || signed.length === 1, "--signature is for a single file");
  usage(signature !== undefined || !signed.includes("-"), "standard input needs --signature");
  const inputs = [...keys, ...revocation, keyring, signature, check, ...files];
  usage(inputs.filter((name) => name === "-").length <= 1, "standard input can be read only once");
  return { ...values, files };
}
