//! OpenTimelineIO.

mod elements;
mod picture;
mod sound;

use serde::{Serialize, Serializer};
use serde_json::Value;

use self::elements::{gap, time};
use super::bin::Bin;
use super::source::Source;
use super::timeline::{Event, Timeline};

// The fields of these are in the order in which a `Value` writes its keys.
#[derive(Serialize)]
#[serde(tag = "OTIO_SCHEMA", rename = "Timeline.1")]
struct Document<'a> {
    global_start_time: Value,
    #[serde(skip_serializing_if = "Option::is_none")]
    metadata: Option<Metadata<'a>>,
    name: &'a str,
    tracks: Stack<'a>,
}

#[derive(Serialize)]
struct Metadata<'a> {
    rushes: SoundList<'a>,
}

/// It stands for a bin. A collection in the timeline's place would be one that editors do not import.
#[derive(Serialize)]
struct SoundList<'a> {
    sound: Items<'a>,
}

#[derive(Serialize)]
#[serde(tag = "OTIO_SCHEMA", rename = "Stack.1")]
struct Stack<'a> {
    children: Vec<Track<'a>>,
    name: &'a str,
}

#[derive(Serialize)]
#[serde(tag = "OTIO_SCHEMA", rename = "Track.1")]
struct Track<'a> {
    children: Items<'a>,
    kind: &'a str,
    name: String,
}

/// Each item is made as it is written, as a `Value` takes several times the memory of its text.
struct Items<'a>(Box<dyn Fn() -> Values<'a> + 'a>);

type Values<'a> = Box<dyn Iterator<Item = Value> + 'a>;

impl<'a> Items<'a> {
    fn new<I: Iterator<Item = Value> + 'a>(make: impl Fn() -> I + 'a) -> Self {
        Self(Box::new(move || Box::new(make())))
    }
}

impl Serialize for Items<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0())
    }
}

pub(super) fn write(title: &str, bin: &Bin) -> String {
    let timeline = (!bin.sources.is_empty()).then(|| Timeline::new(bin));
    let (start, video, audio) = match &timeline {
        Some(timeline) => {
            let video = Items::new(|| timeline.events.iter().map(picture::clip));
            let start = time(timeline.start.frame().into(), timeline.model.rate);
            (start, Some(video), sound_under(timeline, bin))
        }
        None => (time(0.0, bin.sound_clock().rate()), None, sound_alone(bin)),
    };
    let video = video.map(|children| Track { children, kind: "Video", name: "V1".into() });
    let audio = (1..).zip(audio);
    let audio =
        audio.map(|(at, children)| Track { children, kind: "Audio", name: format!("A{at}") });
    let sound = Items::new(|| {
        bin.sound
            .takes()
            .flat_map(|it| it.files.iter().map(move |file| sound::whole_file(it, file)))
    });
    let document = Document {
        global_start_time: start,
        metadata: (bin.sound.takes().len() > 0).then_some(Metadata { rushes: SoundList { sound } }),
        name: title,
        tracks: Stack { children: video.into_iter().chain(audio).collect(), name: "tracks" },
    };
    serde_json::to_string_pretty(&document).expect("every key is text") + "\n"
}

/// A track for the cameras' sound, and one for each channel of synced sound.
fn sound_under<'a>(timeline: &'a Timeline<'a>, bin: &Bin) -> Vec<Items<'a>> {
    let events = &timeline.events;
    let camera = bin.sources.iter().any(has_sound);
    let camera = camera.then(|| Items::new(|| events.iter().map(camera_sound)));
    let synced = events.iter().filter_map(|it| it.source.synced_during(&it.taken()));
    let channels = synced.map(|it| it.sound.channels().count()).max().unwrap_or(0);
    let track = |at| Items::new(move || events.iter().flat_map(move |it| sound::under(it, at)));
    camera.into_iter().chain((0..channels).map(track)).collect()
}

/// The takes one after another, with a track for each channel.
fn sound_alone<'a>(bin: &'a Bin<'a>) -> Vec<Items<'a>> {
    let channels = bin.sound.takes().map(|it| it.channels().count()).max().unwrap_or(0);
    let track =
        |at| Items::new(move || bin.sound.takes().map(move |it| sound::whole_channel(it, at)));
    (0..channels).map(track).collect()
}

fn has_sound(source: &Source) -> bool {
    source.clip.metadata.audio_channels() > 0
}

fn camera_sound(event: &Event) -> Value {
    if !has_sound(event.source) {
        return gap(event.frames as f64, event.source.rate);
    }
    let mut clip = picture::clip(event);
    if event.source.synced_during(&event.taken()).is_some() {
        clip["enabled"] = false.into();
    }
    clip
}
