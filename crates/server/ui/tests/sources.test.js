// A source's settings, and removing it or its missing clips.

import assert from "node:assert/strict";
import fs from "node:fs";
import { after, test } from "node:test";
import { launchBrowser, startApp } from "./support.js";

const browser = await launchBrowser();
after(() => browser.close());

const paths = async (rushes) => (await rushes.json("clips")).clips.map((clip) => clip.path);

test("a purge names its clips, keeps to the open source, and takes no others", async (t) => {
  const { rushes, page, at, shoot, scan, open, button, entry } = await startApp(t, browser);
  shoot("A/one.mp4", "A/two.mp4", "A/later.mp4", "A/here.mp4", "B/other.mp4", "B/here.mp4");
  scan("A", "B");
  rushes.run("proxy", at("A/one.mp4"));
  rushes.run("tag", at("A/two.mp4"), "--rating", "5");
  for (const name of ["A/one.mp4", "A/two.mp4", "B/other.mp4"]) fs.rmSync(at(name));
  scan("A", "B");
  await open();
  await entry("A").click();
  await page.getByText("4 clips in A").waitFor();
  await button("Purge missing").click();
  const dialog = page.getByRole("dialog", { name: "Purge the missing clips of A?" });
  await dialog.getByText(/^2 clips will leave.* 1 proxy .* will be deleted/).waitFor();
  assert.deepEqual(await dialog.getByRole("listitem").allInnerTexts(), [
    at("A/one.mp4"),
    `${at("A/two.mp4")} logged`,
  ]);

  fs.rmSync(at("A/later.mp4"));
  // What another window is told must not count for this one.
  await rushes.api("purge", "POST");
  await dialog.getByRole("button", { name: "Purge" }).click();
  await page.getByText("Purged 2 clips. 1 more went missing meanwhile").waitFor();
  assert.deepEqual(
    await paths(rushes),
    ["A/here.mp4", "A/later.mp4", "B/here.mp4", "B/other.mp4"].map(at),
  );
});

test("a source that has gained a clip is announced again before it is removed", async (t) => {
  const { rushes, page, shoot, scan, open, button, entry } = await startApp(t, browser);
  shoot("A/one.mp4");
  scan("A");
  await open();
  await entry("A").click();
  await page.getByLabel("Settings of A").click();
  await button("Remove from the library").click();
  await page.getByText("1 clip will leave").waitFor();
  shoot("A/two.mp4");
  scan("A");
  await button(/^Remove$/).click();
  await page.getByRole("alert").getByText("nothing was removed").waitFor();
  await page.getByRole("listitem").getByText("two.mp4").waitFor();
  assert.equal((await paths(rushes)).length, 2);
  await button(/^Remove$/).click();
  await page.getByText("All your footage").waitFor();
});

test("a source's proxy settings apply when saved, and outlast its watching", async (t) => {
  const { rushes, page, at, shoot, scan, open, tile, button, entry, chooseFolder } = await startApp(
    t,
    browser,
  );
  const stored = async () => (await rushes.json("sources"))[0].source;
  const save = async () => {
    await button("Save").click();
    await page.getByRole("dialog").waitFor({ state: "detached" });
  };
  shoot("Card/a.mp4");
  fs.mkdirSync(at("Delivery"));
  scan("Card");
  await open();
  await entry("Card").click();
  await page.getByLabel("Settings of Card").click();
  await page.getByLabel("Make proxies of its clips").check();
  await page.getByLabel("ProRes Proxy").check();
  await page.getByLabel("Name them for").selectOption("premiere");
  await page.getByRole("combobox", { name: "Size" }).selectOption("Half");
  await chooseFolder("Delivery");
  const proxy = at("Delivery/Card/Proxies/a_Proxy.mov");
  await page.getByLabel("Estimate").getByText(proxy).waitFor();
  assert.equal((await stored()).proxies, null);
  await save();
  await tile("a.mp4").locator(".proxy").waitFor();
  assert.ok(fs.readFileSync(proxy).includes("Rushes prores 1/2"));
  assert.ok(!fs.existsSync(at(".library/proxies/prores")));

  const { proxies } = await stored();
  await page.getByLabel("Settings of Card").click();
  await page.getByLabel("Watch for new clips").uncheck();
  await save();
  const now = await stored();
  assert.deepEqual([now.watched, now.proxies], [false, proxies]);
  await page.getByLabel("Settings of Card").click();
  assert.equal(await page.getByLabel("Name them for").inputValue(), "premiere");
  assert.equal(await page.getByLabel("Put them in").inputValue(), "out");
});

test("the open folder follows its drive, and a folder above that takes its source in", async (t) => {
  const { page, at, shoot, scan, open, entry } = await startApp(t, browser);
  shoot("top/D/Day1/a.mp4", "top/D/Day2/b.mp4");
  scan("top/D");
  await open();
  await page.getByLabel("Folders in D").click();
  await entry("Day1").click();
  await page.getByText("1 clip in Day1").waitFor();

  fs.renameSync(at("top/D"), at("top/Moved"));
  shoot("top/Moved/Day1/c.mp4");
  scan("top/Moved");
  await page.getByText("2 clips in Day1").waitFor();
  await page.getByTitle(at("top/Moved/Day2")).waitFor();

  await entry("Moved").click();
  shoot("top/Moved/d.mp4", "top/e.mp4");
  scan("top");
  await page.getByText("4 clips in Moved").waitFor();
});
