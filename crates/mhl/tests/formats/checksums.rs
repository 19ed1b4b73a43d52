//! The values are those of Python's hashlib, of the xxHash library and of ascmhl.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use rushes_mhl::Algorithm::{C4, Md5, Sha1, Xxh3, Xxh32, Xxh64, Xxh128};
use rushes_mhl::{Algorithm, Digest, FolderHash, FolderHasher, Hasher};

use crate::support::{digest, seeded};

/// Of nothing, of `abc`, and of 100,000 bytes that count from 0 to 250 over and over.
#[rustfmt::skip]
const VECTORS: [(Algorithm, [&str; 3]); 7] = [
    (Xxh32, ["02cc5d05", "32d153ff", "875d1b04"]),
    (Xxh64, ["ef46db3751d8e999", "44bc2cf5ad770999", "4cf75ee72cd8f4cc"]),
    (Xxh3, ["2d06800538d394c2", "78af5f94892f3950", "42c23aeead96750d"]),
    (Xxh128, [
        "99aa06d3014798d86001c324468d497f",
        "06b05ab6733a618578af5f94892f3950",
        "54182c58bbb1337c42c23aeead96750d",
    ]),
    (Md5, [
        "d41d8cd98f00b204e9800998ecf8427e",
        "900150983cd24fb0d6963f7d28e17f72",
        "28cb595c158e9b74e34ae9e8da710fff",
    ]),
    (Sha1, [
        "da39a3ee5e6b4b0d3255bfef95601890afd80709",
        "a9993e364706816aba3e25717850c26c9cd0d89d",
        "23a1065a0f6a485119049bf2799179dd0154efbb",
    ]),
    (C4, [
        "c459dsjfscH38cYeXXYogktxf4Cd9ibshE3BHUo6a58hBXmRQdZrAkZzsWcbWtDg5oQstpDuni4Hirj75GEmTc1sFT",
        "c45S4rnaTNWonxss1u8LzsaJdEph1AJhWUF4sh2waXKMsutyfAxg4ybUeuXVWS9HdNcEypmeXn8FZGonD4w1rj9DZp",
        "c4462fDeTzwtoMuJkebiZeNWSXayDdGYDumZctbcnqMcbSGEDJ1Uwr2bZpwFXKrFtw15dQ4P9re4MGx4Ln6sg45obh",
    ]),
];

#[test]
fn one_read_in_pieces_gives_every_known_checksum() {
    let long = Vec::from_iter((0..100_000).map(|at| (at % 251) as u8));
    let twice = [VECTORS.map(|it| it.0), VECTORS.map(|it| it.0)].concat();
    for (at, bytes) in [&b""[..], b"abc", &long].into_iter().enumerate() {
        for piece_bytes in [2, 1021, usize::MAX] {
            let mut hasher = Hasher::new(&twice);
            bytes.chunks(piece_bytes).for_each(|piece| hasher.update(piece));
            let digests = hasher.finish();
            for (algorithm, texts) in VECTORS {
                assert_eq!(digests.get(algorithm).unwrap().to_string(), texts[at]);
            }
        }
    }
    assert_eq!(Hasher::new(&[Md5]).finish().get(Sha1), None);
}

#[test]
fn a_small_c4_is_padded_to_its_full_length() {
    assert_eq!(
        digest(C4, "61").to_string(),
        "c411b3ydC5H2MN5EQBS2qwk3rSAyw2YK21J9njqKtT7AwxLzgcdxsHajuaGkDfwNJsqVWYD2MS3j9DVfnq3NtscjNK"
    );
}

#[test]
fn hexadecimal_may_be_in_capitals_and_lack_its_leading_zeros() {
    assert_eq!(
        Digest::parse(Xxh128, "6B05AB6733A618578AF5F94892F3950"),
        Some(digest(Xxh128, "abc"))
    );
}

#[test]
fn what_is_no_checksum_is_refused() {
    for text in ["", "xyz", "0x12", "144bc2cf5ad770999", "44bc2cf5ad77099900", "éé"] {
        assert_eq!(Digest::parse(Xxh64, text), None, "{text}");
    }
    let c4 = |start: &str, digit: &str, count| {
        Digest::parse(C4, &(start.to_owned() + &digit.repeat(count)))
    };
    assert!(c4("c4", "2", 88).is_some());
    // Too short, too long, over 512 bits, not a digit, and not a C4.
    let bad = [
        c4("c4", "2", 87),
        c4("c4", "1", 89),
        c4("c4", "z", 88),
        c4("c4", "0", 88),
        c4("c5", "2", 88),
    ];
    assert_eq!(bad, [const { None }; 5]);
}

fn hash_of(files: &[(&str, &str)]) -> [String; 2] {
    let mut folder = FolderHasher::default();
    for (name, content) in files {
        folder.add(name, FolderHash::of_file(digest(Xxh64, content)));
    }
    let FolderHash { content, structure } = folder.finish(Xxh64);
    [content.to_string(), structure.to_string()]
}

#[test]
fn a_folder_has_the_reference_tools_checksums() {
    let expected = ["7e5b3d326b47e1a3", "a43a8a3b864f467e"];
    assert_eq!(hash_of(&[("a.mov", "abc"), ("b.mov", "hello")]), expected);
    assert_eq!(hash_of(&[("b.mov", "hello"), ("a.mov", "abc")]), expected);
    assert_eq!(hash_of(&[]), ["ef46db3751d8e999"; 2]);

    let [content, structure] = hash_of(&[("a.mov", "hello"), ("b.mov", "abc")]);
    assert_eq!(content, expected[0]);
    assert_ne!(structure, expected[1]);
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn a_checksum_reads_back_from_its_text(
        algorithm in select(&Algorithm::ASC),
        bytes in vec(any::<u8>(), 0..8),
    ) {
        let digest = Digest::of(algorithm, [&*bytes]);
        let read = Digest::parse(algorithm.name().parse().unwrap(), &digest.to_string());
        prop_assert_eq!(read, Some(digest));
    }
}
