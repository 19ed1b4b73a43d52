// A library with the tiny models, and chosen words by way of subtitles.

import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { becomes } from "./lists.js";
import { readNumbers } from "./numbered.js";
import { RUSHES, startApp } from "./support.js";

/** The one for pictures knows "red", "blue" and the like, and the one for speech counts to eight. */
export const installTinyModels = (folder) =>
  execFileSync(path.join(path.dirname(RUSHES), "examples", "tiny_models"), [folder]);

const clock = (seconds) =>
  new Date(Math.round(seconds * 1000)).toISOString().slice(11, 23).replace(".", ",");

/** Each cue is its start, its end and its words. */
export function subtitle(file, cues) {
  const blocks = cues.map(
    ([from, to, text], at) => `${at + 1}\n${clock(from)} --> ${clock(to)}\n${text}\n`,
  );
  fs.writeFileSync(file, blocks.join("\n"));
}

/** It starts without models. A test that presses Download must give a `hub` of its own. */
export async function startWithModels(t, browser, hub) {
  const app = await startApp(t, browser, (home) => {
    // Filmstrips would stand in for the pictures that analysis keeps, at a time of their own.
    fs.writeFileSync(path.join(home, ".settings"), "filmstrips = false");
    return {
      RUSHES_SETTINGS: path.join(home, ".settings"),
      RUSHES_MODELS: path.join(home, ".models"),
      ...(hub && { HF_ENDPOINT: hub, NO_PROXY: "127.0.0.1" }),
    };
  });
  const { page } = app;
  await page.setViewportSize({ width: 1024, height: 640 });
  await readNumbers(page);
  const viewer = page.getByLabel("Viewer", { exact: true });
  return {
    ...app,
    viewer,
    box: page.getByRole("searchbox"),
    moments: page.getByRole("listbox", { name: "Moments" }).getByRole("option"),
    installModels: () => installTinyModels(app.at(".models")),
    async press(...keys) {
      for (const key of keys) await page.keyboard.press(key);
    },
    /** Waits for the picture in an element to be the frame with that number. */
    shows: (number, within = viewer.locator(".stage")) =>
      becomes(
        () => within.locator("img").evaluateAll(([it]) => it?.complete && window.numberOn(it)),
        number,
      ),
  };
}
