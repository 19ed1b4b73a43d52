//! Subtitles beside a clip and in it, which a scan reads with no model.

use std::fs;
use std::time::{Duration, SystemTime};

use serde_json::json;

use super::colours;
use crate::support::*;

const READINGS: &str = "F/2.8, SS 320, ISO 100, EV 0, GPS (8.1, 47.2, 19), D 24.26m, H 6.00m";

/// SRT with one cue, which lasts a second.
fn srt(start: &str, text: &str) -> Vec<u8> {
    let (clock, seconds) = start.rsplit_once(':').unwrap();
    let end = seconds.parse::<u32>().unwrap() + 1;
    format!("1\r\n{start},000 --> {clock}:{end:02},000\r\n{text}\r\n\r\n").into()
}

impl Bench {
    /// Each word, with its frames.
    fn said_in(&self, name: &str) -> String {
        let words = self.words_of(name).into_iter();
        Vec::from_iter(words.map(|it| format!("{}@{}-{}", it.text, it.frame, it.last_frame)))
            .join(" ")
    }

    fn write_at(&self, relative: &str, bytes: &[u8], second: u64) {
        let file = fs::File::options().write(true).open(self.write(relative, bytes)).unwrap();
        file.set_modified(SystemTime::UNIX_EPOCH + Duration::from_secs(second)).unwrap();
    }
}

#[test]
fn a_rescan_follows_the_files_beside_a_clip() {
    let bench = Bench::new();
    bench.film("card/Clip.MP4", &format!("{} -timecode 10:00:00:00", colours(10, 4)));
    let scan = |line: &str| {
        bench.ok(&format!("scan --no-thumbnails {line}"));
        bench.said_in(".MP4")
    };
    assert_eq!(scan("card"), "");
    bench.write_at("card/CLIP.fr.VTT", b"WEBVTT\n\n00:01.000 --> 00:02.000\n<i>\xE9t\xE9</i>\n", 1);
    assert_eq!(scan("card"), "été@10-19");
    bench.write_at("card/clip.srt", &srt("10:00:02", "summer"), 1);
    assert_eq!(scan("card/Clip.MP4"), "summer@20-29");
    bench.write_at("card/clip.srt", &srt("10:00:03", "winter"), 2);
    // The clip itself has not changed, and is not refused as if it had.
    bench.ok("proxy");
    assert_eq!(scan(""), "winter@30-39");

    // A copy that lacks them, or has an earlier edit, takes nothing away while the card is shelved.
    bench.copy("card/Clip.MP4", "backup/Clip.MP4", true);
    bench.rename("card", "away");
    assert_eq!(scan("backup"), "winter@30-39");
    bench.write_at("backup/clip.srt", &srt("00:00:00", "spring"), 1);
    assert_eq!(scan("backup"), "winter@30-39");
    bench.rename("away", "card");
    fs::remove_file(bench.path("card/clip.srt")).unwrap();
    assert_eq!(scan(""), "spring@0-9");
    fs::remove_file(bench.path("backup/clip.srt")).unwrap();
    assert_eq!(scan(""), "été@10-19");
    fs::remove_file(bench.path("card/CLIP.fr.VTT")).unwrap();
    assert_eq!(scan(""), "");
}

#[test]
fn tracks_are_read_once_and_readings_and_chapter_names_are_not_words() {
    let bench = Bench::new();
    bench.write("words.srt", &srt("00:00:02", "<i>hello</i>"));
    bench.write("readings.srt", &srt("00:00:00", READINGS));
    bench.write(
        "chapters.txt",
        b";FFMETADATA1\n[CHAPTER]\nTIMEBASE=1/1\nSTART=0\nEND=2\ntitle=Slate\n",
    );
    let picture = colours(10, 4);
    let tracks = [
        ("text.mp4", "mov_text"),
        ("text.mov", "mov_text"),
        ("ass.mkv", "ass"),
        ("vtt.webm", "webvtt"),
    ];
    for (name, codec) in tracks {
        bench.film(&format!("root/{name}"), &format!("{picture} -i words.srt -c:s {codec}"));
    }
    let fragments = "-i words.srt -c:s mov_text -movflags frag_keyframe+empty_moov -bf 0";
    bench.film("root/fragments.mp4", &format!("{picture} {fragments}"));
    // Its second track has the words, and its picture starts a second late.
    let late = "-i readings.srt -i words.srt -map 0 -map 1 -map 2 -c:s srt -fps_mode passthrough";
    bench.film("root/late.mkv", &format!("-itsoffset 1 {picture} {late}"));
    bench.film("root/chapters.mp4", &format!("{picture} -i chapters.txt"));
    let drone = "-i readings.srt -c:s mov_text";
    bench.film("root/DJI_0001.MP4", &format!("{picture} {drone}"));
    bench.write("root/DJI_0001.SRT", &srt("00:00:00", READINGS).repeat(500));
    for (name, text) in [("GX010007", "first"), ("GX020007", "second")] {
        bench.film(&format!("root/{name}.MP4"), &format!("{picture} -metadata title={name}"));
        bench.write(format!("root/{name}.srt"), &srt("00:00:01", text));
    }
    bench.film("root/uneven.mp4", &format!("{picture} -vf setpts=PTS+10*gte(N\\,5) -fps_mode vfr"));
    bench.write("root/uneven.mp4.srt", &srt("00:00:02", "hello"));
    bench.small_clip("root/notes.mp4", 1);
    bench.write("root/notes.srt", b"Remember the slate");

    let ffmpeg = bench.noting_ffmpeg(&[]);
    let scan = || {
        Run::of(bench.command("scan root --no-thumbnails").env("RUSHES_FFMPEG", &ffmpeg)).exits(0)
    };
    scan().says("notes.srt: its subtitles were passed over");
    tracks.iter().for_each(|(name, _)| assert_eq!(bench.said_in(name), "hello@20-29", "{name}"));
    let others = ["late.mkv", "uneven.mp4", "GX010007.MP4", "chapters.mp4", "DJI_0001.MP4"];
    assert_eq!(
        json!(others.map(|name| bench.said_in(name))),
        json!(["hello@10-19", "hello@10-19", "first@10-19 second@50-59", "", ""])
    );
    assert!(!scan().stderr.contains("warning"));
    assert_eq!(bench.words_of("fragments.mp4")[0].text, "hello");
    // A movie's tables need no FFmpeg, which would make a scan ten times as slow.
    assert_eq!(bench.calls_with(""), 4);

    if let [_, ffmpeg9] = &each_ffmpeg()[..] {
        fs::remove_dir_all(bench.path("library")).unwrap();
        bench.run_with(ffmpeg9, "scan root/late.mkv root/text.mov --no-thumbnails").exits(0);
        assert_eq!(
            ["late.mkv", "text.mov"].map(|it| bench.said_in(it)),
            ["hello@10-19", "hello@20-29"]
        );
    }
}

/// FFmpeg's own reading of each movie's track, put beside a copy without one, is the oracle.
#[test]
fn a_movies_track_has_the_words_and_times_that_ffmpeg_reads_from_it() {
    let bench = Bench::new();
    let cues =
        [(0, "one"), (2, "<b>two</b> lines\r\nhere"), (3, "24"), (6, "naïve 東京"), (8, "last")];
    bench.write(
        "words.srt",
        &cues.map(|(at_s, text)| srt(&format!("00:00:0{at_s}"), text)).concat(),
    );
    bench.film("plain.mp4", &format!("{} -i words.srt -c:s mov_text", colours(10, 10)));
    let cuts = [
        ("whole.mov", "-i plain.mp4"),
        ("trimmed.mp4", "-ss 2 -i plain.mp4"),
        ("late.mp4", "-itsoffset 1.5 -i plain.mp4"),
    ];
    for (name, input) in cuts {
        bench.film(&format!("root/in_{name}"), &format!("{input} -map 0 -c copy"));
        bench.film(&format!("root/beside_{name}"), &format!("{input} -map 0:v -c copy"));
        bench.film(&format!("root/beside_{name}.srt"), &format!("-i root/in_{name} -map 0:s"));
    }
    bench.ok("scan root --no-thumbnails");
    for (name, _) in cuts {
        let [ours, theirs] = ["in", "beside"].map(|it| bench.said_in(&format!("{it}_{name}")));
        assert!(ours == theirs && ours.contains("24@"), "{name}: {ours}, and not {theirs}");
    }
}
