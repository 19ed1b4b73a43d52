//! Each limit admits what is within it, and ends input that would not end by itself.

use std::io::{self, Read};

use rushes_mhl::{Algorithm, Ignore, Link, MOST_GENERATIONS, Records, read_chain, write_chain};

use crate::support::*;

/// A start, and then a text over and over.
fn endless<'a>(start: &'a str, repeated: &'a str) -> impl Read + 'a {
    struct Cycle<I>(I);

    impl<I: Iterator<Item = u8>> Read for Cycle<I> {
        fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
            Ok(into.iter_mut().zip(&mut self.0).map(|(place, byte)| *place = byte).count())
        }
    }

    Cycle(start.bytes().chain(repeated.bytes().cycle()))
}

#[test]
fn an_endless_element_is_refused() {
    let long_reference = format!("{}&amp;", "a".repeat(100));
    for (start, repeated, cause) in [
        ("<hashlist>", "<a>", "more than 32 elements deep"),
        ("<hashlist><hash><file>", "a", "more than 1048576 bytes"),
        ("<hashlist><hash><file>", &long_reference, "more than 1048576 bytes"),
        ("<hashlist", " a='b'", "more than 1048576 bytes"),
        ("<hashlist><!--", "a", "more than 1048576 bytes"),
        ("", "\0", "more than 1048576 bytes"),
    ] {
        let error = Records::default().read(endless(start, repeated)).unwrap_err().to_string();
        assert!(error.ends_with(cause), "{start}{repeated}: {error}");
    }
}

#[test]
fn a_path_has_at_most_4096_bytes() {
    let manifest = |count| legacy(&format!("<file>{}</file>", "a".repeat(count)));
    assert_eq!(read([manifest(4096)]).count(), 1);
    assert_eq!(refusal(manifest(4097)), "it has a path of more than 4096 bytes");
}

#[test]
fn there_are_at_most_1000_patterns_of_1024_bytes() {
    let mut ignore = Ignore::default();
    assert!(ignore.add(&"a".repeat(1025)).is_err());
    ignore.add(&"a".repeat(1024)).unwrap();
    (1..1000).for_each(|number| ignore.add(&number.to_string()).unwrap());
    assert!(ignore.add("1").is_ok());
    assert!(ignore.add("b").unwrap_err().to_string().contains("more than 1000 patterns"));
}

#[test]
fn a_chain_has_at_most_9999_generations() {
    let chain = write_chain(&[Link { name: "a".into(), c4: digest(Algorithm::C4, "") }]);
    let link = &chain[chain.find("<hashlist").unwrap()..chain.find("</ascmhldirectory").unwrap()];
    let [full, over] =
        [0, 1].map(|more| chain.replace(link, &link.repeat(MOST_GENERATIONS + more)));
    assert_eq!(read_chain(full.as_bytes()).unwrap().len(), 9999);
    let error = read_chain(over.as_bytes()).unwrap_err();
    assert_eq!(error.to_string(), "it has more than 9999 generations");
}
