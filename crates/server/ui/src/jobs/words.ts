import type { JobInfo } from "../api/types";
import { joined, length, number } from "../text/format";

const SPEEDS: Record<string, string> = { frames: " fps", seconds: "× speed" };

export function progressText(job: JobInfo): string {
  if (job.unit === "") return "Running elsewhere";
  if (job.share === null) return `${number(job.count)} found`;
  if (job.kind !== "scan" && job.count === 0) return "Starting";
  const speed =
    job.speed && number(Number(job.speed.toPrecision(2))) + (SPEEDS[job.unit] ?? ` ${job.unit}/s`);
  return joined(
    `${Math.floor(job.share * 100)}%`,
    speed,
    job.seconds_left && `${length(job.seconds_left)} left`,
  );
}
