//! Seeds that are text.

use crate::Seeds;

pub(crate) const CLIP_XML: &str = r#"<?xml version="1.0" encoding="UTF-8"?>
<NonRealTimeMeta xmlns="urn:schemas-professionalDisc:nonRealTimeMeta:ver.2.00">
<LtcChangeTable><LtcChange frameCount="0" value="44302010"/></LtcChangeTable>
<CreationDate value="2024-03-09T14:02:11+01:00"/>
<Device manufacturer="Sony" modelName="ILME-FX3"/><Lens modelName="24 &amp; 70"/>
<Group><Item name="CaptureGammaEquation" value="s-log3"/><Item name="WhiteBalance" value="5600"/></Group>
</NonRealTimeMeta>"#;

fn seeds(texts: &[&str]) -> Seeds {
    texts.iter().map(|text| text.as_bytes().into()).collect()
}

pub(crate) fn tags() -> Seeds {
    seeds(&[
        &format!("60000/1001\n{CLIP_XML}"),
        "\n<P2Main><Audio/><UserClipName>R&amp;D</UserClipName><ModelName>AJ-PX270</ModelName>\
         <StartDate>2024-03-09T14:02:11+01:00</StartDate></P2Main>",
        "30000/1001\n01:09:59;29",
        "25:1\n23:59:59:24",
        "2997/100\n2015-01-19T23:45:11-0330",
        "\n2022-01-07 22:05:01.250000Z",
    ])
}

pub(crate) fn cards() -> Seeds {
    let folders = [
        "GX010007.MP4 gx020007.mp4 GL020007.LRV GX010007.THM GP010003.MP4 GOPR0003.MP4",
        "A_C1_003.r3d A_C1_001.R3D a_c1_001.mov A_C1_P.mov A_C1.RMD İ.mov",
        "C0001.MP4 c0001m01.xml b.1.mxf c.wav ../SUB/C0001S03.MP4 Proxy/B.1_Proxy.mov",
        "0001AB.MXF ../AUDIO/0001AB00.MXF ../CLIP/0001AB.XML ../PROXY/0001AB.MP4",
        "VID_20240309_101500_00_001.insv VID_20240309_101500_10_001.insv LRV_20240309_101500_01_001.lrv",
        "A001_20240309_0007_v2.dng A001_20240309_0005_v2.DNG sound.wav lone12.dng",
    ];
    folders.map(|names| names.replace(' ', "\n").into()).into()
}

pub(crate) fn cube() -> Seeds {
    let rows = "0 0 0\n0 0 1\n0 1 0\n0 1 1\n1 0 0\n1 0 1\n1 1 0\n1 1 1\n";
    seeds(&[
        &format!("\u{FEFF}# A note\r\nTITLE \"Day\"\r\nLUT_3D_SIZE 2\r\n{rows}"),
        &format!("DOMAIN_MIN 0 0 0\nDOMAIN_MAX 2 2 4\nLUT_3D_SIZE 2\n{rows}"),
        &format!("LUT_1D_SIZE 2\nLUT_3D_SIZE 2\nLUT_3D_INPUT_RANGE 0 2\n0 0 0\n1 1 1\n{rows}"),
        "LUT_1D_SIZE 3\nLUT_1D_INPUT_RANGE -1 1\n0 0 1\n0,8 5e-1 0.5\n1 1 0",
    ])
}

pub(crate) fn farm() -> Seeds {
    seeds(&[
        "nas",
        "nats://me:s%2Fecret@nas.local:4222/",
        "tls://token@[::1]:4242",
        "A key\r\npassword: 00ff\n\n-----BEGIN CERTIFICATE-----\nAA==\n-----END CERTIFICATE-----\n",
    ])
}

pub(crate) fn query() -> Seeds {
    seeds(&[
        "café “two words” codec:prores,H.265 fps:>50 -is:hdr",
        "date:2024-03..2024/3/9 date:20240309 res:4k res:>=1920x1080 res:2160p fps:29,97",
        "duration:1:30 dur:<1.5m size:>2GB bits:10 channels:2 rating:3..5 copies:<=1",
        r#"camera:="a ""b""" reel:A001 name:clip in:"Day 1/A" status:offline has:proxy"#,
        "-date",
        "01:09:59;29 df",
        "+1h 30m 2s12f",
        "2024-03-09T14:02:11.5-03:30",
        "9 March 2024, 2:02 pm UTC+1",
    ])
}

pub(crate) fn sheet() -> Seeds {
    let ale = "Heading\nFIELD_DELIM\tTABS\nFPS\t25\n\nColumn\nName\tTape\tStart\tEnd\tScene\n\nData\n\
               C0001\tA001\t23:59:56:00\t00:00:01:00\t12A\n";
    let csv = "\u{FEFF}Day 4;;\r\n\r\nClip;Reel;TC In;TC Out;Rating;Keywords;Notes;Circled\r\n\
               C0002.MOV;a001;\"23:59:55;10\";;4;sea, gulls;\"'=a\nb\";x\r\n";
    vec![ale.into(), csv.into(), b"File,Take\n/A001/C0001.mov,3\n".into()]
}

pub(crate) fn subtitles() -> Seeds {
    seeds(&[
        "\u{FEFF}1\r\n10:00:01,000 --> 10:00:02,500\r\n{\\an8}- <i>R&amp;D</i>\r\n\r\n2\r\n10:00:02,000 --> 10:00:03:5\r\n42\r\n",
        "WEBVTT\n\nNOTE a\n\n00:01.000 --> 00:02.000 line:0\n \nso<00:01.500><c> we</c>\n\n\
         00:02.000 --> 00:03.000\nso we\n<ruby>東<rt>ひがし</rt></ruby>&#39;\n",
        "1\n00:00:00,000 --> 00:00:01,000\nF/2.8, SS 320, ISO 100, EV 0, GPS (8.1, 47.2, 19)\n",
    ])
}
