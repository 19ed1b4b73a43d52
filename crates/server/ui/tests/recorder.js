// Takes as a sound recorder writes them.

import fs from "node:fs";
import path from "node:path";

const RATE_HZ = 8000;

function chunk(name, body) {
  const head = Buffer.from(`${name}....`);
  head.writeUInt32LE(body.length, 4);
  return Buffer.concat([head, body, Buffer.alloc(body.length % 2)]);
}

const tags = (values) =>
  Object.entries(values)
    .map(([name, value]) => `<${name}>${value}</${name}>`)
    .join("");

/** A WAV with iXML that is silent but for a loud second, which on track N starts N + 2 seconds in. */
export function record(file, { startS, lengthS, fps = "25/1", tracks, ...slate }) {
  const format = Buffer.alloc(16);
  format.writeUInt16LE(1, 0);
  format.writeUInt16LE(tracks.length, 2);
  format.writeUInt32LE(RATE_HZ, 4);
  format.writeUInt32LE(RATE_HZ * 2 * tracks.length, 8);
  format.writeUInt16LE(2 * tracks.length, 12);
  format.writeUInt16LE(16, 14);

  const samples = new Int16Array(lengthS * RATE_HZ * tracks.length);
  for (const track of tracks.keys())
    for (let at = (track + 3) * RATE_HZ; at < (track + 4) * RATE_HZ; at++)
      samples[at * tracks.length + track] = 16_000 * Math.sin(at / 3);

  const named = (name, at) =>
    tags({ TRACK: tags({ CHANNEL_INDEX: at + 1, INTERLEAVE_INDEX: at + 1, NAME: name }) });
  const SPEED = tags({
    TIMECODE_RATE: fps,
    TIMESTAMP_SAMPLES_SINCE_MIDNIGHT_HI: 0,
    TIMESTAMP_SAMPLES_SINCE_MIDNIGHT_LO: startS * RATE_HZ,
  });
  const xml = tags({ BWFXML: tags({ ...slate, SPEED, TRACK_LIST: tracks.map(named).join("") }) });
  const chunks = [
    chunk("fmt ", format),
    chunk("iXML", Buffer.from(xml)),
    chunk("data", Buffer.from(samples.buffer)),
  ];
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(file, chunk("RIFF", Buffer.concat([Buffer.from("WAVE"), ...chunks])));
}
