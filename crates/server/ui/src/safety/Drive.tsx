import HardDrive from "lucide-solid/icons/hard-drive";
import { createSignal, Index, type JSX, Show } from "solid-js";
import type { DriveInfo } from "../api/types";
import { setLayout } from "../state/layout";
import { goTo } from "../state/navigation";
import { bytes, count, fileName, number } from "../text/format";
import { askToDismissLost } from "./lost";

/** Each offload adds a source, so a drive can have hundreds. */
const FIRST_SOURCES = 6;

export function SearchLink(props: { q: string; title?: string; children: string }): JSX.Element {
  const show = (): void => {
    goTo(undefined, props.q);
    setLayout({ dialog: null, viewer: false });
  };
  return (
    <button type="button" class="link" title={props.title ?? props.q} onClick={show}>
      {props.children}
    </button>
  );
}

const sized = (clips: number, size: number): string =>
  number(clips) + (clips > 0 ? ` (${bytes(size)})` : "");

/** Only `only:` is a filter by drive, so each other link says what it finds. */
export function Drive(props: { drive: DriveInfo }): JSX.Element {
  const drive = props.drive;
  const [showsAll, setShowsAll] = createSignal(false);
  const dismissLost = (): void =>
    askToDismissLost(
      `${count(drive.lost, "lost copy", "lost copies")} of ${drive.name}`,
      drive.sources.map(([, path]) => path),
    );
  return (
    <section aria-label={drive.name}>
      <header>
        <HardDrive />
        <b>{drive.name}</b>
        <Show when={drive.online === false}>
          <em class="offline">offline</em>
        </Show>
        <Show when={drive.online === null}>
          <small>reached through links</small>
        </Show>
      </header>
      <Show
        when={drive.only_here > 0}
        fallback={
          <p>
            {drive.clips > 0
              ? "Each of its clips is on another drive too."
              : "It has no sound copy of any clip."}
          </p>
        }
      >
        <p>
          <strong class="damaged">
            {`${count(drive.only_here, "clip")}, ${bytes(drive.only_here_bytes)}, would be lost with it.`}
          </strong>
          <SearchLink q={`only:${drive.id}`}>Show what is only here</SearchLink>
        </p>
      </Show>
      <dl>
        <Figure name="Clips" count={drive.clips} text={sized(drive.clips, drive.size_bytes)}>
          <Index each={showsAll() ? drive.sources : drive.sources.slice(0, FIRST_SOURCES)}>
            {(source) => (
              <SearchLink q={`source:${source()[0]}`} title={source()[1]}>
                {`In ${fileName(source()[1]) || source()[1]}`}
              </SearchLink>
            )}
          </Index>
          <Show when={drive.sources.length > FIRST_SOURCES}>
            <button type="button" class="link" onClick={() => setShowsAll(!showsAll())}>
              {showsAll() ? "Fewer" : `All ${number(drive.sources.length)} sources`}
            </button>
          </Show>
        </Figure>
        <Figure name="Unverified here" count={drive.unverified} class="offline">
          <SearchLink q="verified:no">All clips that are verified on no drive</SearchLink>
        </Figure>
        <Figure name="Damaged copies" count={drive.damaged} class="damaged">
          <SearchLink q="is:damaged">All clips with a damaged copy, on any drive</SearchLink>
        </Figure>
        <Figure name="Lost copies" count={drive.lost} class="damaged">
          <SearchLink q="has:lost">All clips that lost a copy, from any drive</SearchLink>
          <button type="button" class="link" onClick={dismissLost}>
            Dismiss…
          </button>
        </Figure>
        <Figure
          name="Duplicates"
          count={drive.duplicates}
          text={sized(drive.duplicates, drive.duplicate_bytes)}
        >
          <SearchLink q="has:duplicates">All clips with duplicates, on any drive</SearchLink>
        </Figure>
      </dl>
    </section>
  );
}

function Figure(props: {
  name: string;
  count: number;
  text?: string;
  class?: string;
  children: JSX.Element;
}): JSX.Element {
  return (
    <div>
      <dt>{props.name}</dt>
      <dd class={props.count > 0 ? props.class : "none"}>{props.text ?? number(props.count)}</dd>
      <dd>
        <Show when={props.count > 0}>{props.children}</Show>
      </dd>
    </div>
  );
}
