//! What a person should know of an export before an editor opens it.

use std::ops::Range;

use rushes_media::Editor;

use super::source::{Source, warning};
use crate::{Format, Mark};

/// How a clip's files, as a format has them, differ from the clip. Each follows the clip's path.
pub(super) fn of_clip(format: Format, sources: &[Source]) -> Vec<String> {
    let (mut notes, first) = (Vec::new(), &sources[0]);
    let (metadata, fps) = (&first.clip.metadata, first.rate.label());
    // The other formats find a frame by its file, and count from its timecode at any rate.
    let goes_by_labels = matches!(format, Format::Ale | Format::Edl);
    if first.video.variable_rate {
        let how = if first.video.timeline.is_some() { "rounded" } else { "approximate" };
        notes.push(format!("has a variable rate, so its times at {fps} fps are {how}"));
    }
    let Some(own) = metadata.timecode else {
        let from_zero = "has no timecode, so it starts at 00:00:00:00";
        notes.extend(goes_by_labels.then(|| from_zero.into()));
        return notes;
    };
    let is_recounted = goes_by_labels || first.origin == first.start;
    if is_recounted && !first.start.label_fps().is_multiple_of(own.label_fps()) {
        notes.push(format!("has {} fps timecode, which is recounted at {fps}", own.rate().label()));
    }
    if metadata.is_chaptered() && metadata.part_timecodes.is_empty() {
        let assumed = "has chapters whose timecodes are assumed to run on. Scan it to read them";
        notes.push(assumed.into());
    }
    let repeats = |pair: &[Source]| {
        let from = u64::from(pair[0].start.frame());
        (from..from + pair[0].frames).contains(&pair[1].start.frame().into())
    };
    if goes_by_labels && sources.windows(2).any(repeats) {
        notes.push("has chapters that share timecodes, so they must be linked by name".into());
    }
    notes
}

/// A format with no bin has a place only for the markers that are in its timeline.
pub(super) fn of_markers<'a>(
    format: Format,
    marks: &[Mark],
    used: impl Iterator<Item = &'a Range<u64>> + Clone,
) -> Option<String> {
    if !matches!(format, Format::Edl | Format::Otio) {
        return None;
    }
    let is_lost = |mark: &&Mark| {
        mark.last_frame.is_none() && !used.clone().any(|ticks| ticks.contains(&mark.frame))
    };
    let markers = match marks.iter().filter(is_lost).count() {
        0 => return None,
        1 => "1 marker".into(),
        count => format!("{count} markers"),
    };
    Some(format!("has {markers} outside the selects, which {} leaves out", format.description()))
}

/// What would stop Final Cut, in a file that it may be given. A card has hundreds of such clips.
pub(super) fn for_final_cut(sources: &[Source], editor: Option<Editor>) -> Vec<String> {
    let of_all = |is_such: &dyn Fn(&Source) -> bool, what: &str| {
        let mut all = sources.iter().filter(|it| it.is_first_of_clip() && is_such(it));
        let (first, more) = (all.next()?, all.count());
        let others = if more > 0 { format!("and {more} more have") } else { "has".into() };
        Some(warning(&first.path, &format!("{others} {what}")))
    };
    let starts_elsewhere = |source: &Source| {
        let metadata = &source.clip.metadata;
        metadata.timecode_in(editor) != metadata.timecode_in(Some(Editor::Fcp))
    };
    let timecode = "a timecode that Final Cut Pro does not read, so it would refuse the edits. Say \
                    which editor the export is for: Resolve needs that timecode";
    let frames = "a file for each frame, which Final Cut Pro does not open as a clip. Use Resolve, \
                  or edit with proxies";
    let warnings =
        [of_all(&starts_elsewhere, timecode), of_all(&|it| it.sequence().is_some(), frames)];
    warnings.into_iter().flatten().filter(|_| editor.is_none_or(|it| it == Editor::Fcp)).collect()
}
