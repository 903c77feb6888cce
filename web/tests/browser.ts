// Opens the built page, from its file, in the Chromium on the PATH or in CHROMIUM.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { pathToFileURL } from "node:url";
import { type BrowserContextOptions, chromium, type Page } from "playwright-core";
import { WEB } from "./support.js";

export const PAGE = `${WEB}/dist/verify.html`;

export const browser = await chromium.launch({
  executablePath: process.env.CHROMIUM ?? execFileSync("which", ["chromium"]).toString().trim(),
  args: ["--disable-gpu", "--disable-quic"],
});

/** Fails if the page throws, breaks its own policy, or requests anything. */
export async function withPage(
  use: (page: Page) => Promise<void>,
  options: BrowserContextOptions = {},
): Promise<void> {
  const page = await browser.newPage({ viewport: { width: 1060, height: 780 }, ...options });
  const [url, faults] = [pathToFileURL(PAGE).href, [] as string[]];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("console", (message) => faults.push(message.text()));
  page.on("request", (request) => {
    if (request.url() !== url && !request.url().startsWith("blob:")) faults.push(request.url());
  });
  await page.goto(url);
  await use(page);
  await page.close();
  assert.deepEqual(faults, []);
}

export const pick = (page: Page, ...paths: string[]): Promise<void> =>
  page.locator("#picker").setInputFiles(paths);

/** Waits for a result that has this look and says this. */
export const shows = (page: Page, look: string, text: string | RegExp): Promise<void> =>
  page.locator(`#result[data-look=${look}]`).filter({ hasText: text }).waitFor();
