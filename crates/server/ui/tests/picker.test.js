// The folder picker, and the wording of errors in the app.

import assert from "node:assert/strict";
import fs from "node:fs";
import { pathToFileURL } from "node:url";
import { after, test } from "node:test";
import { launchBrowser, startApp, until } from "./support.js";

const browser = await launchBrowser();
after(() => browser.close());

/** The picker for "Add a folder", open at a home that has these folders. */
async function openPicker(t, ...folders) {
  const app = await startApp(t, browser);
  const { page, at, rushes } = app;
  for (const folder of folders) fs.mkdirSync(at(folder), { recursive: true });
  await page.setViewportSize({ width: 1024, height: 640 });
  await app.open();
  await app.button("Add a folder").click();
  const dialog = page.getByRole("dialog", { name: "Add a folder" });
  const path = dialog.getByLabel("Path");
  const isAt = (folder) =>
    until(`it is at ${folder}`, async () => (await path.inputValue()) === at(folder));
  await isAt("");
  return {
    ...app,
    dialog,
    path,
    isAt,
    list: dialog.getByLabel("Folders", { exact: true }),
    main: dialog.locator(".primary"),
    says: (words) => dialog.getByRole("alert").filter({ hasText: words }).waitFor(),
    async press(...keys) {
      for (const key of keys) await page.keyboard.press(key);
    },
    async hasAdded(folder) {
      const sources = async () => (await rushes.json("sources")).map((it) => it.path);
      await until("a source is added", async () => (await sources()).length > 0);
      assert.deepEqual(await sources(), [at(folder)]);
    },
  };
}

test("a path is understood however it was pasted", async (t) => {
  const { at, path, isAt } = await openPicker(t, "Day 1/Zoë's", "Day 2", "Padded ");
  for (const [typed, folder] of [
    ["~/Day 1", "Day 1"],
    [`  "${at("Day 2")}/" `, "Day 2"],
    ["~", ""],
    [`${at("Day")}\\ 1/Zoë\\'s`, "Day 1/Zoë's"],
    ["'~/Padded '", "Padded "],
    [pathToFileURL(at("Day 1/Zoë's")).href, "Day 1/Zoë's"],
    ["~/Day 1/../Day 2//", "Day 2"],
  ]) {
    await path.fill(typed);
    await path.press("Enter");
    await isAt(folder);
  }
});

test("the main button takes the typed path, or says what is wrong with it", async (t) => {
  const { page, at, dialog, path, main, says, hasAdded } = await openPicker(t, "Day 1");
  fs.writeFileSync(at("notes.txt"), "");
  for (const [typed, words] of [
    ["~/Day 9", `${at("Day 9")}: it cannot be read: No such file or directory. Check the name`],
    ["~/notes.txt", "it is not a folder"],
    ["Day 1", "it is not an absolute path"],
  ]) {
    await path.fill(typed);
    await main.click();
    await says(words);
    assert.equal(await path.inputValue(), typed);
  }
  assert.equal(await page.locator(".toast").count(), 0);
  await path.fill(" ");
  assert.ok(await main.isDisabled());
  await path.fill("~/Day 1/");
  await dialog.getByRole("button", { name: "Add Day 1" }).click();
  await hasAdded("Day 1");
});

test("a new folder has one plain name, which a refusal keeps", async (t) => {
  const { at, dialog, button, main, says, isAt, hasAdded } = await openPicker(t, "Taken");
  const before = fs.readdirSync(at(""));
  await button("New folder").click();
  const name = dialog.getByLabel("Name of the new folder");
  for (const [typed, words] of [
    [" ", "has no name"],
    ["Taken/inner", "cannot have a slash"],
    ["..", "would be hidden"],
    ["Taken", "is there already"],
    ["x".repeat(300), "File name too long. Shorten the name"],
  ]) {
    await name.fill(typed);
    await name.press("Enter");
    await says(words);
    assert.equal(await name.inputValue(), typed);
    assert.ok(await main.isDisabled(), "it would choose the folder above");
  }
  assert.deepEqual([fs.readdirSync(at("")), fs.readdirSync(at("Taken"))], [before, []]);
  await button("Cancel").click();
  await dialog.getByRole("alert").waitFor({ state: "detached" });
  await button("New folder").click();
  await name.fill(" Day 3 ");
  await name.press("Enter");
  await isAt("Day 3");
  await main.click();
  await hasAdded("Day 3");
});

test("folders are in natural order, and each is listed from its top", async (t) => {
  const days = Array.from({ length: 60 }, (_, at) => `${at % 2 ? "day" : "Day"} ${at + 1}`);
  const { dialog, list, isAt } = await openPicker(t, ...days, ...days.map((it) => `day 60/${it}`));
  assert.deepEqual(await list.getByRole("button").allInnerTexts(), days);
  await list.getByText("day 60").click();
  await isAt("day 60");
  assert.equal(await list.evaluate((it) => it.scrollTop), 0);
  assert.ok(await dialog.evaluate((it) => it.scrollHeight <= it.clientHeight), "it all fits");
});

test("keys alone find a folder and choose it", async (t) => {
  const folders = ["Archive", "Shoot/A cam", "Shoot/B cam", "Sound"];
  const { page, isAt, press, hasAdded } = await openPicker(t, ...folders);
  await page.keyboard.type("~/Archive");
  await press("Enter");
  await isAt("Archive");
  await press("Backspace");
  await isAt("");
  await press("ArrowDown", "ArrowRight");
  await isAt("Shoot");
  await press("b", "Enter");
  await isAt("Shoot/B cam");
  await press("Tab", "Tab", "Enter");
  await hasAdded("Shoot/B cam");
});

test("it opens where it was left, or at home if that has gone", async (t) => {
  const { at, button, dialog, list, isAt } = await openPicker(t, "Card");
  const reopen = async () => {
    await dialog.getByLabel("Close").click();
    await button("Add a folder").click();
  };
  await list.getByText("Card").click();
  await isAt("Card");
  await reopen();
  await isAt("Card");
  fs.rmdirSync(at("Card"));
  await reopen();
  await isAt("");
});

test("a failed job names the cause and a remedy, and no flag or error code", async (t) => {
  const { rushes, page, at, shoot, scan, open } = await startApp(t, browser);
  shoot("Card/DCIM/100/a.mp4");
  fs.writeFileSync(at("file"), "");
  scan("Card");
  await open();
  const clips = await rushes.json("clip-ids");
  await rushes.api("proxies", "POST", { clips, beside: true });
  await rushes.api("proxies", "POST", { clips, out: at("file/proxies") });
  await page.locator(".tile").waitFor();
  await page.keyboard.press("q");
  await page.getByText(/camera card.*or allow writing in camera cards\.$/).waitFor();
  await page.getByText(/file\/proxies.*: Not a directory\. Check/).waitFor();
  assert.doesNotMatch(await page.locator("body").innerText(), /os error| --[a-z]/);
});
