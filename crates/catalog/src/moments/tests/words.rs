//! How a phrase is matched, and what subtitles and corrections do to a transcript.

use super::shelf::*;
use crate::*;

#[test]
fn a_phrase_is_found_however_it_is_written_and_never_inside_a_word() {
    let shelf = Shelf::new();
    for (content, (said, finds, misses)) in (1..).zip([
        (
            "Well, Zoë—the CAFÉ.",
            "well zoe|zoe the cafe|“Zoë, the”|caf…|the ca…",
            "caf|ell|oe th…|ca…|wellzoe",
        ),
        ("a party, apart", "a party|apart|a", "art|a part|aparty|part"),
        ("I don’t know", "don't|dont|I dont know|i", "don|t|do|on"),
        ("it's John's e-mail", "its johns email|John|e mail|mail|It’s", "joh|mai"),
        ("a well known ice-cream", "well-known|ice cream|icecream", "wellknown|know"),
        ("l'homme qu'il aime", "homme|l'homme|lhomme", "omme|hom"),
        ("1,000 or 3.5 U.S. tons", "1000|1,000|3.5|us tons|U.S.", "000|35|100"),
        (
            "今日は東京へ 行きます。iPhoneです",
            "東京|東京へ行きます|iphone|iPhone です",
            "京都|phone",
        ),
        ("ไปกินข้าวกัน", "กินข้าว", "ขาว"),
        ("Привет, ЁЖИК! नमस्ते", "привет ежик|नमस्ते", "вет|नम"),
    ]) {
        let clip = shelf.add(content);
        shelf.hear(clip, Stretch::default(), &words(0, said));
        let is_found = |text| shelf.said(text).iter().any(|it| it.id == clip.0);
        finds.split('|').for_each(|text| assert!(is_found(text), "{text} is in {said}"));
        misses
            .split('|')
            .chain(["", "?!"])
            .for_each(|text| assert!(!is_found(text), "{text} is not in {said}"));
    }
}

#[test]
fn a_hit_has_its_words_and_those_around_it_wherever_it_lies_in_a_long_stretch() {
    let (shelf, names) = (Shelf::new(), Vec::from_iter((0..700).map(|at| format!("w{at}"))));
    shelf.hear(shelf.add(1), Stretch::default(), &words(10, &names.join(" ")));
    for at in (0..3).chain(245..265).chain(696..698) {
        let between = |from: usize, to: usize| names[from..to.min(700)].join(" ");
        let [hit] = &shelf.said(&between(at, at + 3))[..] else { panic!("{at}") };
        assert_eq!(
            (hit.frame, hit.last_frame, hit.time_s),
            (at as u64 + 10, at as u64 + 12, (at + 10) as f64 / 25.0)
        );
        let around = [between(at.saturating_sub(8), at), between(at + 3, at + 11)];
        assert_eq!([&*hit.before, &hit.after], around);
    }
    let typed = shelf.said("w69…");
    assert_eq!(
        Vec::from_iter(typed.iter().map(|it| (it.frame, it.score)).take(2)),
        [(79, 1.0), (700, 0.5)]
    );
}

#[test]
fn speech_and_subtitles_are_one_transcript_and_no_hit_is_doubled() {
    let shelf = Shelf::new();
    let clip @ (id, content) = shelf.add(1);
    let subtitle = |origin, words: &[_]| {
        shelf.catalog.store_subtitles(id, content, origin, "1", words).unwrap()
    };
    let source = || shelf.reader.transcript(id).unwrap().source;
    subtitle("a.drone.srt", &[]);
    assert_eq!((source(), shelf.list("has:transcript")), (None, vec![]));
    subtitle("a.en.srt", &[words(20, "go Anna go"), words(2000, "go home")].concat());
    subtitle("a.fr.srt", &words(22, "allez Anna allez"));
    shelf.hear(clip, stretch(0..1000), &words(50, "Go, Anna, go!"));
    assert_eq!(
        (source(), &*shelf.text(id)),
        (Some(TranscriptSource::Subtitles), "go Anna go go home")
    );
    shelf.hear(clip, Stretch { start: at(1000), end: None }, &words(3000, "go"));
    assert_eq!((source(), &*shelf.text(id)), (Some(TranscriptSource::Speech), "Go, Anna, go! go"));
    assert_eq!(
        ["anna", "go", "allez"].map(|it| shelf.frames_of(it)),
        [vec![51], vec![50, 52, 2000, 3000], vec![22, 24]]
    );

    shelf
        .catalog
        .store_speech(id, content, "m", stretch(1000..2000), &[], Some("Japanese"))
        .unwrap();
    assert_eq!(source(), Some(TranscriptSource::Subtitles));
    shelf.catalog.forget_subtitles(id, "a.fr.srt").unwrap();
    assert_eq!(shelf.said("allez"), []);
    let origins = shelf.reader.subtitles_of(id).unwrap();
    assert_eq!(origins, ["a.drone.srt", "a.en.srt"].map(|it| (it.into(), Some("1".into()))));
}

#[test]
fn subtitles_follow_their_chapters_and_stay_out_of_other_takes_of_those() {
    let (shelf, [first, second, third]) = (Shelf::new(), [(1, 1, 10), (2, 2, 10), (3, 3, 10)]);
    let (id, content) = shelf.scan(shelf.take("x", 1, &[first, second]));
    shelf.catalog.store_subtitles(id, content, "a.srt", "1", &words(8, "over the join")).unwrap();
    assert_eq!(shelf.text(shelf.scan(shelf.take("y", 1, &[first])).0), "");
    assert_eq!(shelf.frames_of("the join"), [9]);
    assert_eq!(shelf.scan(shelf.take("x", 1, &[second, third])).0, id);
    assert_eq!((shelf.frames_of("join"), shelf.frames_of("over")), (vec![0], vec![]));
    assert_eq!(shelf.reader.subtitles_of(id).unwrap(), [("a.srt".into(), None)]);
    shelf.scan(shelf.take("x", 1, &[first, second]));
    assert_eq!(shelf.frames_of("over the join"), [8]);
}

#[test]
fn a_correction_shares_its_word_s_time_and_outlasts_a_model_that_times_words_otherwise() {
    let shelf = Shelf::new();
    let clip @ (id, _) = shelf.add(1);
    let long = |frame, last_frame, text| Word {
        end_us: at(last_frame + 1).time_us,
        last_frame,
        ..word(frame, text)
    };
    shelf.hear(
        clip,
        Stretch::default(),
        &[long(0, 9, "to"), long(10, 19, "Newark"), long(20, 29, "um")],
    );
    assert!(!shelf.catalog.correct_word(id, 400_000, "newark", "x").unwrap());
    assert!(shelf.catalog.correct_word(id, 400_400, "Newark", " New  York ").unwrap());
    assert!(shelf.catalog.correct_word(id, 800_000, "um", "").unwrap());
    assert_eq!(
        ["newark", "um", "new york", "york"].map(|it| shelf.frames_of(it)),
        [vec![], vec![], vec![10], vec![15]]
    );
    let again = [
        long(1, 10, "To"),
        long(11, 13, "knew"),
        long(14, 20, "work"),
        long(21, 28, "erm"),
        long(30, 35, "now"),
    ];
    shelf.hear(clip, Stretch::default(), &again);
    assert_eq!(shelf.text(id), "To New York now");
    shelf.hear(shelf.add(2), Stretch::default(), &again);
    assert_eq!(shelf.catalog.losses(Unwanted::Source(shelf.source)).unwrap().logged, 1);
}

#[test]
fn a_correction_of_subtitles_applies_whenever_they_have_that_word_there() {
    let shelf = Shelf::new();
    let (id, content) = shelf.add(1);
    let subtitle = |frame, text| {
        shelf.catalog.store_subtitles(id, content, "a.srt", text, &words(frame, text))
    };
    subtitle(0, "see you their").unwrap();
    assert!(shelf.catalog.correct_word(id, at(2).time_us, "their", "there").unwrap());
    subtitle(0, "See you their soon").unwrap();
    assert_eq!(shelf.text(id), "See you there soon");
    subtitle(2, "See you their soon").unwrap();
    assert_eq!(shelf.text(id), "See you their soon");
    subtitle(0, "").unwrap();
    subtitle(0, "See you their").unwrap();
    assert_eq!(shelf.text(id), "See you there");
    shelf.catalog.forget_subtitles(id, "a.srt").unwrap();
    assert_eq!(shelf.said("there"), []);
    shelf
        .catalog
        .store_subtitles(id, content, "a.en.srt", "1", &words(0, "See you their"))
        .unwrap();
    assert_eq!((&*shelf.text(id), shelf.rows("idle_corrections")), ("See you there", 0));
}

#[test]
fn two_people_who_talk_at_once_keep_their_sentences_and_their_times() {
    let (shelf, names) = (Shelf::new(), Vec::from_iter((0..300).map(|at| format!("w{at}"))));
    let clip @ (id, _) = shelf.add(1);
    // The first is long enough to be stored in two rows.
    let said = [words(0, &names.join(" ")), words(100, "not a lobstr"), words(400, "so")].concat();
    shelf.hear(clip, Stretch::default(), &said);
    let stored = shelf.reader.transcript(id).unwrap().words;
    assert_eq!(Vec::from_iter(stored.into_iter().map(|(word, _)| word)), said);
    assert!(shelf.catalog.correct_word(id, at(102).time_us, "lobstr", "red lobster").unwrap());
    assert!(shelf.catalog.correct_word(id, at(299).time_us, "w299", "the end").unwrap());
    assert!(shelf.text(id).ends_with("w298 the end not a red lobster so"));
    let hits = ["not a red lobster", "w100 w101"].map(|it| shelf.said(it).remove(0));
    assert_eq!(hits.map(|it| (it.frame, it.last_frame)), [(100, 102), (100, 101)]);
}

#[test]
fn sound_alone_is_counted_in_frames_and_sound_that_arrives_later_is_listened_to() {
    let (shelf, mut sound) = (Shelf::new(), metadata(0));
    sound.video = None;
    let clip @ (id, _) = shelf.scan(shelf.finding("a.mov", 1, sound.clone()));
    let (cut, left) = (TakeTime { frame: 0, time_us: 1_234_567 }, |kind| {
        shelf.reader.unanalysed(id, kind, "m").unwrap()
    });
    shelf.hear(clip, Stretch { start: TakeTime::default(), end: Some(cut) }, &[]);
    assert_eq!(left(AnalysisKind::Speech), [Stretch { start: cut, end: None }]);
    shelf.hear(
        clip,
        left(AnalysisKind::Speech)[0],
        &[Word { frame: 0, last_frame: 0, ..word(50, "hello") }],
    );
    assert_eq!(
        (shelf.frames_of("hello"), left(AnalysisKind::Pictures), shelf.list("is:analysed")),
        (vec![50], vec![], vec![id])
    );
    sound.audio.push(sound.audio[0].clone());
    shelf.scan(shelf.finding("a.mov", 1, sound));
    assert_eq!(
        (left(AnalysisKind::Speech), shelf.list("is:analysed")),
        (vec![Stretch::default()], vec![])
    );
}
