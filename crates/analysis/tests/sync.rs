//! Sound is put at a known place, spoilt, and sought.

#![allow(clippy::unwrap_used)]

use std::f32::consts::TAU;
use std::ops::Range;
use std::sync::Arc;

use rushes_analysis::sync::{
    CHUNK_SAMPLES, Hearing, IndexBuilder, Listener, Recording, Role, Sample, Search, Source,
};
use rushes_synth::day::{Chance, DAY_RATE_HZ, Day, Speech, add_noise, with_echo};

type Heard = (Arc<Recording>, Vec<Sample>);

fn at(time_s: f64) -> usize {
    (time_s * DAY_RATE_HZ as f64) as usize
}

/// At half the day's rate.
fn hear(role: Role, channels: &[&[f32]]) -> Heard {
    let instant = |at: usize| channels.iter().map(move |it| it[2 * at].midpoint(it[2 * at + 1]));
    let all = Vec::from_iter((0..channels[0].len() / 2).flat_map(instant));
    let mut listener = Listener::new(role, channels.len());
    let samples =
        all.chunks(CHUNK_SAMPLES * channels.len()).flat_map(|it| listener.hear(it)).collect();
    (listener.finish().into(), samples)
}

fn follow(mut search: Search, clip: &Heard, takes: &[Heard]) -> Hearing {
    while search.hearing().is_none() {
        let read = |(source, range): (Source, Range<usize>)| {
            let all = if let Source::Take(take) = source { &takes[take].1 } else { &clip.1 };
            all[range.start..range.end.min(all.len())].to_vec()
        };
        search.step(&Vec::from_iter(search.wanted().into_iter().map(read)));
    }
    search.hearing().unwrap().clone()
}

fn seeker(takes: Vec<Heard>) -> impl Fn(&[f32]) -> Hearing {
    let index = Arc::new(IndexBuilder::new(takes.iter().map(|it| it.0.clone()).collect()).finish());
    move |clip| {
        let clip = hear(Role::Clip, &[clip]);
        follow(Search::among(clip.0.clone(), index.clone()), &clip, &takes)
    }
}

fn among(takes: &[&[f32]]) -> impl Fn(&[f32]) -> Hearing + use<> {
    seeker(takes.iter().map(|it| hear(Role::Take, &[it])).collect())
}

fn talk(seconds: f64, seed: u64) -> Vec<f32> {
    Speech::Synthetic.talk(seconds, &mut Chance(seed))
}

fn noise(seconds: f64, seed: u64) -> Vec<f32> {
    let mut chance = Chance(seed);
    (0..at(seconds)).map(|_| 0.05 * chance.noise()).collect()
}

fn tone(seconds: f64, hz: usize) -> Vec<f32> {
    let sample = |at| 0.2 * (TAU * (at * hz % DAY_RATE_HZ) as f32 / DAY_RATE_HZ as f32).sin();
    (0..at(seconds)).map(sample).collect()
}

/// Biphase marks at 2,000 bits a second, as at 25 frames.
fn timecode(seconds: f64) -> Vec<f32> {
    let (mut chance, mut level) = (Chance(1), 0.5);
    let half_bit = |half: usize| {
        level *= if half.is_multiple_of(2) || chance.below(3) == 0 { -1.0 } else { 1.0 };
        [level; DAY_RATE_HZ / 4000]
    };
    (0..(seconds * 4000.0) as usize).flat_map(half_bit).collect()
}

fn scaled(sound: &[f32], gain: f32) -> Vec<f32> {
    sound.iter().map(|it| it * gain).collect()
}

fn filmed(sound: &[f32], span_s: Range<f64>) -> Vec<f32> {
    let mut chance = Chance(span_s.end.to_bits());
    let mut heard = with_echo(&sound[at(span_s.start)..at(span_s.end)], &mut chance);
    add_noise(&mut heard, 5.0, &mut chance);
    heard
}

#[track_caller]
fn assert_found(hearing: &Hearing, expected: &[(usize, f64)]) {
    assert_eq!(hearing.matches.len(), expected.len(), "{hearing:?}");
    for (found, &(sound, offset_s)) in hearing.matches.iter().zip(expected) {
        assert!(found.sound == sound && (found.offset_s - offset_s).abs() < 0.002, "{hearing:?}");
    }
}

#[test]
fn a_day_is_matched_whether_its_sentences_are_new_or_varied_or_reused() {
    let sentences = Vec::from_iter((0..8).map(|seed| Arc::from(talk(2.5, seed))));
    for speech in [Speech::Synthetic, Speech::Varied(sentences.clone()), Speech::Reused(sentences)]
    {
        let day = Day { take_s: 16.0..24.0, clip_s: 9.0..14.0, ..Day::new(1, 8, 14, speech) };
        let seek =
            seeker((0..day.takes).map(|it| hear(Role::Take, &[&day.take_sound(it)])).collect());
        for clip in 0..day.clips {
            let (hearing, truth) = (seek(&day.clip_sound(clip)), day.truth(clip));
            assert_found(&hearing, &Vec::from_iter(truth.map(|it| (it.take, it.offset_s))));
            for (found, truth) in hearing.matches.iter().zip(truth) {
                assert!((found.drift_ppm.unwrap() - truth.drift_ppm).abs() < 40.0, "{found:?}");
            }
        }
    }
}

#[test]
fn no_channel_ruins_the_others() {
    let (voice, hiss) = (talk(12.0, 1), noise(12.0, 2));
    let (inverted, hot, quiet) = (scaled(&voice, -1.0), scaled(&hiss, 10.0), scaled(&voice, 1e-4));
    let (code, line_up, silence) = (timecode(12.0), tone(12.0, 1000), vec![0.0; voice.len()]);
    let broken = vec![f32::NAN; voice.len()];
    let takes: [&[&[f32]]; 4] = [
        &[&voice, &inverted],
        &[&hot, &inverted],
        &[&code, &quiet],
        &[&line_up, &silence, &broken, &voice],
    ];
    for channels in takes {
        let seek = seeker(vec![hear(Role::Take, channels)]);
        assert_found(&seek(&filmed(&voice, 3.0..9.0)), &[(0, 3.0)]);
    }
    for dull in [code, line_up, silence, scaled(&hiss, 4e-4)] {
        assert!(!hear(Role::Clip, &[&dull]).0.is_lively());
    }
    assert!(hear(Role::Clip, &[&quiet]).0.is_lively());
}

#[test]
fn a_shared_tone_or_beep_or_sentence_is_no_match() {
    let pause = || vec![0.0; at(2.0)];
    let beeps = [pause(), tone(0.2, 1000), pause(), tone(0.2, 1000), pause()].concat();
    for head in [tone(6.0, 1000), beeps.clone(), talk(6.0, 9)] {
        let seek = among(&[&[head.clone(), talk(4.0, 1)].concat()]);
        assert_found(&seek(&[head, talk(4.0, 2)].concat()), &[]);
    }
    assert_found(&among(&[&beeps])(&beeps), &[]);
}

#[test]
fn sound_that_fits_in_several_places_is_refused() {
    for period_s in [0.1, 0.45, 1.0, 3.0] {
        let take = noise(period_s, 1).repeat((15.0 / period_s) as usize);
        for span_s in [2.0..8.0, 0.0..14.5] {
            let hearing = among(&[&take])(&filmed(&take, span_s));
            assert!(hearing.matches.is_empty() && hearing.repeats, "{period_s}: {hearing:?}");
        }
    }
    let played = talk(8.0, 1);
    let [first, second] = [2, 3].map(|seed| [talk(5.0, seed), played.clone()].concat());
    let hearing = among(&[&first, &second])(&filmed(&played, 1.0..7.0));
    assert!(hearing.matches.is_empty() && hearing.repeats, "{hearing:?}");
}

#[test]
fn two_recorders_of_one_take_both_match() {
    let set = talk(20.0, 1);
    let mut hearing = among(&[&set[..at(16.0)], &set[at(2.0)..]])(&filmed(&set, 5.0..12.0));
    hearing.matches.sort_by_key(|it| it.sound);
    assert_found(&hearing, &[(0, 5.0), (1, 3.0)]);
}

#[test]
fn claps_and_beeps_and_noise_and_two_seconds_of_talk_are_enough() {
    let mut claps = scaled(&noise(30.0, 1), 1e-3);
    let mut tune = claps.clone();
    for (seed, time_s) in (0..).zip([4.0, 11.3, 19.9, 24.2]) {
        let clap = noise(0.06, seed)
            .into_iter()
            .zip(0u16..)
            .map(|(it, at)| 8.0 * it * (-f32::from(at) / 200.0).exp());
        claps.splice(at(time_s)..at(time_s) + at(0.06), clap);
        tune.splice(at(time_s)..at(time_s) + at(0.25), tone(0.25, 500 + 370 * seed as usize));
    }
    let (hiss, voice) = (noise(20.0, 7), talk(20.0, 8));
    let seek = among(&[&claps, &tune, &hiss, &voice]);
    assert_found(&seek(&filmed(&claps, 2.5..26.0)), &[(0, 2.5)]);
    assert_found(&seek(&filmed(&tune, 1.5..26.0)), &[(1, 1.5)]);
    assert_found(&seek(&filmed(&hiss, 7.0..13.0)), &[(2, 7.0)]);
    assert_found(&seek(&filmed(&voice, 9.0..11.0)), &[(3, 9.0)]);
    assert_found(&seek(&filmed(&noise(8.0, 99), 0.0..8.0)), &[]);
}

#[test]
fn a_late_echo_and_a_talker_who_moves_do_no_harm() {
    let set = talk(20.0, 1);
    let seek = among(&[&set]);
    for (delay_s, gain) in [(0.03, 1.1), (0.12, 0.8), (0.25, 0.7), (1.0, 0.5)] {
        let clip =
            Vec::from_iter((at(4.0)..at(14.0)).map(|it| set[it] + gain * set[it - at(delay_s)]));
        assert_found(&seek(&clip), &[(0, 4.0)]);
    }
    let steps = [(2.0, 9.0), (9.008, 12.008), (12.0, 18.0)];
    let clip = steps.map(|(start_s, end_s)| &set[at(start_s)..at(end_s)]).concat();
    assert_found(&seek(&filmed(&clip, 0.0..15.0)), &[(0, 2.0)]);
}

#[test]
fn a_long_clip_drifts_through_a_long_take_and_a_short_one() {
    let set = talk(300.0, 1);
    // It loses one sample in a thousand.
    let clip = Vec::from_iter(set.chunks(1001).flat_map(|it| &it[1..]).copied());
    let hearing =
        among(&[&set[at(250.0)..at(280.0)], &set[at(20.0)..at(230.0)]])(&filmed(&clip, 0.0..290.0));
    assert_found(&hearing, &[(1, -20.0), (0, -250.0)]);
    assert!((hearing.matches[0].drift_ppm.unwrap() - 1000.0).abs() < 2.0, "{hearing:?}");
}

#[test]
fn a_guess_is_confirmed_only_if_it_is_near_and_alone() {
    let near = |take: &[f32], offset_s| {
        let (clip, take) =
            (hear(Role::Clip, &[&filmed(take, 5.0..11.0)]), hear(Role::Excerpts, &[take]));
        let whole = 0..clip.0.samples();
        follow(
            Search::near(clip.0.clone(), (0, take.0.clone()), offset_s, &[whole]),
            &clip,
            &[take],
        )
    };
    let take = talk(15.0, 1);
    assert_found(&near(&take, 4.02), &[(0, 5.0)]);
    assert_found(&near(&take, 5.98), &[(0, 5.0)]);
    assert_found(&near(&take, 7.0), &[]);
    assert!(near(&noise(0.5, 1).repeat(30), 5.0).repeats);
}

#[test]
fn a_guess_is_refuted_by_other_talk_and_not_by_noise_or_beeps() {
    let beeps = |hz| [tone(0.2, hz), scaled(&noise(0.6, 1), 0.1)].concat().repeat(20);
    let pairs = [
        (talk(15.0, 1), talk(15.0, 2), true),
        (noise(15.0, 1), talk(15.0, 2), false),
        (beeps(800), beeps(1000), false),
    ];
    for (clip, take, is_refuted) in pairs {
        let (clip, take) = (hear(Role::Clip, &[&clip]), hear(Role::Excerpts, &[&take]));
        let whole = 0..clip.0.samples();
        let search = Search::near(clip.0.clone(), (0, take.0.clone()), 0.0, &[whole]);
        assert_eq!(follow(search, &clip, &[take]).refuted.len(), usize::from(is_refuted));
    }
}
