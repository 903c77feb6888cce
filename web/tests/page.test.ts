// Uses the page in Chromium. FSIG_SCREENSHOTS names a folder for a picture of each state.
import assert from "node:assert/strict";
import { readFileSync, rmSync, statSync, truncateSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { after, test } from "node:test";
import type { Page } from "playwright-core";
import { hex, MiB, utf8 } from "../src/bytes.js";
import { browser, PAGE, pick, shows, withPage } from "./browser.js";
import { KEEPER, Key, keyringContents, type Member, signedKeyring } from "./forge.js";
import { fsig, text, VECTORS, write } from "./support.js";

after(() => browser.close());

async function picture(page: Page, name: string): Promise<void> {
  const folder = process.env.FSIG_SCREENSHOTS;
  if (folder) await page.screenshot({ path: `${folder}/${name}.png`, fullPage: true });
}

const data = utf8("the release\n");
const file = write("app.tar", data);
const keeper = new Key("safe", { recovery: KEEPER });
const alice = new Key("alice", { schedule: [1_767_225_600n, 86_400n] });
const signedIn = (period: bigint, namespace = "", comment = ""): string =>
  write(`${period}${namespace}/app.tar.fsig`, alice.sign(data, period, namespace, comment));

function keyringOf(name: string, member: Partial<Member>, expiry = 0n): [string, string] {
  const members = [{ key: keeper }, { key: alice, namespaces: ["", "release"], ...member }];
  const version = { keepers: [keeper], contents: keyringContents(members), expiry };
  const { text, pin } = signedKeyring({ ...version, date: 1_767_830_400n });
  return [write(`${name}/team.keyring`, text), pin];
}
const [team, pin] = keyringOf("team", { before: 5n });

fsig("keygen", "-o", "real", "--params", `${VECTORS}/rsa3072.params`, "--no-passphrase");
fsig("sign", "-k", "real.key", file);

test("the page is small, and its policy stops a request", async () => {
  assert.ok(statSync(PAGE).size < 400_000);
  let requests = 0;
  const server = createServer((_, response) => response.end(String(++requests)));
  await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/`;
  const page = await browser.newPage();
  await page.goto(`file://${PAGE}`);
  await assert.rejects(page.evaluate((url) => fetch(url, { mode: "no-cors" }), url));
  await page.close();
  server.close();
  assert.equal(requests, 0);
});

test("the command's own files verify in any order, and the page says what is missing", () =>
  withPage(async (page) => {
    await shows(page, "waiting", "needs the file, its signature and a key or keyring.");
    await picture(page, "empty");
    for (const [first, missing, ...rest] of [
      [file, "its signature and a key or keyring", "real.pub", "app.tar.fsig"],
      ["app.tar.fsig", "the file and a key or keyring", file, "real.pub"],
      ["real.pub", "the file and its signature", "app.tar.fsig", file],
    ]) {
      await page.getByRole("button", { name: "Start again" }).click();
      await pick(page, first);
      await shows(page, "waiting", `needs ${missing}.`);
      await picture(page, "missing");
      for (const path of rest) await pick(page, path);
      await shows(page, "good", "compare the fingerprint");
    }
    const shown = await page.locator("#value").innerText();
    assert.ok(shown.length === 64 && fsig("inspect", "real.pub").includes(shown));
    await picture(page, "key");
    await pick(page, write("changed/app.tar", "another release\n"));
    await shows(page, "changed", "Do not trust this file");
    assert.ok(await page.locator("#details").isHidden());
    await picture(page, "changed");
  }));

test("only the whole, right pin makes a file trusted", () =>
  withPage(async (page) => {
    await pick(page, file, signedIn(2n, "", "Release 1.0"), team);
    await shows(page, "good", /compare the pin.*“alice”.*Between 3.Jan.2026, 00:00.UTC and 4.Jan/s);
    await picture(page, "good");
    const field = page.getByLabel("Paste the pin");
    await field.fill(pin.toUpperCase().replace(/.{8}/g, "$& "));
    await shows(page, "trusted", "comes before the cutoff");
    await picture(page, "trusted");
    await field.fill(pin.slice(1));
    await shows(page, "good", "has not been compared");
    await field.fill(hex(alice.fingerprint));
    await shows(page, "refused", "The pin does not match");
    await picture(page, "wrong-pin");
  }));

test("each reason to distrust a file has its own look, which is more than a colour", () =>
  withPage(async (page) => {
    const [key, stale] = [write("alice.pub", alice.text), keyringOf("old", {}, 1_767_830_460n)[0]];
    const revocation = write("alice.revoked", alice.revoke(alice, 3n, 2n));
    const forged = write("forged/app.tar.fsig", alice.sign(utf8("other"), 1n));
    const signs = new Map<string, string>();
    for (const [look, words, ...paths] of [
      ["good", "Good signature", signedIn(1n), key],
      ["changed", "not what was signed", forged, team],
      ["cutoff", "Cutoff 4 Jan 2026", signedIn(3n), key, revocation],
      ["cutoff", "Cutoff 6 Jan 2026", signedIn(6n), team, key],
      ["unknown", "not in this keyring", "app.tar.fsig", team],
      ["expired", "Get the newest keyring", signedIn(1n), stale],
      ["refused", "not allowed to sign for “git”", signedIn(1n, "git"), team],
    ]) {
      await page.getByRole("button", { name: "Start again" }).click();
      await pick(page, file, ...paths);
      await shows(page, look, words);
      const sign = (icon: Element): string => getComputedStyle(icon, "::before").content;
      signs.set(look, await page.locator("#icon").evaluate(sign));
      await picture(page, `look-${look}`);
    }
    assert.equal(new Set(signs.values()).size, signs.size);
  }));

test("a namespace must be confirmed, and all of it works by keyboard on a dark phone", () =>
  withPage(
    async (page) => {
      const chooser = page.waitForEvent("filechooser");
      await shows(page, "waiting", "Not checked yet");
      await page.keyboard.press("Tab");
      await page.keyboard.press("Enter");
      await (await chooser).setFiles([file, signedIn(1n, "release"), team]);
      await shows(page, "question", "only for “release”");
      const box = await page.locator("#verdict").boundingBox();
      assert.ok(box && box.y + box.height < 641);
      await picture(page, "phone-purpose");
      const confirm = page.getByRole("button", { name: "Yes, I expect “release”" });
      for (let i = 0; i < 7; i++) await page.keyboard.press("Tab");
      assert.ok(await confirm.evaluate((button) => button === document.activeElement));
      await page.keyboard.press("Enter");
      await page.keyboard.press("Tab");
      await page.keyboard.insertText(pin);
      await page.getByRole("status").getByRole("heading", { name: "You can trust" }).waitFor();
      assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 320);
      await picture(page, "phone-trusted");
    },
    { viewport: { width: 320, height: 640 }, colorScheme: "dark" },
  ));

test("dropped files and pasted text count alike, and a pasted secret key is thrown away", () =>
  withPage(async (page) => {
    const paste = async (text: string): Promise<void> => {
      await page.getByLabel("Or paste").fill(text);
      await page.getByRole("button", { name: "Add the text" }).click();
    };
    const dataTransfer = await page.evaluateHandle(() => {
      const transfer = new DataTransfer();
      transfer.items.add(new File(["the release\n"], "dropped"));
      return transfer;
    });
    await page.dispatchEvent("#drop", "drop", { dataTransfer });
    await paste(text("app.tar.fsig").replace(/^/gm, "> ").replaceAll("\n", "\r\n"));
    await paste(text("real.key"));
    await page.getByText("That was a secret key").waitFor();
    assert.equal(await page.getByLabel("Or paste").inputValue(), "");
    await shows(page, "waiting", "needs a key or keyring.");
    await paste(text("real.pub"));
    await shows(page, "good", "period 0");
  }));

test("a damaged or ambiguous input gets a message that names it", () =>
  withPage(async (page) => {
    await pick(page, write("cut.fsig", text("app.tar.fsig").replace(/\n.*\n/, "\n")));
    await shows(page, "problem", "cut.fsig: the signature is damaged");
    await picture(page, "damaged");
    await pick(page, "app.tar.fsig", "real.pub", file, write("notes", "other"));
    await shows(page, "problem", "only one of “app.tar” and “notes”");
    await page.getByRole("button", { name: "Remove: notes" }).click();
    await shows(page, "good", "Good signature");

    await pick(page, file, write("moving", "soon gone"));
    await page.locator("li").last().getByText("moving").waitFor();
    rmSync("moving");
    await page.getByRole("button", { name: "Remove: app.tar", exact: true }).click();
    await shows(page, "problem", "moving: it cannot be read");
  }));

test("a signed file may be empty, or may itself hold a key", () =>
  withPage(async (page) => {
    fsig("sign", "-k", "real.key", write("empty", ""), write("new.pub", alice.text));
    await pick(page, "new.pub", "new.pub.fsig", "real.pub");
    await shows(page, "good", "Good signature");
    await pick(page, "empty", "empty.fsig");
    await page.locator("li", { hasText: "File to checkempty" }).waitFor();
    await shows(page, "good", "Good signature");
  }));

test("no later file pushes out a keyring or a revocation, or inherits a verdict", () =>
  withPage(async (page) => {
    const [key, late] = [write("alice.pub", alice.text), signedIn(6n)];
    await pick(page, key, team, write("team.keyring.fsig", alice.sign(readFileSync(team), 0n)));
    await shows(page, "good", "“team.keyring” is exactly what was signed");
    await pick(page, file, late);
    await shows(page, "cutoff", "Cutoff 6 Jan 2026");

    await pick(page, signedIn(1n));
    await shows(page, "good", "“app.tar” is exactly what was signed");
    await pick(page, write("run.sh", alice.text), write("run.sh.fsig", text(signedIn(1n))));
    await shows(page, "changed", "Do not trust");

    await page.getByRole("button", { name: "Start again" }).click();
    await pick(page, write("news.txt", alice.revoke(alice, 0n).slice(1)));
    await pick(page, file, late, key);
    await shows(page, "problem", "news.txt: it has a stray or damaged BEGIN or END line");
  }));

test("names and comments stay text", () =>
  withPage(async (page) => {
    const markup = "<img src=x onerror=alert(1)>";
    const [keyring] = keyringOf("markup", { name: `${markup}\u202e` });
    await pick(page, write(markup, readFileSync(file)), signedIn(4n, "", `${markup}\n`), keyring);
    await shows(page, "good", `“${markup}\\u{202e}”`);
    await shows(page, "good", `“${markup}\\u{a}”`);
    assert.equal(await page.locator("img").count(), 0);
  }));

test("a file of gigabytes streams, and can be cancelled", () =>
  withPage(async (page) => {
    truncateSync(write("huge", ""), 6000 * MiB);
    await pick(page, "huge", "app.tar.fsig", "real.pub");
    await page.locator("#percent", { hasText: /^[1-9]\d?%/ }).waitFor();
    await picture(page, "reading");
    await page.getByRole("button", { name: "Cancel" }).click();
    await shows(page, "waiting", "needs the file.");
    assert.ok(await page.getByRole("progressbar").isHidden());

    truncateSync(write("large", data), 9 * MiB + 1);
    fsig("sign", "-k", "real.key", "large");
    await pick(page, "large", "large.fsig");
    await shows(page, "good", "Good signature");
  }));
