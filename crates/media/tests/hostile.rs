//! Text and tables that would cost far more than their size are passed over.

#![allow(clippy::unwrap_used)]

use std::io::Cursor;

use rushes_media::{Metadata, r3d, read_clip_xml};

#[test]
fn clip_xml_with_crowds_of_attributes_or_namespaces_is_passed_over() {
    let camera = |filler: &str| {
        let mut metadata = Metadata::default();
        read_clip_xml(&format!("<a><Device modelName='FX3'/>{filler}</a>"), &mut metadata);
        metadata.camera
    };
    let attributes = |count| String::from_iter((0..count).map(|at| format!(" a{at}=''")));
    assert!(camera(&format!("<b{}/>", attributes(64))).is_some());
    assert!(camera(&format!("<b{}/>", attributes(65))).is_none());
    assert!(camera(&"<b xmlns:n='n'/>".repeat(64)).is_some());
    assert!(camera(&"<b xmlns:n='n'/>".repeat(65)).is_none());
}

#[test]
fn only_the_start_of_an_endless_red_directory_is_searched() {
    let reel = |empty_entries| {
        let empty = [0, 4, 0, 0].repeat(empty_entries);
        let header = [&b"RED2"[..], &[0; 56], &[1], &[0; 29], &empty, b"\0\x05\x10\x1A7"].concat();
        let file = [&(4 + header.len() as u32).to_be_bytes()[..], &header].concat();
        r3d::read(Cursor::new(file)).unwrap().unwrap().reel
    };
    assert_eq!([reel(4095), reel(4096)], [Some("7".into()), None]);
}
