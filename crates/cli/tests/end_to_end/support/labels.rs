//! The labels of a movie's sound channels, as its `chan` box has them.

use std::fs;
use std::path::Path;

pub(crate) fn words(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_be_bytes()).collect()
}

pub(crate) fn boxed(kind: &[u8; 4], content: &[u8]) -> Vec<u8> {
    [&words(&[8 + content.len() as u32]), &kind[..], content].concat()
}

pub(crate) fn tagged(number: u32, channels: u32) -> Vec<u8> {
    boxed(b"chan", &words(&[0, number << 16 | channels, 0, 0]))
}

pub(crate) fn labelled(labels: &[u32]) -> Vec<u8> {
    let descriptions = Vec::from_iter(labels.iter().flat_map(|&label| [label, 0, 0, 0, 0]));
    boxed(b"chan", &[words(&[0, 0, 0, labels.len() as u32]), words(&descriptions)].concat())
}

/// Where the last box of a kind lies in a movie whose index is at its end.
fn last_box(movie: &[u8], kind: &[u8]) -> Option<std::ops::Range<usize>> {
    let index = movie.windows(4).rposition(|it| it == b"moov")?;
    let at = index + movie[index..].windows(4).rposition(|it| it == kind)? - 4;
    Some(at..at + u32::from_be_bytes(movie[at..at + 4].try_into().unwrap()) as usize)
}

/// Puts a box, or nothing, in place of the `chan` that FFmpeg gave a movie's sound.
pub(crate) fn relabel(path: &Path, with: &[u8]) {
    let mut movie = fs::read(path).unwrap();
    let old = last_box(&movie, b"chan").unwrap();
    let parents = [b"moov", b"trak", b"mdia", b"minf", b"stbl", b"stsd"];
    let parents = parents.map(|kind| last_box(&movie, kind).unwrap());
    let description = parents[5].start + 16..parents[5].end;
    for parent in parents.into_iter().chain([description]) {
        let size = words(&[(parent.len() + with.len() - old.len()) as u32]);
        movie[parent.start..][..4].copy_from_slice(&size);
    }
    movie.splice(old, with.iter().copied());
    fs::write(path, movie).unwrap();
}

pub(crate) fn chan_of(proxy: &Path) -> Vec<u8> {
    let movie = fs::read(proxy).unwrap();
    last_box(&movie, b"chan").map_or(Vec::new(), |chan| movie[chan].into())
}
