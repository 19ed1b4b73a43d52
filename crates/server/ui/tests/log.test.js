// Logging by keyboard, and handing over, in a real browser.

import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { after, afterEach, before, test } from "node:test";
import { film, launchBrowser, openPage, scratchFolder, serve, until } from "./support.js";

const HOSTILE = "<img src=x onerror=alert(1)>";
const home = scratchFolder();
let browser, rushes, page;

const tile = (name) => page.getByRole("option").filter({ hasText: name });
const found = async (q) => (await rushes.json(`clips?q=${encodeURIComponent(q)}`)).clips;
const finds = (q, count) =>
  until(`${q} finds ${count}`, async () => (await found(q)).length === count);
const press = async (...keys) => {
  for (const key of keys) await page.keyboard.press(key);
};
const answer = async (key, text) => {
  await press(key);
  await page.getByLabel("Text").fill(text);
  await press("Enter");
  await page.getByRole("dialog").waitFor({ state: "detached" });
};

before(async () => {
  for (const [at, name] of ["beach", "cliff", "dunes"].entries())
    film(
      path.join(home, `Shoot/${name}.mp4`),
      `-f lavfi -i testsrc2=s=320x180:r=25:d=${2 + at} -pix_fmt yuv420p -timecode 10:00:00:00`,
    );
  [browser, rushes] = await Promise.all([launchBrowser(), serve(home)]);
  rushes.run("scan", path.join(home, "Shoot"));
  page = await openPage(browser, rushes.url);
});
afterEach(async () => {
  assert.deepEqual(page.faults, []);
  await page.goto(rushes.url);
});
after(async () => {
  await browser.close();
  await rushes.stop();
  fs.rmSync(home, { recursive: true });
});

test("clips are logged by key, in bulk too, and that is undone", async () => {
  await tile("beach").click();
  await press("4");
  await tile("beach").getByText("★★★★").waitFor();
  await answer("n", HOSTILE);
  await page.getByLabel("Log").getByText(HOSTILE).waitFor();
  await press("Control+a");
  await page.getByText("3 selected").waitFor();
  await answer("w", "coast, day one");
  await answer("c", "Trailer");
  await press("1");
  await finds('rating:1 keyword:="day one" collection:trailer', 3);
  await press("Control+z");
  await finds("rating:4", 1);
  await finds("rating:0 keyword:coast", 2);
});

test("a select and a marker are made in the viewer, and a search lands on the marker", async () => {
  await tile("cliff").dblclick();
  await page.getByLabel("Position").waitFor();
  await press("Shift+ArrowRight", "i", "Shift+ArrowRight", "o", "ArrowRight");
  await answer("m", "gull flies in");
  await page.getByLabel("Log").getByText("gull flies in").waitFor();
  assert.deepEqual((await found("cliff"))[0].marks, [
    { frame: 10, last_frame: 20, text: "" },
    { frame: 21, last_frame: null, text: "gull flies in" },
  ]);
  await press("Escape");
  await page.getByLabel("Search", { exact: true }).fill("gull");
  await tile("10:00:00:21").dblclick();
  assert.equal(await page.getByLabel("Timecode").textContent(), "10:00:00:21");
  await page.getByLabel("Save this search").click();
  await page.getByLabel("Text").fill("Birds");
  await press("Enter");
  await page.getByLabel("Collections").getByText("Birds").waitFor();
});

test("a sheet is shown before it is imported, and a saved search is exported", async () => {
  await tile("dunes").waitFor();
  const choosing = page.waitForEvent("filechooser");
  await page.getByLabel("Import a CSV or ALE").click();
  const buffer = Buffer.from("Clip,Scene\ndunes,7\nharbour,8\n");
  await (await choosing).setFiles({ name: "day.csv", mimeType: "text/csv", buffer });
  await page.getByLabel("Rows of the sheet").getByText("harbour").waitFor();
  assert.equal((await found("scene:7")).length, 0);
  await page.getByRole("button", { name: "Import 1 row" }).click();
  await finds("scene:7", 1);

  await page.getByLabel("Collections").getByText("Birds").click();
  await page.getByText("1 clip", { exact: true }).waitFor();
  await press("e");
  await page.getByLabel("CMX 3600").check();
  const saving = page.waitForEvent("download");
  await page.getByRole("button", { name: "Export 1 clip" }).click();
  assert.match(fs.readFileSync(await (await saving).path(), "utf8"), /10:00:00:10 10:00:00:21/);
});
