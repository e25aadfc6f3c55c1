import { pathToFileURL } from "node:url";
import { type Browser, type BrowserContextOptions, chromium, type Page } from "playwright-core";
import { afterAll, beforeAll, onTestFinished } from "vitest";
import { memoized } from "../../src/base/memoized.js";
import { tools } from "../support/tools.js";

export const PHONE = { viewport: { width: 390, height: 800 }, hasTouch: true, isMobile: true };

/** One browser for the tests of a `describe`. `trouble` gathers errors, breaches of the content policy and requests. */
export function useChromium() {
  let browser: Browser;
  beforeAll(async () => {
    browser = await chromium.launch({ executablePath: tools.chromium });
  });
  afterAll(() => browser.close());

  // A context has a window, which takes longer to open than most tests take. An empty tab keeps it open.
  const contextWith = memoized(async (options: BrowserContextOptions) => {
    const context = await browser.newContext({ offline: true, ...options });
    await context.newPage();
    return context;
  });

  return async (file: string, options: BrowserContextOptions = {}) => {
    const page = await (await contextWith(options)).newPage();
    onTestFinished(async () => {
      await page.evaluate(() => localStorage.clear());
      await page.close();
    });
    const url = pathToFileURL(file).href;
    const trouble: string[] = [];
    page.on("pageerror", (error) => trouble.push(error.message));
    page.on("console", (message) => message.type() === "error" && trouble.push(message.text()));
    page.on("request", (request) => request.url().split("#")[0] === url || trouble.push(request.url()));
    await page.goto(url);
    return { page, trouble };
  };
}

export const shown = (page: Page, selector = "main") => page.locator(selector).first().innerText();

export const heading = (page: Page, text: string) => page.locator("main h1", { hasText: text }).waitFor();

/** Does something that changes the URL, and waits for the new page. */
export async function follow(page: Page, act: () => Promise<unknown>) {
  const change = await page.evaluateHandle(() => ({
    done: new Promise((done) => addEventListener("hashchange", () => done(null), { once: true })),
  }));
  await act();
  await change.evaluate(({ done }) => done);
}

export const visit = (page: Page, hash: string) =>
  follow(page, () => page.evaluate((next) => location.assign(`#${next}`), hash));

/** Whether a reader sees it without scrolling: nothing covers or clips its start. */
export const isInView = (page: Page, selector: string) =>
  page
    .locator(selector)
    .first()
    .evaluate((element) => {
      const [{ left, top }] = element.getClientRects();
      return element.contains(document.elementFromPoint(left + 4, top + 6));
    });
