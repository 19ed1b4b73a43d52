// LUTs on sources and clips, and the thumbnails that show them.

import assert from "node:assert/strict";
import fs from "node:fs";
import { after, test } from "node:test";
import { isGreen, launchBrowser, startApp, until } from "./support.js";

const browser = await launchBrowser();
after(() => browser.close());

async function setGreen(page, row, blue = 0) {
  await page.keyboard.press("u");
  const choosing = page.waitForEvent("filechooser");
  await page.getByRole("group", { name: row }).getByText("Choose…").click();
  const buffer = Buffer.from(`LUT_1D_SIZE 2\n0 1 ${blue}\n0 1 ${blue}`);
  await (await choosing).setFiles({ name: "green.cube", mimeType: "text/plain", buffer });
  await page.getByRole("dialog").waitFor({ state: "detached" });
}

const turnsGreen = (within) => until("it is green", () => isGreen(within.locator("img").first()));
/** A picture that has not loaded is not green either. */
const isItself = (within) =>
  until("it is itself", async () => {
    const image = within.locator("img").first();
    return (await image.evaluate((it) => it.naturalWidth > 0)) && !(await isGreen(image));
  });

test("the dialog says which LUT is set, and a clip is exempted and returned", async (t) => {
  const { page, shoot, scan, open, tile, button } = await startApp(t, browser);
  shoot("Shoot/a.mp4", "Shoot/b.mp4");
  scan("Shoot");
  await open();
  await tile("a.mp4").click();
  await setGreen(page, "All of Shoot");
  await turnsGreen(tile("a.mp4"));
  const clipRow = page.getByRole("group", { name: "1 selected clip" });

  await page.keyboard.press("u");
  await page.getByRole("group", { name: "All of Shoot" }).getByText("green.cube").waitFor();
  await clipRow.getByText("green.cube, from the source").waitFor();
  await button("Use none").click();
  await page.getByRole("dialog").waitFor({ state: "detached" });
  await isItself(tile("a.mp4"));
  await turnsGreen(tile("b.mp4"));

  await page.keyboard.press("u");
  await clipRow.getByText("None, whatever the source has").waitFor();
  await button("Use the source’s").click();
  await turnsGreen(tile("a.mp4"));
});

test("a LUT that is changed before the thumbnails have the last one is asked for too", async (t) => {
  const { page, shoot, scan, open, tile } = await startApp(t, browser);
  shoot("Shoot/a.mp4");
  scan("Shoot");
  await open();
  await isItself(tile("a.mp4"));
  let asked = 0;
  await page.route(/wanted-thumbnails/, (route) => {
    // The first is never made.
    if (route.request().postDataJSON().length > 0 && ++asked === 1)
      return route.fulfill({ status: 204 });
    return route.continue();
  });
  await setGreen(page, "All of Shoot", 0.1);
  await until("its thumbnail is asked for", () => asked === 1);
  await setGreen(page, "All of Shoot");
  await turnsGreen(tile("a.mp4"));
});

test("an offline source keeps its thumbnails, which take its LUT when it is back", async (t) => {
  const { page, at, shoot, scan, open, tile } = await startApp(t, browser);
  shoot("Shoot/a.mp4");
  scan("Shoot");
  await open();
  fs.renameSync(at("Shoot"), at("away"));
  await tile("offline").waitFor();
  await setGreen(page, "All of Shoot");
  await tile("LUT").waitFor();
  await isItself(tile("a.mp4"));
  fs.renameSync(at("away"), at("Shoot"));
  await turnsGreen(tile("a.mp4"));
});

test("a LUT goes on the source that is open, and shows on its copy alone", async (t) => {
  const { rushes, page, at, shoot, scan, open, tile, entry } = await startApp(t, browser);
  shoot("ARCHIVE/C0001.mp4");
  fs.cpSync(at("ARCHIVE/C0001.mp4"), at("WORK/beach.mp4"));
  scan("ARCHIVE", "WORK");
  await open();
  await entry("WORK").click();
  await tile("beach.mp4").click();
  await setGreen(page, "All of WORK");
  const luts = (await rushes.json("sources")).map((it) => it.source.lut);
  assert.deepEqual(luts, [null, "green.cube"]);
  await turnsGreen(tile("beach.mp4"));
  await tile("beach.mp4").dblclick();
  await turnsGreen(page.getByLabel("Viewer"));
  await entry("ARCHIVE").click();
  await isItself(tile("C0001.mp4"));
});
