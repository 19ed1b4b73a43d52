//! Sync by waveform, from files whose offsets are known by construction.

#![allow(clippy::unwrap_used)]

use std::path::Path;
use std::process::Command;
use std::time::Duration;

use rushes_runtime::Priority;
use rushes_synth::day::{Chance, Day, Speech, write_wav};
use rushes_worker::inspect::inspect_at;
use rushes_worker::jobs::sync::{Guess, Hearing, SyncOutput, SyncPicture, SyncSpec};
use rushes_worker::jobs::{Input, JobOutput, JobSpec, Work};
use rushes_worker::{JobControl, Worker, WorkerConfig};

fn with_worker(work: impl AsyncFnOnce(&Worker, &Path)) {
    let folder = tempfile::tempdir().unwrap();
    let worker = Worker::new(WorkerConfig::default()).working_in(folder.path().join("work"));
    rushes_runtime::block_on(2, work(&worker, folder.path())).unwrap();
}

async fn input(worker: &Worker, folder: &Path, name: impl AsRef<Path>) -> Input {
    let (take, found) = inspect_at(worker, &folder.join(&name)).await;
    let content = rushes_media::Content { fingerprint: found.fingerprint, version: None };
    Input::new(folder.into(), name.as_ref().into(), content, take.stamp().unwrap(), found.metadata)
}

fn spec(pictures: Vec<(Input, Vec<Guess>)>, sounds: Vec<Input>) -> JobSpec {
    let picture = |(input, guesses)| SyncPicture { input, index_file: None, guesses };
    let pictures = pictures.into_iter().map(picture).collect();
    let spec = JobSpec::from(Work::Sync(Box::new(SyncSpec { pictures, sounds })));
    serde_json::from_str(&serde_json::to_string(&spec).unwrap()).unwrap()
}

async fn run(worker: &Worker, spec: &JobSpec) -> SyncOutput {
    let output = spec.run(worker, &JobControl::new(Priority::Background)).await.unwrap();
    match serde_json::from_str(&serde_json::to_string(&output).unwrap()).unwrap() {
        JobOutput::Sync(output) => output,
        other => panic!("{other:?}"),
    }
}

fn ffmpeg(folder: &Path, line: &str) {
    let output = Command::new("ffmpeg").args(line.split_whitespace()).current_dir(folder).output();
    assert!(output.as_ref().unwrap().status.success(), "{output:?}");
}

#[track_caller]
fn assert_found(hearing: &Hearing, sound: usize, offset_s: f64) {
    let [found] = hearing.matches[..] else { panic!("{hearing:?}") };
    assert!(
        found.sound == sound && (found.offset_s - offset_s).abs() < 0.002,
        "{found:?}, {offset_s}"
    );
}

fn scratch_files(folder: &Path) -> usize {
    let folders = folder.join("work").read_dir().into_iter().flatten().flatten();
    let files = folders.flat_map(|it| it.path().read_dir()).flatten().flatten();
    files.filter(|it| it.path().extension().is_some_and(|it| it == "pcm")).count()
}

#[test]
fn a_day_is_synced_in_spite_of_a_wrong_guess_and_lost_files() {
    with_worker(async |worker, folder| {
        let day =
            Day { take_s: 8.0..10.0, clip_s: 4.0..6.0, ..Day::new(1, 4, 4, Speech::Synthetic) };
        day.write(folder, "ffmpeg".as_ref()).await.unwrap();
        let (mut pictures, mut sounds) = (Vec::new(), Vec::new());
        for at in 0..4 {
            pictures.push((input(worker, folder, Day::clip_path(at)).await, Vec::new()));
            sounds.push(input(worker, folder, Day::take_path(at)).await);
        }
        pictures[0].1.push(Guess { sound: 1, offset_s: 1.0 });
        for lost in [pictures[3].0.path(), sounds[3].path()] {
            std::fs::remove_file(lost).unwrap();
        }
        let spec = spec(pictures, sounds);
        let output = run(worker, &spec).await;
        for (clip, hearing) in output.pictures[..3].iter().enumerate() {
            let truth = day.truth(clip).unwrap();
            assert_found(hearing.as_ref().unwrap(), truth.take, truth.offset_s);
        }
        assert!(output.pictures[3].as_ref().unwrap_err().to_string().contains("C0003"));
        assert!(matches!(output.sound_errors[..], [(3, _)]));
        assert_eq!(scratch_files(folder), 0);

        // Paused, it stands still, and dropped, it leaves nothing.
        let (pause, paused) = tokio::sync::watch::channel(false);
        let (control, moment) = (JobControl::queued(1, paused), Duration::from_millis(5));
        let pause_midway = async {
            while control.progress().count < 2 {
                tokio::time::sleep(moment).await;
            }
            pause.send_replace(true);
            tokio::time::sleep(100 * moment).await;
            assert!(worker.activity().cores_claimed == 0 && scratch_files(folder) > 0);
        };
        tokio::select! {
            output = spec.run(worker, &control) => panic!("{output:?}"),
            () = pause_midway => {}
        }
        assert_eq!((scratch_files(folder), worker.activity().memory_claimed_bytes), (0, 0));
    });
}

#[test]
fn guesses_are_confirmed_at_the_first_frame_without_reading_other_sounds() {
    with_worker(async |worker, folder| {
        // Its one live track is under the last bit of 16.
        let talk = Speech::Synthetic.talk(70.0, &mut Chance(1));
        let channels = [vec![0.0; talk.len()], talk.iter().map(|it| it / 4000.0).collect()];
        write_wav(&folder.join("take.wav"), &channels, 16_000, 0).unwrap();
        write_wav(&folder.join("set.wav"), &[talk], 16_000, 0).unwrap();
        std::fs::copy(folder.join("set.wav"), folder.join("other.wav")).unwrap();
        ffmpeg(
            folder,
            "-f lavfi -i color=s=32x18:r=25:d=60 -ss 5 -i set.wav -itsoffset 1.5 -ss 21.5 -t 4 -i set.wav \
             -map 0 -map 1 -t 60 -c:v mpeg4 -c:a pcm_s16le long.mov \
             -map 0 -map 2 -t 6 -c:v mpeg2video -bf 2 -c:a mp2 late.ts \
             -map 0 -t 1 -c:v mpeg4 mute.mov",
        );
        let mut pictures = Vec::new();
        for (name, offset_s) in [("long.mov", 5.8), ("late.ts", 19.5), ("mute.mov", 0.0)] {
            pictures.push((input(worker, folder, name).await, vec![Guess { sound: 0, offset_s }]));
        }
        let sounds =
            vec![input(worker, folder, "take.wav").await, input(worker, folder, "other.wav").await];
        std::fs::remove_file(sounds[1].path()).unwrap();

        let output = run(worker, &spec(pictures, sounds)).await;
        let [Ok(long), Ok(late), Ok(mute)] = &output.pictures[..] else { panic!("{output:?}") };
        assert_found(long, 0, 5.0);
        assert_found(late, 0, 20.0);
        assert!(
            long.matches[0].matched_s > 30.0 && !mute.is_lively && output.sound_errors.is_empty()
        );
    });
}
