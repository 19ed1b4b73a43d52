// Generated from the Rust types: UPDATE_TYPES=1 cargo test -p rushes-server

export type About = { version: string, 
/**
 * Whether the system's folder picker and file manager can be used.
 */
desktop: boolean, places: Array<Place>, };

export type Activity = { 
/**
 * The size of the decode pool.
 */
pool_threads: number, 
/**
 * Its threads that are at work.
 */
busy_threads: number, 
/**
 * Units of work waiting for one of them.
 */
queued_units: number, 
/**
 * The memory budget.
 */
memory_limit_bytes: number, 
/**
 * What running jobs have claimed of it.
 */
memory_claimed_bytes: number, 
/**
 * FFmpeg processes.
 */
children: number, 
/**
 * The cores that background work may take.
 */
threads: number, 
/**
 * What running jobs have claimed of them.
 */
cores_claimed: number, 
/**
 * Jobs that wait for cores or memory.
 */
jobs_waiting: number, 
/**
 * The limit on reads at once.
 */
io_permits: number, 
/**
 * Reads that hold a permit.
 */
io_in_use: number, 
/**
 * Reads that wait for one.
 */
io_waiting: number, };

export type AddedAnalyses = { 
/**
 * The jobs that were added, one for each clip.
 */
jobs: number, 
/**
 * The other clips: they have been analysed, or are in the queue already.
 */
existing: number, };

export type Addition = { 
/**
 * Whether to take each clip whole, whatever selects it has.
 */
whole?: boolean, 
/**
 * The frames to take of the one clip. Without a last one, they run to its end.
 */
select?: Mark, 
/**
 * Moments to take, in place of clips.
 */
moments?: Array<MomentChoice>, 
/**
 * The entry before which they go, if not at the end.
 */
before?: number, 
/**
 * In order.
 */
clips?: Array<number>, 
/**
 * The search that found them, whose `in:` and `source:` say which copies are meant.
 */
q?: string, 
/**
 * By name, in place of clips.
 */
string_out?: string, 
/**
 * Whether to take only the marks that `q` matches.
 */
matching_marks?: boolean, };

export type AnalysisKind = "speech" | "pictures";

export type AudioInfo = { codec: string, channels: number, sample_rate_hz: number, };

export type BurnIn = { 
/**
 * What is said of each clip, where it has that.
 */
items: Array<BurnInItem>, 
/**
 * The same words on every clip.
 */
watermark: string, };

export type BurnInItem = "name" | "timecode" | "reel" | "scene" | "take" | "date";

export type Card = { 
/**
 * What to call it.
 */
name: string, 
/**
 * Where it is mounted.
 */
path: string, 
/**
 * When it was noticed, from 1970, which tells apart cards that take turns at one path.
 */
noticed_ms: number, };

export type Change = { 
/**
 * What it does, as in `rating 4`.
 */
description: string, 
/**
 * The clips that it made different. A change to a string-out has none.
 */
clips: number, 
/**
 * The catalog's revision after it.
 */
revision: number, };

export type ChecksumKind = "xxh64" | "xxh128" | "xxh3" | "md5" | "sha1" | "c4";

export type ClipGroup = { 
/**
 * What that is, as it would be said of one.
 */
reason: string, 
/**
 * How many they are.
 */
clips: number, 
/**
 * The path of the first or, in a warning, of its proxy.
 */
example: string, };

export type ClipInfo = { id: number | null, path: string, status: string, codec: string | null, width: number | null, height: number | null, rotation: number | null, frame_rate: string | null, frames: number | null, duration_s: number | null, audio_channels: number | null, timecode: string | null, created: string | null, reel: string | null, camera: string | null, rating: number | null, keywords: Array<string>, thumbnail: string | null, proxy: string | null, error: string | null, size_bytes: number | null, container: string | null, profile: string | null, pixel_aspect: string | null, mirrored: boolean | null, variable_rate: boolean | null, field_order: string | null, bit_depth: number | null, hdr: string | null, colour_primaries: string | null, colour_transfer: string | null, colour_matrix: string | null, full_range: boolean | null, audio_tracks: Array<AudioInfo>, timecode_rate: string | null, created_tag: string | null, details: { [key in string]: string }, locations: Array<LocationInfo>, parts: number, companions: Array<string>, warnings: Array<string>, no_picture: string | null, approximate_colour: boolean, lut: string | null, lut_id: number | null, note: string | null, fields: { [key in string]: string }, marks: Array<Mark>, collections: Array<string>, found_at: number | null, copy: CopyInfo | null, proxies: Array<ProxyInfo>, lut_is_its_own: boolean, thumbnail_is_old: boolean, look: string | null, clock_rate: string | null, has_alpha: boolean | null, position: { latitude: number, longitude: number } | null, original: ClipLabels | null, suggested_reel: string | null, lost_copies: Array<LostCopyInfo>, scene: string | null, take: string | null, circled: boolean, track_names: Array<string>, start_samples: number | null, synced_sound: SoundInfo | null, unsynced_reason: string | null, synced_pictures: Array<number>, };

export type ClipLabels = { reel: string | null, timecode: string | null, created: string | null, };

export type ClipPage = { total: number, clips: Array<ClipInfo>, 
/**
 * Of the whole list.
 */
totals: Totals, 
/**
 * How many in the whole list no longer match, and are there because they are held.
 */
total_lapsed: number, 
/**
 * Those of this page.
 */
lapsed: Array<number>, };

export type Collection = { 
/**
 * What it is called.
 */
name: string, 
/**
 * The search that finds its clips.
 */
query: string, 
/**
 * How many it has. A saved search is not counted.
 */
clips: number | null, 
/**
 * Which of the two it is.
 */
kind: CollectionKind, };

export type CollectionKind = "collection" | "search";

export type CopyInfo = { id: number, source: number, path: string, status: string, volume: string, };

export type CopyPreview = { 
/**
 * Where the copy would be.
 */
folder: string, 
/**
 * Whether that has something in it already.
 */
exists: boolean, 
/**
 * The room on its drive, if that says.
 */
free_bytes: number | null, 
/**
 * Why it cannot be written now.
 */
absence: string | null, };

export type CopyReport = { 
/**
 * The copy.
 */
folder: string, 
/**
 * Whether it has every file of the source, verified, and a manifest.
 */
verified: boolean, 
/**
 * How many files are verified there.
 */
verified_files: number, 
/**
 * How many of those this try wrote. The others were there.
 */
written_files: number, 
/**
 * The newest generation of its history.
 */
manifest: string | null, 
/**
 * The first of what went wrong there.
 */
problems: Array<string>, };

export type CorrectedClip = { 
/**
 * Its number.
 */
id: number, 
/**
 * The path of the copy that was named.
 */
path: string, 
/**
 * What it said, with any earlier corrections.
 */
before: ClipLabels, 
/**
 * What it says then.
 */
after: ClipLabels, 
/**
 * Why it is left as it was, with the remedy.
 */
error: string | null, };

export type CorrectionReport = { 
/**
 * Each clip, in the order given.
 */
clips: Array<CorrectedClip>, 
/**
 * What was stored. `None` after a dry run.
 */
change: Change | null, };

export type CorrectionRequest = { 
/**
 * The reel of them all.
 */
reel: string | null, 
/**
 * Where to take each one's reel from, in place of that.
 */
reel_from: ReelSource | null, 
/**
 * That of the first frame, or a shift such as `+12` or `-1h`.
 */
timecode: string | null, 
/**
 * A day, a time, a zone or several of those, or a shift such as `-2d`.
 */
date: string | null, 
/**
 * Whether only to say what would change.
 */
dry_run: boolean, };

export type CutChoice = { 
/**
 * In order.
 */
clips?: Array<number>, 
/**
 * The search that found them, whose `in:` and `source:` say which copies are meant.
 */
q?: string, 
/**
 * By name, in place of clips.
 */
string_out?: string, 
/**
 * Whether to take only the marks that `q` matches.
 */
matching_marks?: boolean, };

export type DestinationInfo = { 
/**
 * The folder of the copy.
 */
folder: string, 
/**
 * The size of the source.
 */
total_bytes: number, 
/**
 * How much of that has been written, or was there.
 */
copied_bytes: number, 
/**
 * How much has been read back.
 */
checked_bytes: number, 
/**
 * Bytes a second, of late. Writing one and reading it back count as half each.
 */
speed: number | null, 
/**
 * At that speed.
 */
seconds_left: number | null, 
/**
 * Why nothing more goes there.
 */
failure: string | null, };

export type DriveInfo = { 
/**
 * Its number, as the `only:` filter takes it.
 */
id: number, 
/**
 * Its label.
 */
name: string, 
/**
 * Whether any of its sources is there. `None` if only links lead to it.
 */
online: boolean | null, 
/**
 * The numbers and folders of its sources.
 */
sources: Array<[number, string]>, 
/**
 * The clips that have a sound copy on it.
 */
clips: number, 
/**
 * Their size, each counted once.
 */
size_bytes: number, 
/**
 * Those of them that have none on any other drive.
 */
only_here: number, 
/**
 * Their size.
 */
only_here_bytes: number, 
/**
 * Those of its clips of which no copy on it is verified.
 */
unverified: number, 
/**
 * The copies on it that have failed a check.
 */
damaged: number, 
/**
 * The copies that have vanished from it, of clips that lie elsewhere too.
 */
lost: number, 
/**
 * The copies on it of clips that it has another copy of.
 */
duplicates: number, 
/**
 * What removing those would free.
 */
duplicate_bytes: number, };

export type Edit = { 
/**
 * From 1 to 5, or 0 for none.
 */
rating: number | null, 
/**
 * Keywords to add.
 */
add_keywords: Array<string>, 
/**
 * Keywords to remove, in any letter case.
 */
remove_keywords: Array<string>, 
/**
 * Takes the place of the note. Empty text clears it.
 */
note: string | null, 
/**
 * Goes at the end of the note, unless it is there.
 */
add_note: string | null, 
/**
 * Fields to set. An empty value removes one.
 */
fields: { [key in string]: string }, 
/**
 * Each takes the place of a mark at the same frames.
 */
add_marks: Array<Mark>, 
/**
 * Marks to remove, by their frames.
 */
remove_marks: Array<Mark>, 
/**
 * Whether to remove every mark first.
 */
clear_marks: boolean, 
/**
 * Collections to join.
 */
add_to: Array<string>, 
/**
 * Collections to leave.
 */
remove_from: Array<string>, };

export type Effect = { "kind": "rating", stars: number | null, was: number | null, } | { "kind": "keywords", keywords: Array<string>, } | { "kind": "field", name: string, value: string, was: string | null, } | { "kind": "note", text: string, } | { "kind": "select", frame: number, last_frame: number, text: string, is_new: boolean, };

export type Entry = { 
/**
 * Its number.
 */
id: number, 
/**
 * Its clip's.
 */
clip: number, 
/**
 * Counted from 0.
 */
first_frame: number, 
/**
 * It is part of the entry. Without one, the entry runs to the clip's end.
 */
last_frame: number | null, 
/**
 * What was said of it.
 */
text: string, 
/**
 * Whether some or all of it waits for a part of its take.
 */
gap: Gap | null, };

export type Export = { extension: string, text: string, clips: number, warnings: Array<string>, };

export type DiskEstimate = { 
/**
 * A folder on it under which proxies go.
 */
folder: string, 
/**
 * Their size.
 */
bytes: number, 
/**
 * The room that it has, if it says.
 */
free_bytes: number | null, };

export type Editor = "resolve" | "premiere" | "fcp";

export type Facet = { 
/**
 * What comes before the colon.
 */
filter: string, 
/**
 * Every one that would find a clip or is chosen.
 */
choices: Array<FacetChoice>, };

export type FacetChoice = { 
/**
 * What to show.
 */
label: string, 
/**
 * What comes after the colon.
 */
value: string, 
/**
 * The clips that would match if it were its facet's only choice.
 */
count: number, 
/**
 * Whether the query has it, so that a [click](Query::after_click) takes it away.
 */
is_chosen: boolean, };

export type FilmstripTile = { 
/**
 * Exactly which frame it shows.
 */
frame: number, 
/**
 * When that frame starts.
 */
time_s: number, 
/**
 * The picture, in Base64.
 */
jpeg: string, };

export type Finding = { 
/**
 * What was found.
 */
state: FindingKind, 
/**
 * The file.
 */
path: string, 
/**
 * Why, as a clause.
 */
reason: string, 
/**
 * Where it could be restored from.
 */
good_copy: GoodCopy | null, };

export type FindingKind = "changed" | "missing" | "unreadable" | "disputed" | "accepted" | "moved" | "new";

export type FolderInfo = { 
/**
 * Its absolute path, with `/` between names, as the `in:` filter takes it.
 */
path: string, 
/**
 * Its own name.
 */
name: string, 
/**
 * The clips in it and below it.
 */
clips: number, 
/**
 * Whether any of them lie in folders of their own.
 */
has_children: boolean, 
/**
 * For a source, whether it is there.
 */
online: boolean | null, 
/**
 * For a source, the rest that is known of it.
 */
source: SourceInfo | null, };

export type FoundMoment = { 
/**
 * That of the copy that the search means.
 */
path: string, 
/**
 * That of its clip. The path of one that is `missing` may by now be another file's.
 */
status: string, 
/**
 * Its clip.
 */
id: number, 
/**
 * Whether it is said or seen.
 */
kind: AnalysisKind, 
/**
 * Where a phrase starts, or the picture that matches best.
 */
frame: number, 
/**
 * Where it starts.
 */
first_frame: number, 
/**
 * Where it ends.
 */
last_frame: number, 
/**
 * When the phrase starts, or that picture is shown.
 */
time_s: number, 
/**
 * A picture's cosine. A phrase has 1, or 0.5 if it ends inside a word.
 */
score: number, 
/**
 * The words that matched.
 */
text: string | null, 
/**
 * A few that come before them.
 */
before: string, 
/**
 * A few that come after.
 */
after: string, };

export type FoundMoments = { 
/**
 * How many there are in all.
 */
total: number, 
/**
 * What is said, by clip and time, and then what is seen, the best first.
 */
moments: Array<FoundMoment>, 
/**
 * Their clips, each once.
 */
clips: Array<ClipInfo>, 
/**
 * What was not searched, why, and what to do about it.
 */
notice: string | null, };

export type Gap = "partial" | "total";

export type GoodCopy = { 
/**
 * Where it is.
 */
path: string, 
/**
 * Its drive.
 */
volume: string, 
/**
 * Whether that is here.
 */
online: boolean, 
/**
 * Whether all of it has been read. If not, it is only known to be the same clip.
 */
verified: boolean, };

export type ImportReport = { 
/**
 * In the sheet's order.
 */
rows: Array<ImportedRow>, 
/**
 * How many clips it makes different. With none, there is nothing to undo.
 */
changed_clips: number, 
/**
 * If the sheet does not say its encoding, some of its text to check the request's by.
 */
encoding_sample: string | null, };

export type ImportedRow = { 
/**
 * Its line, from 1.
 */
line: number, 
/**
 * Its name, or its reel with its number or timecode.
 */
label: string, 
/**
 * The clip that it matches.
 */
clip: number | null, 
/**
 * That clip's path.
 */
path: string | null, 
/**
 * Why it is refused. It then has no clip.
 */
error: string | null, 
/**
 * What it changes in that clip's log.
 */
effects: Array<Effect>, };

export type InstallStage = "downloading" | "preparing";

export type Installing = { 
/**
 * What it is doing.
 */
stage: InstallStage, 
/**
 * Of the published files, in this stage.
 */
done_bytes: number, 
/**
 * Their size, or 0 until it has begun.
 */
total_bytes: number, };

export type JobInfo = { 
/**
 * Its number.
 */
id: number, 
/**
 * What it does.
 */
kind: JobKind, 
/**
 * How far it has got.
 */
state: JobState, 
/**
 * Whether it is a scan that watching started.
 */
automatic: boolean, 
/**
 * The name of its folder, clip or movie.
 */
name: string, 
/**
 * The clip of a proxy or an analysis.
 */
clip: number | null, 
/**
 * A proxy's preset.
 */
preset: Preset | null, 
/**
 * What it is counting: `files`, `thumbnails`, `comparisons`, `frames`, `bytes`, or `seconds` of footage.
 */
unit: string, 
/**
 * How many of those it has got through; while discovering, how many it has found.
 */
count: number, 
/**
 * From 0 to 1, once its size is known.
 */
share: number | null, 
/**
 * Those a second, of late.
 */
speed: number | null, 
/**
 * At that speed.
 */
seconds_left: number | null, 
/**
 * Why it failed or waits, or what to know of its result.
 */
messages: Array<string>, 
/**
 * Those of an offload that this process is running.
 */
destinations: Array<DestinationInfo>, 
/**
 * Whether it goes before those that are not.
 */
urgent: boolean, 
/**
 * Whether it waits or runs on the farm.
 */
on_farm: boolean, 
/**
 * The machine there that has it. Several may, each with a piece, and the progress is then the slowest's.
 */
worker: string | null, };

export type JobKind = "scan" | "proxy" | "render" | "trim" | "analysis" | "offload" | "verify" | "sync";

export type JobPage = { 
/**
 * How many there are, on this page and off it.
 */
total: number, 
/**
 * In the order of [`QueueStatus::jobs`].
 */
jobs: Array<JobInfo>, };

export type JobState = "running" | "waiting" | "failed" | "cancelled" | "done";

export type Listing = { 
/**
 * Each folder from the top down to this one.
 */
trail: Array<Place>, 
/**
 * The folders in it that are not hidden, by name.
 */
folders: Array<Place>, 
/**
 * How many more there are, past the limit or with names that are not Unicode.
 */
unlisted: number, 
/**
 * The video files directly in it.
 */
videos: number, };

export type LocationInfo = { path: string, status: string, volume: string, verdict: 'verified' | 'recorded' | 'accepted' | 'disputed' | 'damaged' | null, checked: string | null, xxh64: string | null, };

export type LostCopyInfo = { path: string, volume: string, lost: string | null, };

export type LutChoice = "own" | "none" | { "this": number };

export type Mark = { 
/**
 * Counted from 0.
 */
frame: number, 
/**
 * A select's last frame, which is part of it.
 */
last_frame: number | null, 
/**
 * What it says.
 */
text: string, };

export type MediaRequest = { "render": RenderRequest } | { "trim": TrimRequest };

export type ModelCredit = { 
/**
 * What its makers call it.
 */
name: string, 
/**
 * What Rushes does with it.
 */
use: string, 
/**
 * Who they are.
 */
maker: string, 
/**
 * Its SPDX identifier.
 */
licence: string, 
/**
 * Its page.
 */
url: string, };

export type ModelStatus = { installing: Installing | null, 
/**
 * Why the last installation failed.
 */
error: string | null, 
/**
 * Whether the one for speech is installed.
 */
speech: boolean, 
/**
 * Whether the one for pictures is.
 */
pictures: boolean, 
/**
 * Where they are kept.
 */
folder: string, 
/**
 * The size of the published files of those that are not installed.
 */
download_bytes: number, 
/**
 * About how much room they all take once they are.
 */
installed_bytes: number, 
/**
 * Whose they are.
 */
credits: Array<ModelCredit>, };

export type Moment = { 
/**
 * Its clip.
 */
id: number, 
/**
 * Whether it is said or seen.
 */
kind: AnalysisKind, 
/**
 * Where a phrase starts, or the picture that matches best.
 */
frame: number, 
/**
 * Where it starts.
 */
first_frame: number, 
/**
 * Where it ends.
 */
last_frame: number, 
/**
 * When the phrase starts, or that picture is shown.
 */
time_s: number, 
/**
 * A picture's cosine. A phrase has 1, or 0.5 if it ends inside a word.
 */
score: number, 
/**
 * The words that matched.
 */
text: string | null, 
/**
 * A few that come before them.
 */
before: string, 
/**
 * A few that come after.
 */
after: string, };

export type MomentChoice = { clip: number, frame: number, last_frame: number, text?: string | null, };

export type OffloadPreview = { 
/**
 * The name of the copies' folders.
 */
name: string, 
/**
 * How many the source has.
 */
files: number, 
/**
 * Their sizes, added up.
 */
size_bytes: number, 
/**
 * How many separate drives it would be on, other than its own.
 */
drives: number, 
/**
 * How many make it safe to format.
 */
required_drives: number, 
/**
 * Why the copies count for less than they seem to, as clauses.
 */
warnings: Array<string>, 
/**
 * One for each destination.
 */
copies: Array<CopyPreview>, };

export type OffloadReport = { 
/**
 * Its number.
 */
id: number, 
/**
 * When it ended, as RFC 3339.
 */
at: string, 
/**
 * The name of the copies' folders.
 */
name: string, 
/**
 * What was copied.
 */
source: string, 
/**
 * Whether the source may be erased.
 */
safe: boolean, 
/**
 * That in a sentence, with what is lacking.
 */
verdict: string, 
/**
 * Whether nothing failed, at the source or at any destination.
 */
complete: boolean, 
/**
 * On how many separate drives, other than the source's, every file is verified.
 */
drives: number, 
/**
 * How many that takes.
 */
required_drives: number, 
/**
 * How many the source has.
 */
files: number, 
/**
 * Their sizes, added up.
 */
size_bytes: number, 
/**
 * How long this try took.
 */
seconds: number, 
/**
 * That of the manifests.
 */
checksum: ChecksumKind, 
/**
 * Whether the source was read twice.
 */
reread_source: boolean, 
/**
 * The first of what is wrong with the source.
 */
problems: Array<string>, 
/**
 * The first of what is worth knowing, and cost nothing.
 */
warnings: Array<string>, 
/**
 * One for each destination.
 */
copies: Array<CopyReport>, };

export type OffloadRequest = { 
/**
 * The card, or any folder.
 */
source: string, 
/**
 * The folders that each get a copy of it, in a folder of its name.
 */
destinations: Array<string>, 
/**
 * Another name for that folder.
 */
name: string | null, 
/**
 * The checksum for the manifests.
 */
checksum: ChecksumKind, 
/**
 * Whether to read the source twice, which exposes a faulty reader or cable.
 */
reread_source: boolean, 
/**
 * In place of [`Settings::safe_drives`](crate::Settings::safe_drives). With fewer than this, the job fails.
 */
drives: number | null, 
/**
 * Whether to leave the thumbnails for later, and out of the report.
 */
skip_thumbnails: boolean, 
/**
 * The proxies to queue for its clips.
 */
proxies: ProxyRequest | null, 
/**
 * Whether to queue their analyses.
 */
analyse: boolean, };

export type Place = { 
/**
 * What to call it.
 */
name: string, 
/**
 * Its absolute path.
 */
path: string, };

export type Preset = "h264" | "prores" | "dnxhr";

export type ProxyEstimate = { 
/**
 * How many proxies there would be jobs for: those to be made now, and those waiting.
 */
jobs: number, 
/**
 * How many can be made now.
 */
to_make: number, 
/**
 * Those that would wait for a drive.
 */
waiting: Array<ClipGroup>, 
/**
 * How many are there already.
 */
existing: number, 
/**
 * The clips that would get none.
 */
left_out: Array<ClipGroup>, 
/**
 * How many of those are refused, as they would be written in a camera card.
 */
in_cards: number, 
/**
 * Those to be made that would replace a proxy, or go in a subfolder.
 */
warnings: Array<ClipGroup>, 
/**
 * Where the first would go, or lies.
 */
example: string | null, 
/**
 * The size of those to be made.
 */
bytes: number, 
/**
 * The disks that they go on.
 */
disks: Array<DiskEstimate>, };

export type ProxyInfo = { path: string, status: string, preset: string, is_outdated: boolean, };

export type ProxyOrder = { clips: Array<number>, 
/**
 * The search that found them, whose `in:` and `source:` say which copies are meant.
 */
q: string, force: boolean, 
/**
 * Whether to queue just the jobs that the estimate counts.
 */
as_estimated: boolean, 
/**
 * The codec.
 */
preset: Preset, 
/**
 * The folder in which to mirror the sources. Without one, proxies go in the library.
 */
out: string | null, 
/**
 * The LUT to bake in.
 */
lut: LutChoice, 
/**
 * The editor whose naming and place to use.
 */
editor: Editor | null, 
/**
 * Whether to write in a folder by each original, and not in a mirror.
 */
beside: boolean, 
/**
 * Whether proxies may be written in the camera card that holds their originals.
 */
into_cards: boolean, 
/**
 * Whether to draw the clip's name and timecode on the picture.
 */
burn_in: boolean, 
/**
 * What to draw in place of those.
 */
burn_in_template?: BurnIn | null, 
/**
 * The picture's size.
 */
size: ProxySize, 
/**
 * Whether to use a hardware H.264 encoder, if one works.
 */
hardware: boolean, 
/**
 * Any but the camera's makes them dailies, which are for watching and not for relinking.
 */
sound: SoundChoice, };

export type ProxyRequest = { 
/**
 * The codec.
 */
preset: Preset, 
/**
 * The folder in which to mirror the sources. Without one, proxies go in the library.
 */
out: string | null, 
/**
 * The LUT to bake in.
 */
lut: LutChoice, 
/**
 * The editor whose naming and place to use.
 */
editor: Editor | null, 
/**
 * Whether to write in a folder by each original, and not in a mirror.
 */
beside: boolean, 
/**
 * Whether proxies may be written in the camera card that holds their originals.
 */
into_cards: boolean, 
/**
 * Whether to draw the clip's name and timecode on the picture.
 */
burn_in: boolean, 
/**
 * What to draw in place of those.
 */
burn_in_template?: BurnIn | null, 
/**
 * The picture's size.
 */
size: ProxySize, 
/**
 * Whether to use a hardware H.264 encoder, if one works.
 */
hardware: boolean, 
/**
 * Any but the camera's makes them dailies, which are for watching and not for relinking.
 */
sound: SoundChoice, };

export type ProxySize = "auto" | "full" | "half" | "quarter" | { "longest_px": number };

export type Pulse = { 
/**
 * Rises whenever any process changes the library.
 */
revision: number, queue: QueueStatus, activity: Activity, 
/**
 * The mounted volumes that look like camera cards.
 */
cards: Array<Card>, 
/**
 * The number of the newest report.
 */
last_report: number | null, };

export type QueueStatus = { paused: boolean, 
/**
 * Why it has paused itself.
 */
pause_reason: string | null, running: number, waiting: number, 
/**
 * How many of those wait for a drive.
 */
held: number, 
/**
 * How many of them wait on the farm.
 */
waiting_on_farm: number, 
/**
 * How many of those that are running are there.
 */
running_on_farm: number, failed: number, cancelled: number, done: number, 
/**
 * The next to run and the last to end, at most 30 of each kind in each state.
 */
jobs: Array<JobInfo>, 
/**
 * Set while any process is following one.
 */
farm: FarmStatus | null, };

export type ReelSource = "name" | "folder";

export type Removal = { 
/**
 * The clips, with their thumbnails.
 */
clips: Array<number>, 
/**
 * How many of them a person has logged.
 */
logged: number, 
/**
 * The string-outs that they are in, each with the number of `entries` that it loses.
 */
string_outs: Array<StringOut>, 
/**
 * How many proxies they have in the library. Those elsewhere stay.
 */
proxies: number, 
/**
 * The clips again, in order of path.
 */
named: Array<RemovedClip>, 
/**
 * How many more clips are missing, and stay because they were not announced.
 */
spared: number, };

export type RemovedClip = { 
/**
 * Where it was.
 */
path: string, 
/**
 * Whether a person has logged it.
 */
is_logged: boolean, };

export type RenderRequest = { 
/**
 * The `.mp4` file to write. It replaces only an earlier render.
 */
output: string, 
/**
 * The LUT to bake in.
 */
lut: LutChoice, 
/**
 * What to draw on the picture.
 */
burn_in: BurnIn | null, 
/**
 * Its width and height. Without them, it takes the shape that runs longest, up to HD.
 */
size_px: [number, number] | null, 
/**
 * One rate for all of it, as in `25` or `23.976`. Without one, each frame is shown once.
 */
fps: string | null, 
/**
 * Which sound it has. By default that is the mix.
 */
sound: SoundChoice, };

export type Report = { "kind": "offload" } & OffloadReport | { "kind": "verify" } & VerifyReport;

export type Selection = { 
/**
 * Those that have left the list. All else is said of the rest.
 */
gone: Array<number>, 
/**
 * The first that was named.
 */
first: number | null, 
/**
 * How many come before that in the list.
 */
first_place: number, 
/**
 * Their length and size.
 */
totals: Totals, 
/**
 * The filters in which they all have one value, or all none.
 */
same: Array<string>, 
/**
 * Those that all of them have.
 */
keywords: Array<string>, 
/**
 * Those that all of them are in.
 */
collections: Array<string>, 
/**
 * If they all have the same.
 */
note: string | null, 
/**
 * Those that they all have, with one value.
 */
fields: { [key in string]: string }, };

export type SourceInfo = { 
/**
 * Its number, as the `source:` filter takes it.
 */
id: number, 
/**
 * The drive to fetch when it is offline.
 */
drive: string, 
/**
 * Whether the app looks for new clips in it.
 */
watched: boolean, 
/**
 * Why it can only do so on a timer.
 */
watch_fault: string | null, 
/**
 * The proxies that its clips get by themselves.
 */
proxies: ProxyRequest | null, 
/**
 * Whether its clips are analysed by themselves.
 */
analyses: boolean, 
/**
 * The name of its LUT.
 */
lut: string | null, 
/**
 * How often it is verified by itself.
 */
verify_every_months: number | null, };

export type StringOut = { 
/**
 * Its number.
 */
id: number, 
/**
 * What it is called.
 */
name: string, 
/**
 * How many entries it has.
 */
entries: number, };

export type StringOutChange = { 
/**
 * Which string-out it is.
 */
id: number, 
/**
 * As in `adding 2 entries to Day 1`. `None` if it changed nothing, and so is not in the history.
 */
description: string | null, 
/**
 * The entries that it added, in order.
 */
added: Array<number>, 
/**
 * The catalog's revision after it.
 */
revision: number, };

export type StringOutContents = { 
/**
 * Its number.
 */
id: number, 
/**
 * What it is called.
 */
name: string, 
/**
 * In order.
 */
entries: Array<Entry>, 
/**
 * Their clips, each once, by the copy that its first entry means.
 */
clips: Array<ClipInfo>, };

export type StringOutEdit = { "kind": "move", entries: Array<number>, before: number | null, } | { "kind": "trim", entry: number, first_frame: number | null, last_frame: number | null, } | { "kind": "remove", entries: Array<number>, } | { "kind": "rename", to: string, } | { "kind": "delete", };

export type TimelineInfo = { 
/**
 * How many are known.
 */
frames: number, 
/**
 * Whether that is all of them.
 */
is_whole: boolean, 
/**
 * When each starts and then when the last ends, unless the clip's rate gives those times.
 */
times_us: Array<number> | null, 
/**
 * The time that a player of the original gives the first. Without one, players may disagree.
 */
start_s: number | null, };

export type Totals = { 
/**
 * Of those whose length is known.
 */
duration_ms: number, 
/**
 * Of their files.
 */
size_bytes: number, };

export type Transcript = { 
/**
 * As they are read. Of two people who talk at once, one's sentence comes whole after the other's.
 */
words: Array<TranscriptWord>, 
/**
 * There is none if the clip has not been listened to, and has no subtitles.
 */
source: TranscriptSource | null, 
/**
 * Whether it covers all of the clip, or the clip has no sound.
 */
is_whole: boolean, 
/**
 * A language that was heard, and that the model lacks. None of that is among the words.
 */
foreign: string | null, 
/**
 * Whether any of the clip's pictures have been analysed.
 */
has_pictures: boolean, };

export type TranscriptSource = "speech" | "subtitles";

export type TranscriptWord = { 
/**
 * With its capitals and punctuation.
 */
word: string, 
/**
 * From the clip's first frame.
 */
start_s: number, 
/**
 * Likewise.
 */
end_s: number, 
/**
 * The frame that is shown as it starts.
 */
frame: number, 
/**
 * The last that is shown while it lasts.
 */
last_frame: number, 
/**
 * Whether a person has put it there.
 */
is_corrected: boolean, };

export type TrimRequest = { 
/**
 * The folder to write them in.
 */
out: string, 
/**
 * How many frames to add at each end, as far as a clip has them.
 */
handles: number, 
/**
 * The format of a timeline to go with them.
 */
timeline: string | null, 
/**
 * That timeline's name.
 */
title: string, 
/**
 * The editor that will read it.
 */
editor: Editor | null, 
/**
 * Which sound they have. By default that is the camera's.
 */
sound: SoundChoice, };

export type VerifyOrder = { paths: Array<string>, clips: Array<number> | null, 
/**
 * The search that found them, whose `in:` and `source:` say which copies are meant.
 */
q: string, manifest: ChecksumKind | null, accept: boolean, };

export type VerifyReport = { 
/**
 * Its number.
 */
id: number, 
/**
 * When it ended, as RFC 3339.
 */
at: string, 
/**
 * What was verified, in a few words.
 */
name: string, 
/**
 * Whether nothing is damaged, missing or unread.
 */
whole: boolean, 
/**
 * That in a sentence.
 */
verdict: string, 
/**
 * Those that are there.
 */
files: number, 
/**
 * Their sizes, added up.
 */
size_bytes: number, 
/**
 * How long this try took.
 */
seconds: number, 
/**
 * Those that are as a manifest or the library has them.
 */
matched: number, 
/**
 * Those that had no checksum until now.
 */
recorded: number, 
/**
 * Those that an earlier, interrupted try has read.
 */
resumed: number, 
/**
 * How many findings of each kind there were, if any.
 */
counts: Array<[FindingKind, number]>, 
/**
 * The first of them, faults before the rest.
 */
findings: Array<Finding>, 
/**
 * The first of the folders, drives and manifests that could not be read or written.
 */
problems: Array<string>, 
/**
 * The first of what is worth knowing.
 */
warnings: Array<string>, 
/**
 * The generations that were written.
 */
manifests: Array<string>, };

export type WordCorrection = { 
/**
 * When the word starts.
 */
start_s: number, 
/**
 * What it is now.
 */
was: string, 
/**
 * What it should be. Nothing deletes it, and several words share its time.
 */
word: string, };

export type Certainty = "confirmed" | "unchecked" | "doubtful";

export type FarmStatus = { 
/**
 * Its server, without any password.
 */
address: string, 
/**
 * Whether that answers.
 */
connected: boolean, 
/**
 * Those that are there, by name.
 */
workers: Array<FarmWorker>, 
/**
 * Why jobs wait, or have not gone where they were meant to.
 */
notices: Array<string>, };

export type FarmWorker = { 
/**
 * Its machine's name, unless it was given another.
 */
name: string, 
/**
 * How many it is doing, for any library.
 */
jobs: number, };

export type PairRequest = { "action": "pair", 
/**
 * A clip with sound alone.
 */
sound: number, 
/**
 * The time in it at a picture's first frame. Without one, what their timecodes say, or else 0.
 */
offset_s: number | null, } | { "action": "slip", 
/**
 * Of the picture. The sound is heard later by so many, or earlier if it is negative.
 */
frames: number, } | { "action": "unpair" };

export type SoundChoice = "camera" | "mix" | "tracks";

export type SoundInfo = { id: number, path: string, status: string, offset_s: number, by: SyncMethod, certainty: Certainty, strength: number | null, drift_ppm: number | null, timecode_error_s: number | null, duration_s: number | null, channels: number, track_names: Array<string>, roll: string | null, };

export type SyncBy = "timecode" | "waveform";

export type SyncMethod = "timecode" | "waveform" | "hand";
