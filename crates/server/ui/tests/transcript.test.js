// The transcript in the viewer.

import assert from "node:assert/strict";
import fs from "node:fs";
import { after, test } from "node:test";
import { startWithModels, subtitle } from "./analysed.js";
import { becomes } from "./lists.js";
import { numbered } from "./numbered.js";
import { film, launchBrowser } from "./support.js";

const browser = await launchBrowser();
after(() => browser.close());

/** Cues that are full of digits would be taken for a drone's readings. */
const spelt = (number) => `${number}`.replace(/\d/g, (digit) => "abcdefghij"[digit]);

async function start(t) {
  const app = await startWithModels(t, browser);
  const pane = app.page.getByLabel("Transcript", { exact: true });
  return {
    ...app,
    pane,
    word: (text) => pane.getByText(text, { exact: true }).last(),
    lights: (text) => becomes(() => pane.locator(".spoken > span").allTextContents(), [text]),
  };
}

test("its words go to their frames, become selects, and are corrected and exported", async (t) => {
  const { page, rushes, at, pane, word, lights, press, shows, ...app } = await start(t);
  const words = ["We", "sailed", "at", "dawn,", "past", "Tromsø", "and", "home."];
  film(at("Shoot/talk.mp4"), numbered(25, 100));
  // Word N has frames 10N to 10N + 9.
  subtitle(
    at("Shoot/talk.srt"),
    words.map((text, at) => [0.4 * at, 0.4 * at + 0.4, text]),
  );
  app.scan("Shoot");
  await app.open();
  await app.box.fill("says:home");
  await press("Enter", "Enter");
  await pane.getByText("From the clip’s subtitles").waitFor();
  const clip = async () => (await rushes.json("clips")).clips[0];
  const marks = async () =>
    (await clip()).marks.map((it) => `${it.frame}-${it.last_frame} ${it.text}`);

  await word("dawn,").click();
  await shows(30);
  await press("ArrowLeft");
  await lights("at");
  await word("dawn,").dragTo(word("sailed"));
  await becomes(marks, ["10-39 sailed at dawn,"]);

  // None of these keys may rate it, or move the playhead.
  await press("Control+f");
  await page.keyboard.type("5 won, i");
  await press("Control+a");
  await page.keyboard.type("past tromsø\n");
  await shows(40);
  await press("Escape", ".", ">", ">", "Enter");
  await becomes(marks, ["10-39 sailed at dawn,", "50-79 Tromsø and home."]);

  await word("We").click();
  await press(">", "v");
  await page.keyboard.type("Voyage\n");
  await page.getByText("Added 1 entry").waitFor();
  assert.equal((await rushes.json("string-outs/1")).entries[0].text, "We sailed");

  // The clip stays, though it was found by that word.
  await word("home.").dblclick();
  await press("Backspace", "Enter");
  await page.getByText("Deleted “home.”").waitFor();
  await app.button("Hide").waitFor();

  fs.renameSync(at("Shoot"), at(".unplugged"));
  rushes.run("sources");
  await word("at").dblclick();
  await page.keyboard.type("at 5 in <b>\n");
  await pane.locator(".corrected", { hasText: "<b>" }).waitFor();
  assert.equal((await clip()).rating, null);

  await app.button("Export the transcript").click();
  const [download] = await Promise.all([
    page.waitForEvent("download"),
    page.getByText("Plain text").click(),
  ]);
  assert.equal(download.suggestedFilename(), "talk.txt");
  assert.match(fs.readFileSync(await download.path(), "utf8"), /We\ssailed\sat 5 in <b>\sdawn,/);
});

test("two people who talk at once are read and followed one at a time", async (t) => {
  const { page, rushes, at, pane, word, lights, press, ...app } = await start(t);
  const frames = { I: 0, said: 10, go: 20, now: 30, Not: 12, just: 22, yet: 28, please: 60 };
  const words = Object.entries(frames).map(([word, frame]) => {
    const times = { start_s: frame / 25, end_s: (frame + 6) / 25 };
    return { word, ...times, frame, last_frame: frame + 5, is_corrected: false };
  });
  await page.route(/\/transcript\?/, (it) =>
    it.fulfill({ json: { words, source: "speech", is_whole: true, foreign: null } }),
  );
  film(at("Shoot/talk.mp4"), numbered(25, 70));
  app.scan("Shoot");
  await app.open();
  await app.tile("talk.mp4").dblclick();
  await becomes(
    () => pane.locator(".paragraph p").allTextContents(),
    ["I said go now", "Not just yet please"],
  );

  for (const [key, lit] of [
    ["Shift+ArrowRight", "said"],
    ["Shift+ArrowRight", "go"],
    ["Shift+ArrowRight", "now"],
    [".", "Not"],
    ["Shift+ArrowRight", "just"],
    ["Shift+ArrowRight", "yet"],
    [",", "yet"],
    ["Home", "I"],
  ]) {
    await press(key);
    await lights(lit);
  }
  await word("go").dragTo(word("Not"));
  await becomes(
    async () => (await rushes.json("clips")).clips[0].marks,
    [{ frame: 12, last_frame: 35, text: "go now Not" }],
  );
});

test("30,000 words make a small page, which follows the playhead until it is scrolled", async (t) => {
  const { page, at, pane, word, lights, press, ...app } = await start(t);
  const cue = (second) => [
    second,
    second + 1,
    Array.from({ length: 10 }, (_, at) => spelt(10 * second + at)).join(" "),
  ];
  film(at("Shoot/long.mp4"), "-f lavfi -i color=s=32x18:r=2:d=3000 -g 20");
  subtitle(
    at("Shoot/long.srt"),
    Array.from({ length: 3000 }, (_, second) => cue(second)),
  );
  app.scan("Shoot");
  await app.open();
  await app.tile("long.mp4").dblclick();
  await word(spelt(0)).waitFor();
  const scroller = pane.locator(".text > div");
  const isLitInSight = () =>
    scroller.evaluate((it) => {
      const [own, view] = [it.querySelector(".spoken"), it].map((it) =>
        it?.getBoundingClientRect(),
      );
      return own?.top >= view.top && own.bottom <= view.bottom;
    });

  // Several words start on each frame, and each can still be reached.
  await press("=");
  await page.keyboard.type("#4000\n");
  await press(".");
  const place = Number(await pane.locator(".spoken").getAttribute("data-word"));
  assert.ok(Math.abs(place - 20_005) <= 5);
  await press(".");
  await lights(spelt(place + 1));
  await becomes(isLitInSight, true);
  assert.ok((await pane.locator("*").count()) < 4000);

  await press("Space");
  await scroller.evaluate((it) => it.scrollTo(0, 500));
  await app.button("Follow the playhead").waitFor();
  const lit = await pane.locator(".spoken").textContent();
  await pane.locator(".spoken", { hasNotText: lit }).waitFor();
  assert.equal(await scroller.evaluate((it) => it.scrollTop), 500);
  await app.button("Follow the playhead").click();
  await becomes(isLitInSight, true);
});
