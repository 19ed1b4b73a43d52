//! Which of a folder's files make one take, and which only go with one. Letter case never matters.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::ffi::{OsStr, OsString};
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

pub use crate::names::has_extension;
use crate::{has_sound_extension, has_video_extension};

/// Files that may go with footage. Only a WAV is footage by itself.
const SIDECARS: [&str; 6] = ["rmd", "rtn", "sidecar", "thm", "wav", "xml"];

/// Tags that may stand between a clip's name and the extension of its subtitles: `.MP4.en.forced`.
const MOST_SUBTITLE_TAGS: usize = 3;

/// How a camera cuts one recording into files.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Spanning {
    /// RED's `NAME_001.R3D`, `NAME_002.R3D`.
    Segments,
    /// GoPro's `GX011234.MP4`, `GX021234.MP4`; or `GOPR1234.MP4`, `GP011234.MP4`.
    Chapters,
    /// A DNG for each frame.
    Frames,
}

/// The files of one recording.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Take {
    /// `None` for a file whose name makes it no part of a series.
    pub spanning: Option<Spanning>,
    /// Each part's number and name, in order. The first stands for the take.
    pub parts: Vec<(u64, OsString)>,
    /// Proxies, thumbnails, sound, settings and subtitles, by their paths from the take's folder.
    pub companions: Vec<PathBuf>,
    /// Those of its companions that are tracks of its sound, in order: OP-Atom files, or the WAV
    /// files that follow its first.
    pub sound: Vec<PathBuf>,
}

impl Take {
    /// A file by itself.
    pub fn alone(name: &OsStr) -> Self {
        Self { parts: vec![(1, name.into())], ..Self::default() }
    }

    /// Gives it sound that names did not show to be its own.
    pub fn join_sound(&mut self, atoms: Vec<PathBuf>) {
        self.companions.extend_from_slice(&atoms);
        // A recorder's files stay in order of track, which is then known with their drive away.
        self.companions.sort_by_key(|it| (!has_sound_extension(it)).then(|| it.clone()));
        self.sound = atoms;
    }

    /// The numbers that are skipped between its first part and its last.
    pub fn gaps(&self) -> impl Iterator<Item = RangeInclusive<u64>> {
        let between = self.parts.windows(2).map(|pair| pair[0].0 + 1..=pair[1].0 - 1);
        between.filter(|gap| !gap.is_empty())
    }
}

/// What a folder's names say of its files. It holds nothing for a file that stands alone.
#[derive(Debug, Default)]
pub struct Survey {
    takes: Vec<Take>,
    /// For each part and companion, its take.
    owners: HashMap<PathBuf, usize>,
}

/// Whether a file of this name can matter to a [`Survey`].
pub fn is_of_interest(name: &Path) -> bool {
    is_clip_name(name)
        || has_extension(name, &["dng"])
        || has_extension(name, &SIDECARS)
        || is_subtitles(name)
}

/// Whether a file of this name is a clip, unless it goes with another.
pub fn is_clip_name(name: &Path) -> bool {
    has_video_extension(name) || has_sound_extension(name)
}

/// Whether a file is named as subtitles are.
pub fn is_subtitles(name: &Path) -> bool {
    has_extension(name, &["srt", "vtt"])
}

/// The names, in lower case, of what a file of subtitles may be for, the likeliest first: for
/// `a.mp4.en.srt`, those are `a.mp4.en`, `a.mp4` and `a`. A tag starts with a letter, as `a.2.srt` is
/// not for `a`.
pub fn subtitled_names(subtitles: &Path) -> impl Iterator<Item = String> {
    let shorter = |name: &String| {
        let (rest, tag) = name.rsplit_once('.')?;
        (tag.starts_with(char::is_alphabetic) || tag == "360").then(|| rest.into())
    };
    std::iter::successors(Some(stem_of(subtitles)), shorter).take(1 + MOST_SUBTITLE_TAGS)
}

/// The name of a DNG frame's clip: its own without the number. It may be empty.
pub fn sequence_name(frame: &Path) -> Option<String> {
    let [before, ..] = split_at_frame_number(frame)?;
    Some(before.trim_end_matches(['_', '-', '.', ' ']).into())
}

/// A DNG frame's name in three pieces: before its number, the digits, and the rest.
pub fn split_at_frame_number(frame: &Path) -> Option<[String; 3]> {
    let name = frame.file_name().filter(|_| has_extension(frame, &["dng"]))?.to_string_lossy();
    let digits = frame_number_in(&name)?;
    Some([&name[..digits.start], &name[digits.clone()], &name[digits.end..]].map(String::from))
}

/// The name of a later chapter of the take that a file leads, in that file's letter case.
pub(crate) fn chapter_name(lead: &Path, number: u64) -> Option<String> {
    let name = lead.file_name()?.to_str()?;
    let (Spanning::Chapters, key, _) = part_of(name.as_ref())? else { return None };
    // `GOPR1234` is followed by `GP011234`.
    let (kind, digits) = match key.starts_with("gp") {
        true if name.starts_with('g') => ("gp", number.checked_sub(1)?),
        true => ("GP", number.checked_sub(1)?),
        false => (name.get(..2)?, number),
    };
    Some(format!("{kind}{digits:02}{}", name.get(4..)?))
}

impl Survey {
    /// `names` are the folder's own files, and `proxies` the paths from it to those in its proxy
    /// folders or, on a P2 card, in the folders beside it.
    pub fn new<'a>(names: impl Iterator<Item = &'a Path> + Clone, proxies: &[PathBuf]) -> Self {
        let mut survey = Self::default();
        let mut series = BTreeMap::<_, BTreeMap<u64, &Path>>::new();
        let mut satellites = HashMap::<String, Vec<&Path>>::new();
        for name in names.clone() {
            if let Some((spanning, key, number)) = part_of(name) {
                let part = series.entry((spanning, key)).or_default().entry(number).or_insert(name);
                *part = name.min(part);
            } else if let Some(key) = sidecar_key(name) {
                satellites.entry(key).or_default().push(name);
            }
        }
        for proxy in proxies {
            satellites.entry(proxy_key(proxy)).or_default().push(proxy);
        }
        let has_segments = series.keys().any(|(spanning, _)| *spanning == Spanning::Segments);
        for movie in
            names.clone().filter(|it| has_segments && has_extension(it, &["mov", "mp4", "mxf"]))
        {
            satellites.entry(red_proxy_key(movie)).or_default().push(movie);
        }

        let is_one_sequence = series.keys().filter(|key| key.0 == Spanning::Frames).count() == 1;
        for ((spanning, key), parts) in series {
            let mut keys = Vec::from_iter(parts.values().map(|name| link_key(name)));
            match (spanning, parts.values().next().and_then(|first| sequence_name(first))) {
                (Spanning::Segments, _) => keys.extend([format!("/red/{key}"), key]),
                (_, Some(name)) => {
                    keys = vec![name.to_lowercase(), format!("/wav/{}", name.to_lowercase())]
                }
                _ => {}
            }
            if spanning == Spanning::Frames && is_one_sequence && !satellites.contains_key(&keys[1])
            {
                keys.extend(
                    satellites.keys().filter(|key| key.starts_with("/wav/")).min().cloned(),
                );
            }
            let parts = parts.into_iter().map(|(number, name)| (number, name.into())).collect();
            let take = Take { spanning: Some(spanning), parts, ..Take::default() };
            survey.add(take, keys.iter().filter_map(|key| satellites.get(key)).flatten());
        }
        if !satellites.is_empty() {
            for name in names
                .clone()
                .filter(|name| has_video_extension(name) && sidecar_key(name).is_none())
            {
                if let Some(companions) =
                    satellites.get(&link_key(name)).filter(|_| survey.take_of(name).is_none())
                {
                    survey.add(Take::alone(name.as_os_str()), companions.iter());
                }
            }
        }
        survey.add_subtitles(names);
        survey
    }

    /// Subtitles go with each clip that has the name that fits them best, and with a take by the
    /// name of any chapter.
    fn add_subtitles<'a>(&mut self, names: impl Iterator<Item = &'a Path> + Clone) {
        let mut subtitles = names.clone().filter(|name| is_subtitles(name)).peekable();
        if subtitles.peek().is_none() {
            return;
        }
        let mut named = HashMap::<String, Vec<&Path>>::new();
        for name in names.filter(|name| has_video_extension(name) || self.is_lead(name)) {
            let own = [stem_of(name), name.to_string_lossy().to_lowercase()];
            for key in own.into_iter().chain(sequence_name(name).map(|it| it.to_lowercase())) {
                named.entry(key).or_default().push(name);
            }
        }
        for file in subtitles {
            for clip in subtitled_names(file).find_map(|key| named.get(&key)).into_iter().flatten()
            {
                if self.take_of(clip).is_none() {
                    self.add(Take::alone(clip.as_os_str()), [].iter());
                }
                let companions = &mut self.takes[self.owners[*clip]].companions;
                if let Err(at) = companions.binary_search(&file.into()) {
                    companions.insert(at, file.into());
                }
            }
        }
    }

    fn add<'a>(&mut self, mut take: Take, companions: impl Iterator<Item = &'a &'a Path>) {
        take.companions = companions.map(PathBuf::from).collect();
        take.companions.sort();
        take.companions.dedup();
        if has_extension(take.parts[0].1.as_ref(), &["mxf"]) {
            take.sound.extend(take.companions.iter().filter(|it| is_p2_sound(it)).cloned());
            take.sound.sort_by_key(|atom| stem_of(atom));
        }
        let members = take.parts.iter().map(|(_, name)| name.into()).chain(take.companions.clone());
        self.owners.extend(members.map(|member| (member, self.takes.len())));
        self.takes.push(take);
    }

    /// The take that a file is a part or a companion of, if it does not stand alone.
    pub fn take_of(&self, file: &Path) -> Option<&Take> {
        self.owners.get(file).map(|&take| &self.takes[take])
    }

    /// Every take that is more than one file by itself.
    pub fn takes(&self) -> impl Iterator<Item = &Take> {
        self.takes.iter()
    }

    /// How many of these files are neither footage nor go with any.
    pub fn count_strays(&self, names: &[PathBuf]) -> usize {
        // Subtitles may go with several takes, so none owns them.
        let companions = HashSet::<_>::from_iter(self.takes.iter().flat_map(|it| &it.companions));
        let is_known = |it: &PathBuf| self.owners.contains_key(it) || companions.contains(it);
        names.iter().filter(|name| !is_clip_name(name) && !is_known(name)).count()
    }

    /// Whether a file is listed as a clip: it is footage, and first or alone in its take.
    pub fn is_lead(&self, file: &Path) -> bool {
        self.take_of(file).map_or(is_clip_name(file), |take| take.parts[0].1 == file)
    }
}

fn stem_of(name: &Path) -> String {
    name.file_stem().unwrap_or_default().to_string_lossy().to_lowercase()
}

fn number(digits: &str) -> Option<u64> {
    digits.parse().ok().filter(|_| digits.bytes().all(|byte| byte.is_ascii_digit()))
}

/// What comes before a last `marker` and `digits` digits, and their number.
fn numbered<'a>(stem: &'a str, marker: &str, digits: usize) -> Option<(&'a str, u64)> {
    let (rest, end) = stem.split_at_checked(stem.len().checked_sub(digits)?)?;
    Some((rest.strip_suffix(marker)?, number(end)?))
}

/// The last run of four or more digits (CinemaDNG 1.1, on file names).
fn frame_number_in(stem: &str) -> Option<std::ops::Range<usize>> {
    let end = stem.as_bytes().windows(4).rposition(|run| run.iter().all(u8::is_ascii_digit))? + 4;
    Some(stem[..end].trim_end_matches(|it: char| it.is_ascii_digit()).len()..end)
}

/// A file's series, by kind and key, and its number in it. `name` has no folder.
pub fn part_of(name: &Path) -> Option<(Spanning, String, u64)> {
    if has_extension(name, &["r3d"]) {
        let stem = stem_of(name);
        let (key, number) = numbered(&stem, "_", 3).unwrap_or((&stem, 1));
        Some((Spanning::Segments, key.into(), number))
    } else if has_extension(name, &["dng"]) {
        let mut stem = stem_of(name);
        let place = frame_number_in(&stem)?;
        let number = number(&stem[place.clone()]).filter(|&number| number < u64::MAX)?;
        stem.replace_range(place, "/");
        Some((Spanning::Frames, stem, number))
    } else if name.as_os_str().len() == 12 && has_extension(name, &["mp4", "360"]) {
        let stem = stem_of(name);
        let (start, recording) = numbered(&stem, "", 4)?;
        let (kind, chapter) = match (start, numbered(start, "", 2)) {
            ("gopr", _) => ("gp", 1),
            (_, Some((kind @ "gp", chapter @ 1..))) => (kind, chapter + 1),
            (_, Some((kind @ ("gh" | "gx" | "gs"), chapter @ 1..))) => (kind, chapter),
            _ => return None,
        };
        Some((Spanning::Chapters, format!("{kind}{recording}"), chapter))
    } else {
        None
    }
}

/// What a file and its companions share. GoPro's `GL` goes with `GH`, `GX` and `GS`.
fn link_key(name: &Path) -> String {
    let stem = stem_of(name);
    match numbered(&stem, "", 6) {
        Some(("gh" | "gx" | "gs" | "gl", _)) => format!("/gopro/{}", &stem[2..]),
        _ => insta360_file(&stem).map_or(stem, |(key, _)| key),
    }
}

/// Insta360's `VID_DATE_TIME_00_NUMBER`: its recording's key, and whether it is the file that leads.
/// The second lens has `10` for `00`, and the preview is `LRV`, with `01` or `11`.
fn insta360_file(stem: &str) -> Option<(String, bool)> {
    let (rest, recording) = numbered(stem, "_", 3)?;
    let (rest, lens) = numbered(rest, "_", 2)?;
    let (rest, time) = numbered(rest, "_", 6)?;
    let (kind, date) = numbered(rest, "_", 8)?;
    let is_lead = match (kind.strip_prefix("pro_").unwrap_or(kind), lens) {
        ("vid", 0) => true,
        ("vid", 10) | ("lrv", 1 | 11) => false,
        _ => return None,
    };
    Some((format!("/insta360/{date}/{time}/{recording}"), is_lead))
}

fn is_in(path: &Path, folder: &str) -> bool {
    path.parent().and_then(Path::file_name).is_some_and(|it| it.eq_ignore_ascii_case(folder))
}

fn is_p2_sound(path: &Path) -> bool {
    is_in(path, "audio") && has_extension(path, &["mxf"])
}

fn sidecar_key(name: &Path) -> Option<String> {
    if has_extension(name, &["xml"]) {
        numbered(&stem_of(name), "m", 2).map(|(clip, _)| clip.into())
    } else if has_extension(name, &["wav"]) {
        Some(format!("/wav/{}", stem_of(name)))
    } else if has_extension(name, &["insv"]) {
        insta360_file(&stem_of(name)).filter(|(_, is_lead)| !is_lead).map(|(key, _)| key)
    } else {
        (has_extension(name, &SIDECARS) || has_extension(name, &["lrv", "lrf"]))
            .then(|| link_key(name))
    }
}

/// `Proxy/NAME`, `Proxies/NAME_Proxy`, Sony's `Sub/NAMES03`, or P2's `CLIP/NAME` and `AUDIO/NAME00`.
fn proxy_key(path: &Path) -> String {
    let stem = stem_of(path);
    let original = if is_in(path, "sub") {
        numbered(&stem, "s", 2).map(|(clip, _)| clip)
    } else if is_p2_sound(path) {
        numbered(&stem, "", 2).map(|(clip, _)| clip)
    } else {
        stem.strip_suffix("_proxy")
    };
    link_key(Path::new(&format!("{}.", original.unwrap_or(&stem))))
}

/// A RED camera's proxy has the clip's name. RED ONE's pointer movies add a letter for their size.
fn red_proxy_key(movie: &Path) -> String {
    let stem = stem_of(movie);
    let name =
        ["_f", "_h", "_m", "_p"].iter().find_map(|size| stem.strip_suffix(size)).unwrap_or(&stem);
    format!("/red/{}", numbered(name, "_", 3).map_or(name, |(clip, _)| clip))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    /// Each clip, as its parts and then its companions.
    fn clips(names: &str, proxies: &str) -> Vec<String> {
        let proxies = Vec::from_iter(proxies.split_whitespace().map(PathBuf::from));
        let names = names.split_whitespace().map(Path::new);
        let survey = Survey::new(names.clone(), &proxies);
        let describe = |name: &Path| {
            let take =
                survey.take_of(name).cloned().unwrap_or_else(|| Take::alone(name.as_os_str()));
            let parts = take.parts.into_iter().map(|(_, name)| name.into()).chain(take.companions);
            Vec::from_iter(parts.map(|path: PathBuf| path.display().to_string())).join(" ")
        };
        names.filter(|name| survey.is_lead(name)).map(describe).collect()
    }

    #[test]
    fn gopro_chapters_go_by_recording_and_not_by_name() {
        assert_eq!(
            clips(
                "GX010007.MP4 GX010008.MP4 gx020007.mp4 GL020007.LRV GX010007.THM GP010003.MP4 GOPR0003.MP4 GL010009.LRV",
                ""
            ),
            [
                "GX010007.MP4 gx020007.mp4 GL020007.LRV GX010007.THM",
                "GX010008.MP4",
                "GOPR0003.MP4 GP010003.MP4",
                "GL010009.LRV"
            ]
        );
    }

    #[test]
    fn later_chapters_are_named_after_the_first() {
        for (lead, number, name) in [
            ("card/GX010007.MP4", 12, "GX120007.MP4"),
            ("gs020007.360", 3, "gs030007.360"),
            ("GOPR0003.MP4", 2, "GP010003.MP4"),
            ("gp010003.mp4", 3, "gp020003.mp4"),
        ] {
            assert_eq!(chapter_name(Path::new(lead), number).as_deref(), Some(name));
        }
    }

    #[test]
    fn red_segments_take_their_proxy_and_settings() {
        assert_eq!(
            clips("A_C1_002.r3d A_C1_001.R3D a_c1_001.mov A_C1_P.mov A_C1.RMD A_C2.mov", ""),
            ["A_C1_001.R3D A_C1_002.r3d A_C1.RMD A_C1_P.mov a_c1_001.mov", "A_C2.mov"]
        );
    }

    #[test]
    fn proxies_and_clip_xml_go_with_their_originals() {
        assert_eq!(
            clips(
                "C0001.MP4 c0001m01.xml b.1.mxf c.mov c.wav",
                "../SUB/C0001S03.MP4 Proxy/B.1_Proxy.mov Proxy/d.mov"
            ),
            [
                "C0001.MP4 ../SUB/C0001S03.MP4 c0001m01.xml",
                "b.1.mxf Proxy/B.1_Proxy.mov",
                "c.mov",
                "c.wav"
            ]
        );
    }

    #[test]
    fn subtitles_go_with_the_clips_whose_names_fit_them_best() {
        assert_eq!(
            clips(
                "a.MP4 a.mov A.SRT a.mp4.en.vtt a.2.srt a.b.mov a.b.pt-BR.srt GX010007.MP4 \
                 GX020007.MP4 GX020007.srt r_0001.dng r.srt lone.srt",
                ""
            ),
            [
                "a.MP4 A.SRT a.mp4.en.vtt",
                "a.mov A.SRT",
                "a.b.mov a.b.pt-BR.srt",
                "GX010007.MP4 GX020007.MP4 GX020007.srt",
                "r_0001.dng r.srt"
            ]
        );
    }

    #[test]
    fn a_p2_picture_takes_its_sound_in_order_of_channel() {
        let beside = "../AUDIO/0001AB01.MXF ../AUDIO/0001ab00.mxf ../AUDIO/0002CD00.MXF \
                      ../CLIP/0001AB.XML ../PROXY/0001AB.MP4";
        let beside = Vec::from_iter(beside.split(' ').map(PathBuf::from));
        let survey = Survey::new(["0001AB.MXF", "0003EF.MXF"].map(Path::new).into_iter(), &beside);
        let [take] = Vec::from_iter(survey.takes())[..] else { panic!("{survey:?}") };
        assert_eq!(take.sound, [&*beside[1], &*beside[0]]);
        assert_eq!(take.companions.len(), 4);
    }

    #[test]
    fn an_insta360_recording_is_led_by_its_first_lens() {
        assert_eq!(
            clips(
                "LRV_20240309_101500_11_001.insv VID_20240309_101500_10_001.insv VID_20240309_101500_00_001.insv \
                 PRO_VID_20240309_111500_00_002.mp4 PRO_LRV_20240309_111500_01_002.lrv \
                 VID_20240309_121500_10_003.insv",
                ""
            ),
            [
                "VID_20240309_101500_00_001.insv LRV_20240309_101500_11_001.insv VID_20240309_101500_10_001.insv",
                "PRO_VID_20240309_111500_00_002.mp4 PRO_LRV_20240309_111500_01_002.lrv",
                "VID_20240309_121500_10_003.insv"
            ]
        );
    }

    #[test]
    fn frames_are_numbered_by_their_last_long_run_of_digits() {
        assert_eq!(
            clips("A001_20240309_0007_v2.dng A001_20240309_0005_v2.DNG sound.wav lone12.dng", ""),
            ["A001_20240309_0005_v2.DNG A001_20240309_0007_v2.dng sound.wav"]
        );
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn every_video_file_is_in_a_take_that_is_listed(
            names in prop::collection::btree_set("(G[HLx]0[0-2]0001|[aAİ](_00[12])?(_p|M01)?|(VID|LRV)_20240309_101500_[01][01]_001)\\.(mp4|MP4|LRV|r3d|R3D|mov|xml|insv)", 0..12),
        ) {
            let listed = clips(&Vec::from_iter(names.clone()).join(" "), "").join(" ");
            for name in names.iter().filter(|name| !name.ends_with("xml")) {
                prop_assert!(listed.split(' ').any(|it| it == name), "{name} is not in {listed}");
            }
        }
    }
}
