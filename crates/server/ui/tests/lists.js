// A long list in the app, and what can be read off it.

import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import { manyClips, startApp, stuckFfmpeg } from "./support.js";

export const nameOf = (number) => `C${String(number).padStart(6, "0")}.mov`;

/** Waits for a value, or for what a function gives. If it never comes, the failure shows both. */
export async function becomes(read, expected, message) {
  for (const started = Date.now(); ; await sleep(20)) {
    const [found, wanted] = [await read(), typeof expected === "function" ? expected() : expected];
    if (isDeepStrictEqual(found, wanted)) return;
    if (Date.now() - started > 30_000)
      assert.deepEqual({ message, is: found }, { message, is: wanted });
  }
}

/** Opens the app on so many clips. They get no thumbnails, which would only take time. */
export async function startList(t, browser, count) {
  const app = await startApp(t, browser, (home) => stuckFfmpeg(home).environment);
  const { page, rushes, at } = app;
  const addClips = (folder, count, first) => {
    manyClips(at(folder), count, first);
    rushes.run("scan", "--no-thumbnails", at(folder));
  };
  addClips("Shoot", count, 0);
  await app.open();
  await app.tile(nameOf(0)).waitFor();
  const names = (selector) =>
    page
      .locator(`.scroller ${selector}`)
      .evaluateAll((all) => all.map((it) => it.querySelector("b, [role=gridcell]").textContent));
  const clip = (number) => page.locator(".scroller [data-id]", { hasText: nameOf(number) });
  return {
    ...app,
    addClips,
    clip,
    inspector: page.getByRole("complementary"),
    lists: (numbers) => becomes(() => names("[data-id]"), numbers.map(nameOf)),
    highlights: async (numbers) => {
      await becomes(() => names("[aria-selected=true]"), numbers.map(nameOf));
      const tally = () => page.locator(".tally b").allTextContents();
      await becomes(tally, numbers.length > 0 ? [`${numbers.length} selected`] : []);
    },
    /** Those that the library itself finds. */
    finds: (q, numbers) =>
      becomes(async () => {
        const { clips } = await rushes.json(`clips?sort=name&q=${encodeURIComponent(q)}`);
        return clips.map((it) => it.path.split("/").at(-1));
      }, numbers.map(nameOf)),
    /** Waits until every key has been acted on, and the outcome drawn. */
    async isIdle() {
      await page.locator(".browser[aria-busy=false]").waitFor();
      await page.evaluate(() => new Promise((go) => requestAnimationFrame(() => setTimeout(go))));
    },
    async press(...keys) {
      for (const key of keys) await page.keyboard.press(key);
    },
    async search(text) {
      await page.getByRole("searchbox").fill(text);
      await page.keyboard.press("Enter");
    },
    /** Whether all of a clip's tile or row is in sight. */
    isOnScreen: (number) =>
      clip(number).evaluateAll(([it]) => {
        const [own, view] = [it, it?.closest(".scroller")].map((it) => it?.getBoundingClientRect());
        return view !== undefined && own.top >= view.top - 1 && own.bottom <= view.bottom + 1;
      }),
    /** Makes the server slow to answer some routes, as it is on a busy machine. */
    slow: (route) =>
      page.route(route, (it) => setTimeout(() => it.continue().catch(() => {}), 150)),
  };
}
