//! A proxy's sound: PCM that is deep enough, in sync, and labelled as its source is.
//!
//! FFmpeg is given channels without labels, and we write the labels afterwards. Left to itself it
//! calls any two channels stereo and any six 5.1, and each version keeps other labels.

use std::fs::File;
use std::path::Path;

use rushes_media::mov::{self, ChannelLayout};

use crate::decode::Inputs;
use crate::error::{Error, Result};
use crate::ffmpeg::{pcm_without_repeats, plain_sound};
use crate::jobs::encoding::pcm_format;
use crate::worker::Worker;

/// Adds every track to the output. PCM in MOV has no timestamps, so each sample must be in its place.
pub(super) fn add_output(inputs: &mut Inputs<'_>) {
    let Inputs { call, sound, sound_graph, .. } = inputs;
    let has_graph = !sound_graph.is_empty();
    for (at, (track, source)) in sound.iter().enumerate() {
        let plain = plain_sound(track, &format!("track{at}"));
        if has_graph {
            sound_graph.push(format!("[{source}]{plain}[plain{at}]"));
            call.options(format!("-map [plain{at}]"));
        } else {
            call.options(format!("-map {source} -filter:a:{at} {plain}"));
        }
        call.options(format!("-c:a:{at} {}", pcm_format(track).0));
        if let Some(filters) = pcm_without_repeats(track) {
            call.options(format!("-bsf:a:{at} {filters}"));
        }
    }
    if has_graph {
        call.text("-filter_complex", sound_graph.join(";"));
    }
}

/// Blocks. Labels the tracks of a finished proxy.
pub(super) fn label(proxy: &File, layouts: &[ChannelLayout]) -> Result<(), rushes_media::Error> {
    match layouts.iter().all(|layout| *layout == ChannelLayout::default()) {
        true => Ok(()),
        false => mov::set_channel_layouts(proxy, layouts),
    }
}

/// The layouts of a proxy's tracks, as read back from its disk.
pub(super) async fn layouts_in(worker: &Worker, proxy: &Path) -> Result<Vec<ChannelLayout>> {
    let path = proxy.to_owned();
    let read = move || mov::channel_layouts(File::open(path)?);
    let found = worker.storage.drive_of(proxy).run(read).await?;
    let found = found.map_err(|error| Error::writing(proxy, error))?;
    Ok(found.into_iter().map(|(_, layout)| layout).collect())
}
