//! No damage to a movie makes a reader panic or describe the impossible.

#![allow(clippy::unwrap_used)]

use std::io::Cursor;
use std::process::Command;
use std::sync::LazyLock;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;
use rushes_media::{Rate, Timecode, is_cut_short, limits, mov};

static MOVIES: LazyLock<Vec<Vec<u8>>> = LazyLock::new(|| {
    let inputs = "-v error -f lavfi -i color=s=32x32:d=0.3 -f lavfi -i anullsrc=r=8000 -shortest";
    let folder = tempfile::tempdir().unwrap();
    let film = |(name, options): (&str, &str)| {
        let (path, mut ffmpeg) = (folder.path().join(name), Command::new("ffmpeg"));
        ffmpeg.args(inputs.split(' ')).args(options.split(' ')).arg(&path);
        assert!(ffmpeg.output().expect("FFmpeg is installed").status.success(), "{options}");
        std::fs::read(path).unwrap()
    };
    Vec::from([
        ("a.mov", "-timecode 01:00:00:00 -metadata:s:v reel_name=A -metadata make=M -bsf:v filter_units=remove_types=6"),
        ("b.mp4", "-movflags frag_keyframe+empty_moov -g 3 -bsf:v filter_units=remove_types=6"),
        ("c.mov", "-c:v prores -frames:v 2 -c:a pcm_s24le -movflags use_metadata_tags -metadata title=T"),
        ("d.mp4", "-c:v libx265 -x265-params info=0:log-level=none -movflags faststart"),
    ].map(film))
});

fn read_everything(bytes: &[u8]) {
    if let Ok(Some(mov::Header { metadata, .. })) = mov::read(Cursor::new(bytes)) {
        assert!(metadata.duration_s.is_none_or(f64::is_finite));
        assert!(metadata.timecode.is_none_or(|timecode| timecode.to_string().as_str() < "24"));
        let video = metadata.video.unwrap_or_default();
        assert!(video.width.max(video.height) <= limits::MAX_SIDE_PX);
        assert!(video.frames <= Some(limits::MAX_FRAMES));
    }
    assert!(mov::frame_places(Cursor::new(bytes)).map_or(0, |places| places.len()) <= bytes.len());
    if let Ok(Some(stored)) = mov::stored_frames(Cursor::new(bytes), 0..2) {
        let mut places = stored.frames.iter().map(|it| &it.bytes);
        assert!(places.all(|it| it.start <= it.end && it.end <= bytes.len() as u64));
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 4000, rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn overwritten_words(
        movie: Index,
        damage in vec((any::<Index>(), prop_oneof![any::<u32>(), 0..40u32, select(&[u32::MAX, 1 << 31, i32::MAX as u32][..])]), 1..8),
    ) {
        let mut bytes = movie.get(&MOVIES).clone();
        for (place, word) in damage {
            let at = place.index(bytes.len() - 3);
            bytes[at..at + 4].copy_from_slice(&word.to_be_bytes());
        }
        read_everything(&bytes);
    }

    #[test]
    fn any_start_of_another_container(
        start in select(vec![&b"RIFF"[..], b"\x1A\x45\xDF\xA3", b"\x06\x0E\x2B\x34\x02\x05"]),
        rest in vec(any::<u8>(), 0..80),
    ) {
        prop_assert!(is_cut_short(Cursor::new([start, &rest].concat())).is_ok());
    }
}

#[test]
fn a_movie_cut_at_any_byte_is_never_taken_for_whole() {
    // The fragmented one is left out: cut between fragments, it is a whole, shorter movie.
    for movie in [0, 2, 3].map(|at| &MOVIES[at]) {
        assert!(!mov::read(Cursor::new(movie)).unwrap().unwrap().metadata.cut_short);
        for end in 8..movie.len() {
            let header = mov::read(Cursor::new(&movie[..end]));
            assert!(header.is_err() || header.unwrap().unwrap().metadata.cut_short, "cut at {end}");
        }
    }
}

#[test]
fn a_movie_with_the_last_track_number_gets_no_timecode_track() {
    let mut movie = MOVIES[0].clone();
    let id_at = movie.windows(4).position(|kind| kind == b"tkhd").unwrap() + 16;
    movie[id_at..id_at + 4].fill(0xFF);
    let timecode = Timecode::new(0, Rate::new(25, 1).unwrap(), false).unwrap();
    let error = mov::add_timecode_track(Cursor::new(movie), timecode, None).unwrap_err();
    assert!(error.to_string().contains("no track number is left"), "{error}");
}
