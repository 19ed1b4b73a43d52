// Asking for an analysis, and for the models that it needs.

import assert from "node:assert/strict";
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import { after, test } from "node:test";
import { startWithModels } from "./analysed.js";
import { becomes } from "./lists.js";
import { film, launchBrowser } from "./support.js";

const browser = await launchBrowser();
after(() => browser.close());

/** A tone that comes and goes, which is voice enough for the tiny model. */
const VOICE = "aevalsrc=sin(2*PI*220*t+20*sin(9*t))*abs(sin(7*t))/2:d=3";

/** It sends a little of whatever is asked for, now and then, and never ends. */
async function startHub(t) {
  const starts = [];
  const hub = http.createServer((request, response) => {
    starts.push(Number(/\d+/.exec(request.headers.range)[0]));
    response.writeHead(206);
    const trickle = setInterval(() => response.write(Buffer.alloc(1000)), 50);
    response.on("close", () => clearInterval(trickle));
  });
  await once(hub.listen(0, "127.0.0.1"), "listening");
  t.after(() => hub.close().closeAllConnections());
  return { starts, url: `http://127.0.0.1:${hub.address().port}` };
}

test("models are fetched only when asked for, and the analysis follows them", async (t) => {
  const hub = await startHub(t);
  const { page, rushes, at, press, ...app } = await startWithModels(t, browser, hub.url);
  const picture = "-f lavfi -i color=red:s=64x36:d=3";
  film(at("Shoot/quiet.mp4"), `${picture} -f lavfi -i anullsrc=d=3`);
  film(at("Shoot/talk.mp4"), `${picture} -f lavfi -i ${VOICE}`);
  film(at("Spare/other.mp4"), "-f lavfi -i color=blue:s=64x36:d=1");
  app.scan("Shoot", "Spare");
  await app.open();
  const dialog = page.getByRole("dialog", { name: "Models" });

  await app.tile("other.mp4").click();
  await press("Shift+A");
  await page.getByLabel("Only pictures").check();
  await app.button("Analyse 1 clip").click();
  await app.button("Download 1.5 GB").click();
  await dialog.getByText(/ kB of [\d.]+ GB/).waitFor();
  const { installing, download_bytes } = await rushes.json("models");
  assert.ok(installing.total_bytes < download_bytes);
  await app.button("Stop").click();
  await app.button("Resume").waitFor();
  await press("Escape");
  fs.rmSync(at(".models"), { recursive: true });
  hub.starts.length = 0;

  await app.entry("Shoot").click({ button: "right" });
  await page.getByRole("menuitem", { name: "Analyse…" }).click();
  await page.getByRole("radio", { name: "Speech and pictures" }).check();
  await app.button("Analyse 2 clips").waitFor();
  await press("Enter");
  await dialog.getByText("licence CC-BY-4.0").waitFor();
  await press("Enter", "Space");
  assert.equal((await rushes.json("models")).installing, null);

  await app.button("Take them from a folder…").click();
  await page.getByRole("button", { name: /^Choose/ }).click();
  await dialog.getByRole("alert").waitFor();
  assert.deepEqual(hub.starts, []);

  await app.button(/^Download [\d.]+ GB$/).click();
  await dialog.getByText(/ kB of [\d.]+ GB/).waitFor();
  await app.button("Stop").click();
  await app.button("Resume").click();
  await becomes(() => hub.starts.map((start) => start > 0), [false, true]);

  // What was asked for outlasts a reload. The tiny models stand in for the end of the download.
  await page.reload();
  await app.button("Installing the models").waitFor();
  await rushes.api("queue", "PATCH", { paused: true });
  app.installModels();
  await app.button("2 analyses paused").waitFor();
  await rushes.api("models/install", "DELETE");

  const pane = page.getByLabel("Transcript", { exact: true });
  await app.tile("talk.mp4").dblclick();
  await pane.getByText("Its analysis is paused.").waitFor();
  await app.button("Resume").click();
  await pane.getByText("three", { exact: true }).first().waitFor();
  await press("ArrowUp");
  await pane.getByText("No speech was heard").waitFor();

  await app.entry("Spare").click();
  await app.button("Settings of Spare").click();
  await page.getByLabel("Analyse its speech and pictures").check();
  await app.button("Save").click();
  await page.getByRole("dialog").waitFor({ state: "detached" });
  await app.box.fill("blue");
  await app.moments.getByText("other.mp4").waitFor();
});
