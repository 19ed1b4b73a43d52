// Keys go to one place, and a click acts once.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { becomes, startList } from "./lists.js";
import { film, launchBrowser, startApp } from "./support.js";

const browser = await launchBrowser();
after(() => browser.close());

/** A clip of 250 frames, open in the viewer. */
async function startViewer(t) {
  const app = await startApp(t, browser);
  const { page, rushes } = app;
  film(app.at("Shoot/take.mp4"), "-f lavfi -i testsrc2=s=160x90:r=25:d=10 -pix_fmt yuv420p");
  app.scan("Shoot");
  await app.open();
  await app.tile("take").dblclick();
  await page.getByLabel("Position").waitFor();
  const marks = async () =>
    (await rushes.json("clips")).clips[0].marks.map((it) =>
      `${it.frame}-${it.last_frame} ${it.text}`.trim(),
    );
  return {
    ...app,
    has: (...expected) => becomes(marks, expected),
    async pressAt(frame, key) {
      await page.keyboard.type(`=#${frame}\n`);
      await page.keyboard.press(key);
    },
  };
}

test("no key passes a dialog, wherever the focus has gone", async (t) => {
  const app = await startList(t, browser, 3);
  const { page, press } = app;
  const dialogs = (count) => becomes(() => page.getByRole("dialog").count(), count);
  const folders = page.getByLabel("Folders", { exact: true });
  await app.search("c00");
  await press("p", "Control+z");
  await page.locator(".destination", { hasText: "Put them in" }).getByText("Choose…").click();
  await folders.getByText("Shoot").dblclick();
  await folders.getByText("Day 000").waitFor();
  await page.evaluate(() => document.activeElement.blur());
  await press("4", "Escape");
  await dialogs(1);
  await page.evaluate(() => document.activeElement.blur());
  await press("5", "w", "Escape");
  await dialogs(0);

  await press("a");
  await page.getByRole("button", { name: "Add Shoot" }).waitFor();
  await press("Escape", "ArrowRight", "1");
  await app.finds("rating:>0", [1]);
});

test("Space and Enter do not press again what was clicked", async (t) => {
  const app = await startList(t, browser, 3);
  const { page, press } = app;
  const viewer = page.getByLabel("Viewer");
  await press("t", "ArrowDown");
  await page.getByLabel("Rate 3").click();
  await press(" ");
  await viewer.waitFor();
  await press("Escape");
  await page.getByRole("columnheader", { name: "Name" }).click();
  await press("Enter");
  await viewer.waitFor();
  await press("Escape");
  await app.lists([0, 1, 2]);
  await page.getByLabel("Rating", { exact: true }).getByText("★★★").click();
  await press(" ", "Enter");
  await app.lists([0]);
  await app.finds("rating:3", [0]);

  // For those who use no pointer, a button that Tab has reached is pressed.
  await page.getByLabel("Grid", { exact: true }).focus();
  await press("Enter");
  await page.locator(".tile").waitFor();
});

test("keys that follow a search or a far move wait for it", async (t) => {
  const app = await startList(t, browser, 250);
  await app.slow(/api\/clip(s|-ids)\?/);
  await app.page.keyboard.type("/c000007\n4wgull\n");
  await app.finds("rating:4 keyword:gull", [7]);
  await app.press("/", "Escape", "End", "Shift+ArrowLeft", "2");
  await app.finds("rating:2", [248, 249]);
  await app.finds("rating:>0", [7, 248, 249]);

  // Some of these wait and some come after the wait is over.
  await app.slow("**/api/edits*");
  await app.page.keyboard.type("/c000010\nd12A", { delay: 30 });
  await app.press("Tab");
  await app.page.keyboard.type("3\nntake 2 ok\nn, 4 left\n/c000011\n1", { delay: 30 });
  await app.finds('scene:12A take:3 note:="take 2 ok, 4 left" rating:0', [10]);
  await app.finds("rating:1", [11]);
  assert.equal(await app.page.locator(".toast.bad").count(), 0);
});

test("a double click removes one mark and exports once, and Space after O plays", async (t) => {
  const app = await startViewer(t);
  const { page } = app;
  for (const at of ["10", "20"]) app.rushes.run("mark", app.at("Shoot/take.mp4"), "--at", at);
  await becomes(() => page.getByLabel("Remove the mark").count(), 2);
  await page.getByLabel("Remove the mark").first().hover();
  const click = async (clickCount) => {
    await page.mouse.down({ clickCount });
    await page.mouse.up({ clickCount });
  };
  await click(1);
  await becomes(() => page.getByLabel("Remove the mark").count(), 1);
  await click(2);

  await page.getByLabel("Next frame").dblclick();
  await page.getByLabel("End the select").click();
  await page.keyboard.press(" ");
  await page.getByLabel("Pause").waitFor();
  await page.keyboard.press("Enter");
  await page.keyboard.press("k");
  await app.has("0-2", "20-null");

  let exports = 0;
  page.on("request", (it) => (exports += it.url().includes("/api/exports")));
  await page.keyboard.press("e");
  await page.getByRole("button", { name: "Export 1 clip" }).dblclick();
  await page.getByText("to your downloads").waitFor();
  assert.equal(exports, 1);
});

test("I and O correct the select in hand, in either order, and its ends can be moved", async (t) => {
  const { page, pressAt, has } = await startViewer(t);
  await pressAt(30, "i");
  await pressAt(60, "o");
  await pressAt(62, "o");
  await has("30-62");
  await page.getByLabel("Reword the mark").click();
  await page.keyboard.type("good\n");
  await pressAt(32, "i");
  await has("32-62 good");

  await pressAt(120, "o");
  await pressAt(100, "i");
  await has("32-62 good", "100-120");
  await pressAt(10, "o");
  await pressAt(5, "i");
  await has("5-10", "32-62 good", "100-120");

  await pressAt(28, "Shift+i");
  await pressAt(130, "Shift+o");
  await has("5-10", "28-62 good", "100-130");

  const track = await page.getByLabel("Position").boundingBox();
  await becomes(() => page.locator(".mark").last().textContent(), "00:00:04:00 – 00:00:05:05");
  await page.locator(".handle.end").last().hover();
  await page.mouse.down();
  await page.mouse.move(track.x + (track.width * 200.5) / 250, track.y + 4, { steps: 3 });
  await page.mouse.up();
  await has("5-10", "28-62 good", "100-200");
  await page.keyboard.press("Control+z");
  await has("5-10", "28-62 good", "100-130");

  await page.keyboard.press("Escape");
  await page.keyboard.press("Enter");
  await pressAt(132, "o");
  await pressAt(95, "i");
  await pressAt(135, "o");
  await has("5-10", "28-62 good", "95-135");
});

test("undo is offered only for a change, and a failed save keeps its text", async (t) => {
  const app = await startList(t, browser, 3);
  const { page, press } = app;
  await app.selectAll(3);
  await press("0");
  await page.getByText("Nothing changed").waitFor();
  assert.equal(await page.getByText("Ctrl+Z").count(), 0);

  const tooLong = `sea, ${"x".repeat(300)}`;
  await press("w");
  await page.getByLabel("Text").fill(tooLong);
  await press("Enter");
  await page.getByRole("dialog").getByRole("alert").getByText("256 characters").waitFor();
  assert.equal(await page.getByLabel("Text").inputValue(), tooLong);
  await press("Escape", "Home");

  await page.route("**/api/edits*", (route) => route.abort());
  await page.keyboard.type("nwind on the mic\n");
  await page.getByRole("dialog").getByRole("alert").getByText("did not answer").waitFor();
  await page.unroute("**/api/edits*");
  await press("Enter");
  await app.finds('note:="wind on the mic"', [0]);
});

test("a message is not hidden under a dialog's backdrop", async (t) => {
  const app = await startList(t, browser, 1);
  await app.press("4", "?");
  await app.page.getByRole("dialog").getByText("Select some clips first.").waitFor();
  assert.equal(await app.page.locator(".toast").count(), 1);
});
