//! Chains, and the names of generations.

use jiff::Timestamp;
use proptest::collection::vec;
use proptest::prelude::*;
use rushes_mhl::{Algorithm, Link, generation_name, generation_number, read_chain, write_chain};

use crate::support::{digest, name, seeded};

#[test]
fn a_generation_is_named_for_its_number_folder_and_time() {
    let at = Timestamp::from_second(1_579_166_100).unwrap();
    assert_eq!(generation_name(12, "A_002", at), "0012_A_002_2020-01-16_091500Z.mhl");
    assert!(generation_name(1, &"€".repeat(85), at).len() <= 255);
    // The reference tool takes no file with a line break in its name for a generation.
    assert_eq!(generation_name(1, "A\nB", at), "0001_A_B_2020-01-16_091500Z.mhl");
}

#[test]
fn only_generations_have_numbers() {
    assert_eq!(generation_number("0007.mhl"), Some(7));
    assert_eq!(generation_number("10000_A.mhl"), Some(10_000));
    // No number could follow the last of these.
    for name in ["007_A.mhl", "0007_A.xml", "._0007_A.mhl", "+007_A.mhl", "4294967295_A.mhl"] {
        assert_eq!(generation_number(name), None, "{name}");
    }
}

#[test]
fn a_link_needs_a_plain_name_and_a_checksum() {
    let c4 = format!("<c4>{}</c4>", digest(Algorithm::C4, ""));
    let chain = |link: &str| {
        read_chain(
            format!("<ascmhldirectory><hashlist>{link}</hashlist></ascmhldirectory>").as_bytes(),
        )
    };
    assert_eq!(chain(&format!("<path>1.mhl</path>{c4}")).unwrap()[0].name, "1.mhl");
    for name in ["", ".", "..", "../1.mhl", "/1.mhl", "a/1.mhl"] {
        assert!(chain(&format!("<path>{name}</path>{c4}")).is_err(), "{name}");
    }
    for link in [&c4, "<path>1.mhl</path>", "<path>1.mhl</path><c4>c4</c4>"] {
        assert!(chain(link).unwrap_err().to_string().contains("lacks its name or checksum"));
    }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn a_chain_reads_back(folders in vec(name(), 0..5)) {
        let links = Vec::from_iter(folders.iter().zip(1..).map(|(folder, number)| Link {
            name: generation_name(number, folder, Timestamp::UNIX_EPOCH),
            c4: digest(Algorithm::C4, folder),
        }));
        for (link, number) in links.iter().zip(1..) {
            prop_assert_eq!(generation_number(&link.name), Some(number));
        }
        prop_assert_eq!(read_chain(write_chain(&links).as_bytes()).unwrap(), links);
    }
}
