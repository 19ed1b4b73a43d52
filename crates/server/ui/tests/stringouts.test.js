// Building a string-out, putting it in order, trimming it, playing it and exporting it.

import assert from "node:assert/strict";
import fs from "node:fs";
import { after, test } from "node:test";
import { becomes } from "./lists.js";
import { numbered, readNumbers } from "./numbered.js";
import { film, launchBrowser, startApp } from "./support.js";

const browser = await launchBrowser();
after(() => browser.close());

async function start(t) {
  const app = await startApp(t, browser);
  const { page, rushes, at } = app;
  film(at("drive/a.mp4"), `${numbered(25, 100)} -f lavfi -i sine=d=4 -g 30`);
  film(at("drive/b.mov"), `${numbered("30000/1001", 90)} -timecode 01:00:00;00`);
  await readNumbers(page);
  const view = page.getByLabel("String-out", { exact: true });
  const stored = () =>
    rushes
      .json("string-outs/1")
      .then(({ entries = [] }) =>
        entries.map((it) => `${it.id} ${it.first_frame}-${it.last_frame ?? ""}`),
      );
  const rows = () => view.locator(".cut").evaluateAll((all) => all.map((it) => it.dataset.entry));
  return {
    ...app,
    view,
    row: (id) => view.locator(`[data-entry="${id}"]`),
    async press(...keys) {
      for (const key of keys) await page.keyboard.press(key);
    },
    /** Each as its number and its frames, both in the library and on the page. */
    async holds(...entries) {
      await becomes(stored, entries);
      if (await view.count())
        await becomes(
          rows,
          entries.map((it) => it.split(" ")[0]),
        );
    },
    shows: (number) =>
      becomes(
        () => view.locator(".stage img").evaluateAll(([it]) => it?.complete && window.numberOn(it)),
        number,
      ),
  };
}

test("it is built, put in order and trimmed, and each change can be undone", async (t) => {
  const { page, rushes, at, view, row, press, holds, shows, ...app } = await start(t);
  rushes.run("mark", at("drive/b.mov"), "--at", "10", "--to", "19", "--text", "lighthouse");
  rushes.run("mark", at("drive/b.mov"), "--at", "40", "--to", "49", "--text", "gulls");
  app.scan("drive");
  await app.open();
  await app.tile("a.mp4").dblclick();
  await page.getByLabel("Viewer").waitFor();
  await press("ArrowRight", "i", "Shift+ArrowRight", "o", "v");
  await page.keyboard.type("Day 1\n");
  await press("ArrowDown", "v", "Escape");
  await holds("1 1-11", "2 0-");
  await page.getByRole("searchbox").fill("marker:gulls");
  await press("Enter", "Shift+V", "Enter");
  await holds("1 1-11", "2 0-", "3 40-49");

  const orders = [];
  page.on("request", (it) => it.url().includes("/api/exports") && orders.push(it.postDataJSON()));
  await press("e");
  await page.getByText("Resolve, by FCPXML").click();
  await page.getByText("Only the marks that match").click();
  await app.button("Export marks of 1 clip").click();
  await page.getByText("Saving Selects.fcpxml").waitFor();
  await press("Escape");

  await page.getByLabel("String-outs").getByText("Day 1").click();
  await press("End", "Control+ArrowUp", "Control+ArrowUp");
  await holds("3 40-49", "1 1-11", "2 0-");
  await row(3).getByText("01:00:01;10 – 01:00:01;19").waitFor();
  await row(2).dragTo(row(3), { targetPosition: { x: 100, y: 4 } });
  await holds("2 0-", "3 40-49", "1 1-11");

  await press("ArrowDown", "[", ",", ",", "]", ">", "ArrowLeft", "o");
  await holds("2 0-", "3 38-58", "1 1-11");
  await shows(58);
  const grip = await view.locator(".grip.first").boundingBox();
  const framePx = (await view.locator(".track").boundingBox()).width / 90;
  await page.mouse.move(grip.x + 4, grip.y + 4);
  await page.mouse.down();
  await page.mouse.move(grip.x + 4 - 8 * framePx, grip.y + 4);
  await shows(30);
  await page.mouse.up();
  await holds("2 0-", "3 30-58", "1 1-11");

  await press("Shift+ArrowDown", "Delete");
  await holds("2 0-");
  await press("Backspace");
  await view.getByText("It is empty").waitFor();
  await press("Control+z", "Control+z", "Control+z", "Control+z", "Control+Shift+z");
  await holds("2 0-", "3 38-58", "1 1-11");
  await press("ArrowDown", "ArrowRight");
  await becomes(() => page.url().split("&").slice(-2), ["entry=3", "at=39"]);
  await page.reload();
  await shows(39);
  rushes.run("string-out", "move", "Day 1", "3", "--to-end");
  await holds("2 0-", "1 1-11", "3 38-58");
  await shows(39);

  await press("e");
  await page.getByText("Premiere Pro").click();
  await app.button("Export 3 entries").click();
  await page.getByText("Saving Day 1.xml").waitFor();
  const marks = { clips: [orders[0].clips[0]], q: "marker:gulls", matching_marks: true };
  assert.deepEqual(orders, [
    { format: "fcpxml", editor: "resolve", title: "Selects", ...marks },
    { format: "xmeml", editor: "premiere", title: "Day 1", string_out: "Day 1" },
  ]);
});

test("it plays its frames and no others, from proxies too, and names what it skips", async (t) => {
  const { page, rushes, at, view, press, shows, ...app } = await start(t);
  film(at("shelf/proxied.mp4"), numbered(24, 60));
  film(at("shelf/away.mp4"), numbered(24, 5));
  app.scan("drive", "shelf");
  rushes.run("proxy", at("shelf/proxied.mp4"));
  rushes.run("string-out", "create", "Cut");
  const cuts = [
    ["drive/a.mp4", 33, 47],
    ["drive/b.mov", 80, 80],
    ["shelf/away.mp4", 0, 4],
    ["shelf/proxied.mp4", 7, 16],
    ["drive/b.mov", 60, 69],
  ];
  for (const [file, first, last] of cuts)
    rushes.run("string-out", "add", "Cut", at(file), "--at", `${first}`, "--to", `${last}`);
  fs.renameSync(at("shelf"), at(".unplugged"));
  rushes.run("sources");

  await page.goto(`${rushes.url}#stringout=1`);
  await shows(33);
  // Where each element played from, and its pictures, each with its own time. There may be none
  // yet at `loadeddata`, and a busy machine may miss any but the last.
  await view.locator(".decks").evaluate((decks) => {
    window.seen = [];
    const watch = (video) => {
      const pictures = [];
      const look = () => {
        const frame = new VideoFrame(video);
        pictures.push({ timeS: frame.timestamp / 1e6, number: window.numberOn(frame) });
        frame.close();
      };
      const follow = () => video.requestVideoFrameCallback(() => (look(), follow()));
      follow();
      video.addEventListener("pause", () => {
        look();
        window.seen.push({ fromS: video.played.start(0), pictures: [...pictures] });
      });
    };
    const observer = new MutationObserver((all) =>
      all.forEach((it) => it.addedNodes.forEach(watch)),
    );
    observer.observe(decks, { childList: true });
  });
  await press("ArrowRight", "Space");
  await page.getByText(/^Skipped away.mp4. It is offline/).waitFor();
  await shows(69);
  const rates = [25, 30000 / 1001, 24, 30000 / 1001];
  const seen = await page.evaluate(() => window.seen);
  assert.deepEqual(
    seen.map(({ fromS, pictures }, at) => {
      const firsts = pictures.map((it) => it.number - Math.round((it.timeS - fromS) * rates[at]));
      return [...new Set(firsts), pictures.at(-1).number];
    }),
    [
      [34, 47],
      [80, 80],
      [7, 16],
      [60, 69],
    ],
  );
});
