// The app's figures, as rows of a Markdown table. `scripts/bench app` lays out the footage.

import path from "node:path";
import { launchBrowser, openPage, scrollThrough, serve, until } from "./support.js";

const home = process.argv[2];
const QUERIES = ["a001c0421", "day 17 a17", "codec:h264 fps:25 -has:proxy", "res:>=4k date:2026"];
const SORTS = ["path", "name", "-date", "duration"];

const row = (...cells) => console.log(`| ${cells.join(" | ")} |`);
const percentile = (values, share) =>
  values.toSorted((a, b) => a - b)[Math.round((values.length - 1) * share)];
const ms = (value) => `${value.toFixed(value < 10 ? 1 : 0)} ms`;

async function time(routes) {
  const times = [];
  for (const route of routes) {
    const started = performance.now();
    const response = await rushes.api(route);
    await response.arrayBuffer();
    if (!response.ok) throw new Error(`${route} gave ${response.status}`);
    times.push(performance.now() - started);
  }
  return times;
}

/** What the page asks for at each keystroke of each query. */
function keystrokes(rounds) {
  const typed = QUERIES.flatMap((query) => [...query].map((_, at) => query.slice(0, at + 1)));
  const whole = typed.filter((text) => !/[:-]\S*$/.test(text) || QUERIES.includes(text));
  return Array.from({ length: rounds }, (_, round) =>
    whole.flatMap((text) => {
      const q = encodeURIComponent(text);
      return [`clips?q=${q}&sort=${SORTS[round % SORTS.length]}&limit=100`, `facets?q=${q}`];
    }),
  ).flat();
}

/** Jumps about the whole clip. */
async function scrub(name) {
  const [{ id, frames: count }] = (await rushes.json(`clips?q=${name}`)).clips;
  const frames = Array.from({ length: 30 }, (_, at) => Math.floor((((at * 7) % 47) / 47) * count));
  return percentile(
    await time(frames.map((index) => `clips/${id}/frame?index=${index}&width=960`)),
    0.5,
  );
}

let rushes = await serve(home);
rushes.run(
  "scan",
  "--no-thumbnails",
  ...["clips", "batch", "view"].map((it) => path.join(home, it)),
);
await rushes.stop();

const browser = await launchBrowser();
const page = await openPage(browser, "about:blank");
// The copies are all alike, so their thumbnails would only be load on the figures below.
await page.route("**/wanted-thumbnails*", (route) => route.fulfill({ status: 204 }));
const screens = [];
for (let launch = 0; launch < 3; launch++) {
  await rushes.stop();
  const started = performance.now();
  rushes = await serve(home);
  await page.goto(rushes.url, { waitUntil: "commit" });
  await page.waitForFunction(() => document.querySelectorAll(".tile").length > 20);
  screens.push(performance.now() - started);
}
row(
  "First screen of 100,000 clips, from launching the server",
  ms(percentile(screens, 0.5)),
  "",
  "",
  "under 1 s",
);
const sizes = await scrollThrough(page, 40);
row(
  "Elements in the page, scrolling 100,000 clips",
  `${Math.min(...sizes)} to ${Math.max(...sizes)}`,
  "",
  "",
  "constant",
);
await browser.close();
row(
  "Search of 100,000 clips, 95th percentile",
  ms(percentile(await time(keystrokes(4)), 0.95)),
  "",
  "",
  "under 50 ms",
);

const SCRUBBED = { "4K ProRes RAW": "scrub_raw", "1080p H.264": "scrub_h264" };
const idle = {};
for (const name of Object.values(SCRUBBED)) idle[name] = await scrub(`${name}_idle`);
const BATCHES = [
  ["proxies", "batch codec:raw", "RAW proxies"],
  ["analyses", "batch talk", "analysis"],
];
for (const [route, query, batch] of BATCHES) {
  const clips = await rushes.json(`clip-ids?q=${encodeURIComponent(query)}`);
  await rushes.api(route, "POST", { clips });
  await until("the batch runs", async () =>
    (await rushes.json("queue")).jobs.some((job) => job.state === "running" && job.count > 0),
  );
  const answers = await time(keystrokes(8).flatMap((search) => [search, "queue"]));
  const slowest = ms(percentile(answers, 0.99));
  row(`API answers during ${batch}, 99th percentile`, slowest, "", "", "under 50 ms");
  for (const [what, name] of Object.entries(SCRUBBED)) {
    const busy = await scrub(`${name}_${route}`);
    row(
      `A scrubbed ${what} frame during ${batch}`,
      ms(busy),
      `idle: ${ms(idle[name])}`,
      `${(busy / idle[name]).toFixed(2)}x`,
      "at most 3x",
    );
  }
  if ((await rushes.json("queue")).running === 0) throw new Error("the batch ended too soon");
  await rushes.api("queue/cancel", "POST");
  await until("it stops", async () => (await rushes.json("queue")).running === 0);
}
await rushes.stop();
