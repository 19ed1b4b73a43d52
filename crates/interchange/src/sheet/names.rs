//! The spellings by which a sheet may name a file.

use std::path::Path;

use unicode_normalization::UnicodeNormalization;

/// How many of a path's last parts are compared.
pub(super) const MAX_DEPTH: usize = 32;

/// Text without its letter case and Unicode form.
pub(super) fn fold(text: &str) -> String {
    // Normalising is slow, and leaves ASCII as it is.
    if text.is_ascii() {
        return text.trim().to_ascii_lowercase();
    }
    text.trim().nfkc().flat_map(char::to_lowercase).nfc().collect()
}

/// A path's endings of up to `depth` parts, longest first, each with its extension and then without.
pub(super) fn spellings(path: &str, depth: usize) -> Vec<String> {
    let path = fold(path);
    let mut parts = path.rsplit(['/', '\\']).filter(|part| !part.is_empty()).take(depth);
    let Some(file) = parts.next() else { return Vec::new() };
    let first_frame = first_of_range(file);
    let file = first_frame.as_deref().unwrap_or(file);
    let mut files = vec![file];
    if let Some((stem, extension)) = file.rsplit_once('.')
        && (rushes_media::has_video_extension(Path::new(file))
            || rushes_media::has_sound_extension(Path::new(file))
            || ["r3d", "rdc", "braw", "dng"].contains(&extension))
    {
        files.push(stem);
        files.extend(without_part(stem).filter(|_| extension == "r3d"));
    }
    let mut folders = vec![String::new()];
    for part in parts {
        folders.insert(0, format!("{part}/{}", folders[0]));
    }
    folders
        .iter()
        .flat_map(|folder| files.iter().map(move |file| format!("{folder}{file}")))
        .collect()
}

/// `a_[0001-0048].dng` is a sequence, which is known by its first frame.
fn first_of_range(file: &str) -> Option<String> {
    let (prefix, range) = file.strip_suffix(".dng")?.rsplit_once('[')?;
    let (range, suffix) = range.split_once(']')?;
    let (first, _) = range.split_once('-').filter(|(first, _)| first.parse::<u64>().is_ok())?;
    Some(format!("{prefix}{first}{suffix}.dng"))
}

/// A file's name without its folders and extension.
pub(super) fn stem(path: &str) -> String {
    spellings(path, 1).pop().unwrap_or_default()
}

/// A RED clip's name without the number of its part, `_001`.
pub(super) fn without_part(stem: &str) -> Option<&str> {
    let (clip, part) = stem.rsplit_once('_')?;
    (part.len() == 3 && part.bytes().all(|byte| byte.is_ascii_digit())).then_some(clip)
}

/// A name's words, each followed by one space, so that `c001` is no start of `c0012`.
pub(super) fn words(name: &str) -> String {
    let words = name.split(|letter: char| !letter.is_alphanumeric());
    words.filter(|word| !word.is_empty()).flat_map(|word| [word, " "]).collect()
}
