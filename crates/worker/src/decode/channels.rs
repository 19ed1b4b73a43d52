//! Some seconds of a clip's sound as samples, with each channel kept apart.

use rushes_runtime::Priority;
use tokio::io::AsyncReadExt;

use super::footage::Inputs;
use super::mix::Tracks;
use crate::control::Suspension;
use crate::error::{Error, Result};
use crate::ffmpeg::DROP_REPEATED_SOUND;
use crate::worker::Worker;

const CHUNK_BYTES: usize = 1 << 20;

impl Tracks {
    /// So many samples of each channel, interleaved, or fewer if the sound ends. The caller holds a
    /// claim on the budget.
    pub(crate) async fn samples(
        &self,
        worker: &Worker,
        mut inputs: Inputs<'_>,
        count: usize,
        suspension: Suspension,
    ) -> Result<Vec<i16>> {
        let (ffmpeg, graph) = (&worker.ffmpeg, self.graph_of_channels(&inputs));
        let call = inputs.call.options("-filter_complex_threads 1").text("-filter_complex", graph);
        call.options(format!("-bsf:a pcm_rechunk=n=160:p=0,{DROP_REPEATED_SOUND} -f s16le pipe:1"));
        let (process, _, mut stdout) =
            ffmpeg.start(call.obeying(suspension), Priority::Background).await?;
        rushes_runtime::widen_output_pipe(&stdout);

        let (mut samples, mut filled) = (vec![0i16; count * self.channels], 0);
        let bytes: &mut [u8] = bytemuck::cast_slice_mut(&mut samples);
        while filled < bytes.len() {
            let end = bytes.len().min(filled + CHUNK_BYTES);
            let read = ffmpeg.wait_for(&process, stdout.read(&mut bytes[filled..end])).await?;
            match read.map_err(Error::reading)? {
                0 => break,
                read => filled += read,
            }
        }
        if filled < bytes.len() {
            let exit = ffmpeg.finish(process).await?;
            if !exit.status.success() || exit.lost_its_input() {
                return Err(ffmpeg.diagnose(&exit, "its sound could not be decoded").await);
            }
        }
        samples.truncate(filled / 2 / self.channels * self.channels);
        samples.iter_mut().for_each(|sample| *sample = i16::from_le(*sample));
        Ok(samples)
    }
}
