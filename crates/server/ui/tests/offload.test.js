// Offloading cards, verdicts, verifying, and what each drive holds.

import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { after, suite, test } from "node:test";
import { launchBrowser, startApp, stuckFfmpeg, until } from "./support.js";

const browser = await launchBrowser();
after(() => browser.close());

const UNSHARE = ["unshare", "--map-root-user", "--mount"];
const cannotMount =
  spawnSync(UNSHARE[0], [...UNSHARE.slice(1), "mount", "-t", "tmpfs", "x", "/mnt"]).status !== 0 &&
  "unshare is refused here, so no card can be mounted";
const lacksDrive = !fs.existsSync("/dev/shm") && "there is no /dev/shm to be a second drive";

function secondDrive(t) {
  const folder = fs.mkdtempSync("/dev/shm/rushes-");
  t.after(() => fs.rmSync(folder, { recursive: true }));
  return folder;
}

const dialogOf = (page, name) => page.getByRole("dialog", { name });
const verdictOf = (page, text) =>
  page.getByLabel("Verdicts").locator(".verdict", { hasText: text });
const toneOf = (verdict) => verdict.getAttribute("data-tone");

async function pick(page, opener, folder) {
  await dialogOf(page, "Offload").getByRole("button", { name: opener }).click();
  await page.getByLabel("Path", { exact: true }).fill(folder);
  await page.getByRole("button", { name: `Choose ${path.basename(folder)}` }).click();
  await page.locator("dialog.folders").waitFor({ state: "detached" });
}

/** As rot does, it leaves the size and the time. */
function flipBit(file) {
  const content = fs.readFileSync(file);
  content[content.indexOf("mdat") + 1000] ^= 1;
  execFileSync("touch", ["-r", file, `${file}.time`]);
  fs.writeFileSync(file, content);
  execFileSync("touch", ["-r", `${file}.time`, file]);
  fs.rmSync(`${file}.time`);
}

// Each has its own library, and spends most of its time waiting for heartbeats.
suite("offloads and verifications", { concurrency: true }, () => {
  test("only enough drives make a folder safe to format", { skip: lacksDrive }, async (t) => {
    const { rushes, page, at, shoot, open, button } = await startApp(t, browser);
    const [drive, dialog] = [secondDrive(t), dialogOf(page, "Offload")];
    shoot("a001/C0001.mp4");
    fs.writeFileSync(at("a001/notes.txt"), "Day 1");
    fs.mkdirSync(at("Near"));
    await open();
    await button("Offload a card").click();
    await pick(page, "Choose…", at("a001"));
    await dialog.getByText("2 files").waitFor();
    assert.ok(await button("Start").isDisabled());
    await pick(page, "Add a destination", at("a001"));
    await dialog.getByRole("alert").getByText("would write on the source").waitFor();
    await button("Do not copy to").click();
    await pick(page, "Add a destination", drive);
    await pick(page, "Add a destination", at("Near"));
    await dialog.getByText("on the source's own drive").waitFor();
    await dialog.getByText("1 separate drive, of 2 required").waitFor();
    await dialog.getByLabel("Checksum").selectOption("md5");
    await dialog.getByLabel("Read the source twice").check();
    await button("Start anyway").click();
    assert.equal(await toneOf(verdictOf(page, "Do not format: a001")), "bad");
    // The number of drives was left alone, so too few do not fail the job.
    await page.locator(".job[data-kind=offload][data-state=done]").waitFor();
    assert.equal(fs.readFileSync(path.join(drive, "a001/notes.txt"), "utf8"), "Day 1");

    await page.reload();
    await page.locator(".tile").waitFor();
    await page.keyboard.press("o");
    await pick(page, "Choose…", at("a001"));
    await dialog.getByText("The name a001 is in use at 2 destinations").waitFor();
    fs.renameSync(at("Near"), at("Gone"));
    await dialog.getByLabel("Folder name").fill("Second");
    await dialog.getByLabel("Drives required").selectOption("1");
    await dialog.getByLabel("Then make proxies").check();
    await dialog.getByText("Connect this destination’s drive").waitFor();
    assert.ok(await button("Start").isDisabled());
    await button(`Do not copy to ${at("Near")}`).click();
    await page.getByRole("button", { name: "Start", exact: true }).click();
    const safe = verdictOf(page, "Safe to format: a001, copied as Second");
    assert.equal(await toneOf(safe), "good");
    assert.equal(await verdictOf(page, "Ended").count(), 1, "the old report is not shown again");
    await until("it has a proxy", async () => (await rushes.json("clips?q=has:proxy")).total === 1);

    await safe.getByText("Details…").click();
    const report = page.getByLabel("Report", { exact: true });
    await report.getByText("2 of 2 files verified").waitFor();
    assert.match(await report.locator("dl").innerText(), /MD5[^]*Twice/);
    const saving = page.waitForEvent("download");
    await button("Save as HTML").click();
    assert.match(fs.readFileSync(await (await saving).path(), "utf8"), /a001 is safe to format/);
    await page.getByLabel("All reports").getByText("Do not format").click();
    await report.getByText(at("Near/a001"), { exact: false }).first().waitFor();
    await page.keyboard.press("Escape");
    await button("Dismiss the verdict").click();
    await safe.waitFor({ state: "detached" });
  });

  test("a card is offered at each mounting", { skip: cannotMount || lacksDrive }, async (t) => {
    // With no thumbnail ever made, the job keeps running after its verdict.
    const stuck = (home) => stuckFfmpeg(home).environment;
    const { rushes, page, at, shoot, open, button } = await startApp(t, browser, stuck, UNSHARE);
    const enter = ["--target", `${rushes.pid}`, "--user", "--mount", "--preserve-credentials"];
    const inside = (script) =>
      execFileSync("nsenter", [...enter, "sh", "-ec", script, "sh", at("CARD")]);
    const mount = () =>
      inside('mount -t tmpfs card "$1"; mkdir -p "$1/DCIM/100"; cp "$1.mp4" "$1/DCIM/100"');
    const offer = page.getByRole("group", { name: "Card CARD" });
    fs.mkdirSync(at("CARD"));
    shoot("CARD.mp4");
    await rushes.api("preferences", "PATCH", {
      offload: { destinations: [secondDrive(t)], drives: 1 },
    });
    mount();
    await open();
    await offer.getByText("Offload…").click();
    await page.getByRole("button", { name: "Start", exact: true }).click();
    const verdict = verdictOf(page, "CARD is safe to format");
    assert.equal(await toneOf(verdict), "good");
    assert.equal(await offer.count(), 0);
    await page.locator(".job-copy").getByText("Read back").waitFor();
    await page
      .locator(".job-copy")
      .getByText(/^(\d+ kB) of \1 verified/)
      .waitFor();
    await button("1 offload to go").waitFor();
    await verdict.getByText("Details…").click();
    await button("Save as HTML").click();
    await page.getByText("This report has no page yet").waitFor();
    await page.keyboard.press("Escape");

    // The next card lies at the same path, and the verdict must not pass for its own.
    await page.keyboard.press("o");
    const listed = page
      .getByLabel("Source", { exact: true })
      .locator("option", { hasText: "CARD" });
    await listed.waitFor({ state: "attached" });
    inside('umount -l "$1"');
    await listed.waitFor({ state: "detached" });
    await page.keyboard.press("Escape");
    mount();
    await offer.waitFor();
    assert.equal(await toneOf(verdict), "plain");
    await button("Do not offer CARD").click();
    await offer.waitFor({ state: "detached" });
  });

  test("damaged and lost copies are shown, and can be settled", { skip: lacksDrive }, async (t) => {
    const { rushes, page, at, shoot, open, button, entry, tile } = await startApp(t, browser);
    const backup = path.join(secondDrive(t), "Backup");
    shoot("Work/rots.mp4", "Work/vanishes.mp4");
    fs.cpSync(at("Work"), backup, { recursive: true, preserveTimestamps: true });
    shoot("Work/alone.mp4");
    rushes.run("scan", at("Work"), backup, "--no-thumbnails");
    await open();
    const start = () => page.getByRole("button", { name: "Verify", exact: true }).click();
    await entry("Backup").click({ button: "right" });
    await page.getByRole("menuitem", { name: "Verify…" }).click();
    await page.getByLabel("Write an ASC MHL manifest").check();
    await start();
    assert.equal(await toneOf(verdictOf(page, "Checksums recorded: Backup")), "plain");
    assert.ok(fs.existsSync(path.join(backup, "ascmhl")));
    await tile("rots.mp4").click({ button: "right" });
    await page.getByRole("menuitem", { name: "Verify…" }).click();
    await start();
    assert.equal(await toneOf(verdictOf(page, "Verified: ")), "good");

    flipBit(path.join(backup, "rots.mp4"));
    fs.rmSync(path.join(backup, "vanishes.mp4"));
    rushes.run("scan", backup, "--no-thumbnails");
    await page.getByLabel("Verify every source").click();
    await start();
    const failed = verdictOf(page, "Verification failed: Every source");
    assert.equal(await toneOf(failed), "bad");
    await tile("rots.mp4").getByText("Damaged copy").waitFor();
    const copies = page.getByLabel("Copies", { exact: true });
    await copies.locator(".place", { hasText: backup }).getByText("is not used").waitFor();
    assert.match(await copies.locator(".place", { hasText: "Work" }).innerText(), /XXH64 \w{16}/);

    const safety = dialogOf(page, "Safety");
    await button("Safety").click();
    await safety.getByText(/^3 clips, .* would be lost/).waitFor();
    await safety.getByText("All clips that lost a copy").click();
    await tile("alone.mp4").waitFor({ state: "detached" });
    await tile("vanishes.mp4").click();
    await page.getByLabel("Lost copies").getByText(path.join(backup, "vanishes.mp4")).waitFor();
    await button("Safety").click();
    await safety.getByText("Dismiss…").click();
    await page.getByRole("button", { name: "Dismiss", exact: true }).click();
    await safety.getByText("All clips that lost a copy").waitFor({ state: "detached" });
    await page.keyboard.press("Escape");

    await failed.getByText("Details…").click();
    const finding = page.locator(".finding", {
      hasText: `A good copy is at ${at("Work/rots.mp4")}`,
    });
    await finding.getByText("Accept as it is…").click();
    await button("Accept the file").click();
    assert.equal(await toneOf(verdictOf(page, "Accepted as it is: rots.mp4")), "plain");
    await page.keyboard.press("Escape");
    await button("Safety").click();
    await safety.getByText(/^2 clips, .* would be lost/).waitFor();
    await safety.getByText("Show what is only here").click();
    await page.locator(".tally", { hasText: /^2 clips/ }).waitFor();

    await entry("Work").click();
    await page.getByLabel("Settings of Work").click();
    await page.getByLabel("Verify it every").check();
    await page.getByLabel("Months between verifications").fill("3");
    await page.keyboard.press("Enter");
    await page.getByRole("dialog").waitFor({ state: "detached" });
    const { source } = (await rushes.json("sources")).find((it) => it.name === "Work");
    assert.equal(source.verify_every_months, 3);
  });
});
