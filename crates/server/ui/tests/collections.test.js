// A collection and a saved search may share a name, and nothing else.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { becomes, startList } from "./lists.js";
import { launchBrowser } from "./support.js";

const browser = await launchBrowser();
after(() => browser.close());

test("each is renamed and deleted by itself, and saving over a search asks first", async (t) => {
  const app = await startList(t, browser, 3);
  const { page, press, rushes } = app;
  const stored = async () =>
    (await rushes.json("collections")).map((it) => `${it.name}: ${it.query}`);
  const entries = page.getByLabel("Collections").locator(".entry");
  rushes.run("collections", "save", "Best", "rating:5");
  rushes.run("tag", "--query", "c000001", "--collection", "Best");
  // The page may hear of them one by one, and the second takes the first one's row.
  await becomes(() => entries.count(), 2);

  await app.search("rating:4");
  await page.getByLabel("Save this search").click();
  await page.keyboard.type("Best\n");
  await page.getByRole("alert").getByText("A collection is called Best").waitFor();
  await press("Escape");

  await entries.last().click({ button: "right" });
  await page.getByRole("menuitem", { name: "Delete" }).click();
  await page.getByRole("button", { name: "Delete", exact: true }).click();
  await becomes(stored, ["Best: collection:=Best"]);

  await entries.first().click();
  await page.getByLabel("Rename Best").click();
  await page.getByLabel("Text").fill("Day one");
  await press("Enter");
  await becomes(() => page.getByRole("searchbox").inputValue(), 'collection:="Day one"');
  await app.lists([1]);

  rushes.run("collections", "save", "Good", "rating:3");
  await app.search("rating:4");
  await page.getByLabel("Save this search").click();
  await page.keyboard.type("good\n");
  await page.getByRole("alert").getByText("A saved search is called good").waitFor();
  assert.equal((await stored()).at(-1), "Good: rating:3");
  await page.getByRole("button", { name: "Replace" }).click();
  await becomes(async () => (await stored()).at(-1), "good: rating:4");
});
