// The proxy dialog's options and its estimate.

import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { after, test } from "node:test";
import { film, launchBrowser, openPage, scratchFolder, serve, until } from "./support.js";

const home = scratchFolder();
const [browser, rushes] = await Promise.all([launchBrowser(), serve(home)]);
after(async () => {
  await browser.close();
  await rushes.stop();
  fs.rmSync(home, { recursive: true });
});

test("the dialog estimates as it is set, and asks before a card or a disk too small", async () => {
  const folder = path.join(home, "A001/DCIM/100");
  film(path.join(folder, "C0001.mp4"), "-f lavfi -i testsrc2=s=640x360:r=25:d=2 -pix_fmt yuv420p");
  rushes.run("scan", path.join(home, "A001"));
  const page = await openPage(browser, rushes.url);
  await page.locator(".tile").click();
  await page.keyboard.press("p");

  const estimate = page.getByRole("status", { name: "Estimate" });
  const kilobytes = async () => Number(/About (\d+) kB/.exec(await estimate.textContent())?.[1]);
  await estimate.getByText(/for 1 proxy · .* free/).waitFor();
  const whole = await kilobytes();
  await page.getByRole("combobox", { name: "Size" }).selectOption("Half");
  await until("the estimate falls", async () => (await kilobytes()) < whole / 2);

  await page.getByLabel("Name them for").selectOption("premiere");
  await page.getByLabel("Burn in the timecode").check();
  await page.getByLabel("Put them in").selectOption("beside");
  await estimate.getByText("1 proxy would be written in a camera card").waitFor();

  // The server's own answer, but for a disk that is nearly full.
  await page.route(/proxies\/estimate/, async (route) => {
    const json = await (await route.fetch()).json();
    for (const disk of json.disks) disk.free_bytes = 1000;
    await route.fulfill({ json });
  });
  await page.getByLabel("Allow writing in camera cards").check();
  await estimate.getByText("has 1.0 kB free").waitFor();
  assert.ok(await page.getByRole("button", { name: "Make 1 proxy" }).isDisabled());
  const sent = page.waitForRequest(/api\/proxies\?/);
  await page.getByRole("button", { name: "Start anyway" }).click();
  assert.equal((await sent).postDataJSON().force, true);

  await page.getByText("1 done").waitFor();
  const proxy = fs.readFileSync(path.join(folder, "Proxies/C0001_Proxy.mov"));
  assert.ok(proxy.includes("Rushes h264 1/2 burnt-in proxy"));
  assert.deepEqual(page.faults, []);
});
