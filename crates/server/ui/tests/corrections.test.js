// Correcting reel, timecode and date, from the dialog and from the inspector.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { film, launchBrowser, startApp } from "./support.js";

const browser = await launchBrowser();
after(() => browser.close());

test("a correction is previewed, made, shown beside the original and reset", async (t) => {
  const { page, rushes, at, shoot, scan, open, tile, button, selectAll } = await startApp(
    t,
    browser,
  );
  film(at("Card/A001C001.mov"), "-f lavfi -i testsrc2=s=64x36:d=0.4 -timecode 23:30:00:00");
  shoot("Card/A001C002.mp4");
  scan("Card");
  const stored = async () => (await rushes.json("clips")).clips.map((it) => [it.reel, it.timecode]);
  const own = await stored();
  await open();
  await selectAll(2);

  await page.keyboard.press("r");
  const dialog = page.getByRole("dialog", { name: "Correct 2 clips" });
  await dialog.getByRole("textbox", { name: "Timecode" }).fill("01:00:00");
  await dialog.getByRole("alert").getByText("may lack its hours or its frames").waitFor();
  await button("From name").click();
  await dialog.getByRole("textbox", { name: "Timecode" }).fill("+1h");
  await dialog.getByText("It has no timecode to shift").waitFor();
  assert.deepEqual(await dialog.locator("ins").allTextContents(), ["A001", "00:30:00:00"]);
  assert.deepEqual(await stored(), own);
  await button("Correct 1 clip").click();
  await dialog.waitFor({ state: "detached" });
  await page.getByText("1 clip not corrected. A001C002.mp4").waitFor();
  assert.deepEqual(await stored(), [["A001", "00:30:00:00"], own[1]]);

  const inspector = page.getByLabel("Inspector", { exact: true });
  await tile("A001C001").click();
  await inspector.getByText("File: 23:30:00:00").waitFor();
  await button("Reset the timecode").click();
  await button("Reset the timecode").waitFor({ state: "detached" });
  await tile("A001C002").click();
  await button("Use A001, from its name").click();
  await button("Reset the reel").waitFor();
  assert.deepEqual(await stored(), [
    ["A001", "23:30:00:00"],
    ["A001", null],
  ]);
  await page.keyboard.press("Control+z");
  await button("Use A001, from its name").waitFor();

  await button("Add a field…").click();
  await page.keyboard.type("timecode: 10:00:00:00\n");
  await button("Reset the timecode").waitFor();
  await tile("A001C002").dblclick();
  await page.locator(".clock").getByText("10:00:00:00").waitFor();
  rushes.run("correct", "--query", "A001C002", "--timecode", "+1h");
  await page.locator(".clock").getByText("11:00:00:00").waitFor();
});
