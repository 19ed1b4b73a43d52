//! Legacy manifests, as various tools save them.

use rushes_mhl::{Algorithm, Record};

use crate::support::*;

const PLAIN: &str = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<hashlist version=\"1.1\">\n<hash>\n\
    <file>Día/a.mov</file>\n<size>3</size>\n<xxhash64be>44bc2cf5ad770999</xxhash64be>\n</hash>\n</hashlist>\n";

fn record_of(elements: &str) -> Record {
    all(read([legacy(&format!("<file>a</file>{elements}"))])).remove("a").unwrap()
}

#[test]
fn each_spelling_of_a_checksum_is_read() {
    for (element, text, algorithm) in [
        ("xxhash64be", "44bc2cf5ad770999", Algorithm::Xxh64),
        ("xxhash64", "990977adf52cbc44", Algorithm::Xxh64),
        ("xxhash", "0852579327", Algorithm::Xxh32),
        ("md5", "900150983cd24fb0d6963f7d28e17f72", Algorithm::Md5),
        ("sha1", "a9993e364706816aba3e25717850c26c9cd0d89d", Algorithm::Sha1),
    ] {
        let found = record_of(&format!("<{element}>{text}</{element}>")).digest;
        assert_eq!(found, Some(digest(algorithm, "abc")), "{element}");
    }
}

#[test]
fn a_size_alone_gives_way_to_a_checksum_of_that_size() {
    let size_alone = legacy("<file>a</file><size>3</size><null/><md5></md5>");
    let with = |size: u64| {
        let elements =
            format!("<file>a</file><size>{size}</size><xxhash64be>44bc2cf5ad770999</xxhash64be>");
        all(read([size_alone.clone(), legacy(&elements)])).remove("a").unwrap()
    };
    assert_eq!(with(3), record("abc"));
    assert_eq!(with(4), Record { digest: None, ..record("abc") });
}

#[test]
fn a_garbled_checksum_is_refused_unless_another_is_sound() {
    assert_eq!(refusal(legacy("<file>a</file><md5>n/a</md5>")), "its checksum of a is garbled");
    let elements = "<size>3</size><md5>n/a</md5><xxhash64be>44bc2cf5ad770999</xxhash64be>";
    assert_eq!(record_of(elements), record("abc"));
    assert_eq!(refusal(legacy("<file>a</file><size>3 KB</size>")), "3 KB is not a size");
    assert_eq!(refusal(legacy("<size>3</size>")), "an entry in it names no file");
}

#[test]
fn every_way_to_save_it_gives_the_same_record() {
    let utf16 = |bytes: fn(u16) -> [u8; 2]| {
        let text = format!("\u{feff}{}", PLAIN.replace("UTF-8", "UTF-16"));
        Vec::from_iter(text.encode_utf16().flat_map(bytes))
    };
    let texts = [
        PLAIN.into(),
        format!("\u{feff}{PLAIN}"),
        format!("\n  {PLAIN}\0\0\0\x1a"),
        PLAIN.replace('\n', "\r\n"),
        PLAIN.replace("Día/", ".\\Día\\"),
        PLAIN.replace("í", "&#xED;"),
        PLAIN.replace("Día/a.mov", "<![CDATA[Día/]]><!-- note -->a.mov"),
        PLAIN.replace("Día/a.mov", "\r\n\t  Día/a.mov\r\n\t"),
        PLAIN.replace("hash", "Hash").replace("44bc2cf5ad", "44BC2CF5AD"),
        PLAIN.replace(">3<", "> 3\n<").replace(">44", ">\n 44"),
        PLAIN.replace("<hashlist", "<m:hashlist xmlns:m='u'").replace("</hashlist", "</m:hashlist"),
        PLAIN.replace(
            "</hash>",
            "<clip><file>b</file><size>9</size></clip><sha256>0</sha256></hash>",
        ),
    ];
    for bytes in texts
        .map(String::into_bytes)
        .into_iter()
        .chain([utf16(u16::to_le_bytes), utf16(u16::to_be_bytes)])
    {
        let expected = [("Día/a.mov".into(), record("abc"))].into();
        assert_eq!(all(read([&bytes])), expected, "{}", String::from_utf8_lossy(&bytes));
    }
}

#[test]
fn what_is_no_manifest_is_refused_with_the_cause() {
    let latin1 = Vec::from_iter(PLAIN.chars().map(|it| it as u8));
    assert!(refusal(latin1).contains("not sound XML in Unicode"));
    assert_eq!(refusal(""), "it is empty or cut short");
    assert_eq!(refusal("<html></html>"), "it does not start with <hashlist>");
    let entity = format!("<!DOCTYPE hashlist [<!ENTITY e 'a'>]>{}", legacy("<file>&e;</file>"));
    assert!(refusal(entity).contains("an entity of its own"));
}
