// Search says what it does: a facet's count is what a click gives, and names are found as typed.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { film, launchBrowser, startApp, until } from "./support.js";

const browser = await launchBrowser();
after(() => browser.close());

async function startSearching(t) {
  const app = await startApp(t, browser);
  const { page, rushes } = app;
  const box = page.getByRole("searchbox");
  return {
    ...app,
    box,
    /** Waits for the search box to hold this, and for so many clips. */
    async finds(text, count) {
      await until(`the search is ${text}`, async () => (await box.inputValue()) === text);
      await page.locator(".tally", { hasText: new RegExp(`^${count} clip`) }).waitFor();
    },
    choice: (name) => page.getByRole("navigation").getByRole("button", { name, exact: true }),
    async edit(q, edit) {
      const clips = await rushes.json(`clip-ids?${new URLSearchParams({ q })}`);
      assert.ok((await rushes.api("edits", "POST", { clips, edit })).ok);
    },
  };
}

test("a facet's count is what a click on it gives", async (t) => {
  const { at, scan, open, box, finds, choice } = await startSearching(t);
  const hlg = ",setparams=color_trc=18 -color_trc arib-std-b67";
  const looks = [`36x64${hlg}`, `64x36${hlg}`, `64x36${hlg}`, "36x64", "36x64"];
  for (const [number, look] of looks.entries())
    film(at(`Shoot/${number}.mp4`), `-f lavfi -i testsrc2=d=0.${number + 1}:s=${look}`);
  scan("Shoot");
  await open();
  await choice("Vertical 3").waitFor();

  await box.fill("is:hdr");
  await choice("Vertical 1").click();
  await finds("is:hdr is:vertical", 1);
  await choice("Horizontal 2").click();
  await finds("is:hdr is:horizontal", 2);
  await choice("Vertical 1").click({ modifiers: ["Shift"] });
  await finds("is:hdr is:horizontal,vertical", 3);
  // One that is chosen has no count, as a click takes it away.
  await choice("Horizontal").click();
  await finds("is:hdr is:vertical", 1);

  await box.fill('"shoo');
  await choice("Vertical 3").click();
  await finds('"shoo" is:vertical', 3);
});

test("each of thousands of keywords is on offer, in a list that stays small", async (t) => {
  const { page, shoot, scan, open, edit, finds, choice } = await startSearching(t);
  shoot("Shoot/one.mp4", "Shoot/two.mp4", "Shoot/three.mp4");
  scan("Shoot");
  for (const name of ["one", "two", "three"]) {
    const keywords = Array.from({ length: 999 }, (_, at) => `${name} ${1000 + at}`);
    await edit(`name:${name}`, { add_keywords: [...keywords, "Tromsø"] });
  }
  await open();
  await choice("All 2,998").click();
  await page.locator(".long-list").evaluate((it) => it.scrollTo(0, it.scrollHeight));
  await choice("two 1998 1").click();
  await finds('keyword:="two 1998"', 1);
  assert.ok((await page.locator(".long-list .choice").count()) < 30);

  await page.getByLabel("Find in Keywords").fill("romso");
  await choice("Tromsø 3").click();
  await finds("keyword:=Tromsø", 3);
  assert.equal(await page.locator(".long-list .choice").count(), 1);
});

test("names are found as they are typed, and those with curly quotes open", async (t) => {
  const { page, at, shoot, scan, open, edit, entry, tile, box, finds, choice } =
    await startSearching(t);
  const names = { tromso: "Tromsø", lodz: "Łódź", κοσμος: "ΚΟΣΜΟΣ", "Zoë's": "Zoë’s" };
  shoot(...Object.values(names).map((name) => `Shoot/${name}.mp4`));
  film(
    at("Shoot/The “A” roll/two words.mov"),
    "-f lavfi -i testsrc2=d=0.1 -c:v mjpeg -metadata model=“B”cam",
  );
  scan("Shoot");
  await edit("words", { add_keywords: ["“Hero” shot"], add_to: ["The “best”"] });
  await open();

  const searches = [...Object.entries(names), ["“two words”", "two words"]];
  for (const [typed, name] of searches) {
    await box.fill(typed);
    await tile(`${name}.m`).waitFor();
    await finds(typed, 1);
  }
  await box.fill("H.264");
  await finds("H.264", 4);

  for (const [name, query] of [
    ["“Hero” shot 1", 'keyword:="“Hero” shot"'],
    ["“B”cam 1", 'camera:="“B”cam"'],
    ["The “best” 1", 'collection:="The “best”"'],
  ]) {
    await box.fill("");
    await finds("", 5);
    await choice(name).click();
    await finds(query, 1);
  }
  await box.fill("");
  await finds("", 5);
  await page.getByLabel("Folders in Shoot").click();
  await entry("The “A” roll").click();
  await finds("", 1);
});
