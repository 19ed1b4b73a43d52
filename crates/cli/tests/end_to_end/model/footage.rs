//! The files that runs use. Each has pictures of its own, which FFmpeg reads back from a proxy.

use std::collections::BTreeMap;
use std::fs;
use std::sync::{Arc, Mutex};

use crate::support::{Bench, decode};

pub(super) const CHAPTER_FRAMES: u64 = 10;
/// Of each kind, as each has a brightness of its own.
pub(super) const MOST_OF_A_KIND: u8 = 10;
/// As XDCAM HD422, with every frame padded to one size.
const CONSTANT_BIT_RATE: &str = "-c:v mpeg2video -pix_fmt yuv422p -tag:v xd5c -field_order tt -g 1 \
    -b:v 920k -minrate 920k -maxrate 920k -bufsize 36800 -rc_init_occupancy 36800 -flags +ildct";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Content {
    Camera(u8),
    /// All have one fingerprint, and differ in three frames that it does not sample.
    Master(u8),
    Stream(u8),
    /// The first 40% of that stream, with or without zeros for the rest.
    Unfinished {
        stream: u8,
        is_allocated: bool,
    },
    /// Of the one take that has chapters, from 1.
    Chapter(u8),
}

/// Each frame's brightness.
pub(super) type Pictures = Vec<u8>;

fn cached<K: Ord + Clone, V: Clone>(
    cache: &Mutex<BTreeMap<K, V>>,
    key: &K,
    make: impl FnOnce() -> V,
) -> V {
    let known = cache.lock().unwrap().get(key).cloned();
    let value = known.unwrap_or_else(make);
    cache.lock().unwrap().insert(key.clone(), value.clone());
    value
}

impl Content {
    pub(super) fn is_finished(self) -> bool {
        !matches!(self, Self::Unfinished { .. })
    }

    pub(super) fn bytes(self) -> Arc<[u8]> {
        static MADE: Mutex<BTreeMap<Content, Arc<[u8]>>> = Mutex::new(BTreeMap::new());
        cached(&MADE, &self, || self.make().into())
    }

    fn make(self) -> Vec<u8> {
        let level = |number: u8| 40 + 18 * number;
        let (name, frames, luma, options) = match self {
            Self::Camera(number) => ("a.mp4", 5, level(number).to_string(), ""),
            Self::Chapter(number) => ("a.mp4", CHAPTER_FRAMES, level(2 * number).to_string(), ""),
            Self::Master(number) => {
                let luma = format!("if(between(N,20,22),{},30)", level(number));
                ("a.mov", 100, luma, CONSTANT_BIT_RATE)
            }
            Self::Stream(number) => {
                ("a.mts", 50, format!("{}+8*sin(X*Y+N)", level(number)), "-c:v libx264 -g 5")
            }
            Self::Unfinished { stream, is_allocated } => {
                let mut bytes = Self::Stream(stream).bytes().to_vec();
                let whole = bytes.len();
                bytes.truncate(whole * 2 / 5);
                bytes.resize(if is_allocated { whole } else { bytes.len() }, 0);
                return bytes;
            }
        };
        let source = format!("color=s=64x36:r=25,geq=lum='{luma}':cb=128:cr=128");
        fs::read(
            Bench::new().film(name, &format!("-f lavfi -i {source} -frames:v {frames} {options}")),
        )
        .unwrap()
    }
}

pub(super) fn pictures_of(file: &[u8]) -> Pictures {
    static READ: Mutex<BTreeMap<Vec<u8>, Pictures>> = Mutex::new(BTreeMap::new());
    // Proxies of one clip differ in their marks alone, which come after the pictures.
    let end = file.windows(4).rposition(|it| it == b"moov").unwrap_or(file.len());
    cached(&READ, &file[..end].to_vec(), || {
        decode(
            &Bench::new().write("file", file),
            "-vf scale=1:1 -fps_mode passthrough -pix_fmt gray -f rawvideo",
        )
    })
}

/// Whether a proxy's pictures are those of some files. An unfinished one may end in a broken frame.
pub(super) fn shows(proxy: &Pictures, parts: &[Content]) -> bool {
    static OWN: Mutex<BTreeMap<Content, Pictures>> = Mutex::new(BTreeMap::new());
    let of_part = |part: &Content| cached(&OWN, part, || pictures_of(&part.bytes()));
    let own = Vec::from_iter(parts.iter().flat_map(of_part));
    let slack = if let [Content::Unfinished { .. }] = parts { 2 } else { 0 };
    own.len().abs_diff(proxy.len()) <= slack
        && own.iter().zip(proxy).rev().skip(slack).all(|(a, b)| a.abs_diff(*b) <= 6)
}

#[test]
fn the_masters_differ_and_share_a_fingerprint() {
    let bench = Bench::new();
    (0..MOST_OF_A_KIND)
        .for_each(|it| drop(bench.write(format!("{it}.mov"), &Content::Master(it).bytes())));
    bench.ok("scan . --no-thumbnails");
    let counts = bench.rows(
        "a, b",
        "(SELECT count(*) a, count(DISTINCT substr(fingerprint, 1, 16)) b FROM clips)",
    );
    assert_eq!(counts, serde_json::json!([[MOST_OF_A_KIND, 1]]));
}
