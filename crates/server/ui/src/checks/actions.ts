import { createSignal } from "solid-js";
import { address, Refusal, request } from "../api/client";
import type { Report, VerifyOrder } from "../api/types";
import { download } from "../state/files";
import { queryInForce } from "../state/results";
import type { Folder } from "../state/search";
import { focused, selected } from "../state/selection";
import { say } from "../state/toasts";
import { count, fileName, localTime, nameOf } from "../text/format";

const NO_PAGE =
  "this report has no page yet. An offload's is written once its thumbnails are made, so try again in a moment";

export interface Subject {
  name: string;
  order: Partial<Pick<VerifyOrder, "paths" | "clips" | "q">>;
}

/** What the dialog for verifying is open for. */
export const [verifying, setVerifying] = createSignal<Subject>();
/** While the list of reports is open, the one that it shows. Without a number, the newest. */
export const [openReport, setOpenReport] = createSignal<{ id?: number }>();

/** Without one, every source. */
export function askToVerifyFolder(folder?: Folder): void {
  const paths = folder ? [folder.path] : [];
  setVerifying({ name: folder?.name ?? "every source", order: { paths } });
}

export function askToVerifySelection(): void {
  const [clips, clip] = [[...selected()], focused()?.clip];
  const name = clip && clips.length === 1 ? nameOf(clip) : count(clips.length, "clip");
  setVerifying({ name, order: { clips, q: queryInForce() } });
}

export async function savePage(report: Report): Promise<void> {
  const response = await request(address(`reports/${report.id}/page`)).catch((error: unknown) => {
    throw error instanceof Refusal && error.status === 404 ? new Error(NO_PAGE) : error;
  });
  const kind = report.kind === "offload" ? "offload" : "verification";
  const name = `${fileName(report.name)} ${kind} ${localTime(report.at).replaceAll(":", "")}.html`;
  download(new Blob([await response.blob()], { type: "application/octet-stream" }), name);
  say(`Saving ${name} to your downloads.`);
}
