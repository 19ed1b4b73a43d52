import { For, type JSX, Show } from "solid-js";
import type { ClipInfo, LocationInfo } from "../api/types";
import { askToVerifySelection } from "../checks/actions";
import { askToDismissLost } from "../safety/lost";
import { inTurn } from "../state/turns";
import { count, fileName, joined, localTime } from "../text/format";
import { Place } from "./Place";

const VERDICTS: Record<NonNullable<LocationInfo["verdict"]>, string> = {
  verified: "Verified",
  recorded: "Read once, with nothing to compare with",
  accepted: "Accepted as it is",
  disputed: "Differs from another copy, and either may be right",
  damaged: "Failed its verification, and is not used",
};

const minuteOf = (time: string | null): string => (time ? localTime(time).slice(0, -3) : "");

/** A damaged copy is also unreadable, which says less. */
const statusOf = ({ status, verdict }: LocationInfo): string =>
  verdict === "damaged" && ["online", "unreadable"].includes(status) ? "damaged" : status;

export function Copies(props: { clip: ClipInfo }): JSX.Element {
  return (
    <>
      <section aria-label="Copies">
        <h3>
          {props.clip.locations.length > 1 ? `${props.clip.locations.length} copies` : "Location"}
          <button type="button" class="link" onClick={() => inTurn(askToVerifySelection)}>
            Verify…
          </button>
        </h3>
        <For each={props.clip.locations}>
          {(location) => (
            <Place path={location.path} status={statusOf(location)}>
              <Show when={location.verdict} fallback={<small>Not verified</small>}>
                {(verdict) => (
                  <small>
                    <em class={verdict()}>{VERDICTS[verdict()]}</em>
                    {location.checked && ` · ${minuteOf(location.checked)}`}
                  </small>
                )}
              </Show>
              <Show when={location.xxh64}>
                <small>
                  {`XXH64 ${location.xxh64}${location.verdict === "damaged" ? " when last sound" : ""}`}
                </small>
              </Show>
            </Place>
          )}
        </For>
      </section>
      <Show when={props.clip.lost_copies.length > 0}>
        <section aria-label="Lost copies">
          <h3>{count(props.clip.lost_copies.length, "lost copy", "lost copies")}</h3>
          <For each={props.clip.lost_copies}>
            {({ path, volume, lost }) => (
              <div class="place">
                <p>
                  <em class="missing">lost </em>
                  {path}
                  <small>{joined(`From ${volume}`, lost && `noticed ${minuteOf(lost)}`)}</small>
                </p>
                <button
                  type="button"
                  class="link"
                  onClick={() => askToDismissLost(`the lost copy ${fileName(path)}`, [path])}
                >
                  Dismiss…
                </button>
              </div>
            )}
          </For>
        </section>
      </Show>
    </>
  );
}
