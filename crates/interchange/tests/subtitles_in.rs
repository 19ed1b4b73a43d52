//! Subtitles as people and machines save them.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rushes_interchange::{
    MAX_SUBTITLE_BYTES, SubtitleClock, SubtitleWord, is_telemetry, read_subtitles,
};
use rushes_media::{Rate, Timecode};

fn clock(seconds: i64, timecode: &str) -> SubtitleClock {
    let mut clock = SubtitleClock::default();
    clock.duration_us = Some(seconds * 1_000_000);
    clock.timecode = Rate::new(30_000, 1001).and_then(|rate| Timecode::parse(timecode, rate));
    clock
}

/// Each word, with its start in milliseconds.
fn timed(text: &str, clock: SubtitleClock) -> String {
    let show = |word: SubtitleWord| format!("{}@{}", word.text, word.start_us / 1000);
    match read_subtitles(text.as_bytes(), clock) {
        Ok(words) => Vec::from_iter(words.into_iter().map(show)).join(" "),
        Err(refusal) => refusal.to_string(),
    }
}

fn plain(text: &str) -> String {
    let words = read_subtitles(text.as_bytes(), SubtitleClock::default()).unwrap_or_default();
    Vec::from_iter(words.into_iter().map(|word| word.text)).join(" ")
}

/// SRT with a cue each second.
fn srt(cues: &[&str]) -> String {
    let cue =
        |(at, text)| format!("{at}\n00:00:{at:02},000 --> 00:00:{:02},000\n{text}\n\n", at + 1);
    cues.iter().enumerate().map(cue).collect()
}

#[test]
fn markup_goes_and_what_only_looks_like_it_stays() {
    for (cue, words) in [
        ("<i>un</i>seen <font color=\"#fff\">it</font>{\\an8}", "unseen it"),
        ("- Who?\n-Me. ♪ la ♪\n>> -5 degrees\n>>6", "Who? Me. la -5 degrees 6"),
        ("<v Roger Bingham><c.loud>R&amp;D</c>&nbsp;&#39;s &lt;i&gt;", "R&D 's <i>"),
        ("a < b, I <3 you & {them} AT&T; x", "a < b, I <3 you & {them} AT&T; x"),
        ("<ruby>東京<rt>とうきょう</rt></ruby>です\\None<BR/>two", "東京です one two"),
        ("cafe\u{301}", "café"),
        ("\u{202B}שלום\u{202C}\n\n42", "שלום 42"),
    ] {
        assert_eq!(plain(&srt(&[cue])), words);
    }
    assert_eq!(plain(&srt(&["1984", "No.", "No.", "7"])), "1984 No. No. 7");
    assert_eq!(plain(&srt(&["No.", "No. Never.", "Why?"])), "No. No. Never. Why?");
}

#[test]
fn notes_styles_and_names_in_webvtt_are_not_words() {
    let text = "WEBVTT - a film\n\nSTYLE\n::cue { color: red }\n\nintro\n01.000 --> 02.000\n\n\
                first\n00:01.000 --> 00:02.000 line:0 align:start\nHello\n\nNOTE not this\n\n\
                second\n00:03.000 --> 00:04.000\n\nNOTE nor this\n";
    assert_eq!(timed(text, SubtitleClock::default()), "Hello@1000");
    assert_eq!(timed("WEBVTT\n", SubtitleClock::default()), "");
}

#[test]
fn rolling_captions_give_each_word_once_at_its_own_time() {
    let text = "WEBVTT\nKind: captions\n\n\
        00:00:00.500 --> 00:00:02.000 align:start\n \nso<00:00:00.900><c> we</c><00:00:01.500><c> left</c>\n\n\
        00:00:02.000 --> 00:00:02.010\nso we left\n \n\n\
        00:00:02.010 --> 00:00:04.000\nso we left\nat<00:00:03.000><c> dawn</c>\n\n\
        00:00:04.000 --> 00:00:04.010\nat dawn\n \n";
    assert_eq!(timed(text, clock(5, "")), "so@500 we@900 left@1500 at@2010 dawn@3000");
    assert_eq!(
        plain(&srt(&["one", "one two", "one two\nthree", "three\nfour"])),
        "one two three four"
    );
}

#[test]
fn cues_that_overlap_keep_their_phrases_whole() {
    let text = "00:00:02,000 --> 00:00:03,000\nee ff\n\n00:00:00,000 --> 00:00:09,000\naa bb\n\n\
                00:00:00,000 --> 00:00:01,000\ncc dd\n";
    assert_eq!(timed(text, clock(9, "")), "aa@0 bb@500 cc@1000 dd@1500 ee@2000 ff@2500");
    let text = "00:00:00,000 --> 00:00:04,000\naa bb\n\n00:00:00,040 --> 00:00:01,040\ncc dd\n";
    assert_eq!(timed(text, clock(9, "")), "aa@0 bb@2000 cc@40 dd@540");
}

#[test]
fn times_count_from_a_timecode_only_if_they_do_not_fit_as_they_are() {
    let cues =
        |first: &str, second: &str| format!("{first} --> {first}\na\n\n{second} --> {second}\nb\n");
    for (first, second, clock, expected) in [
        ("16:56:07,500", "16:56:09,000", clock(10, "16:56:07;15"), "a@0 b@1500"),
        ("01:00:01,000", "01:00:02,000", clock(10, "16:56:07:00"), "a@1000 b@2000"),
        ("01:00:01,000", "02:30:00,000", clock(7200, "01:00:00:00"), "a@1000 b@5400000"),
        ("01:00:01,000", "01:30:00,000", clock(7200, "01:00:00:00"), "a@3601000 b@5400000"),
        ("01:00:01,000", "01:00:35,000", clock(20, "01:00:30:00"), "b@5000"),
        ("00:00:06,000", "00:05:02,000", clock(10, "00:05:00:00"), "a@6000"),
        ("00:00:06,000", "00:00:20,000", clock(10, ""), "a@6000"),
        ("00:30:00,000", "00:31:00,000", clock(10, ""), "its times lie outside the clip"),
    ] {
        let found = timed(&cues(first, second), clock);
        assert_eq!(found.split('.').next(), Some(expected));
    }
    let mut track = clock(10, "");
    track.start_us = 1_500_000;
    assert_eq!(timed(&srt(&["gone", "a", "b"]), track), "a@0 b@500");
}

#[test]
fn a_machine_s_readings_are_not_speech() {
    for reading in [
        "<font size=\"28\">FrameCnt: 1, DiffTime: 33ms\n2024-03-09 14:02:11.250\n[iso: 100] \
         [shutter: 1/500.0] [fnum: 2.8] [ev: 0] [color_md: default] [latitude: 47.2] </font>",
        "F/2.8, SS 320, ISO 100, EV 0, GPS (8.1, 47.2, 19), D 24.26m, H 6.00m, H.S 2.10m/s",
        "HOME(149.0251,-20.2532) 2017.08.05 14:11:51\nGPS(149.0251,-20.2533,16) BAROMETER:1.9",
        "signal:4 ch:1 flightTime:0 uavBat:16.2V glsBat:15.1V delay:27ms bitrate:25.4Mbps",
    ] {
        assert!(is_telemetry(srt(&[reading]).as_bytes()), "{reading}");
        assert_eq!(plain(&srt(&[reading; 3])), "");
    }
    assert!(is_telemetry(
        srt(&["9/3/24 14:02:11", "9/3/24 14:02:12", "9/3/24 14:02:13"]).as_bytes()
    ));
    for speech in [
        &["Call 555 123 4567 by 9 March"][..],
        &["Set the ISO to 800, the shutter to 1/50 and the lens to 35, then look at what it gives"],
        &["Scene 1, take 1", "Scene 1, take 2", "Scene 1, take 3"],
    ] {
        assert!(!is_telemetry(srt(speech).as_bytes()), "{speech:?}");
    }
}

#[test]
fn what_is_not_subtitles_is_refused_with_a_remedy() {
    assert!(timed("Just a script.\n", clock(1, "")).contains("Save it again"));
    assert!(timed(&" ".repeat(MAX_SUBTITLE_BYTES + 1), clock(1, "")).contains("over 16 MiB"));
}

#[derive(Clone, Copy, Debug)]
struct Habits {
    is_vtt: bool,
    has_numbers: bool,
    has_tags: bool,
    /// Whether a blank line parts the cues of SRT.
    has_gaps: bool,
    ending: &'static str,
    encoding: &'static str,
}

fn habits() -> impl Strategy<Value = Habits> {
    let ending = prop::sample::select(&["\n", "\r\n", "\r", " \n", "\r\r\n"][..]);
    let encoding = prop::sample::select(&["utf-8", "marked", "utf-16le", "utf-16be", "1252"][..]);
    (any::<[bool; 4]>(), ending, encoding).prop_map(
        |([is_vtt, has_numbers, has_tags, has_gaps], ending, encoding)| Habits {
            is_vtt,
            has_numbers,
            has_tags,
            has_gaps,
            ending,
            encoding,
        },
    )
}

fn saved(cues: &[(i64, i64, Vec<String>)], habits: Habits) -> Vec<u8> {
    let point = if habits.is_vtt { '.' } else { ',' };
    let time = |ms: i64| {
        format!(
            "{:02}:{:02}:{:02}{point}{:03}",
            ms / 3_600_000,
            ms / 60_000 % 60,
            ms / 1000 % 60,
            ms % 1000
        )
    };
    let mut text = String::from(if habits.is_vtt { "WEBVTT\n\n" } else { "" });
    for (number, (start_ms, end_ms, words)) in (1..).zip(cues) {
        text.extend(habits.has_numbers.then(|| format!("{number}\n")));
        let lines = Vec::from_iter(words.chunks(3).map(|line| line.join(" "))).join("\n");
        let (settings, lines) = match habits.has_tags {
            true => (" align:start X1:4", format!("{{\\an8}}<i>{lines}</i>")),
            false => ("", lines),
        };
        text += &format!("{} --> {}{settings}\n{lines}\n", time(*start_ms), time(*end_ms));
        text.extend((habits.has_gaps || habits.is_vtt).then_some('\n'));
    }
    let text = text.replace('\n', habits.ending);
    let units = || [0xFEFF].into_iter().chain(text.encode_utf16());
    match habits.encoding {
        "marked" => format!("\u{FEFF}{text}").into(),
        "utf-16le" => units().flat_map(u16::to_le_bytes).collect(),
        "utf-16be" => units().flat_map(u16::to_be_bytes).collect(),
        "1252" => text.chars().map(|letter| letter as u8).collect(),
        _ => text.into(),
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn however_it_was_saved_each_word_lies_in_its_cue(
        cues in prop::collection::vec(
            (300..4_000_000i64, 1..9000i64, prop::collection::vec("[A-Za-zéñü]{1,9}[,.?]?", 1..8)),
            1..8,
        ),
        habits in habits(),
    ) {
        let mut end_ms = 0;
        let cues = Vec::from_iter(cues.into_iter().map(|(gap_ms, length_ms, words)| {
            end_ms += gap_ms + length_ms;
            (end_ms - length_ms, end_ms, words)
        }));
        let mut found = read_subtitles(&saved(&cues, habits), SubtitleClock::default())?.into_iter();
        for (start_ms, end_ms, words) in &cues {
            let own = Vec::from_iter(found.by_ref().take(words.len()));
            prop_assert_eq!(&Vec::from_iter(own.iter().map(|it| it.text.clone())), words);
            prop_assert_eq!((own[0].start_us, own[own.len() - 1].end_us), (start_ms * 1000, end_ms * 1000));
        }
        prop_assert_eq!(found.next(), None);
    }

    #[test]
    fn any_text_gives_words_inside_the_clip(
        text in "(WEBVTT\n)?([0-9]:0[0-2],[0-9] --> [0-9]:0[0-2].[0-9]\n|<[0-9]:0[0-9].5>|[<>{}&;\\\\/é\n ]|rt|a b){0,60}",
        (start_s, seconds) in (-9..200i64, 1..600i64),
    ) {
        let mut clock = clock(seconds, "00:02:00:00");
        clock.start_us = start_s * 1_000_000;
        let words = read_subtitles(text.as_bytes(), clock).unwrap_or_default();
        prop_assert!(words.iter().all(|it| [0, it.start_us, it.end_us, seconds * 1_000_000].is_sorted()));
        prop_assert!(words.iter().all(|it| it.text.split_whitespace().eq([&*it.text])));
    }
}
