// Rendering and trimming from the app.

import assert from "node:assert/strict";
import fs from "node:fs";
import { after, test } from "node:test";
import { launchBrowser, startApp } from "./support.js";

const browser = await launchBrowser();
after(() => browser.close());

test("a list is rendered and trimmed into the chosen folder, and footage keeps its name", async (t) => {
  const { page, rushes, at, shoot, scan, open, button, tile } = await startApp(t, browser);
  shoot("Shoot/a.mp4", "Shoot/b.mp4");
  rushes.run("mark", at("Shoot/a.mp4"), "--at", "3", "--to", "4");
  scan("Shoot");
  await open();
  await tile("a.mp4").waitFor();
  await page.keyboard.press("Shift+E");
  const dialog = page.getByRole("dialog", { name: "Render or trim" });
  await dialog.getByLabel("Name", { exact: true }).fill("a");
  await button("Render 2 clips").click();
  const picker = page.getByRole("dialog", { name: "Put it in" });
  await picker.getByLabel("Folders", { exact: true }).getByText("Shoot").click();
  await button("Choose Shoot").click();
  await dialog.getByText("a file that is not a render has that name").waitFor();

  await dialog.getByLabel("Name", { exact: true }).fill("Day 1/2");
  await button("Render 2 clips").click();
  await page.getByText("1 done").waitFor();
  assert.ok(fs.existsSync(at("Shoot/Day 1_2.mp4")));

  await tile("a.mp4").click({ button: "right" });
  await page.getByRole("menuitem", { name: "Render or trim" }).click();
  await dialog.getByLabel("A file for each select").check();
  await dialog.getByLabel("Handles").fill("2");
  await dialog.getByLabel("Timeline for").selectOption("Premiere Pro");
  await button("Trim 1 clip").click();
  await page.getByText("2 done").waitFor();
  assert.deepEqual(fs.readdirSync(at("Shoot/Day 1_2")), ["Day 1_2.xml", "a_00001-00004.mov"]);
});
