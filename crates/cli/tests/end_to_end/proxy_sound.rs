//! A proxy's sound: in sync, unchanged and labelled as its source's, under each FFmpeg.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use rushes_synth::shared;

use crate::support::labels::*;
use crate::support::*;

/// The source of a picture, and of sound that beeps in the middle of each second.
fn beeping(seconds: f64, layout: &str, rate_hz: u32) -> String {
    format!(
        "-f lavfi -i color=s=64x36:r=25:d={} -f lavfi -i \
         aevalsrc=0.5*between(mod(t\\,1)\\,0.5\\,0.55)*cos(2000*PI*t):s={rate_hz}:d={seconds}:c={layout}",
        seconds.round()
    )
}

/// A different noise in each channel, so that no mix or swap can pass for it.
fn noise(channels: u32, level: f64) -> String {
    let each = Vec::from_iter((1..=channels).map(|it| format!("{level}*sin({it}*n*n)")));
    format!("-f lavfi -i color=s=64x36:d=1 -f lavfi -i aevalsrc={}:s=48000:d=1", each.join("|"))
}

/// A clip's proxy from each FFmpeg.
fn proxies(bench: &Bench, clip: &str) -> Vec<PathBuf> {
    let make = |(at, ffmpeg): (usize, PathBuf)| {
        let line = format!("--library library{at} proxy --json {clip}");
        path_of(&bench.run_with(&ffmpeg, &line).exits(0).json()[0]["proxy"]).to_owned()
    };
    each_ffmpeg().into_iter().enumerate().map(make).collect()
}

/// When each beep starts, counted in samples from the first as an editor would, whatever edit list
/// or timestamps the track has.
fn beeps_s(proxy: &Path, track: usize) -> Vec<f64> {
    let made = ffprobe(proxy);
    assert_eq!(number(&made.streams("audio")[track]["start_time"]), 0.0, "{proxy:?}");
    let bytes = decode(proxy, &format!("-map 0:a:{track} -af pan=mono|c0=c0 -ar 48000 -f s16le"));
    let levels = bytes.as_chunks().0.iter().map(|&sample| i16::from_le_bytes(sample));
    let (mut beeps, mut last) = (Vec::new(), None);
    for (at, _) in levels.enumerate().filter(|(_, level)| level.unsigned_abs() > 5000) {
        if last.replace(at).is_none_or(|last| at - last > 4800) {
            beeps.push(at as f64 / 48_000.0 - number(&made.video()["start_time"]));
        }
    }
    beeps
}

#[track_caller]
fn assert_beeps(proxy: &Path, track: usize, seconds: impl IntoIterator<Item = u32>, slack_s: f64) {
    let expected = Vec::from_iter(seconds.into_iter().map(|second| f64::from(second) + 0.5));
    let found = beeps_s(proxy, track);
    let is_in_sync = found.iter().zip(&expected).all(|(a, b)| (a - b).abs() <= slack_s);
    assert!(found.len() == expected.len() && is_in_sync, "{proxy:?}: {found:?}");
}

#[test]
fn gaps_overlaps_and_late_starts_leave_the_sound_in_sync() {
    let bench = Bench::new();
    let faults = [
        ("long", r"aselect=not(between(t\,0.7\,1.3))", 0),
        // Three single packets are lost.
        ("short", r"aselect=not(eq(mod(n\,47)\,5)*lt(n\,100))", 0),
        ("late", r"aselect=gt(t\,1.2)", 1),
    ];
    let kinds = [("mp4", "aac"), ("mov", "aac"), ("mkv", "pcm_s16le"), ("ts", "mp2")];
    for (fault, filter, first) in faults {
        for (extension, codec) in kinds {
            let name = format!("{fault}.{extension}");
            // MPEG audio's longer packets would otherwise move the edges of the gaps.
            let rate = if codec == "mp2" { "asetnsamples=1152," } else { "" };
            let sound = format!("-af {rate}{filter} -c:a {codec} -pes_payload_size 0");
            bench.film(&name, &format!("{} {sound}", beeping(4.0, "mono", 48_000)));
            proxies(&bench, &name).iter().for_each(|it| assert_beeps(it, 0, first..4, 0.002));
        }
    }
    // Here 60 ms too much was recorded, in packets that crowd together.
    let crowd = r"-bsf:a setts=ts=if(lt(N\,50)\,TS\,max(PREV_OUTPTS+48\,TS-2880))";
    let source = beeping(4.0, "mono", 48_000).replace("mod(t", r"mod(t-0.06*gt(t\,1)");
    bench.film("overlap.mp4", &format!("{source} {crowd}"));
    proxies(&bench, "overlap.mp4").iter().for_each(|it| assert_beeps(it, 0, 0..4, 0.002));
}

#[test]
fn each_track_and_each_chapter_has_its_own_gaps_filled() {
    let bench = Bench::new();
    let gap = r"aselect=not(between(t\,0.7\,1.3))";
    let source = beeping(2.0, "mono", 48_000);
    bench.film("two.mp4", &format!("{source} -map 0 -map 1 -map 1 -filter:a:1 {gap}"));
    for proxy in proxies(&bench, "two.mp4") {
        (0..2).for_each(|track| assert_beeps(&proxy, track, 0..2, 0.002));
    }
    bench.film("card/GX010001.MP4", &format!("{source} -af {gap} -c:a alac"));
    bench.film("card/GX020001.MP4", &format!("{source} -c:a alac"));
    proxies(&bench, "card").iter().for_each(|it| assert_beeps(it, 0, 0..4, 0.002));
}

#[test]
fn a_stream_that_changes_its_channels_and_its_rate_stays_in_sync() {
    let bench = Bench::new();
    // A piece's sound ends early or runs on, so each change also has a gap or an overlap.
    let pieces = [
        ("stereo", 48_000, 44.0),
        ("5.1", 48_000, 1.7),
        ("stereo", 44_100, 2.04),
        ("mono", 32_000, 2.0),
        ("5.1", 48_000, 2.0),
    ];
    for (name, pieces) in [("stereo.ts", &pieces[..]), ("surround.ts", &pieces[1..3])] {
        let (mut stream, mut total_s) = (Vec::new(), 0);
        for &(layout, rate_hz, seconds) in pieces {
            let source = beeping(seconds, layout, rate_hz);
            let options = format!("{source} -c:a ac3 -output_ts_offset {}", 10 + total_s);
            stream.extend(fs::read(bench.film("piece.ts", &options)).unwrap());
            total_s += seconds.round() as u32;
        }
        bench.write(name, &stream);
        for proxy in proxies(&bench, name) {
            assert_beeps(&proxy, 0, 0..total_s, 0.003);
            assert_eq!(packets(&proxy, "pts").len(), 25 * total_s as usize);
        }
    }
}

#[test]
fn unbroken_sound_is_the_same_sample_for_sample_and_float_keeps_its_peaks() {
    let bench = Bench::new();
    for (name, codec, channels, level, expected) in [
        ("16.mov", "pcm_s16be", 2, 0.9, "pcm_s16le"),
        ("24.mov", "pcm_s24le", 4, 0.9, "pcm_s24le"),
        ("32.mov", "pcm_s32le", 1, 0.9, "pcm_s32le"),
        ("float.mov", "pcm_f32le", 2, 4.0, "pcm_f32le"),
        ("float.mkv", "pcm_f32le -ar 96000", 3, 4.0, "pcm_f32le"),
        ("24.mkv", "pcm_s24le -ar 44100", 6, 0.9, "pcm_s24le"),
        ("flac.mkv", "flac", 2, 0.9, "pcm_s24le"),
        ("16.avi", "pcm_s16le -ar 11025", 1, 0.9, "pcm_s16le"),
        ("24.mxf", "pcm_s24le -r 30000/1001", 8, 0.9, "pcm_s24le"),
    ] {
        let source = bench.film(name, &format!("{} -c:a {codec}", noise(channels, level)));
        let sound = |path: &Path| decode(path, "-map 0:a -f f64le");
        for proxy in proxies(&bench, name) {
            assert_eq!(ffprobe(&proxy).streams("audio")[0]["codec_name"], expected);
            assert!(sound(&proxy) == sound(&source), "{proxy:?}");
        }
    }
}

#[test]
fn a_movies_labels_are_kept_and_its_channels_stay_in_their_order() {
    const DISCRETE: u32 = 1 << 16;
    let bench = Bench::new();
    let same = |channels, chan: Vec<u8>| (channels, chan.clone(), chan);
    let iso = |rest: &[u8]| boxed(b"chnl", &[&[0, 0, 0, 0, 1], rest].concat());
    let cases = [
        same(2, Vec::new()),
        same(6, Vec::new()),
        same(2, tagged(147, 2)),
        same(6, tagged(147, 6)),
        same(2, tagged(101, 2)),
        same(6, tagged(121, 6)),
        // 5.1 in the order of film.
        same(6, tagged(123, 6)),
        same(1, labelled(&[4])),
        same(2, labelled(&[2, 1])),
        same(2, labelled(&[0, 0])),
        same(4, labelled(&[1, 2, 0, 0])),
        same(4, labelled(&[3; 4])),
        same(3, labelled(&[DISCRETE, DISCRETE + 1, DISCRETE + 2])),
        (2, iso(&[2, 0, 0, 0, 0, 0, 0, 0, 0]), tagged(101, 2)),
        (6, iso(&[0, 0, 1, 2, 3, 4, 5]), tagged(121, 6)),
        (4, iso(&[0, 0, 1, 8, 9]), boxed(b"chan", &words(&[0, 1 << 16, 0x33, 0]))),
        (2, iso(&[0, 127, 127]), labelled(&[u32::MAX; 2])),
    ];
    for (at, (channels, stated, expected)) in cases.into_iter().enumerate() {
        let name = format!("{at}.mov");
        let options = format!("{} -c:a pcm_s24le", noise(channels, 0.9));
        let source = bench.film(&name, &options);
        let sound = samples(&source);
        relabel(&source, &stated);
        for proxy in proxies(&bench, &name) {
            assert_eq!(chan_of(&proxy), expected, "{proxy:?}");
            assert!(samples(&proxy) == sound, "{proxy:?}");
        }
    }
}

#[test]
fn other_sound_has_the_layout_that_ffprobe_finds_in_its_source() {
    let bench = Bench::new();
    for (name, layout, codec, expected) in [
        ("mono.mp4", "mono", "aac", Some("mono")),
        ("mp3.mp4", "mono", "mp3", Some("mono")),
        ("stereo.mkv", "stereo", "libopus", Some("stereo")),
        ("aac.mov", "5.1", "aac", Some("5.1")),
        ("7.1.mp4", "7.1", "aac", Some("7.1")),
        ("ac3.ts", "5.1(side)", "ac3", Some("5.1(side)")),
        ("dts.mp4", "5.1(side)", "dca -strict -2", Some("5.1(side)")),
        ("quad.mkv", "quad", "flac", Some("quad")),
        ("pair.mxf", "stereo", "pcm_s24le", None),
        ("six.mxf", "5.1", "pcm_s24le", None),
        ("six.mkv", "5.1", "pcm_s16le", None),
    ] {
        bench.film(name, &format!("{} -c:a {codec}", beeping(1.0, layout, 48_000)));
        for (proxy, ffmpeg) in proxies(&bench, name).iter().zip(each_ffmpeg()) {
            let mut ffprobe = Command::new(ffmpeg.with_file_name("ffprobe"));
            ffprobe.args("-v error -select_streams a -show_streams -of json".split(' '));
            let report = Run::of(ffprobe.arg(proxy)).exits(0).json().remove(0);
            assert_eq!(report["streams"][0]["channel_layout"].as_str(), expected, "{proxy:?}");
            assert_eq!(chan_of(proxy).is_empty(), expected.is_none(), "{proxy:?}");
        }
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_proxy_whose_channels_come_out_with_labels_of_their_own_is_not_kept() {
    let bench = Bench::new();
    bench.film("a.mkv", &format!("{} -c:a pcm_s16le", noise(6, 0.9)));
    let relabel = r#"for it; do shift; set -- "$@" "$(printf %s "$it" | sed s/5:6C/5:5.1/)"; done"#;
    let tool = bench.ffmpeg_that(&[(tools::PROXY, relabel)]);
    Run::of(bench.command("proxy a.mkv --out out").env("RUSHES_FFMPEG", tool))
        .exits(1)
        .says("its channel layout is")
        .says("should be [unlabelled]");
    assert_eq!(bench.files_in("out"), [""; 0]);
}

#[test]
fn a_phones_gap_after_its_first_packet_is_filled() {
    let Some(clip) = shared("footage/android_720p_rot180_fireplace.mp4") else { return };
    let sound_s = |path: &Path| samples(path).len() as f64 / 48_000.0;
    for proxy in proxies(&Bench::new(), &format!("--size quarter {}", clip.display())) {
        let filled_s = sound_s(&proxy) - sound_s(&clip);
        assert!((filled_s - 0.155).abs() < 0.022, "{proxy:?}: {filled_s}");
    }
}
