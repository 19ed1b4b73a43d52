//! Whatever the channels and their levels, each voice gets words once, and nothing else gets any.

#![cfg(test)]

use std::ops::Range;

use proptest::prelude::*;
use proptest::test_runner::{RngSeed, TestRunner};
use rushes_analysis::models::ModelKind;
use rushes_analysis::speech::{SAMPLE_RATE_HZ, Transcriber, WINDOW_S};
use rushes_analysis::tensors::Tensors;

const CHANNELS: usize = 3;
/// The tiny model's words run into the margins around a voice.
const SLACK_S: f64 = 0.75;
const WORD_S: f64 = 0.32;

/// A pause, a length, and the gain on each channel, of which one at least is not 0.
fn turn() -> impl Strategy<Value = (f64, f64, [f32; CHANNELS])> {
    let gain = prop::sample::select(&[0.0, 0.0, 1.0, -1.0, 0.3, 0.02][..]);
    let gains = prop::array::uniform3(gain).prop_filter("unheard", |it| *it != [0.0; CHANNELS]);
    (2.2..5.0, 0.8..7.0, gains)
}

fn sample_at(time_s: f64) -> usize {
    (time_s * SAMPLE_RATE_HZ as f64) as usize
}

/// The start of each word, and each time at which the sound was cut.
fn transcribe(transcriber: &mut Transcriber, pcm: &[i16]) -> (Vec<f64>, Vec<f64>) {
    let (mut starts_s, mut cuts_s, mut done) = (Vec::new(), Vec::new(), 0);
    while done < pcm.len() {
        let end = pcm.len().min(done + WINDOW_S * SAMPLE_RATE_HZ * CHANNELS);
        let heard = transcriber.transcribe(&pcm[done..end], CHANNELS, end == pcm.len()).unwrap();
        let start_s = (done / CHANNELS) as f64 / SAMPLE_RATE_HZ as f64;
        starts_s.extend(heard.words.iter().map(|word| start_s + word.start_s));
        cuts_s.push(start_s);
        done += heard.used_samples * CHANNELS;
    }
    (starts_s, cuts_s)
}

#[test]
fn each_voice_is_transcribed_once_and_never_cut() {
    let folder = tempfile::tempdir().unwrap();
    rushes_synth::tiny_models(folder.path()).unwrap();
    let tensors = Tensors::open(&folder.path().join(ModelKind::Speech.file_name())).unwrap();
    let transcriber = std::cell::RefCell::new(Transcriber::load(tensors).unwrap());
    let voice = rushes_synth::voice(7.0);

    let config = ProptestConfig { cases: 10, rng_seed: RngSeed::Fixed(1), ..Default::default() };
    let case = (prop::collection::vec(turn(), 1..8), prop::array::uniform3(0..12u32));
    let outcome = TestRunner::new(config).run(&case, |(turns, hiss)| {
        let (mut spans_s, mut pcm) = (Vec::<Range<f64>>::new(), Vec::new());
        for (pause_s, length_s, gains) in turns {
            let start_s = spans_s.last().map_or(0.0, |it| it.end) + pause_s;
            spans_s.push(start_s..start_s + length_s);
            pcm.resize(sample_at(start_s) * CHANNELS, 0);
            let heard = |&sample: &i16| gains.map(|gain| (f32::from(sample) * gain) as i16);
            pcm.extend(voice[..sample_at(length_s)].iter().flat_map(heard));
        }
        pcm.resize(pcm.len() + SAMPLE_RATE_HZ * CHANNELS, 0);
        let mut noise = 1u32;
        for (at, sample) in pcm.iter_mut().enumerate() {
            noise = noise.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
            *sample += ((noise >> 16) % (hiss[at % CHANNELS] + 1)) as i16;
        }

        let (starts_s, cuts_s) = transcribe(&mut transcriber.borrow_mut(), &pcm);
        let is_near =
            |span: &Range<f64>, time_s| (span.start - SLACK_S..span.end + SLACK_S).contains(time_s);
        prop_assert!(starts_s.iter().all(|it| spans_s.iter().any(|span| is_near(span, it))));
        prop_assert!(cuts_s.iter().all(|it| !spans_s.iter().any(|span| span.contains(it))));
        for span in &spans_s {
            let words = starts_s.iter().filter(|it| span.contains(it)).count() as f64;
            prop_assert!(
                (words - (span.end - span.start) / WORD_S).abs() <= 1.0,
                "{span:?} {starts_s:?}"
            );
        }
        Ok(())
    });
    outcome.unwrap();
}
