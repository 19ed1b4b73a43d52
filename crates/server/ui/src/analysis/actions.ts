/** Which clips "Analyse" means. */

import { createSignal } from "solid-js";
import { queryInForce } from "../state/results";
import { filterFor, type Folder, folder } from "../state/search";
import { focused, selected } from "../state/selection";
import { count, nameOf } from "../text/format";

export interface Subject {
  name: string;
  /** Says which copies are meant and, without `clips`, finds them. */
  q: string;
  clips?: number[];
}

/** What the dialog is open for. */
export const [analysing, setAnalysing] = createSignal<Subject>();

const subjectOf = (open?: Folder): Subject => ({
  name: open?.name ?? "all footage",
  q: open ? filterFor(open) : "",
});

export const askToAnalyseFolder = (open: Folder): void => void setAnalysing(subjectOf(open));

/** The selection, or else the open folder. A search is left out, as it is often for what is not yet known. */
export function askToAnalyse(): void {
  const [clips, clip] = [[...selected()], focused()?.clip];
  const name = clip && clips.length === 1 ? nameOf(clip) : count(clips.length, "clip");
  setAnalysing(clips.length > 0 ? { name, q: queryInForce(), clips } : subjectOf(folder()));
}

/** Finds the clips of the open folder that could be analysed now, and are not. */
export const unanalysedQuery = (): string => `${subjectOf(folder()).q} -is:analysed status:online`;

export const askToAnalyseRest = (): void =>
  void setAnalysing({ ...subjectOf(folder()), q: unanalysedQuery() });
