//! Recordings that have a file for each track, as P2's and Avid's do, or for each lens.

#![cfg(target_os = "linux")]

use std::fs;

use serde_json::{Value, json};

use crate::support::app::App;
use crate::support::processes::wait_until;
use crate::support::*;

const ATOM: &str = "-t 0.4 -timecode 10:00:00:00 -f mxf_opatom";
const P2_PICTURE: &str = "card/CONTENTS/VIDEO/0001AB.MXF";
const P2_XML: &str = r#"<?xml version="1.0" encoding="UTF-8" standalone="no" ?>
<P2Main xmlns="urn:schemas-Professional-Plug-in:P2:ClipMetadata:v3.1"><ClipContent>
  <EssenceList><Video><VideoFormat>MXF</VideoFormat></Video><Audio/><Audio/></EssenceList>
  <ClipMetadata>
    <UserClipName>Gulls &amp; boats</UserClipName>
    <Device><Manufacturer>Panasonic</Manufacturer><ModelName>AJ-PX270</ModelName></Device>
    <Shoot><StartDate>2024-03-09T14:02:11+01:00</StartDate></Shoot>
  </ClipMetadata>
</ClipContent></P2Main>"#;

fn picture(bench: &Bench, name: &str) {
    bench.film(name, &format!("-f lavfi -i testsrc2=s=64x36:r=25 -c:v mpeg2video {ATOM}"));
}

/// A track is told from the others by its bits.
fn sound(bench: &Bench, name: &str, bits: u32) {
    bench.film(name, &format!("{TONE} -c:a pcm_s{bits}le {ATOM}"));
}

/// Makes an atom a channel of a recording. FFmpeg gives each file a recording of its own.
fn claim(bench: &Bench, name: &str, recording: u8, channel: u8) {
    // The first package is the material one, and its second track has the essence.
    bench.patch(name, b"\x44\x01\0\x20", 4 + 13, &[recording; 19]);
    bench.patch(name, b"\x48\x01\0\x04\0\0\0\x02\x48\x04\0\x04", 15, &[channel]);
}

fn avid_recording(bench: &Bench, [picture_name, left, right]: [&str; 3], recording: u8) {
    picture(bench, picture_name);
    sound(bench, left, 24);
    sound(bench, right, 16);
    for (name, channel) in [(picture_name, 1), (left, 1), (right, 2)] {
        claim(bench, name, recording, channel);
    }
}

fn p2_card(bench: &Bench) {
    picture(bench, P2_PICTURE);
    p2_sound(bench);
}

fn p2_sound(bench: &Bench) {
    sound(bench, "card/CONTENTS/AUDIO/0001AB00.MXF", 24);
    sound(bench, "card/CONTENTS/AUDIO/0001ab01.mxf", 16);
}

/// Each clip's name, and its tracks' bits.
fn clips(bench: &Bench) -> Vec<String> {
    let describe = |clip: &Value| {
        let tracks = clip["audio_tracks"].as_array().unwrap().iter();
        let bits = String::from_iter(
            tracks.map(|it| format!(" {}", &it["codec"].as_str().unwrap()[5..7])),
        );
        let name = path_of(&clip["path"]).file_name().unwrap().display();
        format!("{name}{bits}{}", if clip["status"] == "online" { "" } else { " !" })
    };
    let mut clips = Vec::from_iter(bench.list("").iter().map(describe));
    clips.sort();
    clips
}

#[track_caller]
fn scan(bench: &Bench, paths: &str, expected: &[&str]) -> Run {
    let run = bench.ok(&format!("scan --no-thumbnails {paths}"));
    assert_eq!(clips(bench), expected, "{}", run.stderr);
    run
}

#[test]
fn a_p2_recording_is_one_clip_with_its_sound_and_what_its_xml_says() {
    let bench = Bench::new();
    p2_card(&bench);
    sound(&bench, "card/CONTENTS/AUDIO/0002CD00.MXF", 16);
    bench.small_clip("card/CONTENTS/PROXY/0001AB.MP4", 1);
    let all = ["0001AB.MXF 24 16", "0002CD00.MXF 16"];
    scan(&bench, "card", &all);
    let id = bench.list("0001AB")[0]["id"].clone();
    scan(&bench, "card/CONTENTS/AUDIO", &all);
    scan(&bench, "card/CONTENTS/AUDIO/0001AB00.MXF", &all);
    scan(&bench, "card", &all).says("0 files");

    bench.write("card/CONTENTS/CLIP/0001AB.XML", P2_XML.as_bytes());
    scan(&bench, "card", &all);
    let expected = json!({
        "audio_channels": 2, "camera": "Panasonic AJ-PX270", "created": "2024-03-09T14:02:11+01:00",
        "details": {"Title": "Gulls & boats"}, "timecode": "10:00:00:00", "warnings": [],
    });
    assert_has(&bench.list("0001AB")[0], expected.clone());
    assert_has(&bench.ok(&format!("probe --json {P2_PICTURE}")).json()[0], expected);

    bench.rename("card/CONTENTS/AUDIO/0001ab01.mxf", "aside.mxf");
    scan(&bench, "card", &["0001AB.MXF 24", all[1]]).says("1 of its 2 sound channels are missing");
    let whole = fs::read(bench.path("aside.mxf")).unwrap();
    bench.write("card/CONTENTS/AUDIO/0001ab01.mxf", &whole[..whole.len() / 2]);
    scan(&bench, "card", &["0001AB.MXF 24 !", all[1]]).says("0001ab01.mxf, the file is cut short");
    bench.write("card/CONTENTS/AUDIO/0001ab01.mxf", &whole);
    scan(&bench, "card/CONTENTS/AUDIO", &all);
    assert_eq!(bench.list("0001AB")[0]["id"], id);
}

#[test]
fn its_proxy_has_each_atom_as_a_track() {
    let bench = Bench::new();
    picture(&bench, P2_PICTURE);
    bench.ok("proxy card");
    p2_sound(&bench);
    for ffmpeg in &each_ffmpeg() {
        let made = bench.run_with(ffmpeg, "proxy card --json").exits(0).json();
        let proxy = path_of(&made[0]["proxy"]);
        assert_eq!(ffprobe(proxy).channels(), [1, 1]);
        bench.ok("proxy card").says("1 there already");
        for (track, name) in ["0001AB00.MXF", "0001ab01.mxf"].iter().enumerate() {
            let atom = bench.path(format!("card/CONTENTS/AUDIO/{name}"));
            assert!(
                decode(proxy, &format!("-map 0:a:{track} -f s32le")) == decode(&atom, "-f s32le")
            );
        }
        fs::remove_file(proxy).unwrap();
    }
}

#[test]
fn folders_that_are_only_named_as_p2s_are_not_joined() {
    let bench = Bench::new();
    picture(&bench, "job/Video/a.mxf");
    sound(&bench, "job/Audio/a01.mxf", 16);
    scan(&bench, "job", &["a.mxf", "a01.mxf 16"]);
}

#[test]
fn avid_atoms_are_joined_by_their_headers_and_followed_as_they_come_and_go() {
    let bench = Bench::new();
    avid_recording(&bench, ["1/m.mxf", "1/z.mxf", "1/a.mxf"], 1);
    avid_recording(&bench, ["1/n.mxf", "1/b.mxf", "late.mxf"], 2);
    sound(&bench, "1/wild.mxf", 16);
    let all = ["m.mxf 24 16", "n.mxf 24", "wild.mxf 16"];
    scan(&bench, "1", &all);
    scan(&bench, "1", &all).says("0 files");
    scan(&bench, "1/a.mxf", &all).says("0 files");
    assert_has(&bench.ok("probe --json 1/m.mxf").json()[0], json!({"audio_channels": 2}));
    let ids = || Vec::from_iter(["m.mxf", "n.mxf"].map(|it| bench.list(it)[0]["id"].clone()));
    let first_ids = ids();

    bench.rename("late.mxf", "1/c.mxf");
    bench.rename("1/z.mxf", "z.mxf");
    scan(&bench, "1", &["m.mxf 16", "n.mxf 24 16", "wild.mxf 16"]);
    bench.rename("1/a.mxf", "a.mxf");
    scan(&bench, "1", &["m.mxf", "n.mxf 24 16", "wild.mxf 16"]);
    bench.rename("z.mxf", "1/z.mxf");
    scan(&bench, "1", &["m.mxf 24", "n.mxf 24 16", "wild.mxf 16"]);
    assert_eq!(ids(), first_ids);

    fs::remove_file(bench.path("1/m.mxf")).unwrap();
    scan(&bench, "1", &["m.mxf 24 !", "n.mxf 24 16", "wild.mxf 16", "z.mxf 24"]);
}

#[test]
fn atoms_with_no_id_of_their_own_are_not_joined() {
    let bench = Bench::new();
    bench.film("1/a.mxf", &format!("{PICTURE} -c:v mpeg2video -fflags +bitexact {ATOM}"));
    bench.film("1/b.mxf", &format!("{TONE} -fflags +bitexact {ATOM}"));
    scan(&bench, "1", &["a.mxf", "b.mxf 16"]);
}

#[test]
fn what_was_logged_on_a_sound_atom_goes_to_its_recording() {
    for (picture_name, sound_name) in
        [(P2_PICTURE, "card/CONTENTS/AUDIO/0001AB00.MXF"), ("card/v.mxf", "card/a.mxf")]
    {
        // Each is a clip by itself, as earlier releases listed them, until its name or id is set.
        let bench = Bench::new();
        picture(&bench, picture_name);
        sound(&bench, "card/x.mxf", 24);
        claim(&bench, picture_name, 1, 1);
        claim(&bench, "card/x.mxf", 1, 1);
        bench.rename("card/x.mxf", "card/apart/a.mxf");
        bench.ok("scan card");
        bench.ok(&format!("tag {picture_name} --keyword sea"));
        bench.ok("tag card/apart/a.mxf --rating 4 --keyword wind --note rumble --collection Keep");
        let id = bench.list("sea")[0]["id"].clone();
        bench.rename("card/apart/a.mxf", sound_name);
        bench.catalog().execute("UPDATE locations SET reader = 1", ()).unwrap();
        let moved =
            "UPDATE locations SET path = CAST(? AS BLOB) WHERE path = CAST('apart/a.mxf' AS BLOB)";
        assert_eq!(bench.catalog().execute(moved, [&sound_name["card/".len()..]]), Ok(1));

        bench.ok("scan card");
        let [clip] = &bench.list("")[..] else { panic!("{:?}", clips(&bench)) };
        let log = json!({"keywords": ["sea", "wind"], "rating": 4, "note": "rumble", "collections": ["Keep"]});
        assert_has(clip, log);
        assert_has(clip, json!({"id": id, "audio_channels": 1}));
    }
}

#[test]
fn a_copy_of_the_picture_alone_does_not_silence_its_recording() {
    let bench = Bench::new();
    p2_card(&bench);
    scan(&bench, "card", &["0001AB.MXF 24 16"]);
    bench.copy(P2_PICTURE, "desk/0001AB.MXF", true);
    scan(&bench, "desk", &["0001AB.MXF 24 16"]);
    fs::remove_dir_all(bench.path("card/CONTENTS/AUDIO")).unwrap();
    scan(&bench, "card", &["0001AB.MXF"]);
}

#[test]
fn a_copy_of_the_picture_alone_gets_a_proxy_once_the_card_is_gone() {
    for is_removed in [false, true] {
        let bench = Bench::new();
        p2_card(&bench);
        bench.copy(P2_PICTURE, "desk/0001AB.MXF", true);
        scan(&bench, "card desk", &["0001AB.MXF 24 16"]);
        if is_removed {
            bench.ok("remove card --yes");
        } else {
            fs::remove_dir_all(bench.path("card/CONTENTS")).unwrap();
            bench.ok("scan card");
        }
        bench.ok("proxy desk").says("1 proxy made");
        assert_eq!(clips(&bench), ["0001AB.MXF"]);
    }
}

#[test]
fn sound_that_was_a_source_by_itself_joins_its_picture_when_the_card_is_added() {
    let bench = Bench::new();
    p2_card(&bench);
    bench.ok("scan card/CONTENTS/AUDIO card/CONTENTS/VIDEO");
    bench.ok("tag card/CONTENTS/AUDIO --keyword wind");
    scan(&bench, "card", &["0001AB.MXF 24 16"]);
    assert_has(&bench.list("")[0], json!({"keywords": ["wind"]}));
}

#[test]
fn a_sound_atom_that_is_named_stands_for_its_recording() {
    let bench = Bench::new();
    avid_recording(&bench, ["1/m.mxf", "1/z.mxf", "1/a.mxf"], 1);
    bench.ok("tag 1/a.mxf --rating 3");
    assert_eq!(bench.found("rating:3"), ["1/m.mxf"]);
}

#[test]
fn a_watch_notices_sound_that_arrives() {
    let bench = Bench::new();
    p2_card(&bench);
    avid_recording(&bench, ["card/1/v.mxf", "card/1/a.mxf", "b.mxf"], 1);
    bench.rename("card/CONTENTS/AUDIO/0001ab01.mxf", "c.mxf");
    scan(&bench, "card", &["0001AB.MXF 24", "v.mxf 24"]);
    bench.small_clip("card/first.mp4", 1);
    let app = App::start(&mut bench.command("serve --rescan-every 3600"));
    // Once that is listed, the watch has made its one scan of everything.
    app.wait_for("clips", json!({"total": 3}));
    app.wait_until_idle();
    bench.rename("b.mxf", "card/1/b.mxf");
    bench.rename("c.mxf", "card/CONTENTS/AUDIO/0001AB01.MXF");
    wait_until("both have their sound", || {
        clips(&bench) == ["0001AB.MXF 24 16", "first.mp4", "v.mxf 24 16"]
    });
    app.stop();
}

#[test]
fn a_rescan_opens_no_file_in_a_folder_of_ordinary_mxf() {
    let bench = Bench::new();
    for name in ["root/a.mxf", "root/b.mxf"] {
        bench.film(name, &format!("{PICTURE} -t 0.2"));
    }
    scan(&bench, "root", &["a.mxf", "b.mxf"]);
    bench.film("root/new.mxf", &format!("{PICTURE} -t 0.2"));
    // Any read of the known file would now panic.
    let mut rescan = bench.faulty("scan root --no-thumbnails");
    let run = Run::of(rescan.env("OVERREAD_UNDER", bench.path("root/a.mxf"))).exits(0);
    assert!(!run.stderr.contains("panicked"), "{}", run.stderr);
    assert_eq!(clips(&bench), ["a.mxf", "b.mxf", "new.mxf"]);
}

#[test]
fn a_panic_over_one_atom_costs_only_that_file() {
    let bench = Bench::new();
    avid_recording(&bench, ["1/v.mxf", "1/a.mxf", "1/b.mxf"], 1);
    let mut first = bench.faulty("scan 1 --no-thumbnails");
    Run::of(first.env("OVERREAD_UNDER", bench.path("1/b.mxf"))).exits(1).says("panicked");
    assert_eq!(clips(&bench), ["b.mxf !", "v.mxf 24"]);
    scan(&bench, "1", &["v.mxf 24 16"]);
}

#[test]
fn an_insta360_recording_is_one_clip() {
    let bench = Bench::new();
    for (number, name) in
        (1..).zip(["VID_{}_00_001", "VID_{}_10_001", "LRV_{}_11_001", "VID_{}_00_002"])
    {
        bench.small_clip(format!("card/{}.insv", name.replace("{}", "20240309_101500")), number);
    }
    scan(&bench, "card", &["VID_20240309_101500_00_001.insv", "VID_20240309_101500_00_002.insv"]);
    assert_eq!(bench.list("00_001")[0]["companions"].as_array().unwrap().len(), 2);
}
