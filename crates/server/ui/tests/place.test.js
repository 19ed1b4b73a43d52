// The app keeps its place, and fits a small window.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { becomes, nameOf, startList } from "./lists.js";
import { film, launchBrowser, serve, startApp } from "./support.js";

const browser = await launchBrowser();
after(() => browser.close());

const scrollOf = (page) => page.locator(".scroller").evaluate((it) => it.scrollTop);

async function drag(page, name, rightPx) {
  const { x, y, width, height } = await page.getByLabel(`Width of ${name}`).boundingBox();
  await page.mouse.move(x + width / 2, y + height / 2);
  await page.mouse.down();
  await page.mouse.move(x + width / 2 + rightPx, y + height / 2, { steps: 4 });
  await page.mouse.up();
}

test("a reload keeps the folder, search, sort, view, position and open clip", async (t) => {
  const app = await startList(t, browser, 300);
  const { page, press } = app;
  await page.getByLabel("Folders in Shoot").click();
  await app.entry("Day 000").click();
  await app.search("codec:h264");
  await press("t");
  await page.getByRole("columnheader", { name: "Name" }).dblclick();
  await becomes(
    () => page.locator("[data-id][aria-current=true]").evaluate((it) => it.offsetTop),
    9000,
  );
  await page.locator(".scroller").evaluate((it) => it.scrollTo(0, 4500));
  await app.clip(140).click();
  await app.clip(138).click({ modifiers: ["Shift"] });
  await becomes(() => page.evaluate(() => history.state.spot.top), 150);
  await page.reload();
  await app.highlights([140, 139, 138]);
  assert.equal(await scrollOf(page), 4500);
  assert.equal(await page.getByRole("searchbox").inputValue(), "codec:h264");
  assert.equal(await app.entry("Day 000").getAttribute("aria-pressed"), "true");

  await press("Shift+ArrowUp");
  await app.highlights([140, 139]);

  await press("ArrowDown", "Enter");
  await becomes(() => page.url().includes("open="), true);
  const address = page.url();
  await page.goto("about:blank");
  await page.goto(address);
  await page.getByLabel("Viewer").getByText(nameOf(138)).waitFor();
  await page.getByText("162 of 300").waitFor();
});

test("an address whose search is refused shows why, and the clip that is selected", async (t) => {
  const app = await startList(t, browser, 2);
  await app.page.getByRole("searchbox").fill("fps:x");
  await app.clip(1).click();
  await becomes(() => app.page.url().includes("clip="), true);
  await app.page.reload();
  await app.page.getByRole("alert").getByText("not understood").waitFor();
  await app.highlights([1]);
});

test("Back and Forward go through the viewer, searches and folders", async (t) => {
  const app = await startList(t, browser, 12);
  const { page, press } = app;
  await app.entry("Shoot").click();
  await page.keyboard.type("/c00001\n", { delay: 20 });
  await press("Enter", "ArrowDown");
  await page.getByText("2 of 2").waitFor();
  await page.goBack();
  await page.getByLabel("Viewer").waitFor({ state: "detached" });
  await app.highlights([11]);
  await press("e");
  await page.goBack();
  await page.getByText("12 clips in Shoot").waitFor();
  assert.equal(await page.getByRole("dialog").count(), 0);
  await page.goBack();
  await page.getByText("12 clips", { exact: true }).waitFor();
  await page.goForward();
  await page.goForward();
  await app.lists([10, 11]);
  await page.goForward();
  await page.getByText("2 of 2").waitFor();
});

test("panes, tile sizes and views keep the selected clip on screen and the tree open", async (t) => {
  const app = await startList(t, browser, 300);
  const { page, press } = app;
  await page.getByLabel("Folders in Shoot").click();
  await press("End", "PageUp", "PageUp", "PageUp", "PageUp");
  await app.isIdle();
  const number = Number(/\d+/.exec(await page.locator("[aria-current=true] b").textContent()));
  const resize = (px) => () => page.getByLabel("Thumbnail size").fill(px);
  const blur = () => page.evaluate(() => document.activeElement.blur());
  for (const change of ["b", "i", "q", resize("400"), "t", "q", "g", resize("130"), "b", "i"]) {
    await (typeof change === "string" ? press(change) : change().then(blur));
    await app.isIdle();
    await becomes(() => app.isOnScreen(number), true, `after ${change}`);
  }
  await app.entry("Day 000").waitFor();
});

test("dialogs' choices and dragged widths outlast a launch", async (t) => {
  const app = await startList(t, browser, 2);
  const { page, press } = app;
  const widths = () =>
    page
      .locator(".sidebar, .inspector, [data-id='1'] > span:first-of-type")
      .evaluateAll((all) => all.map((it) => it.offsetWidth));
  await press("t", "ArrowDown", "p");
  await page.getByLabel("ProRes Proxy").check();
  await press("Escape", "e");
  await page.getByLabel("CMX 3600").check();
  await press("Escape");
  await drag(page, "the sidebar", 60);
  await drag(page, "the inspector", -40);
  await drag(page, "the Name column", 100);
  assert.deepEqual(await widths(), [284, 320, 324]);
  await becomes(async () => (await app.rushes.json("preferences")).columns, { name: 320 });

  const again = await serve(app.at(""));
  try {
    await page.goto(`${again.url}#view=table&clip=1`);
    await becomes(widths, [284, 320, 324]);
    await press("p");
    assert.ok(await page.getByLabel("ProRes Proxy").isChecked());
    await press("Escape", "e");
    assert.ok(await page.getByLabel("CMX 3600").isChecked());
  } finally {
    await again.stop();
  }
});

test("long names keep their ends, and 1024 by 640 has room for every control", async (t) => {
  const app = await startApp(t, browser);
  const { page } = app;
  const name = "Interview with the harbour master, second camera, take 12.mp4";
  film(app.at(`Shoot/${name}`), "-f lavfi -i testsrc2=s=160x90:r=25:d=2 -pix_fmt yuv420p");
  app.scan("Shoot");
  await page.setViewportSize({ width: 1024, height: 640 });
  await app.open();
  const showsItsEnd = (where) =>
    page.locator(where).evaluate((it) => {
      const end = it.querySelector(".name [dir=ltr]");
      const [text, room] = [end, it].map((it) => it.getBoundingClientRect());
      return [text.width > end.parentElement.clientWidth, text.right <= room.right + 1];
    });
  assert.deepEqual(await showsItsEnd(".tile b"), [true, true]);
  await page.keyboard.press("t");
  assert.deepEqual(await showsItsEnd("[data-id] > span:first-of-type"), [true, true]);
  assert.ok((await page.getByRole("searchbox").boundingBox()).width > 300);

  await page.getByRole("gridcell", { name }).dblclick();
  await page.keyboard.type("=#30\n");
  await page.keyboard.press("s");
  const toast = await page.locator(".toast").boundingBox();
  assert.ok(toast.y + toast.height < (await page.getByLabel("Position").boundingBox()).y);
  const covered = await page
    .locator(".toolbar button, .viewer :is(button, output)")
    .evaluateAll((all) =>
      all
        .filter((it) => {
          const { left, right, top, height } = it.getBoundingClientRect();
          return [left + 4, right - 4].some(
            (x) => !it.contains(document.elementFromPoint(x, top + height / 2)),
          );
        })
        .map((it) => it.ariaLabel),
    );
  assert.deepEqual(covered, []);

  await becomes(() => page.url().includes("frame=30"), true);
  await page.reload();
  assert.equal(await page.getByLabel("Timecode", { exact: true }).textContent(), "00:00:01:05");
});
