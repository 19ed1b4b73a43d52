import ArrowLeft from "lucide-solid/icons/arrow-left";
import ChevronLeft from "lucide-solid/icons/chevron-left";
import ChevronRight from "lucide-solid/icons/chevron-right";
import { createEffect, createMemo, createSignal, For, type JSX, on } from "solid-js";
import { createStore, reconcile } from "solid-js/store";
import { get } from "../api/client";
import type { JobPage, JobState } from "../api/types";
import { IconButton } from "../parts/IconButton";
import { latestOnly } from "../state/latest";
import { queue } from "../state/library";
import { capitalised, number } from "../text/format";
import { Job } from "./Job";

const PAGE_SIZE = 50;

/** Every job in one state, a page at a time. */
export function JobPages(props: { state: JobState; onBack: () => void }): JSX.Element {
  const state = props.state;
  let list!: HTMLUListElement;
  const [offset, setOffset] = createSignal(0);
  const [page, setPage] = createStore<JobPage & { offset: number }>({
    total: 0,
    jobs: [],
    offset: 0,
  });
  const load = latestOnly<number>(async (offset) => {
    const fetched = await get<JobPage>("jobs", { state, offset, limit: PAGE_SIZE });
    if (fetched.total === 0) props.onBack();
    // The last page empties as its jobs move on.
    else if (offset >= fetched.total)
      setOffset(Math.floor((fetched.total - 1) / PAGE_SIZE) * PAGE_SIZE);
    else setPage(reconcile({ ...fetched, offset }));
  });
  // Jobs change without the library's revision, but not without the heartbeat showing something.
  const signs = createMemo(() =>
    JSON.stringify([queue[state], queue.held, queue.jobs.filter((job) => job.state === state)]),
  );
  createEffect(on([offset, signs], ([wanted]) => load(wanted)));
  createEffect(
    on(
      () => page.offset,
      () => list.scrollTo({ top: 0 }),
    ),
  );

  const end = (): number => page.offset + page.jobs.length;
  return (
    <>
      <ul ref={list}>
        <For each={page.jobs}>{(job) => <Job job={job} />}</For>
      </ul>
      <footer>
        <IconButton icon={ArrowLeft} label="Back to the queue" onClick={props.onBack} />
        <small>
          {page.total > 0 &&
            `${capitalised(state)}: ${number(page.offset + 1)} to ${number(end())} of ${number(page.total)}`}
        </small>
        <IconButton
          icon={ChevronLeft}
          label="Previous jobs"
          repeats
          disabled={page.offset === 0}
          onClick={() => setOffset(page.offset - PAGE_SIZE)}
        />
        <IconButton
          icon={ChevronRight}
          label="Next jobs"
          repeats
          disabled={end() >= page.total}
          onClick={() => setOffset(page.offset + PAGE_SIZE)}
        />
      </footer>
    </>
  );
}
