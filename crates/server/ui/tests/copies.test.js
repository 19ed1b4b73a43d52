// One clip in several places: all follows the copy that is open.

import assert from "node:assert/strict";
import fs from "node:fs";
import { after, test } from "node:test";
import { launchBrowser, startApp, until } from "./support.js";

const browser = await launchBrowser();
after(() => browser.close());

/** ARCHIVE is added first, and WORK has the same clip under another name. */
async function startWithCopies(t) {
  const app = await startApp(t, browser);
  app.shoot("ARCHIVE/Cards/C0001.mp4");
  fs.cpSync(app.at("ARCHIVE/Cards/C0001.mp4"), app.at("WORK/Day 1/beach.mp4"));
  app.scan("ARCHIVE", "WORK");
  await app.open();
  return app;
}

test("names, exports and proxies follow the source that is open", async (t) => {
  const { page, at, tile, button, entry } = await startWithCopies(t);
  await entry("WORK").click();
  await tile("beach.mp4").click();
  await page.getByLabel("Inspector").getByRole("heading", { name: "beach" }).waitFor();

  await page.keyboard.press("e");
  await page.getByLabel("A spreadsheet").check();
  const saving = page.waitForEvent("download");
  await button("Export 1 clip").click();
  assert.ok(
    fs.readFileSync(await (await saving).path(), "utf8").includes(at("WORK/Day 1/beach.mp4")),
  );
  await page.getByRole("dialog").waitFor({ state: "detached" });

  await page.keyboard.press("p");
  await page.getByLabel("Put them in").selectOption("beside");
  await button("Make 1 proxy").click();
  await page.getByText("1 done").waitFor();
  assert.ok(fs.existsSync(at("WORK/Day 1/Proxy/beach.mov")));
  assert.deepEqual(fs.readdirSync(at("ARCHIVE/Cards")), ["C0001.mp4"]);
});

test("a copy that a search names keeps its name when it is away, and another plays", async (t) => {
  const { page, at, tile } = await startWithCopies(t);
  await page.getByRole("searchbox").fill("in:WORK");
  await tile("beach.mp4").waitFor();
  fs.renameSync(at("WORK"), at("away"));
  await tile("beach.mp4").getByText("This copy offline").click();
  await page.getByText(`read from ${at("ARCHIVE/Cards/C0001.mp4")}`).waitFor();
  await tile("beach.mp4").dblclick();
  await page.getByLabel("Viewer").getByText("beach.mp4").waitFor();
  await page.getByLabel("Viewer").locator("img").waitFor();
  await page.keyboard.press("t");
  await page.getByRole("gridcell", { name: at("WORK/Day 1") }).waitFor();
});

test("two cards that took turns at one path have their own names and folders", async (t) => {
  const { page, at, shoot, scan, open, tile, entry } = await startApp(t, browser);
  shoot("CARD/Clips/first.mp4", "CARD/Monday/a.mp4");
  scan("CARD");
  shoot("next/Clips/second.mp4", "next/Tuesday/b.mp4");
  fs.renameSync(at("CARD"), at("away"));
  fs.renameSync(at("next"), at("CARD"));
  scan("CARD");
  await open();
  const folders = () => page.locator(".twigs .entry span").allTextContents();
  await page.getByLabel("Folders in CARD (2)").click();
  await until("its folders show", async () => (await folders()).length > 0);
  assert.deepEqual(await folders(), ["Clips", "Tuesday"]);
  await entry("Clips").click();
  await page.getByText("1 clip in Clips").waitFor();
  await tile("second.mp4").waitFor();

  await page.getByLabel("Folders in CARD (1)").click();
  await entry("Monday").waitFor();
  await entry("Clips")
    .and(page.getByRole("button", { pressed: false }))
    .click();
  await tile("first.mp4").waitFor();
  assert.equal(await page.locator(".tile").count(), 1);
});
