// The proxy dialog's options and its estimate.

import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { after, test } from "node:test";
import { film, hasDrawtext, launchBrowser, startApp, until } from "./support.js";

const browser = await launchBrowser();
after(() => browser.close());

const estimateOn = (page) => page.getByRole("status", { name: "Estimate" });
/** The group of clips that has this heading. */
const groupOn = (page, heading) =>
  estimateOn(page).locator("p", { hasText: heading }).textContent();

test("the dialog estimates as it is set, and asks before a card or a disk too small", async (t) => {
  const { page, at, scan, open } = await startApp(t, browser);
  const folder = at("A001/DCIM/100");
  film(path.join(folder, "C0001.mp4"), "-f lavfi -i testsrc2=s=640x360:r=25:d=2 -pix_fmt yuv420p");
  scan("A001");
  await open();
  await page.locator(".tile").click();
  await page.keyboard.press("p");

  const estimate = estimateOn(page);
  const kilobytes = async () => Number(/About (\d+) kB/.exec(await estimate.textContent())?.[1]);
  await estimate.getByText(/for 1 proxy · .* free/).waitFor();
  const whole = await kilobytes();
  await page.getByRole("combobox", { name: "Size" }).selectOption("Half");
  await until("the estimate falls", async () => (await kilobytes()) < whole / 2);

  await page.getByLabel("Name them for").selectOption("premiere");
  const burnsIn = hasDrawtext();
  if (!burnsIn) t.diagnostic("SKIPPED the burn-in: this FFmpeg has no drawtext filter");
  await page.getByLabel("Burn in the timecode").setChecked(burnsIn);
  await page.getByLabel("Put them in").selectOption("beside");
  assert.match(await groupOn(page, "1 clip left out"), /written in a camera card/);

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
  assert.ok(proxy.includes(`Rushes h264 1/2${burnsIn ? " burnt-in" : ""} proxy`));
});

test("the estimate and the button give one count, and say why the rest are left out", async (t) => {
  const { rushes, page, at, shoot, scan, open, button, selectAll } = await startApp(t, browser);
  shoot("Shoot/a.mp4", "Shoot/b.mp4");
  fs.writeFileSync(at("Shoot/broken.mov"), "not a movie");
  scan("Shoot");
  await open();
  await selectAll(3);
  await page.keyboard.press("p");
  assert.match(await groupOn(page, "1 clip left out"), /unreadable.*broken\.mov/);
  await estimateOn(page).getByText("for 2 proxies").waitFor();
  const example = await estimateOn(page).getByText("For example").textContent();
  await button("Make 2 proxies").click();
  await page.getByText("2 done").waitFor();
  assert.ok(fs.existsSync(example.replace("For example ", "")));
  assert.equal((await rushes.json("jobs?state=failed")).total, 0);

  await page.keyboard.press("p");
  await estimateOn(page).getByText("Nothing to make · 2 there already").waitFor();
  await button("Use 2 existing proxies").click();
  await page.getByText("Using 2 existing proxies").waitFor();

  // They are too small for it.
  await page.keyboard.press("p");
  await page.getByLabel("DNxHR").check();
  await page.getByRole("combobox", { name: "Size" }).selectOption("Quarter");
  await groupOn(page, "2 clips left out");
  assert.ok(await page.getByRole("dialog").getByRole("button", { name: "Make" }).isDisabled());
});

test("the button waits for the estimate of what is set, and for it still to hold", async (t) => {
  const { rushes, page, at, shoot, scan, open, button, selectAll } = await startApp(t, browser);
  shoot("Shoot/a.mp4");
  scan("Shoot");
  await open();
  await selectAll(1);
  await page.keyboard.press("p");
  await estimateOn(page).getByText("for 1 proxy").waitFor();
  let release;
  const released = new Promise((resolve) => (release = resolve));
  await page.route(/proxies\/estimate/, (route) => released.then(() => route.continue()));
  await page.getByLabel("Put them in").selectOption("beside");
  assert.ok(await button("Make 1 proxy").isDisabled());
  release();
  await estimateOn(page).getByText(at("Shoot/Proxy/a.mov")).waitFor();

  rushes.run("proxy", at("Shoot"), "--beside", "--preset", "prores");
  await button("Make 1 proxy").click();
  await page.getByRole("alert").getByText("nothing was started").waitFor();
  assert.match(await groupOn(page, "1 clip to check"), /replaces/);
  assert.ok(fs.readFileSync(at("Shoot/Proxy/a.mov")).includes("Rushes prores"));
});

test("a name that is taken and a proxy that would be replaced are told first", async (t) => {
  const { rushes, page, at, shoot, scan, open, selectAll } = await startApp(t, browser);
  shoot("Shoot/a.mp4", "Shoot/b.mov", "Shoot/b.mp4");
  scan("Shoot");
  rushes.run("proxy", at("Shoot/a.mp4"), "--beside", "--preset", "prores");
  await open();
  await selectAll(3);
  await page.keyboard.press("p");
  await page.getByLabel("Put them in").selectOption("beside");
  assert.ok((await groupOn(page, "replaces")).includes(at("Shoot/Proxy/a.mov")));
  await estimateOn(page).getByText(at("Shoot/Proxy/MP4/b.mov")).waitFor();
  assert.match(await groupOn(page, "subfolder"), /1 clip.*linked by hand/);
});

test("a batch whose drive is away waits, naming it, and goes on when it is back", async (t) => {
  const { page, at, shoot, scan, open, button, entry, selectAll, chooseFolder } = await startApp(
    t,
    browser,
  );
  shoot("Shoot/a.mp4", "EDIT/b.mp4");
  fs.mkdirSync(at("EDIT/Delivery"));
  scan("Shoot", "EDIT");
  await open();
  await entry("Shoot").click();
  await selectAll(1);
  await page.keyboard.press("p");
  await chooseFolder("EDIT", "Delivery");
  await page.getByRole("dialog").getByLabel("Close").click();
  fs.renameSync(at("EDIT"), at("away"));
  await page.keyboard.press("p");
  assert.ok((await groupOn(page, "1 clip will wait")).includes(`Connect ${at("EDIT")}`));
  await button("Make 1 proxy").click();
  await page.locator(".job[data-state=waiting]", { hasText: `Connect ${at("EDIT")}` }).waitFor();
  assert.ok(!fs.existsSync(at("EDIT")));
  fs.renameSync(at("away"), at("EDIT"));
  await page.getByText("1 done").waitFor();
  assert.ok(fs.existsSync(at("EDIT/Delivery/Shoot/a.mov")));
});

test("a proxy that is deleted or offline does not show as present", async (t) => {
  const { rushes, page, at, shoot, scan, open, tile } = await startApp(t, browser);
  shoot("Shoot/a.mp4", "Shoot/b.mp4", "EDIT/c.mp4");
  scan("Shoot", "EDIT");
  rushes.run("proxy", at("Shoot/a.mp4"), "--beside");
  rushes.run("proxy", at("Shoot/b.mp4"), "--out", at("EDIT/Delivery"));
  await open();
  await tile("a.mp4").locator(".proxy").waitFor();
  fs.rmSync(at("Shoot/Proxy/a.mov"));
  fs.renameSync(at("EDIT"), at("away"));
  for (const [name, status] of [
    ["a.mp4", "missing"],
    ["b.mp4", "offline"],
  ]) {
    await tile(name).getByText(`Proxy ${status}`).click();
    await page.getByLabel("Proxies", { exact: true }).getByText(status).waitFor();
  }
  assert.equal(await page.locator(".tile .proxy").count(), 0);
});
