// The API's contract, and what it refuses.

import assert from "node:assert/strict";
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import path from "node:path";
import { after, before, test } from "node:test";
import { film, scratchFolder, serve } from "./support.js";

const home = scratchFolder();
const file = path.join(home, "Shoot/a.mp4");
let rushes, token, id;

/** `fetch` will not set Host. */
async function ask(route, headers) {
  const [response] = await once(http.get(new URL(route, rushes.url), { headers }), "response");
  return {
    status: response.statusCode,
    headers: response.headers,
    body: Buffer.concat(await response.toArray()),
  };
}

before(async () => {
  film(file, "-f lavfi -i testsrc2=s=320x180:r=25:d=1 -pix_fmt yuv420p");
  rushes = await serve(home);
  token = new URL(rushes.url).searchParams.get("token");
  // The command line writes to the library while the server has it open.
  rushes.run("scan", path.dirname(file));
  id = (await rushes.json("clips")).clips[0].id;
});
after(async () => {
  await rushes.stop();
  fs.rmSync(home, { recursive: true });
});

test("clips, frames and events are as documented", async () => {
  const listed = JSON.parse(rushes.run("list", "--json"));
  const totals = { duration_ms: listed.duration_s * 1000, size_bytes: listed.size_bytes };
  const list = { total: 1, totals, total_lapsed: 0, lapsed: [] };
  assert.deepEqual(await rushes.json("clips?q=codec:h264&limit=5&offset=0"), {
    ...list,
    clips: [listed],
  });
  assert.deepEqual(await rushes.json("clips?offset=1"), { ...list, clips: [] });

  const frame = await rushes.api(`clips/${id}/frame?index=24&width=160`);
  assert.equal(frame.headers.get("content-type"), "image/jpeg");
  assert.equal(Buffer.from(await frame.arrayBuffer()).readUInt16BE(0), 0xffd8);

  const events = (await rushes.api("events")).body.getReader();
  const pulse = JSON.parse(
    Buffer.from((await events.read()).value)
      .toString()
      .split("\n")[0]
      .slice(5),
  );
  assert.deepEqual(Object.keys(pulse), ["revision", "queue", "activity", "cards", "last_report"]);
  await events.cancel();
});

test("the original is served in ranges", async () => {
  const bytes = fs.readFileSync(file);
  const range = (range) => ask(`/api/clips/${id}/original?token=${token}`, { range });
  assert.deepEqual((await range("bytes=10-19")).body, bytes.subarray(10, 20));
  assert.deepEqual((await range("bytes=-7")).body, bytes.subarray(-7));
  assert.equal((await range("bytes=0-")).status, 206);
  assert.equal((await range(`bytes=${bytes.length}-`)).status, 416);
});

test("only this launch's own page is let in", async () => {
  const authorization = `Bearer ${token}`;
  for (const [route, headers, status] of [
    ["/api/clips", { authorization }, 200],
    ["/api/clips", {}, 401],
    ["/", {}, 401],
    ["/api/clips", { authorization: "Bearer wrong" }, 401],
    ["/api/clips", { authorization, host: "example.test" }, 403],
    ["/api/clips", { authorization, origin: "http://example.test" }, 403],
    ["/api/clips", { authorization, origin: "null" }, 403],
    ["/assets/..%2f..%2fCargo.toml", {}, 404],
  ]) {
    assert.equal((await ask(route, headers)).status, status, `${route} ${JSON.stringify(headers)}`);
  }
  assert.match(
    (await ask(`/?token=${token}`)).headers["content-security-policy"],
    /^default-src 'none'/,
  );
});

test("a bad request gets a 4xx with its reason", async () => {
  for (const [request, status, reason] of [
    [["clips?limit=1001"], 400, /at most 1000/],
    [["clips?offset=-1"], 400, /offset/],
    [["clips?q=fps:fast"], 400, /fast/],
    [["clips?sort=luck"], 400, /sort by path/],
    [["clips/999"], 404, /no such clip/],
    [["clips/999/frame"], 404, /no clip 999/],
    [[`clips/${id}/frame?index=25`], 400, /below 25/],
    [[`clips/${id}/frame?width=100000`], 400, /8192/],
    [["scans", "POST", { paths: ["Shoot"] }], 400, /absolute/],
    [["proxies", "POST", { clips: [id], preset: "gif" }], 422, /gif/],
    [["proxies", "POST", { clips: Array(3e6).fill(1) }], 413, /limit/],
    [["jobs/999/cancel", "POST"], 404, /no job/],
    [["nothing"], 404, /no such route/],
  ]) {
    const response = await rushes.api(...request);
    assert.equal(response.status, status, request[0]);
    assert.match((await response.json()).error, reason);
  }
});
