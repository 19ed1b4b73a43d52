// A library too large for one screen.

import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { after, before, test } from "node:test";
import {
  launchBrowser,
  manyClips,
  openPage,
  scratchFolder,
  scrollThrough,
  serve,
  stuckFfmpeg,
  until,
} from "./support.js";

const CLIPS = 1500;
const home = scratchFolder();
let browser, rushes, page;

before(async () => {
  manyClips(path.join(home, "Archive"), CLIPS);
  [browser, rushes] = await Promise.all([
    launchBrowser(),
    serve(home, stuckFfmpeg(home).environment),
  ]);
  page = await openPage(browser, rushes.url);
});
after(async () => {
  await browser.close();
  await rushes.stop();
  fs.rmSync(home, { recursive: true });
});

test("a cancelled scan keeps what it found and leaves no FFmpeg", async () => {
  // With no tab asking for the thumbnails on screen, every FFmpeg is the scan's.
  await page.route("**/wanted-thumbnails*", (route) => route.fulfill({ status: 204 }));
  await rushes.api("scans", "POST", { paths: [path.join(home, "Archive")] });
  await until("thumbnails are being made", () =>
    rushes.children().some((it) => it.name === "ffmpeg"),
  );
  await page.getByLabel("Cancel the scan").click();
  await page.getByLabel("Cancel the scan").waitFor({ state: "detached" });
  await until("FFmpeg is gone", () => rushes.children().length === 0);
  await page.getByText("1,500 clips").waitFor();
});

test("the page does not grow as it scrolls", async () => {
  for (const view of ["g", "t"]) {
    await page.keyboard.press(view);
    const sizes = await scrollThrough(page, 8);
    assert.ok(
      Math.max(...sizes) < 1.25 * Math.min(...sizes) && Math.max(...sizes) < 2000,
      `${sizes}`,
    );
  }
  await page.keyboard.press("End");
  await page.getByRole("gridcell", { name: `C${String(CLIPS - 1).padStart(6, "0")}` }).waitFor();
  assert.deepEqual(page.faults, []);
});
