//! The catalog of a large, made-up archive: years of shoots with many cameras, and no files.

use std::fs;
use std::path::Path;

use anyhow::Result;
use rushes_catalog::{Catalog, FileStamp, Finding, Fingerprint, SourceId, Volume};
use rushes_media::{AudioTrack, Created, Metadata, Rate, StreamId, Timecode, Video};

const DRIVES: usize = 48;
const PLACES: &str = "Beach Harbour Zürich Alps Market Studio Forest Desert Kyōto Rooftop Factory \
                      Stadium Lisbon Glacier Orchard Subway Café Island Canyon Oslo";
const SUBJECTS: &str = "Wedding Interview Documentary Commercial Concert Promo Feature Training \
                        Festival Pilot Launch Portrait";
const RATES: [(u64, u64); 8] =
    [(25, 1), (25, 1), (24_000, 1001), (24, 1), (30_000, 1001), (50, 1), (60_000, 1001), (120, 1)];
const LENSES: [&str; 4] = ["24-70mm F2.8", "35mm T1.5", "70-200mm F4", "Signature Prime 47"];

/// A camera, its codec, width and height, and how it names files: `@` is the reel, `%` the date,
/// `#` the clip's number on its card, and `$` a number that runs on from card to card.
type Camera = (&'static str, &'static str, u32, u32, &'static str);
const CAMERAS: [Camera; 12] = [
    ("Sony FX3", "h264", 3840, 2160, "PRIVATE/M4ROOT/CLIP/C$.MP4"),
    ("Sony FX6", "h264", 4096, 2160, "XDROOT/Clip/@C#_%AB.MXF"),
    ("Canon EOS R5", "hevc", 8192, 4320, "DCIM/100CANON/MVI_$.MP4"),
    ("Panasonic DC-GH5", "h264", 1920, 1080, "DCIM/100_PANA/P100$.MOV"),
    ("Apple iPhone 15 Pro", "hevc", 1080, 1920, "IMG_$.MOV"),
    ("GoPro HERO12 Black", "hevc", 5312, 2988, "DCIM/100GOPRO/GX01$.MP4"),
    ("DJI Mavic 3", "h264", 3840, 2160, "DCIM/100MEDIA/DJI_$.MOV"),
    ("ARRI ALEXA Mini", "prores", 3200, 1800, "@C#_%_R1JC.mov"),
    ("Atomos Ninja V", "prores_raw", 4240, 2408, "NINJAV_S001_S001_T#.MOV"),
    ("Blackmagic Pocket 6K", "braw", 6144, 3456, "@_%_C#.braw"),
    ("RED KOMODO", "redcode", 6144, 3240, "@.RDM/@_C#_%.RDC/@_C#_%_001.R3D"),
    ("Sony HDR-CX405", "h264", 1440, 1080, "AVCHD/BDMV/STREAM/0$.MTS"),
];

/// SplitMix64, so that every run has the same archive.
pub(crate) struct Dice(pub(crate) u64);

impl Dice {
    pub(crate) fn below(&mut self, limit: u64) -> u64 {
        self.0 = self.0.wrapping_add(0x9E37_79B9_7F4A_7C15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
        (mixed ^ (mixed >> 31)) % limit
    }

    pub(crate) fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len() as u64) as usize]
    }

    fn word(&mut self, words: &'static str) -> &'static str {
        self.pick(&Vec::from_iter(words.split(' ')))
    }
}

/// Makes a library of `clips` clips, on drives that are folders in `shelf`.
pub(crate) fn fill(library: &Path, shelf: &Path, clips: usize) -> Result<()> {
    fs::create_dir_all(library)?;
    let catalog = Catalog::open(&library.join("catalog.sqlite"))?;
    let drives: Vec<_> =
        (0..DRIVES).map(|number| add_drive(&catalog, shelf, number)).collect::<Result<_>>()?;
    let (mut dice, mut recorded) = (Dice(1), 0);
    while recorded < clips {
        let mut findings = production(dice.pick(&drives), &mut dice);
        findings.truncate(clips - recorded);
        recorded += findings.len();
        if dice.below(5) == 0 {
            let source = dice.pick(&drives);
            let backup = |clip: &Finding| {
                let path = Path::new("Backup").join(&clip.path);
                Finding { source, path, ..clip.clone() }
            };
            findings.extend(Vec::from_iter(findings.iter().map(backup)));
        }
        catalog.record_readings(&Vec::from_iter(findings.into_iter().map(Into::into)))?;
    }
    Ok(())
}

/// The drive is unplugged, as most of an archive's are.
pub(crate) fn add_drive(catalog: &Catalog, shelf: &Path, number: usize) -> Result<SourceId> {
    let label = format!("Archive {number:02}");
    let root = shelf.join(&label);
    Ok(catalog.add_source(&root, true, &Volume { identity: label.clone(), label })?.id)
}

/// Some days of shooting, each with a few cards.
pub(crate) fn production(source: SourceId, dice: &mut Dice) -> Vec<Finding> {
    let (year, month) = (2014 + dice.below(13), 1 + dice.below(12));
    let title = format!("{} {} {}", dice.word(PLACES), dice.word(SUBJECTS), dice.below(10_000));
    let (mut findings, mut cards) = (Vec::new(), dice.below(900));
    for day in 1..=1 + dice.below(24) {
        let (date, place) = (format!("{year}-{month:02}-{day:02}"), dice.word(PLACES));
        for unit in ["A", "B", "C", "D"].into_iter().take(1 + dice.below(4) as usize) {
            cards += 1;
            let (reel, camera) = (format!("{unit}{cards:03}"), dice.pick(&CAMERAS));
            let folder = format!("{year}/{title}/Day {day} {place}/{reel}");
            let name = camera.4.replace('@', &reel).replace('%', &date[2..].replace('-', ""));
            let first = dice.below(9000);
            for number in 1..=5 + dice.below(120) {
                let name = name.replace('#', &format!("{number:03}"));
                let name = name.replace('$', &format!("{:04}", first + number));
                let metadata = metadata(camera, &reel, &date, dice);
                findings.push(finding(source, format!("{folder}/{name}"), metadata, dice));
            }
        }
    }
    findings
}

fn metadata(camera: Camera, reel: &str, date: &str, dice: &mut Dice) -> Metadata {
    let (model, codec, width, height, naming) = camera;
    let (mut metadata, mut video) = (Metadata::default(), Video::default());
    let (frames, seconds) = dice.pick(&RATES);
    (video.codec, video.width, video.height) = (codec.into(), width, height);
    video.rate = Rate::new(frames, seconds);
    video.bit_depth = Some(if codec == "h264" { 8 } else { 10 });
    let [hour, minute, second] = [24, 60, 60].map(|limit| dice.below(limit) as u32);
    let time = format!("{date}T{hour:02}:{minute:02}:{second:02}");
    metadata.created = Created::parse(&time, "creation_time").filter(|_| dice.below(30) > 0);
    metadata.camera = Some(model.into());
    // The cameras that name files by reel also record it, with a timecode and a slate.
    if naming.contains('@') {
        metadata.reel = Some(reel.into());
        metadata.timecode = video
            .rate
            .and_then(|rate| Timecode::from_label([hour, minute, second, 0], rate, false));
        metadata.details.extend([
            ("Scene".into(), dice.below(90).to_string()),
            ("Take".into(), dice.below(12).to_string()),
            ("Lens".into(), dice.pick(&LENSES).into()),
        ]);
    }
    let (stream, channels) = (StreamId::Track(2), dice.pick(&[0, 2, 2, 4]));
    metadata.audio.extend((channels > 0).then(|| AudioTrack {
        stream,
        codec: "aac".into(),
        channels,
        sample_rate_hz: 48_000,
        misstated_size: None,
    }));
    (metadata.container, metadata.video) = ("mov".into(), Some(video));
    metadata.set_frames(25 + dice.below(150) * dice.below(150));
    metadata
}

fn finding(source: SourceId, path: String, metadata: Metadata, dice: &mut Dice) -> Finding {
    let fingerprint = Fingerprint(std::array::from_fn(|_| dice.below(256) as u8));
    let size_bytes = metadata.duration_s.unwrap_or(0.0) * (3e6 + dice.below(90_000_000) as f64);
    Finding {
        source,
        path: path.into(),
        stamp: FileStamp { size_bytes: size_bytes as u64, modified_ns: 0 },
        reader: 1,
        fingerprint,
        lead: fingerprint,
        companions: Vec::new(),
        members: Vec::new(),
        metadata,
        error: (dice.below(500) == 0).then(|| "it is cut short".into()),
    }
}
