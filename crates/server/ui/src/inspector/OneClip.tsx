import FolderOpen from "lucide-solid/icons/folder-open";
import { For, Index, type JSX, Show } from "solid-js";
import type { ClipInfo } from "../api/types";
import { textOf } from "../corrections/labels";
import { LogView } from "../log/LogView";
import { Marks } from "../log/Marks";
import { IconButton } from "../parts/IconButton";
import { Thumbnail } from "../parts/Thumbnail";
import { reveal } from "../state/files";
import { layout } from "../state/layout";
import { about } from "../state/library";
import { goTo } from "../state/navigation";
import { openViewer } from "../state/selecting";
import { framesOf } from "../state/timelines";
import { copyAbsence, hasDamagedCopy, isProxyOutdated } from "../text/absence";
import * as format from "../text/format";
import { presetName } from "../text/presets";
import { timecodeAt } from "../text/timecode";
import { Copies } from "./Copies";
import { type Fact, Facts } from "./Facts";
import { Place } from "./Place";

const FIELDS: Record<string, string> = {
  progressive: "Progressive",
  top_first: "Top field first",
  bottom_first: "Bottom field first",
};

function factsOf(clip: ClipInfo): [string, Fact[]][] {
  const { joined } = format;
  const picture: Fact[] = [
    ["Codec", joined(format.codecName(clip.codec), clip.profile)],
    ["Frame", format.frameSize(clip)],
    ["Pixel aspect", clip.pixel_aspect !== "1/1" && clip.pixel_aspect?.replace("/", ":")],
    ["Rotation", joined(clip.rotation && `${clip.rotation}°`, clip.mirrored && "mirrored")],
    [
      "Rate",
      clip.frame_rate && joined(`${format.rate(clip)} fps`, clip.variable_rate && "variable"),
    ],
    ["Scan", FIELDS[clip.field_order ?? ""]],
    [
      "Depth",
      joined(
        clip.bit_depth && `${clip.bit_depth}-bit`,
        clip.hdr?.toUpperCase(),
        clip.full_range && "full range",
      ),
    ],
    ["Primaries", clip.colour_primaries],
    ["Transfer", clip.colour_transfer],
    ["Matrix", clip.colour_matrix],
    ["Colour", clip.approximate_colour && "Approximate: estimated from the picture"],
    ["LUT", clip.lut ?? (clip.lut_is_its_own && "None, whatever its source has")],
  ];
  const time: Fact[] = [
    [
      "Length",
      joined(format.length(clip.duration_s), clip.frames && format.count(clip.frames, "frame")),
    ],
    ["Start", clip.timecode, "timecode"],
    [
      "End",
      clip.timecode && Number.isFinite(framesOf(clip)) && timecodeAt(clip, framesOf(clip) - 1),
    ],
    ["Shot", textOf(clip, "date"), "date"],
  ];
  // A position has a section of its own.
  const details = Object.entries(clip.details).filter(
    ([name]) => name !== "Location" || !clip.position,
  );
  const reel: Fact = ["Reel", clip.reel ?? (clip.suggested_reel && "None"), "reel"];
  const sound = clip.audio_tracks.map((track, at): Fact => [
    `Track ${at + 1}`,
    joined(`${track.channels} ch`, `${track.sample_rate_hz / 1000} kHz`, track.codec),
  ]);
  return [
    ["Picture", picture],
    ["Time", time],
    ["Sound", sound],
    ["Camera", [["Camera", clip.camera], reel, ...details]],
    [
      "File",
      [
        ["Container", clip.container === "mov" ? "MOV / MP4" : clip.container?.toUpperCase()],
        [
          "Size",
          joined(
            format.bytes(clip.size_bytes),
            clip.parts > 1 && `in ${format.count(clip.parts, "file")}`,
          ),
        ],
        ["With it", clip.companions.map(format.fileName).join(", ")],
      ],
    ],
  ];
}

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
