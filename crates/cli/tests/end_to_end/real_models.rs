//! The published models, on photographs and recordings. `scripts/test-models` installs and runs them.

use std::path::PathBuf;

use rushes_synth::shared;

use crate::support::*;

/// With the samples in `samples`, and the installed models.
fn bench() -> Option<Bench> {
    let (samples, bench) = (shared("samples/content")?, Bench::new());
    let models = PathBuf::from(std::env::var_os("RUSHES_MODELS").expect("RUSHES_MODELS is set"));
    std::os::unix::fs::symlink(models, bench.path("models")).unwrap();
    std::os::unix::fs::symlink(samples, bench.path("samples")).unwrap();
    Some(bench)
}

fn find(bench: &Bench, text: &str) -> Vec<(String, u64)> {
    let found = Run::of(bench.command("find --json").arg(text)).exits(0).json();
    found.iter().map(|it| (bench.relative(&it["path"]), it["frame"].as_u64().unwrap())).collect()
}

#[test]
#[ignore = "needs the published models"]
fn a_description_finds_its_shot_and_what_is_absent_finds_nothing() {
    let Some(bench) = bench() else { return };
    let shots = [
        ("1028637", "Cocktails"),
        ("106399", "a suburban house at dusk"),
        ("1089930", "deux bières"),
        ("1287145", "snowy mountains"),
    ];
    for (number, (photo, _)) in shots.iter().enumerate() {
        bench.film(
            &format!("{number}.png"),
            &format!("-i samples/photos/{photo}.jpg -s 480x320 -pix_fmt rgb24"),
        );
    }
    bench.film("root/shots.mp4", "-framerate 1/3 -i %d.png -vf fps=25 -pix_fmt yuv420p");
    bench.ok("analyse root");
    for (number, (_, description)) in (0..).zip(shots) {
        assert_eq!(
            Vec::from_iter(find(&bench, description).iter().map(|(_, frame)| frame / 75)),
            [number],
            "{description}"
        );
    }
    for absent in ["dog", "a man riding a bicycle"] {
        assert_eq!(find(&bench, absent), [], "{absent}");
    }
}

#[test]
#[ignore = "needs the published models"]
fn speech_is_heard_on_any_channel_and_nothing_else_is_taken_for_it() {
    let Some(bench) = bench() else { return };
    let film = |name: &str, sound: &str| {
        bench.film(
            &format!("root/{name}.mov"),
            &format!("-f lavfi -i color=s=32x18:r=25 {sound} -shortest -c:a pcm_s16le"),
        );
    };
    // The first channel is silent, the second has music, and the quiet third starts 2 s in.
    film(
        "english",
        "-t 8 -i samples/no-speech/jazz.ogg -i samples/speech/367-130732-0001.flac -map 0 -filter_complex \
         [1]pan=stereo|c1=c0;[2]adelay=2000,volume=0.05",
    );
    // Far below a cough and its own rumble.
    film("cold", "-t 9 -i samples/speech/cold_corpus.wav");
    film("swedish", "-i samples/speech/se10x016-08071999-1334_u0016004.wav");
    film("japanese", "-i samples/speech/common_voice_ja_24511055.mp3");
    film(
        "interpreted",
        "-i samples/speech/common_voice_ja_24511055.mp3 -i samples/speech/1688-142285-0003.flac \
         -map 0 -filter_complex [1]silenceremove=1:0:-35dB[a];[2][a]concat=v=0:a=1",
    );
    film("jazz", "-t 30 -i samples/no-speech/jazz.ogg");
    film("whale", "-t 15 -i samples/no-speech/whale.ogg");
    bench.ok("analyse --only speech root").says("Japanese");

    let text =
        |name| String::from_utf8(bench.ok(&format!("transcript root/{name}.mov")).stdout).unwrap();
    let english = text("english").to_lowercase().replace(['?', '.', ','], "");
    assert_eq!(english, "when is a lobster not a lobster when it is a crayfish\n");
    assert!(text("swedish").contains("gammal och skröplig"));
    assert!(text("interpreted").ends_with("better than anything else he said.\n"));
    assert_eq!(["japanese", "jazz", "whale"].map(text), ["", "", ""]);
    // Its published alignment has "so" at 1.7 s.
    let found = find(&bench, "so this is the");
    assert!(matches!(&found[..], [(path, 38..=47)] if path == "root/cold.mov"), "{found:?}");
}
