//! Seeds that are media hash lists, chains and ignore patterns.

use rushes_mhl::{Algorithm, Digest, Link, write_chain};

use crate::Seeds;

const LEGACY: &str = r#"<?xml version="1.0"?><hashlist version="1.1">
<hash><file>.\Día\R&amp;D&#46;mov</file><size>3</size><xxhash64>990977adf52cbc44</xxhash64></hash>
<hash><file><![CDATA[a..]]>/.b</file><xxhash>852579327</xxhash><md5>0f</md5><null/></hash>
</hashlist>"#;

const RENAMES: &str = r#"<hashlist><hashes>
<hash><path>B/é</path><xxh3 action="failed">1</xxh3><previousPath>A/a</previousPath></hash>
<directoryhash><path>B</path><previousPath>A</previousPath></directoryhash>
</hashes></hashlist>"#;

pub(crate) fn all() -> Seeds {
    let c4 = Digest::of(Algorithm::C4, []);
    let generation = format!(
        r#"<hashlist version="2.0" xmlns="urn:ASC:MHL:v2.0">
<processinfo><ignore><pattern>*.tmp</pattern><pattern>!/A/**/[a-c]?/</pattern></ignore></processinfo>
<hashes><hash><path size="0">A/a</path><c4 action="original">{c4}</c4></hash>
<directoryhash><path>A</path><content><xxh64>1</xxh64></content></directoryhash></hashes>
<references><hashlistreference><path>A/ascmhl/0001.mhl</path><c4>{c4}</c4></hashlistreference>
</references></hashlist>"#
    );
    let utf16 = format!("\u{feff}{LEGACY}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let texts = [
        format!("{generation}\x1c{RENAMES}"),
        write_chain(&[Link { name: "0001_A_2020-01-16_091500Z.mhl".into(), c4 }]),
        LEGACY.into(),
        "A/b c/é.tmp\n*.tmp\n!A/**\n/A/b\\ [^d]/\n\\#?\\ \n# note".into(),
    ];
    texts.map(String::into_bytes).into_iter().chain([utf16]).collect()
}
