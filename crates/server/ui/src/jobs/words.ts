import type { JobInfo } from "../api/types";
import { queue } from "../state/library";
import { bytes, capitalised, joined, length, number, sentence } from "../text/format";

const SPEEDS: Record<string, string> = { frames: " fps", seconds: "× speed" };

function speedText(speed: number, unit: string): string {
  if (unit === "bytes") return `${bytes(speed)}/s`;
  return number(Number(speed.toPrecision(2))) + (SPEEDS[unit] ?? ` ${unit}/s`);
}

/** A verdict is a sentence already, and starts with a name whose case must be kept. */
export const messageText = (job: JobInfo, message: string): string =>
  ["offload", "verify"].includes(job.kind) && message.endsWith(".")
    ? message
    : `${sentence(message)}.`;

export function progressText(job: JobInfo): string {
  if (job.unit === "") return job.on_farm ? "On the farm" : "Running elsewhere";
  if (job.kind === "sync" && !job.share) return "Starting";
  if (job.on_farm && job.count === 0) return "Starting";
  if (job.share === null) return `${(job.unit === "bytes" ? bytes : number)(job.count)} found`;
  const share = `${Math.floor(job.share * 100)}%`;
  if (job.kind === "offload" && job.unit !== "bytes")
    return joined(job.unit === "thumbnails" ? "Thumbnails" : "Adding its clips", share);
  if (job.kind !== "scan" && job.count === 0) return "Starting";
  return joined(
    share,
    // An offload counts a byte as half when written, so its sizes are left to its destinations.
    job.unit === "bytes" && job.kind !== "offload" && bytes(job.count),
    job.speed && speedText(job.speed, job.unit),
    job.seconds_left && `${length(job.seconds_left)} left`,
  );
}

export function stateText(job: JobInfo): string {
  if (job.state === "waiting")
    return joined(job.on_farm ? "Waiting on the farm" : "Waiting", job.urgent && "urgent");
  if (job.state !== "running") return capitalised(job.state);
  return job.kind !== "scan" && queue.paused ? "Paused" : progressText(job);
}
