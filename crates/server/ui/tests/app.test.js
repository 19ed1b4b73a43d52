// What a user does, in a real browser.

import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { after, afterEach, before, test } from "node:test";
import {
  film,
  isGreen,
  launchBrowser,
  openPage,
  scratchFolder,
  serve,
  stuckFfmpeg,
  until,
} from "./support.js";

const HOSTILE = `<img src=x onerror=alert(1)> "a" & b.mp4`;
const PICTURE = "-f lavfi -i testsrc2=s=320x180:r=25:d=4";
const SOUND = "-f lavfi -i sine=d=4";
const home = scratchFolder();
const shoot = path.join(home, "Shoot");
let browser, rushes, page;

const tile = (name) => page.getByRole("option").filter({ hasText: name });
const viewer = () => page.getByLabel("Viewer");
const position = async () =>
  Number(await page.getByLabel("Position").getAttribute("aria-valuenow"));
const shows = (count) =>
  until(`${count} clips show`, async () => (await page.locator(".tile").count()) === count);

before(async () => {
  film(path.join(shoot, "Day 1/beach.mp4"), `${PICTURE} ${SOUND} -pix_fmt yuv420p`);
  film(path.join(shoot, "Day 1", HOSTILE), `${PICTURE} -t 1 -pix_fmt yuv420p`);
  film(
    path.join(shoot, "Day 2/interview.mov"),
    `-f lavfi -i testsrc2=s=320x180:r=30000/1001:d=4 ${SOUND} -c:v prores -c:a pcm_s24le -timecode 00:00:59;28`,
  );
  fs.writeFileSync(path.join(shoot, "Day 2/broken.mov"), "not a movie");
  [browser, rushes] = await Promise.all([launchBrowser(), serve(home)]);
  page = await openPage(browser, rushes.url);
});
afterEach(async () => {
  assert.deepEqual(page.faults, []);
  await page.goto(rushes.url);
  await shows(4);
});
after(async () => {
  await browser.close();
  assert.equal(await rushes.stop(), 130);
  fs.rmSync(home, { recursive: true });
});

test("a folder is added without typing, and its clips appear with thumbnails", async () => {
  await page.getByRole("button", { name: "Add a folder" }).click();
  await page.getByRole("button", { name: "Shoot" }).click();
  await page.getByRole("button", { name: "Add Shoot" }).click();
  await shows(4);
  const drawn = () =>
    page.locator(".tile img").evaluateAll((all) => all.filter((it) => it.naturalWidth > 0).length);
  await until("the thumbnails show", async () => (await drawn()) === 3);
  assert.equal(await tile("onerror").locator("b").textContent(), HOSTILE);
  await tile("broken").click();
  assert.match(await page.locator(".problem").textContent(), /Copy it again/);
});

test("typing, facets and folders narrow the clips, and a wrong filter is named", async () => {
  const search = page.getByRole("searchbox");
  await search.pressSequentially("bea");
  await shows(1);
  await search.fill("fps:fast");
  assert.match(await page.getByRole("alert").textContent(), /fast/);
  await search.fill("");
  await shows(4);
  await page.getByRole("button", { name: "H.264 2" }).click();
  await shows(2);
  assert.equal(await search.inputValue(), "codec:h264");
  await page.getByLabel("Folders in Shoot").click();
  await page.getByRole("button", { name: "Day 2" }).click();
  await page.getByText("No clip matches.").waitFor();
});

test("the table sorts by a column", async () => {
  await page.keyboard.press("t");
  const first = () => page.getByRole("gridcell").first().textContent();
  await page.getByRole("columnheader", { name: "Name" }).click();
  await page.getByRole("columnheader", { name: "Name" }).click();
  await until("the last name is first", async () => (await first()) === "interview.mov");
});

test("hovering skims", async () => {
  const { width } = await tile("beach").boundingBox();
  await tile("beach").hover({ position: { x: width * 0.78, y: 30 } });
  await page.locator(".skim .length", { hasText: "00:00:03:00" }).waitFor();
});

for (const [name, source] of [
  ["beach", "original"],
  ["interview", "preview"],
]) {
  test(`a clip plays with sound from its ${source}`, async () => {
    await tile(name).dblclick();
    await page.keyboard.press("l");
    await until("it has played", async () => (await position()) > 10);
    assert.equal(await viewer().getAttribute("data-source"), source);
    assert.ok(await page.locator("video").evaluate((it) => it.webkitAudioDecodedByteCount > 0));
    await page.keyboard.press("k");
    await until(
      "the exact frame shows",
      async () => Number(await viewer().getAttribute("data-frame")) === (await position()),
    );
    await page.keyboard.press("Escape");
    await until("no FFmpeg is left", () => rushes.children().length === 0);
  });
}

test("keys step through drop-frame timecode, and a still is saved at full size", async () => {
  await tile("interview").dblclick();
  const timecode = () => page.getByLabel("Timecode").textContent();
  assert.equal(await timecode(), "00:00:59;28");
  await page.keyboard.press("ArrowRight");
  await page.keyboard.press("k+l");
  assert.equal(await timecode(), "00:01:00;02");
  const [download] = await Promise.all([page.waitForEvent("download"), page.keyboard.press("s")]);
  assert.equal(download.suggestedFilename(), "interview 00.01.00.02.png");
  const png = fs.readFileSync(await download.path());
  assert.deepEqual([png.readUInt32BE(16), png.readUInt32BE(20)], [320, 180]);
  await page.keyboard.press("j");
  await until("it has run back to the start", async () => (await position()) === 0);
});

test("a LUT shows in the thumbnail and the viewer, and a broken one names its line", async () => {
  const setLut = async (text) => {
    await page.keyboard.press("u");
    const choose = page.getByRole("group", { name: "1 selected clip" }).getByText("Choose…");
    const [chooser] = await Promise.all([page.waitForEvent("filechooser"), choose.click()]);
    await chooser.setFiles({
      name: "green.cube",
      mimeType: "text/plain",
      buffer: Buffer.from(text),
    });
  };
  await tile("beach").click();
  await page.getByText("1 selected").waitFor();
  await setLut("LUT_1D_SIZE 2\n0 1 0\ngreen");
  await page.getByRole("dialog").getByRole("alert").getByText("line 3").waitFor();
  await page.keyboard.press("Escape");
  await setLut("LUT_1D_SIZE 2\n0 1 0\n0 1 0");
  await until("the thumbnail is green", () => isGreen(tile("beach").locator("img").first()));
  await tile("beach").dblclick();
  await until("the viewer is green", () => isGreen(viewer().locator("img")));
  await page.keyboard.press("u");
  await page.getByRole("group", { name: "1 selected clip" }).getByText("Remove").click();
  await until("the viewer is itself", async () => !(await isGreen(viewer().locator("img"))));
});

test("proxies are made of a selection, and a failure gives its reason", async () => {
  await page.keyboard.press("Control+a");
  await page.getByText("4 selected").waitFor();
  await page.keyboard.press("p");
  await page.getByRole("button", { name: "Make 3 proxies" }).click();
  await page.getByText("3 done").waitFor();
  // The dialog leaves it out, but a script can ask for it.
  await rushes.api("proxies", "POST", { clips: await rushes.json("clip-ids?q=broken") });
  await page.getByText("1 failed · 3 done").waitFor();
  assert.match(
    await page.locator(".job[data-state=failed]").textContent(),
    /broken\.mov.*Copy it again/,
  );
  const made = rushes.run("list", "has:proxy", "--json").trim().split("\n").map(JSON.parse);
  assert.deepEqual(
    made.map((clip) => fs.existsSync(clip.proxy)),
    [true, true, true],
  );
});

test("an unplugged clip still plays, from its proxy", async () => {
  fs.renameSync(shoot, `${shoot} away`);
  await tile("interview").filter({ hasText: "offline" }).dblclick();
  await page.keyboard.press(" ");
  await until("it has played", async () => (await position()) > 10);
  fs.renameSync(`${shoot} away`, shoot);
});

test("pausing stops FFmpeg, cancelling ends it, and a retry finishes", async () => {
  const stuck = stuckFfmpeg(home);
  // Another server on the library would take the job.
  await rushes.stop();
  const slow = (rushes = await serve(home, stuck.environment));
  await page.goto(slow.url);
  await tile("beach").click();
  await page.keyboard.press("p");
  await page.getByLabel("ProRes Proxy").check();
  await page.getByRole("button", { name: "Make 1 proxy" }).click();
  await until("FFmpeg runs", () => slow.children().some((it) => it.name === "ffmpeg"));
  await page.getByRole("button", { name: "Pause" }).click();
  await until("FFmpeg has stopped", () => slow.children().some((it) => it.state === "T"));
  await page.getByLabel("Cancel beach.mp4").click();
  await until("FFmpeg is gone", () => slow.children().length === 0);
  const files = () => fs.readdirSync(path.join(home, ".library/proxies/prores/Shoot/Day 1"));
  await page.getByText("1 cancelled").waitFor();
  assert.deepEqual(files(), []);

  stuck.release();
  await page.getByRole("button", { name: "Resume" }).click();
  await page.getByLabel("Retry beach.mp4").click();
  await until("the proxy is there", () => files().includes("beach.mov"));
  assert.deepEqual(files(), ["beach.mov"]);
});

test("a source is set to make proxies, and removing it says first what will go", async () => {
  const card = path.join(home, "Card");
  film(path.join(card, "new.mp4"), `${PICTURE} -t 2 -pix_fmt yuv420p`);
  rushes.run("scan", card);
  await page.getByRole("button", { name: "Card" }).click();
  await page.getByLabel("Settings of Card").click();
  await page.getByLabel("Make proxies of its clips").check();
  await page.getByRole("button", { name: "Save" }).click();
  await tile("new.mp4").filter({ hasText: "Proxy" }).waitFor();
  await page.getByLabel("Settings of Card").click();
  await page.getByRole("button", { name: "Remove from the library" }).click();
  await page.getByText("1 clip will leave the library, 0 of them logged. 1 proxy").waitFor();
  await page.getByRole("button", { name: "Remove", exact: true }).click();
  await shows(4);
});
