//! Any sound track as a fixed number of unlabelled channels, with no gap from time zero on.
//!
//! When a stream's format changes, FFmpeg throws away the filter graph that it feeds and builds a
//! new one, which cannot know where the old one stopped. So each graph starts well before its first
//! sound, with silence, and a bitstream filter, which lives on, drops what is written already.

use rushes_media::{AudioTrack, StreamId};

/// Sound that is this far from its timestamp is put back. The shortest packet that a recorder can
/// lose lasts a little longer, and the 8 ms of jitter seen in phones' files must not cause clicks.
const MOST_DRIFT_S: f64 = 0.01;
/// How far back, at least, a graph starts if the format may change. FFmpeg holds that silence in
/// memory, so it cannot reach to zero from hours in.
const REACH_S: usize = 20;

/// The bitstream filter for whatever is encoded from [`plain_sound`]. It counts the time that it
/// has let through, and drops a packet that lies mostly before that.
pub(crate) const DROP_REPEATED_SOUND: &str =
    r"noise=drop=if(lt(pts+duration/2\,startpts+ld(0))\,1\,0*st(0\,ld(0)+duration))";

/// The same for a track that becomes PCM, if it needs that. Repeated sound is dropped by whole
/// packets, so for that they are cut short.
pub(crate) fn pcm_without_repeats(track: &AudioTrack) -> Option<String> {
    (!has_fixed_format(track))
        .then(|| format!("pcm_rechunk=n=64:p=0,{DROP_REPEATED_SOUND},pcm_rechunk=n=1024:p=0"))
}

/// Filters that give a track's channels in stored order, whatever their labels. Gaps and a late start
/// become silence, and overlaps and whatever lies before zero are cut. A stretch with another number
/// of channels is mixed to the track's.
///
/// They have one input and one output, and `name` keeps their inner links apart from another
/// track's. They must not share a graph with the picture, which would be rebuilt along with them.
pub(crate) fn plain_sound(track: &AudioTrack, name: &str) -> String {
    let recent_s = format!(r"max(-1\,{REACH_S}*floor(T/{REACH_S}-1))");
    led_in_from(if is_likely_to_change(track) { &recent_s } else { "-1" }, track, name)
}

/// The first seconds of [`plain_sound`], for an output with no timestamps. Each graph reaches back to
/// zero, which takes little memory as later sound is brought forward to a little after those seconds.
pub(crate) fn start_of_plain_sound(track: &AudioTrack, name: &str, wanted_s: usize) -> String {
    let latest_s = wanted_s + REACH_S;
    format!(r"asetpts=min(PTS\,{latest_s}/TB),{}", led_in_from("-1", track, name))
}

fn led_in_from(lead_s: &str, track: &AudioTrack, name: &str) -> String {
    let count = track.channels;
    let order = Vec::from_iter((0..count).map(|channel| channel.to_string())).join("|");
    // The resampler refuses labels such as "unused", and `pan` would mix by them.
    let unlabel = format!("aformat=channel_layouts={count}C,channelmap={order}:{count}C");
    // One sample is copied to an earlier time, which makes a gap of the stretch up to the first.
    // Cut with `atrim`, its branch would stay open under FFmpeg 5.1 and hold back all the rest.
    let lead_in = format!(
        "asettb=AVTB,asegment=samples=1[{name}_one][{name}_rest];\
         [{name}_one]asplit[{name}_copy][{name}_first];\
         [{name}_copy]asetpts={lead_s}/TB[{name}_lead];\
         [{name}_lead][{name}_first][{name}_rest]ainterleave=n=3,asettb=1/sr"
    );
    let fill = format!("aresample=async=1:min_hard_comp={MOST_DRIFT_S}");
    format!("{unlabel},{lead_in},{fill},atrim=start=0")
}

/// Whether a track's one format is in its file's header, so that no sound is ever repeated.
pub(crate) fn has_fixed_format(track: &AudioTrack) -> bool {
    track.codec.starts_with("pcm_") && !["pcm_bluray", "pcm_dvd"].contains(&&*track.codec)
}

/// AAC in MOV or MP4 is meant to have one format too, though its decoder would follow a change.
fn is_likely_to_change(track: &AudioTrack) -> bool {
    let is_in_movie = matches!(track.stream, StreamId::Track(_));
    !(has_fixed_format(track) || (track.codec == "aac" && is_in_movie))
}
