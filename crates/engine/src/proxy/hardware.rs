//! Hardware H.264 encoders. FFmpeg lists those that it was built with, so only a trial tells.

use rushes_runtime::Priority;

use super::Preset;
use super::plan::Plan;
use crate::Engine;
use crate::ffmpeg::{Call, Tool};

const TRIAL_FRAMES: usize = 15;
const TRIAL_BITS_A_SECOND: u64 = 1_000_000;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Hardware {
    pub(crate) encoder: &'static str,
    device_options: &'static str,
    /// The last filters, with a comma before each.
    pub(super) upload: &'static str,
}

const fn plain(encoder: &'static str) -> Hardware {
    Hardware { encoder, device_options: "", upload: ",format=nv12" }
}

const CANDIDATES: [Hardware; 5] = [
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
    pub(super) fn options(self, bits_a_second: u64) -> String {
        format!("{} -c:v {} -b:v {bits_a_second} -g 12 -bf 0", self.device_options, self.encoder)
    }
}

impl Engine {
    /// The first that passes a trial, which is held once.
    pub(crate) async fn hardware_encoder(&self) -> Option<Hardware> {
        let find = || async {
            for hardware in CANDIDATES {
                if self.passes_trial(hardware).await {
                    return Some(hardware);
                }
            }
            None
        };
        *self.found.hardware_encoder.get_or_init(find).await
    }

    async fn passes_trial(&self, hardware: Hardware) -> bool {
        let mut call = Call::new(Tool::Ffmpeg);
        call.options(format!("-f lavfi -i testsrc2=s=640x360:r=25 -frames:v {TRIAL_FRAMES}"));
        call.options(format!("-vf format=yuv420p{}", hardware.upload));
        call.options(hardware.options(TRIAL_BITS_A_SECOND)).options("-f framecrc pipe:1");
        self.capture(&call, 1 << 16, Priority::Background).await.is_ok_and(|(report, exit)| {
            let packets = report.split(|&byte| byte == b'\n').filter(|it| it.starts_with(b"0,"));
            exit.status.success() && packets.count() == TRIAL_FRAMES
        })
    }

    /// The encoder for a proxy, or why there is none.
    pub(super) async fn hardware_for(&self, plan: &Plan<'_>) -> Result<Hardware, &'static str> {
        if plan.job.preset != Preset::H264 {
            Err("hardware is used only for the h264 preset")
        } else if plan.is_hdr() || plan.is_interlaced() {
            Err("hardware is not used for HDR or interlaced clips")
        } else {
            self.hardware_encoder().await.ok_or("no hardware encoder passed a trial")
        }
    }
}
