// A real Rushes in a scratch folder, and a real Chromium on it.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { chromium } from "playwright-core";

export const RUSHES =
  process.env.RUSHES ?? path.resolve(import.meta.dirname, "../../../../target/debug/rushes");

export function launchBrowser() {
  const found = execFileSync("sh", [
    "-c",
    "command -v ${CHROMIUM:-chromium} || command -v chromium-browser",
  ]);
  const args = ["--disable-background-networking", "--disable-component-update", "--disable-quic"];
  return chromium.launch({ executablePath: found.toString().trim(), args });
}

export function film(file, options) {
  fs.mkdirSync(path.dirname(file), { recursive: true });
  execFileSync("ffmpeg", [
    "-v",
    "error",
    "-y",
    ...options.split(" "),
    "-preset",
    "ultrafast",
    file,
  ]);
}

/** Whether FFmpeg can burn text in, which Homebrew's cannot. */
export const hasDrawtext = () =>
  execFileSync("ffmpeg", ["-v", "error", "-filters"]).includes(" drawtext ");

export const scratchFolder = () =>
  fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "rushes-")));

/**
 * Serves the library in `home`, which is also where the folder picker starts. `launcher` is a command
 * that becomes the one that follows it.
 */
export async function serve(home, environment = {}, launcher = []) {
  const env = {
    ...process.env,
    HOME: home,
    RUSHES_SETTINGS: os.devNull,
    RUSHES_LIBRARY: path.join(home, ".library"),
    ...environment,
  };
  const [program, ...line] = [...launcher, RUSHES, "serve", "--port", "0"];
  const server = spawn(program, line, {
    env,
    stdio: ["ignore", "pipe", "ignore"],
  });
  const exited = once(server, "exit");
  const [url] = await once(createInterface(server.stdout), "line");
  const api = async (route, method, body) => {
    const headers = {
      Authorization: `Bearer ${new URL(url).searchParams.get("token")}`,
      "Content-Type": "application/json",
    };
    return fetch(new URL(`/api/${route}`, url), { method, headers, body: JSON.stringify(body) });
  };
  return {
    url,
    api,
    pid: server.pid,
    json: async (...request) => (await api(...request)).json(),
    run: (...line) => execFileSync(RUSHES, line, { env, stdio: "pipe" }).toString(),
    children: () => childrenOf(server.pid),
    async stop() {
      server.kill("SIGINT");
      return (await exited)[0];
    },
  };
}

/** Each as its id, its state and its name. The guard is left out. */
export function childrenOf(parent) {
  const columns = "ppid=,pid=,state=,comm=,args=";
  const rows = execFileSync("ps", ["-A", "-ww", "-o", columns]).toString().split("\n");
  const fields = rows.map((row) => row.trim().split(/\s+/));
  return fields
    .filter((row) => Number(row[0]) === parent && row.at(-1) !== "rushes-guard")
    .map(([, pid, state, name]) => ({ pid, state, name }));
}

/** The limit only ends a test that would otherwise hang. */
export async function until(what, condition) {
  for (const started = Date.now(); !(await condition()); await sleep(30)) {
    assert.ok(Date.now() - started < 60_000, `gave up waiting until ${what}`);
  }
}

/** A page that fails its test on any script error, broken policy or request to elsewhere. */
export async function openPage(browser, url, viewport = { width: 1440, height: 900 }) {
  const page = await browser.newPage({ viewport });
  page.faults = [];
  page.on("pageerror", (error) => page.faults.push(error.message));
  page.on(
    "console",
    (line) => line.text().includes("Content Security") && page.faults.push(line.text()),
  );
  page.on(
    "request",
    (it) => /^(blob:)?http:\/\/127\.0\.0\.1:/.test(it.url()) || page.faults.push(it.url()),
  );
  await page.goto(url);
  return page;
}

/** A library and a page for one test. `open` loads the page once the footage is in place. */
export async function startApp(t, browser, environmentFor = () => ({}), launcher = []) {
  const home = scratchFolder();
  const rushes = await serve(home, environmentFor(home), launcher);
  const page = await openPage(browser, "about:blank");
  t.after(async () => {
    await page.close();
    await rushes.stop();
    fs.rmSync(home, { recursive: true });
    assert.deepEqual(page.faults, []);
  });
  const at = (name) => path.join(home, name);
  let filmed = 0;
  return {
    rushes,
    page,
    at,
    /** Each is a frame longer than the last, so that no two are one clip. */
    shoot(...names) {
      for (const name of names)
        film(
          at(name),
          `-f lavfi -i testsrc2=s=320x180:r=25 -frames:v ${5 + filmed++} -pix_fmt yuv420p`,
        );
    },
    scan: (...folders) => folders.forEach((folder) => rushes.run("scan", at(folder))),
    open: () => page.goto(rushes.url),
    tile: (name) => page.locator(".tile").filter({ hasText: name }),
    button: (name) => page.getByRole("button", { name }),
    /** A source or a folder in the sidebar. */
    entry: (name) =>
      page.locator(".branch .entry").filter({ has: page.getByText(name, { exact: true }) }),
    async selectAll(count) {
      await page.locator(".tally", { hasText: new RegExp(`^${count} clip`) }).waitFor();
      await page.keyboard.press("Control+a");
      await page.getByText(`${count} selected`).waitFor();
    },
    async chooseFolder(...names) {
      await page.locator(".destination", { hasText: "Put them in" }).getByText("Choose…").click();
      for (const name of names)
        await page.getByLabel("Folders", { exact: true }).getByText(name).click();
      await page.getByRole("button", { name: `Choose ${names.at(-1)}` }).click();
    },
  };
}

export const isGreen = (image) =>
  image.evaluate((it) => {
    const canvas = new OffscreenCanvas(1, 1).getContext("2d");
    canvas.drawImage(it, 0, 0, 1, 1);
    const [red, green] = canvas.getImageData(0, 0, 1, 1).data;
    return red < 20 && green > 235;
  });

/** Fills a folder with one-frame clips, which a `free` box at the end tells apart. */
export function manyClips(folder, count, first = 0) {
  const model = path.join(folder, "model.mov");
  film(model, "-f lavfi -i color=s=64x36:d=0.04 -timecode 01:00:00:00");
  const movie = fs.readFileSync(model);
  fs.rmSync(model);
  for (let number = first; number < first + count; number++) {
    const digits = String(number).padStart(6, "0");
    const card = path.join(folder, `Day ${digits.slice(0, 3)}`, `A${digits.slice(0, 4)}`);
    fs.mkdirSync(card, { recursive: true });
    fs.writeFileSync(
      path.join(card, `C${digits}.mov`),
      Buffer.concat([movie, Buffer.from(`\0\0\0\x0efree${digits}`)]),
    );
  }
}

/** A real FFmpeg whose first input is a pipe that nobody writes to, until it is released. */
export function stuckFfmpeg(home) {
  const [program, pipe] = [".stuck-ffmpeg", ".pipe"].map((name) => path.join(home, name));
  const write = (options) =>
    fs.writeFileSync(program, `#!/bin/sh\nexec ffmpeg ${options} "$@"\n`, { mode: 0o755 });
  execFileSync("mkfifo", [pipe]);
  write(`-i '${pipe}'`);
  return { environment: { RUSHES_FFMPEG: program }, release: () => write("") };
}

/** How many elements the page has at each of several places in the list. */
export async function scrollThrough(page, stops) {
  const sizes = [];
  for (let stop = 1; stop <= stops; stop++) {
    await page
      .locator(".scroller")
      .evaluate((it, share) => it.scrollTo(0, it.scrollHeight * share), stop / (stops + 1));
    const isFilled = () => {
      const { left, bottom } = document.querySelector(".scroller").getBoundingClientRect();
      return [30, 60].some((up) =>
        document.elementFromPoint(left + 60, bottom - up).closest(".tile, .row"),
      );
    };
    await page.waitForFunction(isFilled);
    sizes.push(await page.evaluate(() => document.querySelectorAll("*").length));
  }
  return sizes;
}
