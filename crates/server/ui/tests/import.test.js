// The import dialog shows what a sheet will do, and then does just that.

import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { film, launchBrowser, startApp, until } from "./support.js";

let browser;
before(async () => (browser = await launchBrowser()));
after(() => browser.close());

/** A library of clips that start at 10:00:00:00, at the smallest size that the app supports. */
async function start(t, ...names) {
  const app = await startApp(t, browser);
  const { page, rushes } = app;
  for (const [number, name] of names.entries()) {
    const picture = `-f lavfi -i color=s=64x36:r=25 -frames:v ${50 + number}`;
    film(app.at(`card/${name}.mov`), `${picture} -timecode 10:00:00:00`);
  }
  rushes.run("scan", app.at("card"), "--no-thumbnails");
  await page.setViewportSize({ width: 1024, height: 640 });
  await app.open();
  const dialog = page.getByRole("dialog");
  const imports = [];
  page.on("request", (it) => it.url().includes("dry_run=false") && imports.push(it));
  return {
    ...app,
    dialog,
    imports,
    async choose(content) {
      const choosing = page.waitForEvent("filechooser");
      await page.getByLabel("Import a CSV or ALE").click();
      const buffer = Buffer.from(content, "latin1");
      await (await choosing).setFiles({ name: "day.csv", mimeType: "text/csv", buffer });
      await dialog.locator('[aria-busy="false"]').waitFor();
    },
    /** Each row on screen, as one line of text. */
    async rows() {
      const texts = await dialog.getByRole("rowgroup").getByRole("row").allInnerTexts();
      return texts.map((text) =>
        text
          .replace(/\s+/g, " ")
          .trim()
          .replace(/ \/.*\/card /, " in card: "),
      );
    },
    clip: async (q) => (await rushes.json(`clips?q=${q}`)).clips[0],
  };
}

test("each row is shown with its effect, in the chosen encoding, and is imported once", async (t) => {
  const { page, rushes, at, dialog, imports, choose, rows, clip, button } = await start(
    t,
    "dunes",
    "pier",
  );
  rushes.run("tag", at("card/pier.mov"), "--rating", "3");
  const sheet = [
    "Name,Start,End,Take,Circled,Rating,Notes",
    "dunes,10:00:00:10,10:00:01:00,1,Print,,Zo\x91\xD5s caf\x8E",
    "dunes,10:00:00:10,10:00:01:00,,,,",
    "dunes,,,2,,,",
    "pier,,,,,0,",
    "harbour,,,,,,",
  ].join("\r");
  await choose(sheet);
  assert.match((await rows())[0], /Zo‘Õs cafŽ/);
  await dialog.getByLabel("Encoding").selectOption("Western (Mac Roman)");
  await dialog.getByRole("table").getByText("Zoë’s café").waitFor();
  assert.deepEqual(await rows(), [
    "2 dunes dunes.mov in card: Keywords circled Take 1, 2 New select, frames 10 to 24 Take 1, circled: Zoë’s café",
    "3 dunes dunes.mov in card: Changes nothing",
    "4 dunes dunes.mov in card: Take 1, 2",
    "5 pier pier.mov in card: Rating cleared (was ★★★)",
    "6 harbour No clip has this name",
  ]);
  await dialog.getByLabel("Make a select").uncheck();
  await dialog.getByText("Note", { exact: true }).waitFor();
  await dialog.getByLabel("Make a select").check();
  await dialog.getByText("New select").waitFor();
  assert.equal((await clip("pier")).rating, 3);

  // The answer is held back, so that the dialog is still there for the later presses.
  let release;
  const released = new Promise((resolve) => (release = resolve));
  await page.route(/dry_run=false/, (route) => released.then(() => route.continue()));
  await button("Import 3 rows").dblclick();
  await page.keyboard.press("Enter");
  release();
  await page.getByText("Imported 3 rows into 2 clips. Ctrl+Z undoes it.").waitFor();
  assert.equal(imports.length, 1);
  const dunes = await clip("dunes");
  assert.deepEqual(dunes.marks, [
    { frame: 10, last_frame: 24, text: "Take 1, circled: Zoë’s café" },
  ]);
  assert.deepEqual([dunes.fields.Take, (await clip("pier")).rating], ["1, 2", null]);

  await page.reload();
  await choose(sheet);
  assert.equal(await dialog.getByLabel("Encoding").inputValue(), "macintosh");
  assert.ok(await button("Nothing to import").isDisabled());
});

test("a failure shows in the dialog, and undo is offered only for a change", async (t) => {
  const { page, rushes, at, dialog, choose, button } = await start(t, "dunes");
  await choose("Scene,Take\n1,2\n");
  await dialog.getByRole("alert").getByText("no row of headings").waitFor();
  await page.keyboard.press("Escape");

  await choose("Name,Rating\ndunes,4\n");
  const refusal = { status: 500, json: { error: "the disk is full" } };
  await page.route(/dry_run=false/, (route) => route.fulfill(refusal), { times: 1 });
  await page.keyboard.press("Enter");
  await dialog.getByRole("alert").getByText("The disk is full").waitFor();

  rushes.run("tag", at("card"), "--rating", "4");
  await button("Import 1 row").click();
  await page.getByText("Nothing changed.").waitFor();
  assert.equal(await page.getByText("Ctrl+Z undoes it").count(), 0);
});

test("a wide camera report finds clips by roll and number, or names those it may mean", async (t) => {
  const names = ["A001C001_240309_R1AB", "A001_03091015_C002", "B001C001_0309", "B001C001_0401"];
  const { page, choose, rows, clip, button } = await start(t, ...names);
  const empty = Array.from({ length: 40 }, (_, number) => `Column ${number}`);
  await choose(`Roll,Clip,Scene,${empty}\nA001,1,4A\n,A001C002,4B\nB001,1,4C\n`);
  const [first, second, third] = await rows();
  assert.equal(first, "2 A001 clip 1 A001C001_240309_R1AB.mov in card: Scene 4A");
  assert.equal(second, "3 A001C002 A001_03091015_C002.mov in card: Scene 4B");
  assert.match(third, /2 clips have this roll .* B001C001_0309.mov, B001C001_0401.mov$/);
  await button("Import 2 rows").click();
  await page.getByText("Imported 2 rows").waitFor();
  assert.match((await clip("scene:4b")).path, /C002.mov$/);
  assert.equal(await clip("scene:4c"), undefined);
});

test("a sheet of 100,000 rows is scrolled to its end and narrowed to its one refusal", async (t) => {
  const { page, dialog, choose, rows, button } = await start(t, "a");
  await choose(`Name,Rating\n${"a,\n".repeat(99_998)}lost,\na,5\n`);
  await page.keyboard.press("End");
  await until("the last row shows", async () => (await rows()).at(-1)?.startsWith("100001 "));
  assert.ok((await rows()).length < 60);
  const { y, height } = await button("Import 1 row").boundingBox();
  assert.ok(y + height < 640);
  await button("No change").click();
  await until("the first row shows", async () => (await rows())[0]?.startsWith("2 "));
  await button("Refused").click();
  await dialog.getByText("No clip has this name").waitFor();
  assert.deepEqual(await rows(), ["100000 lost No clip has this name"]);
});
