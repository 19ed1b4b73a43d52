import FolderOpen from "lucide-solid/icons/folder-open";
import { For, Index, type JSX, Show } from "solid-js";
import type { ClipInfo } from "../api/types";
import { LogView } from "../log/LogView";
import { Marks } from "../log/Marks";
import { IconButton } from "../parts/IconButton";
import { Thumbnail } from "../parts/Thumbnail";
import { reveal } from "../state/files";
import { layout } from "../state/layout";
import { about } from "../state/library";
import { goTo } from "../state/navigation";
import { openViewer } from "../state/selecting";
import { copyAbsence, hasDamagedCopy, isProxyOutdated } from "../text/absence";
import * as format from "../text/format";
import { presetName } from "../text/presets";
import { factsOf } from "./clipFacts";
import { Copies } from "./Copies";
import { Facts } from "./Facts";
import { SyncedPictures, SyncedSound } from "./Pairs";
import { Place } from "./Place";

function drivesOf(clip: ClipInfo): string {
  const away = clip.locations.filter((location) => location.status === "offline");
  return [...new Set(away.map((location) => location.volume))].join(" or ");
}

export function OneClip(props: { clip: ClipInfo }): JSX.Element {
  return (
    <>
      <Show when={!layout.viewer}>
        <div class="picture" title="Open in the viewer (Enter)" onClick={() => openViewer()}>
          <Thumbnail clip={props.clip} />
        </div>
      </Show>
      <h2>
        <span>
          <For each={format.nameOf(props.clip).split(/(?<=_)|(?=\.\w+$)/)}>
            {(piece) => [piece, <wbr />]}
          </For>
        </span>
        <Show when={about()?.desktop}>
          <IconButton
            icon={FolderOpen}
            label="Show in the file manager"
            onClick={() => reveal(props.clip)}
          />
        </Show>
      </h2>
      <Show when={props.clip.error}>
        {(error) => <p class="problem">{format.withoutPath(props.clip, error())}.</p>}
      </Show>
      <Show when={hasDamagedCopy(props.clip) && !props.clip.error}>
        <p class="problem">
          A copy of it is damaged, and is not used. Its copies are listed below.
        </p>
      </Show>
      <Show when={props.clip.status === "offline"}>
        <p class="problem mild">Offline. Connect {drivesOf(props.clip)}.</p>
      </Show>
      <Show when={props.clip.status === "online" && copyAbsence(props.clip)}>
        {(absence) => (
          <p class="problem mild">
            This copy is {absence()}. The clip is read from {props.clip.path}.
          </p>
        )}
      </Show>
      <For each={[props.clip.no_picture ?? [], props.clip.warnings].flat()}>
        {(caveat) => <p class="problem mild">{format.withoutPath(props.clip, caveat)}.</p>}
      </For>
      <Show when={isProxyOutdated(props.clip)}>
        <p class="problem mild">
          Its proxy has an earlier reel, timecode or date. P makes it again.
        </p>
      </Show>
      <LogView log={props.clip} standIn={(field) => props.clip.details[field]}>
        <Marks clip={props.clip} />
      </LogView>
      <SyncedSound clip={props.clip} />
      <SyncedPictures clip={props.clip} />
      <Index each={factsOf(props.clip)}>
        {(group) => <Facts title={group()[0]} facts={group()[1]} clip={props.clip} />}
      </Index>
      <Show when={props.clip.position}>{(position) => <Near position={position()} />}</Show>
      <Copies clip={props.clip} />
      <Show when={props.clip.proxies.length > 0}>
        <section aria-label="Proxies">
          <h3>
            {props.clip.proxies.length > 1 ? `${props.clip.proxies.length} proxies` : "Proxy"}
          </h3>
          <For each={props.clip.proxies}>
            {(it) => (
              <Place
                path={it.path}
                status={it.status === "online" && it.is_outdated ? "outdated" : it.status}
                kind={presetName(it.preset)}
              />
            )}
          </For>
        </section>
      </Show>
    </>
  );
}

function Near(props: { position: NonNullable<ClipInfo["position"]> }): JSX.Element {
  const degrees = (): string => `${props.position.latitude},${props.position.longitude}`;
  return (
    <section>
      <h3>Place</h3>
      <div class="place">
        <p>{degrees().replace(",", ", ")}</p>
        <button type="button" class="link" onClick={() => goTo(undefined, `near:${degrees()}`)}>
          Clips near here
        </button>
      </div>
    </section>
  );
}
