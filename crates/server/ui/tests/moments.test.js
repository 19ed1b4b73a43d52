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
/** Each starts late in its frame, so that its time would round to the next. */
const gulls = (length) =>
  Array.from({ length }, (_, number) => {
    const startS = (frameOfGull(number) + 0.7) / 25;
    return [startS, startS + 0.2, `Gull <n${number}&`];
  });

test("spoken moments open at their frames, far past the first page, and go in a string-out", async (t) => {
  const { page, rushes, at, box, moments, viewer, press, shows, ...app } = await startWithModels(
    t,
    browser,
  );
  film(at("Shoot/talk.mp4"), `${numbered(25, 1000, "160:90")} -g 25 -timecode 01:00:00:00`);
  subtitle(at("Shoot/talk.srt"), gulls(GULLS));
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
  await page.getByText("No clip matches.").waitFor();

  // In says: a word is whole, for the moments as for the clips.
  await box.fill("says:gull");
  await tally(/^1 clip.*130 moments/);
  await box.fill("says:gul");
  await page.getByText("No clip matches.").waitFor();

  // "Only moments" and "Seen" last through a filter, and end with their words.
  await box.fill("gull");
  await app.button("Show only moments").click();
  await app.button("Seen").click();
  await app.tile("gull.mp4").waitFor();
  await box.fill("gull rating:0");
  assert.equal(await app.button("Seen").getAttribute("aria-pressed"), "true");
  await box.fill("says:n7");
  await tally(/^1 clip.*1 moment/);
  await app.button("Show only moments").waitFor();

  await box.fill("n77");
  await press("Enter", "Enter");
  await shows(frameOfGull(77) + 2);
  assert.equal(await page.getByText("No clip matches").count(), 0);
});

test("moments that have moved are neither skipped nor repeated past their first page", async (t) => {
  const { page, rushes, at, box, moments, viewer, press, ...app } = await startWithModels(
    t,
    browser,
  );
  for (const [name, count] of Object.entries({ a: GULLS, b: 20 })) {
    film(at(`${name}/${name}.mp4`), `-f lavfi -i color=s=32x18:d=${count / 2} -g 25`);
    subtitle(at(`${name}/${name}.srt`), gulls(count));
  }
  // One after the other, as moments go by the order in which their clips were found.
  app.scan("a", "b");
  const [a, b] = (await rushes.json("clips")).clips;
  const edit = ({ id }, edit) => rushes.api("edits", "POST", { clips: [id], edit });
  await edit(a, { add_marks: [{ frame: 0, last_frame: 999, text: "" }] });
  const pictures = new Set();
  page.on("request", (it) => pictures.add(/\/moment\?index=(\d+)/.exec(it.url())?.[1]));
  await app.open();
  const tally = (text) => page.locator(".tally", { hasText: text }).waitFor();
  const isOutdated = () => app.button("Show what is new").waitFor();
  const isAt = (gull) => viewer.getByText(new RegExp(`frame ${frameOfGull(gull)}$`)).waitFor();

  await box.fill("gull rating:0");
  await becomes(
    () => [...pictures].filter(Boolean).slice(0, 6).map(Number),
    [0, 1, 2, 3, 4, 5].map(frameOfGull),
  );
  await press("Enter", "4");
  await isOutdated();
  await press("End");
  await tally(/20 moments.*1 chosen/);
  await moments.filter({ hasText: "n19&" }).and(page.locator("[aria-current=true]")).waitFor();

  await edit(a, { rating: 0 });
  await edit(b, { rating: 4 });
  await box.fill("gull -rating:4");
  await press("Enter");
  await tally(/130 moments.*1 chosen/);
  await press("Control+z");
  await isOutdated();
  await press("Control+a");
  await tally(/150 moments.*150 chosen/);

  const correct = async () => {
    await viewer.locator(".spoken", { hasText: "Gull" }).waitFor();
    await press("x");
    await page.keyboard.type("Tern\n");
    await viewer.locator(".spoken", { hasText: "Tern" }).waitFor();
  };
  await box.fill("gull ");
  await press("Enter", "Enter");
  await correct();
  const columns = await page.locator(".moments .tiles").first().locator("> *").count();
  await press("Escape", ...Array(Math.floor(101 / columns)).fill("ArrowDown"));
  await press(...Array(101 % columns).fill("ArrowRight"), "Enter");
  await isAt(101);
  await correct();
  await press("ArrowDown");
  await correct();
  await becomes(() => page.url().includes(`frame=${frameOfGull(102)}`), true);
  await page.reload();
  await viewer.getByText("of 147").waitFor();
  await press("ArrowDown");
  await isAt(103);

  // The moment is meant, and not the older select around it.
  await press("v");
  await page.keyboard.type("Gulls\n");
  await page.getByText("Added 1 entry").waitFor();
  assert.equal((await rushes.json("string-outs/1")).entries[0].first_frame, frameOfGull(103));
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

  await press("Home", "Space");
  await viewer.getByText(/frame [1-9]/).waitFor();
  await press("Shift+F");
  await page.waitForURL(/like=/);
  const [, left] = /like=\d+-(\d+)/.exec(page.url());
  await page.goBack();
  await viewer.getByText(new RegExp(`frame ${left}$`)).waitFor();

  for (const leave of [() => app.button("All clips").click(), () => press("g")]) {
    await press("Shift+F");
    await page.waitForURL(/like=/);
    await leave();
    await page.waitForURL((it) => !it.hash.includes("like="));
    await page.getByLabel("Clips", { exact: true }).getByText("flag.mp4").dblclick();
    await viewer.waitFor();
  }
  await press("Escape");

  // As when the library has been taken to another machine.
  fs.rmSync(at(".models"), { recursive: true });
  await box.fill("blue");
  await page.reload();
  await app.button("Install it…").click();
  await page.getByRole("dialog", { name: "Models" }).waitFor();
});
