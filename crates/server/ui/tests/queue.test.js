// A queue too long for the heartbeat.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { launchBrowser, manyClips, startApp } from "./support.js";

const browser = await launchBrowser();
after(() => browser.close());

test("every job can be reached, and all that were cancelled are retried at once", async (t) => {
  const { rushes, page, at, open, button } = await startApp(t, browser);
  manyClips(at("Shoot"), 52);
  rushes.run("scan", at("Shoot"), "--no-thumbnails");
  await rushes.api("queue", "PATCH", { paused: true });
  await rushes.api("proxies", "POST", { clips: await rushes.json("clip-ids") });
  await open();
  await button("52 proxies paused").click();
  await button("Show all waiting").click();
  await page.getByText("1 to 50 of 52").waitFor();
  await page.getByLabel("Next jobs").click();
  await page.getByLabel("Cancel C000051.mov").click();
  await page.getByText("51 to 51 of 51").waitFor();
  await page.getByLabel("Cancel C000050.mov").click();
  await page.getByText("1 to 50 of 50").waitFor();

  await button("Cancel all").click();
  await button("Show all cancelled").waitFor();
  await button("Retry cancelled").click();
  await page.getByText("52 waiting").waitFor();
  assert.equal((await rushes.json("jobs?state=cancelled")).total, 0);
});
