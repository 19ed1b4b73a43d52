import assert from "node:assert/strict";
import fs from "node:fs";
import { after, before, test } from "node:test";
import { record } from "./recorder.js";
import { film, launchBrowser, startApp, until } from "./support.js";

let browser;
before(async () => (browser = await launchBrowser()));
after(() => browser.close());

const HOUR_S = 3600;

/** A1 starts two seconds into T1. A2 is in no take, and T2 has no picture. */
function shootDay({ at, scan }) {
  const shoot = (name, lengthS, timecode) =>
    film(
      at(`camera/${name}.mp4`),
      `-f lavfi -i color=gray:s=64x36:r=25:d=${lengthS} -f lavfi -i sine=r=8000:d=${lengthS} ` +
        `-timecode ${timecode} -metadata creation_time=2026-05-04T10:00:00Z -pix_fmt yuv420p`,
    );
  shoot("A1", 40, "10:00:02:00");
  shoot("A2", 1, "15:00:00:00");
  const slate = { SCENE: "12A", TAPE: "SR004", tracks: ["Boom", "Anna"] };
  const notes = { CIRCLED: "TRUE", NOTE: "Plane &lt;b&gt;overhead" };
  record(at("recorder/T1.wav"), { ...slate, ...notes, TAKE: 1, startS: 10 * HOUR_S, lengthS: 45 });
  record(at("recorder/T2.wav"), {
    ...slate,
    TAKE: 2,
    startS: 11 * HOUR_S,
    lengthS: 6,
    fps: "30/1",
  });
  scan("camera", "recorder");
}

// One library serves them all, each going on from the last, as starting one takes most of the time.
test("sound is listed, synced, heard and put right", async (t) => {
  const app = await startApp(t, browser);
  const { page, rushes, button, tile } = app;
  shootDay(app);
  await app.open();
  const [a1] = await rushes.json("clip-ids?q=name:A1");
  const [viewer, inspector] = [page.getByLabel("Viewer"), page.locator(".inspector")];
  const press = async (...keys) => {
    for (const key of keys) await page.keyboard.press(key);
  };
  const shows = (where, hasText) => where.filter({ hasText }).waitFor();
  const row = (name) => page.getByRole("row").filter({ hasText: `${name}.mp4` });
  const offsetIs = (text) => shows(viewer.getByLabel("Offset"), text);
  const isLoud = (name) =>
    viewer.getByRole("meter", { name }).and(page.locator('[aria-valuenow="-6"]')).waitFor();
  const goTo = async (text) => {
    await press("=");
    await page.getByLabel("Go to").fill(text);
    await press("Enter");
  };
  /** What the preview was asked for that follows from an action. */
  const previewAfter = async (action) => {
    const [request] = await Promise.all([page.waitForRequest(/\/preview\?/), action()]);
    return new URL(request.url()).searchParams;
  };

  await t.test("a sound file shows its slate, its tracks and its own timecode", async () => {
    await shows(tile("T1"), /Circled.*12A \/ 1 · Boom, Anna/);
    await tile("T1").click();
    await shows(inspector, /Plane <b>overhead.*SR004.*8 kHz · 16-bit.*Track 2Anna/);
    assert.equal(await page.locator(".skim, .problem").count(), 0);

    await tile("T2").dblclick();
    await goTo("11:00:04:27");
    await shows(page.getByLabel("Timecode"), /^11:00:04:2[67]$/);
    await isLoud("Anna");
    await button("Solo channel 2, Anna").click();
    assert.equal((await previewAfter(() => press(" "))).get("solo"), "1");
    await press("Escape", "Escape");
  });

  await t.test("a day is synced, and the results say what was not and why", async () => {
    await press("y");
    await page.getByLabel("Which clips").selectOption("One day");
    await page.getByText("2 pictures, with the library’s sound").waitFor();
    await page.getByLabel("Timecode alone").check();
    await press("Enter");
    await shows(row("A1"), /UncheckedT1\.wavTimecode\+2\.000 s12A1/);
    await shows(row("A2"), "Not syncedNo take has its timecode");
    await page.getByText("1 of 2 pictures have sound.").waitFor();
  });

  await t.test(
    "a sync is undone at once, and a selection that is synced stays in its list",
    async () => {
      await press("Control+z");
      await page.getByLabel("Show only").getByText("Not synced 2").click();
      await row("A1").click();
      await press("y", "Enter");
      await shows(row("A1").and(page.locator("[data-lapsed]")), "T1.wav");
      await page.getByLabel("Show only").getByText("Unchecked 1").click();
      await row("A2").waitFor({ state: "detached" });
    },
  );

  await t.test("the viewer plays the take, or the camera's sound when asked", async () => {
    await row("A1").dblclick();
    await goTo("10:00:03:12");
    await isLoud("Boom");
    assert.equal(await viewer.getByLabel(/^Waveform of/).count(), 2);
    assert.equal((await previewAfter(() => press(" "))).get("camera_sound"), null);
    await page.locator(".viewer[data-source=preview]").waitFor();
    await press("h");
    await page.locator(".viewer[data-source=original]").waitFor();
    await viewer.getByText("You hear the camera’s sound").waitFor();
    assert.equal(await viewer.getByRole("meter").count(), 1);
    await press("h");
  });

  await t.test("every slip counts, playing goes on, and the clip stays in its list", async () => {
    await page.locator(".viewer[data-source=preview]").waitFor();
    const position = Number(await page.getByLabel("Position").getAttribute("aria-valuenow"));
    const asked = await previewAfter(() => press(...Array(5).fill("Control+ArrowRight")));
    assert.ok(Number(asked.get("index")) >= position);
    await offsetIs("+1.800 s 5 frames later");
    await page.locator(".viewer[data-source=preview]").waitFor();
    await button("Slip the sound a frame earlier").click();
    await offsetIs("+1.840 s");
    await press("Control+z");
    await offsetIs("+1.800 s");

    const pairing = { action: "slip", frames: -25 };
    await previewAfter(() => rushes.api("pairs", "POST", { clips: [a1], pairing }));
    await offsetIs("+2.800 s");
    await press("k");
  });

  await t.test("a take is unpaired, and chosen again by hand", async () => {
    await press("Control+Backspace");
    await viewer.getByLabel("Offset").waitFor({ state: "detached" });
    await press("Shift+Y");
    await shows(page.getByRole("option", { selected: true }), /T1\.wav.*Has its timecode/);
    await page.getByLabel("Find a take").fill("take:2");
    await shows(page.getByRole("option", { selected: true }), "T2.wav");
    await page.getByLabel("Offset in seconds").fill("1:00");
    await press("Enter");
    await shows(page.getByRole("alert"), "None of the sound would be under it");
    await page.getByLabel("Offset in seconds").fill("-1.5");
    await press("Enter");
    await offsetIs("−1.500 s");
    await goTo("10:00:07:00");
    await isLoud("Boom");
  });

  await t.test("each of a pair leads to the other", async () => {
    await inspector.getByRole("button", { name: "T2.wav" }).click();
    await shows(viewer.locator("header"), "T2.wav");
    await inspector.getByRole("button", { name: "A1.mp4" }).click();
    await shows(viewer.locator("header"), "A1.mp4");
  });

  await t.test("the camera's sound stands in for a take that has gone", async () => {
    fs.rmSync(app.at("recorder/T2.wav"));
    app.scan("recorder");
    await viewer.getByText("T2.wav is missing. You hear the camera’s sound").waitFor();
    await until("one meter is left", async () => (await viewer.getByRole("meter").count()) === 1);
  });

  await t.test("a string-out follows its clips' pairs", async () => {
    rushes.run("string-out", "create", "Cut", "--query", "name:A1");
    await page.locator(".sidebar .entry", { hasText: "Cut" }).click();
    await page.getByText("T2.wav is missing").waitFor();
    assert.equal((await previewAfter(() => press(" "))).get("camera_sound"), "true");
    const [sound] = await rushes.json("clip-ids?q=name:T1");
    const pairing = { action: "pair", sound, offset_s: null };
    const asked = await previewAfter(() => rushes.api("pairs", "POST", { clips: [a1], pairing }));
    assert.equal(asked.get("camera_sound"), null);
    assert.equal((await previewAfter(() => press("h"))).get("camera_sound"), "true");
  });

  await t.test("proxies ask for synced sound only when it is chosen", async () => {
    const soundAfter = async (action) => {
      const [request] = await Promise.all([page.waitForRequest(/proxies\/estimate/), action()]);
      return request.postDataJSON().sound;
    };
    const choose = (sound) => () =>
      page.getByRole("dialog").getByLabel("Sound").selectOption(sound);
    await press("g");
    await tile("A1").click();
    assert.equal(await soundAfter(() => press("p")), undefined);
    assert.equal(await soundAfter(choose("tracks")), "tracks");
    await page.getByText("These are dailies").waitFor();
    assert.equal(await soundAfter(choose("camera")), undefined);
  });
});
