//! However a recorder lays out a WAV file, it reads as it was written, and no damage makes the reader panic.

#![allow(clippy::unwrap_used)]

use std::io::Cursor;
use std::path::{Path, PathBuf};

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;
use rushes_media::{Metadata, read_header, wav};
use rushes_synth::{BroadcastWav, riff_chunk};

/// As iXML and `bext` write it, and as a fraction.
const RATES: [(&str, &str, u128, u128); 5] = [
    ("24000/1001", "023.976", 24_000, 1001),
    ("24/1", "24.000", 24, 1),
    ("25", "025.000", 25, 1),
    ("30000/1001", "29.97", 30_000, 1001),
    ("60000/1001", "059.940", 60_000, 1001),
];

fn read(bytes: &[u8]) -> Result<Metadata, rushes_media::Error> {
    read_header(Cursor::new(bytes), Path::new("take.WAV")).map(|header| header.metadata)
}

fn escaped(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;")
}

fn tracks(names: &[&str], first: usize) -> String {
    let track = |(at, name): (usize, &&str)| {
        let places = format!(
            "<CHANNEL_INDEX>{}</CHANNEL_INDEX><INTERLEAVE_INDEX>{}</INTERLEAVE_INDEX>",
            first + at,
            at + 1
        );
        format!("<TRACK>{places}<NAME>{}</NAME></TRACK>", escaped(name))
    };
    format!(
        "<TRACK_LIST>{}</TRACK_LIST>",
        String::from_iter(names.iter().enumerate().rev().map(track))
    )
}

#[derive(Clone, Debug)]
struct Layout {
    order: Vec<usize>,
    is_rf64: bool,
    is_padded: bool,
    junk_bytes: usize,
}

fn layouts() -> impl Strategy<Value = Layout> {
    (Just(vec![0, 1, 2, 3, 4]).prop_shuffle(), any::<[bool; 2]>(), 0..20_usize).prop_map(
        |(order, [is_rf64, is_padded], junk_bytes)| Layout {
            order,
            is_rf64,
            is_padded,
            junk_bytes,
        },
    )
}

impl Layout {
    fn of(&self, take: &BroadcastWav) -> Vec<u8> {
        let mut chunks = take.chunks().to_vec();
        chunks.push(riff_chunk(b"JUNK", &vec![7; self.junk_bytes]));
        let size_of = |chunk: &[u8]| u32::from_le_bytes(chunk[4..8].try_into().unwrap()) as usize;
        for chunk in chunks.iter_mut().filter(|it| !self.is_padded && !it.is_empty()) {
            chunk.truncate(8 + size_of(chunk));
        }
        let mut head = b"RIFF\0\0\0\0WAVE".to_vec();
        if self.is_rf64 {
            let sizes = [0, size_of(&chunks[3]) as u64, 0].map(u64::to_le_bytes).concat();
            head = [b"RF64\xFF\xFF\xFF\xFFWAVE".to_vec(), riff_chunk(b"ds64", &sizes)].concat();
            chunks[3][4..8].fill(0xFF);
        }
        [head]
            .into_iter()
            .chain(self.order.iter().map(|&at| chunks[at].clone()))
            .flatten()
            .collect()
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 500, rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn a_take_reads_as_it_was_written(
        layout in layouts(),
        (rate, rate_hz) in (select(&RATES[..]), select(&[44_100u32, 48_000, 48_048, 96_000][..])),
        (start_s, extra_samples, samples) in (0..86_000u64, 0..48_000u64, 1..40_usize),
        [scene, note] in ["[A-Z0-9]{1,4}", "[a-z][a-zé<&= ]{0,20}[a-z]"],
        names in vec("[A-Z][a-z& ]{0,5}[a-z]", 1..5),
        [has_ixml, is_circled] in any::<[bool; 2]>(),
        maker in select(&["", "s", "z"][..]),
    ) {
        let names = Vec::from_iter(names.iter().map(String::as_str));
        let start_samples = start_s * u64::from(rate_hz) + extra_samples;
        let channels = vec![vec![0.25; samples]; names.len()];
        let mut take = BroadcastWav { rate_hz, channels, start_samples, ..Default::default() };
        take.date_and_time = "2024:03:0914-02-11".into();
        let circled = is_circled.to_string().to_uppercase();
        if has_ixml {
            take.description = "sSCENE=stale".into();
            take.ixml = format!(
                "<SPEED><NOTE>speed</NOTE><TIMECODE_RATE>{}</TIMECODE_RATE></SPEED><SCENE>{scene}</SCENE>\
                 <NOTE>{}</NOTE><CIRCLED>{circled}</CIRCLED>{}",
                rate.0, escaped(&note), tracks(&names, 3),
            );
        } else {
            let lines = [format!("SPEED={}-ND", rate.1), format!("SCENE={scene}"), format!("NOTE={note}"), format!("CIRCLED={circled}")];
            let lines = lines.into_iter().chain((3..).zip(&names).map(|(at, name)| format!("TRK{at}={name}")));
            take.description = lines.map(|line| format!("{maker}{line}\r\n")).collect();
        }

        let found = read(&layout.of(&take)).unwrap();
        let frame = u128::from(start_samples) * rate.2 / (rate.3 * u128::from(rate_hz));
        prop_assert_eq!(u128::from(found.timecode.unwrap().frame()), frame);
        let start_ns = u128::from(start_samples) * 1_000_000_000 / u128::from(rate_hz);
        prop_assert!((found.time_of_day().unwrap().start_ns as u128).abs_diff(start_ns) <= 1);
        prop_assert_eq!([&found.details["Scene"], &found.details["Comment"]], [&scene, &note]);
        prop_assert_eq!(found.track_names(), names);
        prop_assert_eq!(found.created.unwrap().clock, "2024-03-09T14:02:11");
        let recording = found.recording.unwrap();
        prop_assert_eq!((recording.samples, recording.is_circled, found.cut_short), (samples as u64, is_circled, false));
    }

    #[test]
    fn overwritten_words(
        layout in layouts(),
        damage in vec((any::<Index>(), prop_oneof![any::<u32>(), 0..40u32, Just(u32::MAX)]), 1..12),
    ) {
        let ixml = format!("<SPEED><TIMECODE_RATE>25/1</TIMECODE_RATE></SPEED>{}", tracks(&["Boom"], 1));
        let mut bytes = layout.of(&BroadcastWav { ixml, ..BroadcastWav::silence(0.001) });
        for (place, word) in damage {
            let at = place.index(bytes.len() - 3);
            bytes[at..at + 4].copy_from_slice(&word.to_le_bytes());
        }
        if let Ok(found) = read(&bytes) {
            prop_assert!(found.duration_s.is_none_or(f64::is_finite));
            prop_assert!(found.time_of_day().is_none_or(|it| it.start_ns >= 0));
        }
        let peaks = wav::sample_peaks(Cursor::new(&bytes), 3);
        prop_assert!(peaks.ok().flatten().is_none_or(|steps| steps.len() == 3));
    }
}

#[test]
fn a_file_cut_at_any_byte_is_never_taken_for_whole() {
    let whole = BroadcastWav::silence(0.01).bytes();
    for end in 12..whole.len() {
        assert!(read(&whole[..end]).map_or(true, |it| it.cut_short), "cut at {end}");
    }
}

#[test]
fn a_recording_that_was_never_closed_runs_to_the_end_of_its_file() {
    for size in [0, 0xFF] {
        let mut bytes = BroadcastWav::silence(0.5).bytes();
        let at = bytes.windows(4).position(|it| it == b"data").unwrap();
        bytes[at + 4..at + 8].fill(size);
        let found = read(&bytes).unwrap();
        assert_eq!(
            (found.duration_s, found.is_unfinished, found.cut_short),
            (Some(0.5), true, false)
        );
    }
}

#[test]
fn a_stamp_counts_at_its_own_rate_and_may_be_written_with_a_sign() {
    // 13:00:00;00 is frame 1,402,596, which starts on sample 2,248,644,151.4 at 48,048 Hz.
    let ixml = "<SPEED><TIMECODE_RATE>30000/1001</TIMECODE_RATE><TIMECODE_FLAG>DF</TIMECODE_FLAG>\
                <TIMESTAMP_SAMPLE_RATE>48048</TIMESTAMP_SAMPLE_RATE>\
                <TIMESTAMP_SAMPLES_SINCE_MIDNIGHT_LO>-2046323144</TIMESTAMP_SAMPLES_SINCE_MIDNIGHT_LO></SPEED>\
                <NOTE>Q & A; good</NOTE></BWFXML>\0<rubbish";
    let found =
        read(&BroadcastWav { ixml: ixml.into(), ..BroadcastWav::silence(0.01) }.bytes()).unwrap();
    assert_eq!(found.timecode.unwrap().to_string(), "13:00:00;00");
    assert_eq!(found.details["Comment"], "Q & A; good");
}

#[test]
fn a_file_with_no_time_has_no_timecode() {
    assert_eq!(read(&BroadcastWav::silence(0.01).bytes()).unwrap().timecode, None);
}

#[test]
fn only_the_files_of_one_take_are_joined() {
    let file = |name: &str,
                family: &str,
                files: u32,
                names: &[&str],
                first: usize,
                start_samples: u64| {
        let set = format!(
            "<FILE_SET><FAMILY_UID>{family}</FAMILY_UID><TOTAL_FILES>{files}</TOTAL_FILES></FILE_SET>"
        );
        let ixml = if family.is_empty() { String::new() } else { set + &tracks(names, first) };
        let channels = vec![vec![0.0; 8]; names.len()];
        let bytes =
            BroadcastWav { ixml, channels, start_samples, ..BroadcastWav::silence(0.0) }.bytes();
        Some((PathBuf::from(name), wav::read_member(Cursor::new(bytes)).unwrap()?))
    };
    let takes = wav::Member::takes(
        [
            file("boom.wav", "A", 3, &["Boom"], 3, 9),
            file("boom copy.wav", "A", 3, &["Boom"], 3, 9),
            file("anna.wav", "A", 3, &["Anna"], 4, 9),
            file("mix.wav", "A", 3, &["L", "R"], 1, 9),
            file("all.wav", "A", 1, &["Boom", "Anna"], 3, 9),
            file("continued.wav", "A", 3, &["Boom"], 3, 17),
            file("other.wav", "B", 3, &["Anna"], 4, 9),
            file("t1_10.wav", "", 0, &[""], 0, 9),
            file("t1_2.wav", "", 0, &[""], 0, 9),
            file("t2_3.wav", "", 0, &[""], 0, 9),
            file("door_1.wav", "", 0, &[""], 0, 0),
            file("door_2.wav", "", 0, &[""], 0, 0),
        ]
        .into_iter()
        .flatten(),
    );
    let expected = [("mix.wav", vec!["boom.wav", "anna.wav"]), ("t1_2.wav", vec!["t1_10.wav"])];
    let paths = |(lead, others): (&str, Vec<&str>)| {
        (lead.into(), others.into_iter().map(Into::into).collect())
    };
    assert_eq!(takes, expected.map(paths).into());
}
