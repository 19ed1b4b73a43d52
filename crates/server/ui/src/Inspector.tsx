import FolderOpen from "lucide-solid/icons/folder-open";
import Copy from "lucide-solid/icons/copy";
import { For, Index, type JSX, Show } from "solid-js";
import { copyOf, send } from "./api/client";
import type { ClipInfo } from "./api/types";
import { LogControls, LogView } from "./log/LogView";
import { IconButton } from "./parts/IconButton";
import { Thumbnail } from "./parts/Thumbnail";
import { layout, setLayout } from "./state/layout";
import { about } from "./state/library";
import { focused, selected } from "./state/selection";
import { framesOf } from "./state/timelines";
import { attempt, say } from "./state/toasts";
import { copyAbsence } from "./text/absence";
import * as format from "./text/format";
import { presetName } from "./text/presets";
import { timecodeAt } from "./text/timecode";

type Fact = [name: string, value: string | number | false | null | undefined];

const FIELDS: Record<string, string> = {
  progressive: "Progressive",
  top_first: "Top field first",
  bottom_first: "Bottom field first",
};

function factsOf(clip: ClipInfo): [string, Fact[]][] {
  const { joined } = format;
  const zone = clip.created?.slice(19).replace("Z", "UTC") || "zone unknown";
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
    ["Start", clip.timecode],
    [
      "End",
      clip.timecode && Number.isFinite(framesOf(clip)) && timecodeAt(clip, framesOf(clip) - 1),
    ],
    ["Shot", clip.created && `${format.date(clip.created)} ${zone}`],
  ];
  const sound = clip.audio_tracks.map((track, at): Fact => [
    `Track ${at + 1}`,
    joined(`${track.channels} ch`, `${track.sample_rate_hz / 1000} kHz`, track.codec),
  ]);
  const groups: [string, Fact[]][] = [
    ["Logged", Object.entries(clip.fields)],
    ["Picture", picture],
    ["Time", time],
    ["Sound", sound],
    ["Camera", [["Camera", clip.camera], ["Reel", clip.reel], ...Object.entries(clip.details)]],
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
  return groups
    .map(([title, facts]): [string, Fact[]] => [title, facts.filter(([, value]) => value)])
    .filter(([, facts]) => facts.length);
}

function drivesOf(clip: ClipInfo): string {
  const away = clip.locations.filter((location) => location.status === "offline");
  return [...new Set(away.map((location) => location.volume))].join(" or ");
}

export function Inspector(): JSX.Element {
  const hint = (): string =>
    selected().size > 0
      ? `${format.count(selected().size, "clip")} selected. Log them together, press P to make proxies, or E to export.`
      : "Select a clip to see its details.";
  return (
    <aside class="inspector" aria-label="Inspector">
      <Show
        when={focused()}
        fallback={
          <>
            <p class="hint">{hint()}</p>
            <Show when={selected().size > 0}>
              <section>
                <LogControls rating={0} />
              </section>
            </Show>
          </>
        }
      >
        {(focus) => <Details clip={focus().clip} />}
      </Show>
    </aside>
  );
}

function Details(props: { clip: ClipInfo }): JSX.Element {
  return (
    <>
      <Show when={!layout.viewer}>
        <div
          class="picture"
          title="Open in the viewer (Enter)"
          onClick={() => setLayout("viewer", true)}
        >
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
            onClick={() =>
              attempt(send("POST", `clips/${props.clip.id}/reveal`, undefined, copyOf(props.clip)))
            }
          />
        </Show>
      </h2>
      <Show when={props.clip.error}>
        {(error) => <p class="problem">{format.withoutPath(props.clip, error())}.</p>}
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
      <LogView clip={props.clip} />
      <Index each={factsOf(props.clip)}>
        {(group) => (
          <section>
            <h3>{group()[0]}</h3>
            <dl>
              <Index each={group()[1]}>
                {(fact) => (
                  <>
                    <dt>{fact()[0]}</dt>
                    <dd>{fact()[1]}</dd>
                  </>
                )}
              </Index>
            </dl>
          </section>
        )}
      </Index>
      <section>
        <h3>
          {props.clip.locations.length > 1 ? `${props.clip.locations.length} copies` : "Location"}
        </h3>
        <For each={props.clip.locations}>
          {(location) => <Place path={location.path} status={location.status} />}
        </For>
      </section>
      <Show when={props.clip.proxies.length > 0}>
        <section aria-label="Proxies">
          <h3>
            {props.clip.proxies.length > 1 ? `${props.clip.proxies.length} proxies` : "Proxy"}
          </h3>
          <For each={props.clip.proxies}>
            {(it) => <Place path={it.path} status={it.status} kind={presetName(it.preset)} />}
          </For>
        </section>
      </Show>
    </>
  );
}

function Place(props: { path: string; status: string; kind?: string }): JSX.Element {
  const copy = () =>
    attempt(
      navigator.clipboard.writeText(props.path).then(() => say("The path is on the clipboard.")),
    );
  return (
    <div class="place">
      <p>
        <Show when={props.status !== "online"}>
          <em class={props.status}>{props.status} </em>
        </Show>
        {format.joined(props.kind, props.path)}
      </p>
      <IconButton icon={Copy} label="Copy the path" onClick={copy} />
    </div>
  );
}
