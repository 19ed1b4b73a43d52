//! Hardware H.264 encoders. FFmpeg lists those that it was built with, so only a trial tells.

#[derive(Clone, Copy, Debug)]
pub(crate) struct Hardware {
    pub(crate) encoder: &'static str,
    device_options: &'static str,
    /// The last filters, with a comma before each.
    pub(crate) upload: &'static str,
}

const fn plain(encoder: &'static str) -> Hardware {
    Hardware { encoder, device_options: "", upload: ",format=nv12" }
}

pub(super) const CANDIDATES: [Hardware; 5] = [
    plain("h264_videotoolbox"),
    plain("h264_nvenc"),
    plain("h264_qsv"),
    Hardware {
        encoder: "h264_vaapi",
        device_options: "-init_hw_device vaapi=card -filter_hw_device card",
        upload: ",format=nv12,hwupload",
    },
    plain("h264_amf"),
];

impl Hardware {
    /// A bit rate is the one measure of quality that all of them take.
    pub(crate) fn options(self, bits_a_second: u64) -> String {
        format!("{} -c:v {} -b:v {bits_a_second} -g 12 -bf 0", self.device_options, self.encoder)
    }
}
