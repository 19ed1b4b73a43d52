//! Sound recorders' files.

use rushes_synth::{BroadcastWav, riff_chunk};

use crate::Seeds;

const IXML: &str = "<SCENE>1A</SCENE><NOTE>a &amp; b</NOTE><CIRCLED>TRUE</CIRCLED><SPEED>\
    <TIMECODE_RATE>30000/1001</TIMECODE_RATE><TIMECODE_FLAG>DF</TIMECODE_FLAG>\
    <TIMESTAMP_SAMPLE_RATE>48048</TIMESTAMP_SAMPLE_RATE>\
    <TIMESTAMP_SAMPLES_SINCE_MIDNIGHT_HI>0</TIMESTAMP_SAMPLES_SINCE_MIDNIGHT_HI>\
    <TIMESTAMP_SAMPLES_SINCE_MIDNIGHT_LO>-5</TIMESTAMP_SAMPLES_SINCE_MIDNIGHT_LO></SPEED>\
    <FILE_SET><TOTAL_FILES>2</TOTAL_FILES><FAMILY_UID>F</FAMILY_UID></FILE_SET><TRACK_LIST><TRACK>\
    <CHANNEL_INDEX>3</CHANNEL_INDEX><INTERLEAVE_INDEX>1</INTERLEAVE_INDEX><NAME>Boom</NAME></TRACK></TRACK_LIST>";

pub(crate) fn wav() -> Seeds {
    let plain = BroadcastWav {
        description: "sSPEED=023.976-ND\r\nsTAKE=1\r\nsTRK2=Boom\r\n".into(),
        date_and_time: "2024-03-0914:02:11".into(),
        start_samples: 1 << 28,
        ..BroadcastWav::silence(0.001)
    };
    let [format, _, ixml, mut data] = BroadcastWav { ixml: IXML.into(), ..plain.clone() }.chunks();
    data[4..8].fill(0xFF);
    let sizes = riff_chunk(b"ds64", &[0, 24, 8].map(u64::to_le_bytes).concat());
    vec![plain.bytes(), [b"RF64\xFF\xFF\xFF\xFFWAVE".to_vec(), sizes, format, data, ixml].concat()]
}
