// One selection, by clip and not by row.

import assert from "node:assert/strict";
import fs from "node:fs";
import { after, test } from "node:test";
import { becomes, nameOf, startList } from "./lists.js";
import { launchBrowser } from "./support.js";

const browser = await launchBrowser();
after(() => browser.close());

const CONTROL = { modifiers: ["Control"] };

test("Shift selects from the same clip after a sort, and after a scan adds clips", async (t) => {
  const app = await startList(t, browser, 250);
  const { page, press, clip, highlights } = app;
  await press("t");
  await page.getByRole("columnheader", { name: "Name" }).click();
  await clip(1).click();
  await page.getByRole("columnheader", { name: "Name" }).click();
  await press("Shift+ArrowDown");
  await highlights([1, 0]);

  await clip(5).click();
  const { y } = await clip(5).boundingBox();
  app.addClips("Card", 150, 1000);
  await page.getByText("400 clips").waitFor();
  await press("Shift+ArrowDown");
  await highlights([5, 4]);
  assert.equal((await clip(5).boundingBox()).y, y);

  await press("Shift+Home");
  await page.getByText("395 selected").waitFor();
});

test("the cursor keeps its place when a scan adds clips between two pages' answers", async (t) => {
  const app = await startList(t, browser, 250);
  const { page, press, clip } = app;
  await press("t");
  for (const _ of ["up", "down"]) await page.getByRole("columnheader", { name: "Name" }).click();
  await press("End");
  await app.highlights([0]);
  const { y } = await clip(0).boundingBox();

  await page.route("**/api/clips?*offset=200*", async (route) => {
    const json = await (await route.fetch()).json();
    await route.fulfill({ json: { ...json, total: Math.min(json.total, 350) } });
  });
  app.addClips("Card", 150, 1000);
  await page.getByText("350 clips").waitFor();
  await app.finds(nameOf(1149), [1149]);
  await app.isIdle();
  await page.unrouteAll({ behavior: "wait" });
  app.rushes.run("tag", app.at(`Shoot/Day 000/A0000/${nameOf(1)}`), "--rating", "1");
  await page.getByText("400 clips").waitFor();
  await becomes(async () => (await clip(0).boundingBox())?.y, y);
});

test("rated clips stay in sight with their new values, and purged ones leave the selection", async (t) => {
  const app = await startList(t, browser, 6);
  const { page, press, clip, highlights, lists, finds } = app;
  await app.search("rating:0");
  await press("Shift+ArrowRight", "Shift+ArrowRight", "4");
  await finds("rating:4", [0, 1, 2]);
  await clip(2).getByText("★★★★").waitFor();
  await lists([0, 1, 2, 3, 4, 5]);
  await highlights([0, 1, 2]);

  await clip(1).click();
  await app.slow("**/api/edits*");
  await page.keyboard.type("nfirst\nn, second\n");
  await finds('note:="first, second"', [1]);

  await press("e");
  await page.getByRole("button", { name: "Export 3 clips" }).waitFor();
  await press("Escape");
  await page.getByRole("button", { name: "Hide 3 that no longer match" }).click();
  await lists([3, 4, 5]);
  await highlights([]);

  for (const number of [0, 1, 2]) fs.rmSync(app.at(`Shoot/Day 000/A0000/${nameOf(number)}`));
  app.rushes.run("scan", "--no-thumbnails");
  await app.search("status:missing");
  await app.selectAll(3);
  await page.getByRole("button", { name: "Purge missing" }).click();
  await page.getByRole("button", { name: "Purge", exact: true }).click();
  await page.getByText("No clip matches.").waitFor();
  await highlights([]);
});

test("a clip that is being logged stays in place until the search changes", async (t) => {
  const app = await startList(t, browser, 6);
  const { page, press, highlights, lists, finds } = app;
  await press("t");
  await app.search("-has:keyword");
  for (const word of ["one", "two", "three"]) {
    await page.keyboard.type(`w${word}\n`);
    await page.getByLabel("Log").getByText(word).waitFor();
    await press("ArrowDown");
  }
  await Promise.all(["one", "two", "three"].map((word, at) => finds(`keyword:${word}`, [at])));
  await highlights([3]);
  await page.reload();
  await lists([0, 1, 2, 3, 4, 5]);
  await app.search("-has:keyword");
  await lists([3, 4, 5]);

  await page.getByRole("columnheader", { name: "Rating" }).click();
  await press("5", "ArrowDown", "2");
  await app.clip(4).getByText("★★").waitFor();
  await lists([3, 4, 5]);
  await page.getByRole("columnheader", { name: "Rating" }).dblclick();
  await lists([5, 4, 3]);
});

test("the inspector shows what is selected, and a star sets several", async (t) => {
  const app = await startList(t, browser, 4);
  const { page, inspector, clip, finds } = app;
  await clip(0).click();
  await clip(1).dblclick(CONTROL);
  await app.highlights([0]);
  assert.equal(await inspector.locator("h2").textContent(), nameOf(0));
  await inspector.getByLabel("Rate 3").click();
  await finds("rating:3", [0]);

  const tag = (q, ...flags) => app.rushes.run("tag", "--query", q, ...flags);
  tag("", "--keyword", "sea", "--note", "calm", "--field", "Scene=4");
  tag(nameOf(0), "--keyword", "gull", "--field", "Take=1");
  await clip(2).click(CONTROL);
  await clip(0).dblclick(CONTROL);
  const { size } = fs.statSync(app.at(`Shoot/Day 000/A0000/${nameOf(0)}`));
  const heading = `2 clips0:01 · ${((2 * size) / 1000).toFixed(1)} kB`;
  await becomes(() => inspector.locator("h2").textContent(), heading);
  await becomes(() => inspector.locator(".chip, .note").allTextContents(), ["sea", "calm"]);
  assert.equal(await inspector.getByLabel("Scene").inputValue(), "4");
  assert.equal(await inspector.getByLabel("Take").getAttribute("placeholder"), "Mixed");
  assert.match(await inspector.locator("dl").textContent(), /RatingMixedCodecH\.264Frame64×36/);
  await inspector.getByLabel("Rate 3").click();
  await finds("rating:3", [0, 2]);
  await inspector.getByLabel("Rate 3").click();
  await page.getByText("Nothing changed").waitFor();
  await finds("rating:3", [0, 2]);

  // The viewer shows one, so keys must change no other.
  await app.press("Enter", "5");
  await finds("rating:5", [0]);
});

test("scene, take and other fields are typed in place", async (t) => {
  const app = await startList(t, browser, 3);
  const { page, inspector, clip, finds } = app;
  await clip(0).click();
  await app.press("Shift+ArrowRight");
  await page.keyboard.type("d12A\n");
  await finds("scene:12A", [0, 1]);
  await inspector.getByLabel("Take").fill("3");
  await clip(2).click();
  await finds("take:3", [0, 1]);
  await becomes(() => inspector.getByLabel("Take").inputValue(), "");

  await inspector.getByLabel("Take").fill("9");
  await app.press("Escape");
  await inspector.getByText("Add a field").click();
  await page.keyboard.type("Lens\n");
  await page.getByRole("alert").getByText("a colon").waitFor();
  await page.keyboard.type(": 50 mm\n");
  await becomes(() => inspector.getByLabel("Lens").inputValue(), "50 mm");
  await inspector.getByLabel("Lens").fill("");
  await app.press("Enter");
  await inspector.getByLabel("Lens").waitFor({ state: "detached" });
  await finds("take:9 rating:0", []);
  await finds("rating:>0", []);
});

test("a context menu acts on the selection, or on the clip outside it", async (t) => {
  const app = await startList(t, browser, 4);
  const { page, clip, finds, press } = app;
  await press("ArrowRight", "Shift+ArrowRight");
  await clip(1).click({ button: "right" });
  await press("Control+a", "t");
  await page.getByRole("menuitem", { name: "★★★", exact: true }).click();
  await finds("rating:3", [0, 1]);
  await clip(3).click({ button: "right" });
  await press("ArrowDown", "ArrowDown", "Enter");
  await finds("rating:5", [3]);
  await clip(2).click({ button: "right" });
  await press("1");
  await finds("rating:1", [2]);

  await app.entry("Shoot").click({ button: "right" });
  await page.getByRole("menuitem", { name: "Settings" }).click();
  await page.getByRole("dialog", { name: "Shoot" }).waitFor();
});

test("a click on a list that is being replaced selects nothing outside the new one", async (t) => {
  const app = await startList(t, browser, 3);
  let answer;
  const answered = new Promise((go) => (answer = go));
  await app.page.route(/api\/clips\?/, (route) => answered.then(() => route.continue()));
  await app.page.getByRole("searchbox").fill("c000002");
  await app.clip(0).click();
  await app.press("4");
  answer();
  await app.page.getByText("Select some clips first.").waitFor();
  await app.finds("rating:4", []);
});

test("what another process does meanwhile costs no typed text, its own or ours", async (t) => {
  const app = await startList(t, browser, 2);
  const { page, rushes } = app;
  await app.search("rating:0");
  await page.keyboard.type("nours");
  await page.getByRole("dialog").waitFor();
  rushes.run("tag", "--query", nameOf(0), "--note", "theirs");
  await app.press("Enter");
  await page.getByRole("alert").getByText("changed to “theirs”").waitFor();
  await app.press("Escape", "ArrowRight");

  await page.keyboard.type("d12");
  rushes.run("tag", "--query", nameOf(1), "--rating", "5");
  await page.getByRole("dialog").waitFor();
  await page.keyboard.type("3A\n");
  await app.finds("scene:123A rating:5", [1]);
  await app.finds("note:=theirs", [0]);
});
