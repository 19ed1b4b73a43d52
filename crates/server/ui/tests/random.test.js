// A day's logging in fast motion. `RUSHES_SEEDS`, `RUSHES_FIRST_SEED` and `RUSHES_STEPS` run more.
//
// After each random click, key, sort, search or reload, while other processes change the library:
// what is counted as selected is what is highlighted, the inspector shows the stored values of those
// clips, no key passes a dialog, and no clip but those was edited.

import assert from "node:assert/strict";
import fs from "node:fs";
import { after, test } from "node:test";
import { becomes, nameOf, startList } from "./lists.js";
import { launchBrowser } from "./support.js";

const browser = await launchBrowser();
after(() => browser.close());

const { RUSHES_SEEDS = 1, RUSHES_FIRST_SEED = 1, RUSHES_STEPS = 300 } = process.env;
/** All of them fit on one screen, so that every highlight can be seen. */
const [FIRST_CLIPS, MOST_CLIPS, VIEWPORT] = [12, 20, { width: 1440, height: 900 }];
const SEARCHES = [
  "",
  "",
  "rating:0",
  "rating:>2",
  "-has:keyword",
  "-has:note",
  "keyword:sea",
  "c00001",
  "fps:x",
];
const MOVES = ["ArrowUp", "ArrowDown", "ArrowLeft", "ArrowRight", "Home", "End", "PageDown"];
const KEYWORDS = ["sea", "sky", "gull"];

function randomOf(seed) {
  let state = seed * 2654435761;
  const below = (count) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor((state / 2 ** 32) * count);
  };
  return { below, pick: (all) => all[below(all.length)] };
}

/** All that the page shows of the list and the selection, read in one go. */
function readScreen() {
  const all = (selector) => [...document.querySelectorAll(selector)];
  const ids = (selector) => all(`.scroller ${selector}`).map((it) => Number(it.dataset.id));
  const text = (selector) => document.querySelector(selector)?.textContent ?? null;
  return {
    listed: ids("[data-id]"),
    highlighted: ids("[aria-selected=true]"),
    listCount: parseInt(text(".tally span")),
    selectedCount: parseInt(text(".tally b") ?? 0),
    viewed: text(".viewer header b"),
    inspector: {
      title: text(".inspector h2 span"),
      rating: all(".log-controls [aria-pressed=true]").length,
      keywords: all(".chip.keyword")
        .map((it) => it.textContent)
        .toSorted(),
      note: text(".note"),
      scene: document.querySelector(".fields input")?.value ?? "",
    },
  };
}

const logOf = ({ path, rating, keywords, note, fields }) => ({
  name: path.split("/").at(-1),
  rating: rating ?? 0,
  keywords: keywords.toSorted(),
  note,
  scene: fields.Scene ?? "",
});

/** What the inspector should show for clips with these logs. */
function inCommon(logs) {
  const shared = (key, otherwise) =>
    logs.length > 0 && logs.every((it) => it[key] === logs[0][key]) ? logs[0][key] : otherwise;
  return {
    title: logs.length > 1 ? `${logs.length} clips` : (logs[0]?.name ?? null),
    rating: shared("rating", 0),
    keywords: KEYWORDS.filter(
      (word) => logs.length > 0 && logs.every((it) => it.keywords.includes(word)),
    ).toSorted(),
    note: shared("note", null),
    scene: shared("scene", ""),
  };
}

async function logAtRandom(t, seed) {
  const app = await startList(t, browser, FIRST_CLIPS);
  const { page, press, rushes, isIdle } = app;
  const { below, pick } = randomOf(seed);
  const stored = async () => new Map((await rushes.json("clips")).clips.map((it) => [it.id, it]));
  const storedLogs = async () => new Map([...(await stored())].map(([id, it]) => [id, logOf(it)]));
  /** The logs as they should be: only `edit` and the other processes' actions change it. */
  const model = await storedLogs();
  let [screen, clipsMade] = [await page.evaluate(readScreen), FIRST_CLIPS];
  await page.setViewportSize(VIEWPORT);

  const hasCaughtUp = async () => {
    const events = (await rushes.api("events")).body.getReader();
    // The first may have been sampled before the change.
    await events.read();
    const [, revision] = /"revision":(\d+)/.exec(Buffer.from((await events.read()).value));
    await events.cancel();
    await page.waitForFunction(
      (it) => +document.querySelector(".browser").dataset.revision >= it,
      +revision,
    );
  };
  const type = (text) => page.keyboard.type(text);
  const edit = async (act, change) => {
    if (screen.highlighted.length === 0) return press(pick(["3", "w", "n"]));
    const before = screen;
    for (const id of screen.highlighted) Object.assign(model.get(id), change(model.get(id)));
    await act();
    // Logging moves no clip, and changes no selection.
    return { listed: before.listed, highlighted: before.highlighted };
  };
  const clickClip = async (options) => {
    if (screen.viewed || screen.listed.length === 0) return press("Escape");
    const id = pick(screen.listed);
    await page
      .locator(`.scroller [data-id="${id}"]`)
      .click({ position: { x: 20, y: 12 }, ...options });
    if (!options) return { highlighted: [id] };
    if (options.modifiers[0] === "Control")
      return {
        highlighted: screen.listed.filter((it) => screen.highlighted.includes(it) !== (it === id)),
      };
  };
  const actions = {
    click: [4, () => clickClip()],
    "control-click": [3, () => clickClip({ modifiers: ["Control"] })],
    "shift-click": [2, () => clickClip({ modifiers: ["Shift"] })],
    move: [
      4,
      () => press(screen.viewed ? pick(MOVES.slice(0, 2)) : pick(["", "Shift+"]) + pick(MOVES)),
    ],
    "other key": [3, () => press(pick(["Control+a", "Escape", "Enter", "g", "t", "b"]))],
    rate: [
      4,
      (rating = below(6)) =>
        edit(
          () => press(`${rating}`),
          () => ({ rating }),
        ),
    ],
    star: [
      2,
      (stars = 1 + below(5)) =>
        edit(
          () => page.getByLabel(`Rate ${stars}`).click(),
          ({ rating }) => ({
            rating: screen.highlighted.length === 1 && rating === stars ? 0 : stars,
          }),
        ),
    ],
    keyword: [
      2,
      (word = pick(KEYWORDS), isRemoved = below(3) === 0) =>
        edit(
          () => type(`w${isRemoved ? "-" : ""}${word}\n`),
          ({ keywords }) => ({
            keywords: [
              ...keywords.filter((it) => it !== word),
              ...(isRemoved ? [] : [word]),
            ].toSorted(),
          }),
        ),
    ],
    note: [
      2,
      (word = `n${below(1e6)}`) =>
        edit(
          () => type(`n${word}\n`),
          ({ note }) => ({
            note: [note ?? [], word].flat().join(screen.highlighted.length > 1 ? "\n" : ""),
          }),
        ),
    ],
    scene: [
      1,
      (scene = `${1 + below(3)}`) =>
        edit(
          () => type(`d${scene}\n`),
          () => ({ scene }),
        ),
    ],
    sort: [
      2,
      async () => {
        if (below(2)) await page.getByLabel("Reverse the order").click();
        else await page.getByLabel("Sort by").selectOption(pick(["name", "rating", "path"]));
        return { selection: screen.highlighted.toSorted() };
      },
    ],
    search: [
      3,
      async () => {
        await app.search(pick(SEARCHES));
        await isIdle();
        await page.locator(".tally span").click();
      },
    ],
    reload: [
      1,
      async () => {
        await page.reload();
        await page.locator(".tally").waitFor();
      },
    ],
    dialog: [
      2,
      async () => {
        await press("?");
        await page.getByRole("dialog").waitFor();
        if (below(2)) await page.evaluate(() => document.activeElement.blur());
        await press(
          `${below(6)}`,
          pick(MOVES),
          pick(["Control+a", "Control+z", "w", " ", "t"]),
          "Escape",
        );
        return { listed: screen.listed, highlighted: screen.highlighted };
      },
    ],
    "tag elsewhere": [
      2,
      (log = pick([...model.values()]), rating = below(6)) => {
        rushes.run("tag", "--query", log.name, "--rating", `${(log.rating = rating)}`);
        return hasCaughtUp();
      },
    ],
    "scan or purge elsewhere": [
      1,
      async () => {
        if (model.size < MOST_CLIPS && below(3) > 0) {
          app.addClips(pick(["Card", "Shoot"]), 1, clipsMade);
          const [id] = await rushes.json(`clip-ids?q=${nameOf(clipsMade)}`);
          model.set(id, {
            name: nameOf(clipsMade++),
            rating: 0,
            keywords: [],
            note: null,
            scene: "",
          });
        } else if (model.size > 4) {
          const id = pick([...model.keys()]);
          fs.rmSync((await stored()).get(id).path);
          rushes.run("scan", "--no-thumbnails");
          await rushes.json("purge", "POST");
          await rushes.json("purge?yes=true", "POST");
          model.delete(id);
        }
        await hasCaughtUp();
      },
    ],
  };
  const weighted = Object.entries(actions).flatMap(([name, [weight]]) => Array(weight).fill(name));

  for (let step = 0; step < RUSHES_STEPS; step++) {
    const name = pick(weighted);
    const [kept, where] = [(await actions[name][1]()) ?? {}, `seed ${seed}, step ${step}: ${name}`];
    await becomes(storedLogs, model, `${where}: the stored logs`);
    await isIdle();
    const logsOf = () => screen.highlighted.map((id) => model.get(id));
    // The page hears of its own edit a moment after the library has it.
    const look = async () => {
      screen = await page.evaluate(readScreen);
      assert.equal(screen.selectedCount, screen.highlighted.length, where);
      assert.equal(screen.listCount, screen.listed.length, where);
      return screen.inspector;
    };
    await becomes(look, () => inCommon(logsOf()), where);
    if (screen.viewed)
      assert.deepEqual(
        logsOf().map((it) => it.name),
        [screen.viewed],
        where,
      );
    const now = { ...screen, selection: screen.highlighted.toSorted() };
    for (const [what, value] of Object.entries(kept))
      assert.deepEqual(now[what], value, `${where}: ${what}`);
  }
  assert.deepEqual(await storedLogs(), model);
}

for (
  let seed = Number(RUSHES_FIRST_SEED);
  seed < Number(RUSHES_FIRST_SEED) + Number(RUSHES_SEEDS);
  seed++
)
  test(`the app acts on what it shows, seed ${seed}`, (t) => logAtRandom(t, seed));
