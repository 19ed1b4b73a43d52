// Finding moments from the search box, and going on from them.

import assert from "node:assert/strict";
import fs from "node:fs";
import { after, test } from "node:test";
import { startWithModels, subtitle } from "./analysed.js";
import { becomes } from "./lists.js";
import { numbered } from "./numbered.js";
import { film, isGreen, launchBrowser } from "./support.js";

const browser = await launchBrowser();
after(() => browser.close());

/** More than a page. */
const GULLS = 130;
const frameOfGull = (number) => 5 + 7 * number;

test("spoken moments open at their frames, far past the first page, and go in a string-out", async (t) => {
  const { page, rushes, at, box, moments, viewer, press, shows, ...app } = await startWithModels(
    t,
    browser,
  );
  const cue = (number, startS = frameOfGull(number) / 25) => [
    startS,
    startS + 0.24,
    `Gull <n${number}&`,
  ];
  film(at("Shoot/talk.mp4"), `${numbered(25, 1000, "160:90")} -g 25 -timecode 01:00:00:00`);
  subtitle(
    at("Shoot/talk.srt"),
    Array.from({ length: GULLS }, (_, number) => cue(number)),
  );
  app.shoot("Shoot/gull.mp4");
  app.scan("Shoot");
  await app.open();
  const tally = (text) => page.locator(".tally", { hasText: text }).waitFor();

  await tally(/^2 clips/);
  await press("/");
  await page.keyboard.type("gull");
  await tally(/^1 clip.*130 moments/);
  await moments.nth(1).getByText("01:00:00:12").waitFor();
  assert.equal(await moments.nth(1).locator("mark").textContent(), "Gull");
  assert.match(await moments.nth(1).locator("p").textContent(), /n0& Gull <n1& Gull/);
  await shows(frameOfGull(1), moments.nth(1));

  // The clip by name comes first. The one that is logged is the moment's, and does not join the list.
  await press("Enter", "ArrowDown", "ArrowRight", "4", "Enter");
  await shows(frameOfGull(1));
  await press("ArrowDown");
  await shows(frameOfGull(2));
  await press("Escape", "End", "ArrowLeft", "Enter");
  await shows(frameOfGull(GULLS - 2));
  await page.reload();
  await viewer.getByText("129 of 130").waitFor();
  await shows(frameOfGull(GULLS - 2));
  await tally(/^1 clip/);
  assert.match(rushes.run("list", "rating:4"), /talk.mp4/);
  assert.doesNotMatch(rushes.run("list", "rating:4"), /gull.mp4/);

  await press("Escape", "m", "Shift+Home", "Shift+ArrowRight");
  await tally("128 chosen");
  await page.reload();
  await tally("128 chosen");
  await app.button("Show the 1 clip too").waitFor();
  await press("v");
  await page.keyboard.type("Gulls\n");
  await page.getByText("Added 128 entries to Gulls").waitFor();
  const { entries } = await rushes.json("string-outs/1");
  assert.deepEqual(
    entries.map((it) => [it.first_frame, it.text]),
    Array.from({ length: 128 }, (_, at) => [frameOfGull(at + 1), "Gull"]),
  );

  // The clips do not wait for moments, and an answer that comes late is not shown.
  const asked = new Promise((hold) => page.route(/api\/moments.*q=talk/, hold));
  await box.fill("talk");
  const late = await asked;
  await page
    .getByLabel("Clips", { exact: true })
    .getByText("talk.mp4")
    .waitFor({ state: "attached" });
  await box.fill("says:n77 rating:4");
  await tally(/^1 clip.*1 moment/);
  await late.continue().catch(() => {});
  await box.fill("n77 rating:3");
  await tally(/^0 clips0 moments/);

  await box.fill("");
  await box.fill("n77");
  await press("Enter", "Enter");
  await shows(frameOfGull(77) + 2);
  assert.equal(await page.getByText("No clip matches").count(), 0);
});

test("seen moments are found on a drive that is away, and lead to more like them", async (t) => {
  const { page, rushes, at, box, moments, viewer, press, ...app } = await startWithModels(
    t,
    browser,
  );
  const colours = (...names) =>
    `-f lavfi -i ${names.map((it, at) => `color=${it}:s=64x36:d=4[c${at}];`).join("")}` +
    `${names.map((_, at) => `[c${at}]`).join("")}concat=n=${names.length} -g 25`;
  film(at("Shoot/flag.mp4"), colours("red", "lime"));
  film(at("Shelf/field.mp4"), colours("blue", "blue", "lime"));
  app.scan("Shoot", "Shelf");
  await app.open();
  await box.fill("green");
  await page.getByText("once your footage is analysed").waitFor();
  await page.getByText("No clip matches.").waitFor();

  app.installModels();
  rushes.run("analyse", at("Shoot"), at("Shelf"));
  const names = async () => (await moments.locator("b").allTextContents()).toSorted();
  await becomes(names, ["field.mp4", "flag.mp4"]);
  await page.locator(".caveat").waitFor({ state: "detached" });
  fs.renameSync(at("Shelf"), at(".unplugged"));
  rushes.run("sources");
  const shelved = moments.filter({ hasText: "offline" });
  await becomes(() => isGreen(shelved.locator("img")), true);
  assert.equal(await shelved.locator(".elsewhere").count(), 0);
  await shelved.dblclick();
  await viewer.locator(".stand-in").waitFor();
  await becomes(() => isGreen(viewer.locator(".stage img")), true);

  await press("Escape");
  await box.fill("shows:red");
  await press("Enter", "Enter", "End");
  await viewer.getByText("frame 199").waitFor();
  await press("Shift+F");
  await becomes(names, ["field.mp4"]);
  await page.reload();
  await page.getByText("Like this", { exact: true }).waitFor();
  await becomes(names, ["field.mp4"]);
  await page.goBack();
  await viewer.getByText("frame 199").waitFor();
  assert.equal(await box.inputValue(), "shows:red");

  // As when the library has been taken to another machine.
  fs.rmSync(at(".models"), { recursive: true });
  await box.fill("blue");
  await page.reload();
  await app.button("Install it…").click();
  await page.getByRole("dialog", { name: "Models" }).waitFor();
});
