//! What ffprobe and FFmpeg make of a file, as a check that owes nothing to our own readers.

use std::path::Path;
use std::process::Command;

use image::RgbImage;
use serde_json::Value;

use super::Run;

pub(crate) struct Probed(Value);

pub(crate) fn ffprobe(path: &Path) -> Probed {
    let options = "-v error -count_packets -show_streams -show_format -of json";
    let run = Run::of(Command::new("ffprobe").args(options.split(' ')).arg(path)).exits(0);
    Probed(run.json().remove(0))
}

impl Probed {
    pub(crate) fn streams(&self, kind: &str) -> Vec<&Value> {
        self.0["streams"].as_array().unwrap().iter().filter(|it| it["codec_type"] == kind).collect()
    }

    pub(crate) fn video(&self) -> &Value {
        self.streams("video")[0]
    }

    pub(crate) fn channels(&self) -> Vec<u64> {
        self.streams("audio").iter().map(|track| track["channels"].as_u64().unwrap()).collect()
    }

    pub(crate) fn tag(&self, name: &str) -> Option<&str> {
        let mut places = self.0["streams"].as_array().unwrap().iter().chain([&self.0["format"]]);
        places.find_map(|place| place["tags"][name].as_str())
    }
}

/// A number that ffprobe gives as text, perhaps as a fraction.
pub(crate) fn number(value: &Value) -> f64 {
    let terms = value.as_str().unwrap().split(['/', ':']).map(|term| term.parse::<f64>().unwrap());
    terms.reduce(|upper, lower| upper / lower).unwrap()
}

/// One field of each packet of the picture.
pub(crate) fn packets(path: &Path, field: &str) -> Vec<Value> {
    let options = format!("-v error -select_streams v:0 -show_entries packet={field} -of json");
    let report =
        Run::of(Command::new("ffprobe").args(options.split(' ')).arg(path)).exits(0).json();
    report[0]["packets"].as_array().unwrap().iter().map(|packet| packet[field].clone()).collect()
}

pub(crate) fn decode(path: &Path, options: &str) -> Vec<u8> {
    let mut command = Command::new("ffmpeg");
    Run::of(command.args(["-v", "error", "-i"]).arg(path).args(options.split(' ')).arg("-"))
        .exits(0)
        .stdout
}

/// The first frame of a movie, or a still, turned as a player would turn it.
pub(crate) fn picture(path: &Path) -> RgbImage {
    image::load_from_memory(&decode(path, "-frames:v 1 -pix_fmt rgb24 -c:v png -f image2pipe"))
        .unwrap()
        .into()
}

/// The colour in each quarter of a picture, row by row, as `R`, `G`, `B`, `W` or `?`.
pub(crate) fn quadrants(picture: &RgbImage) -> String {
    let colour = |(x, y): (u32, u32)| match picture
        .get_pixel(picture.width() * x / 4, picture.height() * y / 4)
        .0
    {
        [160..=255, ..60, ..60] => 'R',
        [..60, 160..=255, ..60] => 'G',
        [..60, ..60, 160..=255] => 'B',
        [200..=255, 200..=255, 200..=255] => 'W',
        _ => '?',
    };
    [(1, 1), (3, 1), (1, 3), (3, 3)].into_iter().map(colour).collect()
}

/// The first sound track, as 24-bit samples.
pub(crate) fn samples(path: &Path) -> Vec<i32> {
    let bytes = decode(path, "-map 0:a:0 -f s32le");
    bytes.as_chunks().0.iter().map(|&sample| i32::from_le_bytes(sample) >> 8).collect()
}
