import assert from "node:assert/strict";
import fs from "node:fs";
import { after, before, test } from "node:test";
import { numbered, readNumbers } from "./numbered.js";
import { film, isGreen, launchBrowser, openPage, startApp, until } from "./support.js";

let browser;
before(async () => (browser = await launchBrowser()));
after(() => browser.close());

const TONE = "-f lavfi -i sine=d=6:r=48000";
const H264 = "-c:v libx264 -x264-params keyint=26:bframes=3:b-adapt=0:open-gop=1";
/** Chromium cannot start in an open group of pictures, and is then given a preview. */
const CLOSED_H264 = H264.replace("open-gop=1", "open-gop=0");
/** Half the rate from frame 90 on. */
const SLOWING = "-vf setpts=PTS+max(N-90\\,0)/30/TB -fps_mode passthrough";

/** Opens the one clip that `make` films in `drive`. */
async function view(t, make) {
  const app = await startApp(t, browser);
  make(app);
  app.rushes.run("scan", "--filmstrips", app.at("drive"));
  await readNumbers(app.page);
  await app.open();
  await app.page.locator(".tile").dblclick();
  const viewer = app.page.getByLabel("Viewer");
  const position = async () =>
    Number(await app.page.getByLabel("Position").getAttribute("aria-valuenow"));
  const numberIn = (image) =>
    image.evaluate(async (it) => (await it.decode(), window.numberOn(it)));
  return {
    ...app,
    viewer,
    position,
    numberIn,
    press: (key) => app.page.keyboard.press(key),
    timecode: () => app.page.getByLabel("Timecode").textContent(),
    async goTo(text) {
      await app.page.keyboard.press("=");
      await app.page.getByLabel("Go to").fill(text);
      await app.page.keyboard.press("Enter");
    },
    /** The number on the still, once that is of the frame at the playhead. */
    async shown() {
      const isThere = async () =>
        (await viewer.getAttribute("data-frame")) === `${await position()}`;
      await until("the still has come", isThere);
      return numberIn(viewer.locator("img"));
    },
  };
}

/** The playhead, the number on the picture and its source, for each frame that plays from now on. */
const watchPlaying = (page) =>
  page.locator("video").evaluate((video) => {
    window.seen = [];
    const look = (_, { mediaTime }) => {
      const frame = new VideoFrame(video);
      // By the next task the viewer's own callback has run too. A busy machine may be a frame on.
      const number = Math.abs(frame.timestamp / 1e6 - mediaTime) < 1e-4 && window.numberOn(frame);
      frame.close();
      const channel = new MessageChannel();
      const presented = ++window.presented;
      channel.port1.addEventListener("message", () => {
        const at = Number(document.querySelector(".scrubber").ariaValueNow);
        const { source } = document.querySelector(".viewer").dataset;
        if (number !== false && source && !video.ended && presented === window.presented)
          window.seen.push([at, number, source]);
      });
      channel.port1.start();
      channel.port2.postMessage(0);
      video.requestVideoFrameCallback(look);
    };
    window.presented = 0;
    video.requestVideoFrameCallback(look);
  });

for (const [name, source, hidden, make] of [
  [
    "slowing.mp4",
    "original",
    0,
    (path) => film(path, `${numbered(30, 135)} ${TONE} ${CLOSED_H264} ${SLOWING}`),
  ],
  [
    "slowing.ts",
    "preview",
    0,
    (path) => film(path, `${numbered(30, 135)} ${TONE} ${H264} ${SLOWING}`),
  ],
  [
    "steady.webm",
    "original",
    0,
    (path) => film(path, `${numbered("30000/1001", 135)} -c:v libvpx`),
  ],
  ["open.mp4", undefined, 0, (path) => film(path, `${numbered(25, 135)} ${H264}`)],
  [
    "long-gop.mxf",
    "preview",
    0,
    (path) => film(path, `${numbered(25, 135)} ${TONE} ${H264} -shortest`),
  ],
  ["quick.mov", "preview", 0, (path) => film(path, `${numbered(120, 400)} -c:v prores`)],
  [
    "trimmed.mp4",
    "original",
    10,
    (path) => {
      film(`${path}.nut`, `${numbered(25, 145)} ${CLOSED_H264}`);
      film(`${path}.mp4`, `-i ${path}.nut -c copy`);
      film(path, `-ss 0.38 -i ${path}.mp4 -c copy`);
      for (const extension of ["nut", "mp4"]) fs.rmSync(`${path}.${extension}`);
    },
  ],
  [
    "joined.ts",
    "preview",
    0,
    (path) => {
      const halves = ["end_frame=105", "start_frame=105"].map((half) => {
        film(path, `${numbered(25, 135)},trim=${half},setpts=PTS-STARTPTS ${H264}`);
        return fs.readFileSync(path);
      });
      fs.writeFileSync(path, Buffer.concat(halves));
    },
  ],
]) {
  test(`the playhead is on the picture that shows, as ${name} plays`, async (t) => {
    const { page, position, press, goTo, shown } = await view(t, (app) =>
      make(app.at(`drive/${name}`)),
    );
    await goTo("#80");
    assert.equal(await shown(), 80 + hidden);
    await watchPlaying(page);
    await press(" ");
    await page.waitForFunction(() => window.seen.length > 0);
    await page.getByRole("button", { name: "Play", exact: true }).waitFor();
    const seen = await page.evaluate(() => window.seen);
    if (source) assert.equal(seen[0][2], source);
    assert.deepEqual(
      seen.filter(([playhead, number]) => playhead + hidden !== number),
      [],
    );
    assert.equal(await position(), name === "quick.mov" ? 399 : 134);
    assert.equal(await shown(), (await position()) + hidden);
  });
}

test("a marker lands on its picture, whose timecode goes by the clock", async (t) => {
  const { page, rushes, press, goTo, timecode, position, shown } = await view(t, ({ at }) =>
    film(at("drive/a.mov"), `${numbered(30, 135)} ${H264} ${SLOWING} -timecode 01:00:00:00`),
  );
  await shown();
  await until(
    "the index has come",
    async () => (await goTo("#107"), (await timecode()) === "01:00:04:04"),
  );
  for (const [text, frame] of [
    ["01:00:03:10", 95],
    ["404", 107],
    ["5.01", 120],
    ["-10", 110],
    ["-1:00", 95],
    ["+3", 98],
  ]) {
    await goTo(text);
    assert.equal(await position(), frame, text);
  }
  for (const [text, reason] of [
    ["02:00:00:00", "runs from 01:00:00:00"],
    ["45", "no such timecode"],
    ["x", "Type a"],
  ]) {
    await goTo(text);
    await page.getByRole("alert").getByText(reason).waitFor();
    await press("Escape");
  }
  await goTo("#107");
  await press("m");
  await press("Enter");
  await page.locator(".mark", { hasText: "01:00:04:04" }).waitFor();
  assert.equal((await rushes.json("clips/1")).marks[0].frame, await shown());
});

test("in reverse and at speed, the playhead waits for the picture", async (t) => {
  const { page, press, goTo, position, shown } = await view(t, ({ at }) =>
    film(at("drive/a.mp4"), `${numbered(25, 1000)} ${H264}`),
  );
  await goTo("#900");
  await shown();
  for (const key of "jjj") await press(key);
  const pairs = await page.evaluate(async () => {
    const [viewer, scrubber] = [".viewer", ".scrubber"].map((it) => document.querySelector(it));
    const seen = [];
    while (scrubber.ariaValueNow > 800) {
      await new Promise(requestAnimationFrame);
      // At the clip's start it stops, and that frame is then still to come.
      if (scrubber.ariaValueNow > 0) seen.push([viewer.dataset.frame, scrubber.ariaValueNow]);
    }
    return seen;
  });
  assert.deepEqual(
    pairs.filter(([picture, playhead]) => picture !== playhead),
    [],
  );
  await press("k");
  assert.equal(await shown(), await position());
});

test("each channel has a meter and can be heard alone, at double speed too", async (t) => {
  const sound = "-f lavfi -i aevalsrc=0|0|0.5*sin(2000*t)*gte(t\\,2)|0.05*sin(3000*t):s=48000:d=20";
  const { page, viewer, press, goTo, button } = await view(t, ({ at }) =>
    film(at("drive/a.mov"), `${numbered(25, 500)} ${sound} -c:a pcm_s24le`),
  );
  const levels = () =>
    page.getByRole("meter").evaluateAll((all) => all.map((it) => it.ariaValueNow).join());
  await until("the fourth has a level", async () => (await levels()) === "-60,-60,-60,-26");
  await goTo("#60");
  assert.equal(await levels(), "-60,-60,-6,-26");
  const inked = (share) =>
    page.getByLabel("Waveform").evaluate((it, x) => {
      const { data } = it.getContext("2d").getImageData(it.width * x, 0, 1, it.height);
      return data.filter((alpha, at) => at % 4 === 3 && alpha > 0).length / it.height;
    }, share);
  await until(
    "the waveform is drawn",
    async () => (await inked(0.9)) > 0.7 && (await inked(0.05)) < 0.5,
  );

  await page.locator("video").evaluate((video) => {
    const context = new AudioContext();
    window.ear = new AnalyserNode(context);
    context.createMediaElementSource(video).connect(window.ear);
  });
  const hears = (least, most) => async () => {
    const peak = await page.evaluate(() => {
      const samples = new Float32Array(2048);
      window.ear.getFloatTimeDomainData(samples);
      return Math.max(...samples);
    });
    return peak > least && peak < most;
  };
  await press("l");
  await until("all are heard", hears(0.3, 0.5));
  await press("k");
  await button("Solo channel 4").click();
  await press(" ");
  await until("the fourth is heard alone", hears(0.04, 0.06));
  await press("l");
  await viewer.getByText("2×").waitFor();
  assert.equal(await page.locator("video").evaluate((it) => it.playbackRate), 2);
  await until("it is still heard", hears(0.04, 0.06));
});

test("zoom, full screen and the LUT's switch change only how a clip is shown", async (t) => {
  const { page, rushes, viewer, at, press } = await view(t, (app) =>
    film(app.at("drive/a.mp4"), numbered(25, 5, "2400:1350")),
  );
  const sizes = () => viewer.locator("img").evaluate((it) => [it.naturalWidth, it.clientWidth]);
  await until("it fits", async () => (await sizes()).every((px) => px > 500 && px < 1400));
  await press("z");
  await until("a pixel is a pixel", async () => (await sizes()).join() === "2400,2400");
  const left = () => page.locator(".stage .frame").evaluate((it) => it.scrollLeft);
  const centred = await left();
  await page.mouse.move(700, 400);
  await page.mouse.down();
  await page.mouse.move(600, 400, { steps: 2 });
  await page.mouse.up();
  assert.equal(await left(), centred + 100);
  await press("z");

  await press("f");
  await until("it fills the screen", async () => (await viewer.boundingBox()).width === 1440);
  await press("Escape");
  await until("it is back", async () => (await viewer.boundingBox()).width < 1440);

  fs.writeFileSync(at("green.cube"), "LUT_1D_SIZE 2\n0 1 0\n0 1 0");
  rushes.run("lut", at("green.cube"), at("drive/a.mp4"));
  await until("it is green", () => isGreen(viewer.locator("img")));
  await press("Shift+U");
  await until("it is itself", async () => !(await isGreen(viewer.locator("img"))));
  assert.equal((await rushes.json("clips/1")).lut, "green.cube");
});

test("a shelved clip is skimmed and viewed by its filmstrip, and later by its proxy", async (t) => {
  const { page, rushes, viewer, at, press, goTo, numberIn, shown } = await view(t, (app) =>
    film(app.at("drive/a.mp4"), `${numbered(10, 600)} ${H264}`),
  );
  const skim = async () => {
    const { width } = await page.locator(".tile").boundingBox();
    await page.locator(".tile").hover({ position: { x: width * 0.7, y: 30 } });
    const number = await numberIn(page.locator(".skim img"));
    const label = `00:00:${`${Math.floor(number / 10)}`.padStart(2, "0")}:0${number % 10}`;
    assert.equal(await page.locator(".skim .length").textContent(), label);
    assert.ok(Math.abs(number - 420) < 40);
  };
  await press("Escape");
  fs.renameSync(at("drive"), at("shelf"));
  await page.locator(".tile[data-status=offline]").waitFor();
  await skim();
  await page.locator(".tile").dblclick();
  await goTo("#310");
  await viewer.getByText("From the filmstrip: frame 312").waitFor();
  assert.equal(await numberIn(viewer.locator("img")), 312);

  fs.renameSync(at("shelf"), at("drive"));
  assert.equal(await shown(), 310);
  rushes.run("proxy", at("drive"));
  fs.renameSync(at("drive"), at("shelf"));
  await viewer.getByText("From the proxy").waitFor();
  const [download] = await Promise.all([page.waitForEvent("download"), press("s")]);
  assert.equal(download.suggestedFilename(), "a 00.00.31.00 proxy.png");
});

test("two windows play at once", async (t) => {
  const { page, rushes, press } = await view(t, ({ at }) =>
    film(at("drive/a.ts"), `${numbered(25, 1000)} ${H264}`),
  );
  const other = await openPage(browser, rushes.url);
  t.after(() => other.close());
  await other.locator(".tile").dblclick();
  await press(" ");
  await other.keyboard.press(" ");
  for (const window of [page, other]) {
    await window.locator(".viewer[data-source=preview]").waitFor();
    assert.equal(await window.getByRole("alert").count(), 0);
  }
  assert.equal(await page.getByLabel("Viewer").getAttribute("data-source"), "preview");
});
