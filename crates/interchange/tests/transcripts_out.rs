//! Transcripts as files, read back by the reader of subtitles, which shares no code with their writer.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rushes_interchange::{SubtitleClock, TimedWord, TranscriptFormat, read_subtitles};

/// Words, each with the pause before it and its length in milliseconds.
fn timed<S: AsRef<str>>(words: &[(S, i64, i64)]) -> Vec<TimedWord<'_>> {
    let mut end_us = 0;
    Vec::from_iter(words.iter().map(|(text, pause_ms, length_ms)| {
        let start_us = end_us + pause_ms * 1000;
        end_us = start_us + length_ms * 1000;
        TimedWord { text: text.as_ref(), start_us, end_us }
    }))
}

#[test]
fn captions_break_at_sentences_and_pauses_into_even_lines() {
    let text = "Yes. Dr. Watson came by the night train from Aberdeen. He left";
    let mut words = Vec::from_iter(text.split(' ').map(|word| (word, 0, 300)));
    words.push(("<b>-->", 3_600_000, 100));
    let expected = "1\n00:00:00,000 --> 00:00:03,000\nYes. Dr. Watson came by the\nnight train from Aberdeen.\n\n\
                    2\n00:00:03,000 --> 00:00:04,000\nHe left\n\n\
                    3\n01:00:03,600 --> 01:00:03,900\n‹b>→\n\n";
    assert_eq!(TranscriptFormat::Srt.write(&timed(&words), Some(3_603_900_000)), expected);
    assert_eq!(TranscriptFormat::Text.write(&timed(&words), None), format!("{text}\n\n<b>-->\n"));
    assert_eq!(TranscriptFormat::Vtt.write(&[], None), "WEBVTT\n\n");
}

#[test]
fn people_who_talk_at_once_have_captions_and_paragraphs_of_their_own() {
    let words = timed(&[
        ("I", 0, 700),
        ("never", 0, 700),
        ("went", 0, 700),
        ("You", -1500, 400),
        ("did", 0, 900),
    ]);
    let expected = "1\n00:00:00,000 --> 00:00:02,100\nI never went\n\n\
                    2\n00:00:00,600 --> 00:00:01,900\nYou did\n\n";
    assert_eq!(TranscriptFormat::Srt.write(&words, None), expected);
    assert_eq!(TranscriptFormat::Text.write(&words, None), "I never went\n\nYou did\n");
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn every_word_reads_back_in_order_near_its_time(
        words in prop::collection::vec(
            ("[a-zé]{2,12}(<i>|&amp;|-->|[.,?])?", prop_oneof![9 => 0..50i64, 1 => 0..3000i64], 0..600i64),
            0..60,
        ),
    ) {
        let words = timed(&words);
        for format in [TranscriptFormat::Srt, TranscriptFormat::Vtt] {
            let file = format.write(&words, None);
            let read = read_subtitles(file.as_bytes(), SubtitleClock::default()).unwrap();
            prop_assert_eq!(read.len(), words.len());
            for (read, word) in read.iter().zip(&words) {
                // SRT has no way to say these.
                let is_plain = format == TranscriptFormat::Vtt || !word.text.contains(['<', '>', '&']);
                prop_assert!(!is_plain || read.text == word.text, "{} for {}", read.text, word.text);
                prop_assert!(read.start_us.abs_diff(word.start_us) <= 7_000_000);
            }
            if format == TranscriptFormat::Srt {
                prop_assert!(file.lines().all(|line| line.chars().count() <= 42));
                let times = file.lines().filter_map(|line| line.split_once(" --> "));
                prop_assert!(times.clone().all(|(start, end)| start < end));
                prop_assert!(times.flat_map(<[_; 2]>::from).is_sorted());
            }
        }
    }
}
