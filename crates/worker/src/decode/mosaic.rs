//! Every frame's linear mosaic, for checking the decoder and for other programs to develop.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use rushes_raw::Sensor;
use rushes_runtime::{Demand, Priority, spawn_local_io};
use tokio::sync::mpsc;

use super::footage::picture_of;
use super::raw::{Extent, RawClip, gpu_memory_bytes, raw_memory_bytes};
use crate::error::{Error, Result, catch_panic};
use crate::inspect::open_file;
use crate::storage::{Destination, Part};
use crate::worker::Worker;

/// Where mosaics go.
#[non_exhaustive]
pub enum MosaicSink {
    /// Nowhere.
    Discard,
    /// A file, which appears whole or not at all.
    File(PathBuf),
    /// A stream. Decoding ends quietly if its reader goes away.
    Stream(Box<dyn Write + Send>),
}

/// Decodes every frame of a RAW clip to its uncropped mosaic, as little-endian 16-bit samples.
pub async fn decode_mosaic(worker: &Worker, input: &Path, sink: MosaicSink) -> Result<()> {
    let decode = async {
        let (take, metadata) = open_file(worker, input).await?;
        let video = picture_of(&metadata)?;
        let clip = RawClip::open(worker, &take, video, Extent::WholeClip).await?;
        let bytes = raw_memory_bytes(video, 1) + gpu_memory_bytes(worker, video, 1).await?;
        let demand = Demand { cores: worker.threads(), bytes };
        let _claim = worker.budget.admit(demand, Priority::Background).await;
        match sink {
            MosaicSink::Discard => write_mosaics(&clip, None, Path::new("")).await,
            MosaicSink::Stream(stream) => {
                write_mosaics(&clip, Some(stream), Path::new("the output")).await
            }
            MosaicSink::File(output) => {
                write_mosaics_to_file(worker, &clip, &take.lead(), &output).await
            }
        }
    };
    catch_panic(decode).await.map_err(|error| error.at(input))
}

async fn write_mosaics_to_file(
    worker: &Worker,
    clip: &RawClip,
    input: &Path,
    output: &Path,
) -> Result<()> {
    let Destination { path, drive, is_device } =
        Destination::check(&worker.storage, input, output).await?;
    let part = if is_device { None } else { Some(Part::file(&worker.storage, &path).await?) };
    let written = part.as_ref().map_or(&*path, Part::path).to_owned();
    let file = drive.run(move || File::options().write(true).open(written)).await?;
    let file = file.map_err(|error| Error::writing(&path, error))?;
    write_mosaics(clip, Some(Box::new(file)), output).await?;
    match part {
        Some(part) => part.commit(&worker.storage).await,
        None => Ok(()),
    }
}

async fn write_mosaics(
    clip: &RawClip,
    stream: Option<Box<dyn Write + Send>>,
    name: &Path,
) -> Result<()> {
    let (decoded, mut sensors) = mpsc::channel::<Sensor>(1);
    let write = move || {
        let mut stream = stream.map(|stream| BufWriter::with_capacity(1 << 18, stream));
        while let Some(sensor) = sensors.blocking_recv() {
            let Some(stream) = &mut stream else { continue };
            // Every platform that Rushes builds for is little-endian.
            sensor.mosaic_rows().try_for_each(|row| stream.write_all(bytemuck::cast_slice(row)))?;
        }
        stream.map_or(Ok(()), |mut stream| stream.flush())
    };
    let decode =
        clip.stream(0..u64::MAX, |frame| clip.mosaic(frame, Priority::Background), decoded);
    match tokio::join!(decode, spawn_local_io(write)) {
        (_, Err(error)) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Error::writing(name, error))
        }
        (decoded, _) => decoded,
    }
}
