//! Sheets in a library whose sound shares names, rolls and timecodes with its pictures.

#![cfg(test)]

use rushes_interchange::{Candidate, Matcher, read_sheet};
use rushes_media::{Rate, Timecode};

/// 250 frames at 25.
fn file(id: i64, path: &str, reel: &str, start: &str) -> Candidate {
    let rate = Rate::new(25, 1);
    let timecode = Timecode::parse(start, rate.unwrap());
    Candidate { id, path: path.into(), reel: Some(reel.into()), timecode, rate, frames: Some(250) }
}

fn pictures() -> Matcher {
    Matcher::new(vec![
        file(1, "/A001/A001C001_240309.mov", "A001", "10:00:00:00"),
        file(2, "/A001/12A_T03.mov", "A001", "11:00:00:00"),
    ])
}

fn with_sound() -> Matcher {
    pictures().with_sounds(vec![
        vec![file(11, "/sound/A001C001.WAV", "A001", "10:00:00:00")],
        vec![file(12, "/sound/12A_T03.WAV", "A001", "11:00:00:00")],
        ["/sound/14-T01_1.WAV", "/sound/14-T01_2.WAV"]
            .map(|it| file(13, it, "S1", "12:00:00:00"))
            .into(),
        vec![file(14, "/day 1/wild.flac", "S1", "13:00:00:00")],
        vec![file(15, "/day 2/wild.flac", "S2", "14:00:00:00")],
    ])
}

fn clips(matcher: &Matcher, sheet: &str) -> Vec<Option<i64>> {
    let rows = read_sheet(sheet.as_bytes()).unwrap();
    rows.iter().map(|row| matcher.find(row).ok().map(|found| found.clip)).collect()
}

#[test]
fn rows_that_meant_pictures_still_do() {
    let sheet = "File,Name,Reel,Start\n\
                 ,12A_T03,,\n\
                 ,A001C001,,\n\
                 ,,A001,10:00:01:00\n\
                 ,14-T01,A001,11:00:01:00\n\
                 14-T01_1.WAV,A001C001_240309,,\n\
                 ,,S1,12:00:01:00\n";
    let wanted = [Some(2), Some(1), Some(1), Some(2), Some(1), None];
    assert_eq!(clips(&pictures(), sheet), wanted);
    assert_eq!(clips(&with_sound(), sheet), wanted);
}

#[test]
fn a_sound_report_finds_takes_by_any_of_their_names() {
    let sheet = "SOUND REPORT\nFile Name,Name,Tape,Start TC\n\
                 12A_T03.WAV,12A_T03,A001,11:00:00:00\n\
                 14-t01_2.wav,,,\n\
                 14-T01_2,,,\n\
                 14-T01,,,\n\
                 wild,,S2,\n\
                 wild.flac,,,13:00:00:00\n\
                 wild,,,\n";
    assert_eq!(
        clips(&with_sound(), sheet),
        [Some(12), Some(13), Some(13), Some(13), Some(15), Some(14), None]
    );
}
