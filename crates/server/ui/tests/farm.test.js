// A farm's jobs in the queue, with a real server and a real worker.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { createInterface } from "node:readline";
import { after, test } from "node:test";
import { film, launchBrowser, RUSHES, scratchFolder, startApp } from "./support.js";

const browser = await launchBrowser();
after(() => browser.close());

function start(t, program, line, environment) {
  const env = { ...process.env, PATH: `${process.env.PATH}:/usr/sbin`, ...environment };
  const child = spawn(program, line, { env, stdio: ["ignore", "ignore", "pipe"] });
  const exited = once(child, "exit");
  t.after(() => child.kill("SIGINT") && exited);
  return child;
}

/** Gives its address. */
async function startNats(t, store) {
  const line = ["--jetstream", "--store_dir", store, "--addr", "127.0.0.1", "--port", "-1"];
  const server = start(t, process.env.NATS_SERVER ?? "nats-server", line);
  for await (const said of createInterface(server.stderr)) {
    const [, address] = said.match(/client connections on (.*)/) ?? [];
    if (address) return address;
  }
  assert.fail("nats-server has ended");
}

test("the queue names each job's worker, says why others wait, and can put a batch first", async (t) => {
  const nas = scratchFolder();
  const farm = await startNats(t, path.join(nas, ".nats"));
  const { rushes, page, at, open, button } = await startApp(t, browser, (home) => {
    const settings = path.join(home, "settings.toml");
    fs.writeFileSync(settings, `farm = '${farm}'\nshares = { nas = '${nas}' }`);
    return { RUSHES_SETTINGS: settings };
  });
  film(path.join(nas, "day/first.mp4"), "-f lavfi -i color=s=64x36:d=300");
  film(path.join(nas, "day/second.mp4"), "-f lavfi -i color=s=64x36:d=301");
  rushes.run("scan", path.join(nas, "day"), "--no-thumbnails");
  for (const clip of await rushes.json("clip-ids"))
    await rushes.api("proxies", "POST", { clips: [clip], out: path.join(nas, "out") });
  await open();
  await button("2 proxies to go").click();
  const status = page.getByRole("status", { name: "Farm" });
  await status.getByText("Jobs wait for a worker").waitFor();
  await page.getByLabel("Do the batch of second.mp4 first").click();
  const second = page.locator(".job", { hasText: "second.mp4" });
  await second.getByText(/Waiting on the farm.*urgent/).waitFor();

  const slow = `case "$*" in *-progress*) exec ffmpeg -re "$@";; esac; exec ffmpeg "$@"`;
  fs.writeFileSync(at("slow"), `#!/bin/sh\n${slow}\n`, { mode: 0o755 });
  const line = ["worker", "--threads", "1", "--name", "<edit 2>", "--farm", farm];
  start(t, RUSHES, [...line, "--share", `nas=${nas}`], {
    HOME: path.join(nas, ".home"),
    RUSHES_SETTINGS: os.devNull,
    RUSHES_FFMPEG: at("slow"),
  });
  t.after(() => fs.rmSync(nas, { recursive: true }));
  await status.getByText("<edit 2> (1 job)").waitFor();
  await second.getByText("On <edit 2>").waitFor();
  await second.getByText(/fps/).waitFor();
  await button("Cancel all").click();
  await status.getByText("<edit 2> (idle)").waitFor();
});
