//! RAW clips: frames read on I/O threads, and decoded in short units on the pool.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::Path;
use std::sync::{Arc, Mutex};

use futures_util::{StreamExt, stream};
use rushes_media::Video;
use rushes_media::mov::{FramePlace, frame_places};
use rushes_raw::gpu::{Finished, GpuOutput};
use rushes_raw::{
    Decoder, Detail, Frame, Geometry, MAX_FRAME_BYTES, Parser, Picture, PixelFormat, Recycler,
    Sensor,
};
use rushes_runtime::{Drive, Priority, decode_all, lock, spawn_decode_at};
use tokio::sync::mpsc;

use crate::error::Result;
use crate::gpu::{Extent, FRAMES_IN_FLIGHT, GpuRoute};
use crate::picture::{Size, Still};
use crate::{Engine, Error};

/// A second frame keeps the pool busy while the first one's last units finish.
const FRAMES_DECODING: usize = 2;
/// Finished frames that may wait for their consumer.
pub(crate) const FRAMES_WAITING: usize = 4;

pub(crate) struct RawClip {
    pub(crate) places: Vec<FramePlace>,
    /// That of the first frame, which all must share.
    pub(crate) geometry: Geometry,
    reader: FrameReader,
    drive: Drive,
    decoder: Decoder,
    gpu: Option<GpuRoute>,
}

#[derive(Clone)]
struct FrameReader {
    file: Arc<Mutex<File>>,
    file_bytes: u64,
    parser: Parser,
    buffers: Recycler<u8>,
}

impl FrameReader {
    fn read(&self, place: &FramePlace) -> Result<Arc<dyn Frame>> {
        let len = place.bytes.end.saturating_sub(place.bytes.start);
        if place.bytes.end > self.file_bytes {
            return Err(Error::damaged("the file is cut short"));
        }
        if len > MAX_FRAME_BYTES {
            return Err(Error::damaged(format_args!(
                "a frame claims more than {MAX_FRAME_BYTES} bytes"
            )));
        }
        let (mut bytes, mut file) = (self.buffers.take(len as usize), lock(&self.file));
        let read =
            file.seek(SeekFrom::Start(place.bytes.start)).and_then(|_| file.read_exact(&mut bytes));
        read.map_err(Error::reading)?;
        Ok((self.parser)(bytes)?)
    }
}

pub(crate) fn is_raw(video: &Video) -> bool {
    rushes_raw::parser_for(&video.codec).is_some()
}

/// The most that decoding a stream of frames at some detail holds, finished pictures included.
pub(crate) fn memory_bytes(video: &Video, divisor: u32) -> u64 {
    let photosites = u64::from(video.width) * u64::from(video.height);
    let pixels = photosites / u64::from(divisor * divisor);
    let compressed = (FRAMES_DECODING as u64 + 2) * photosites;
    compressed + pixels * (6 * FRAMES_DECODING + 4 * (FRAMES_DECODING + FRAMES_WAITING + 1)) as u64
}

impl RawClip {
    pub(crate) async fn open(
        engine: &Engine,
        path: &Path,
        video: &Video,
        extent: Extent,
    ) -> Result<Self> {
        let not_ours = || {
            Error::request(format!(
                "it is {}, not ProRes RAW, so it has no mosaic to decode",
                video.codec
            ))
        };
        let parser = rushes_raw::parser_for(&video.codec).ok_or_else(not_ours)?;
        let (drive, path) = (engine.drive_of(path), path.to_owned());
        let open = move || {
            let file = File::open(path).map_err(Error::reading)?;
            let file_bytes = file.metadata().map_err(Error::reading)?.len();
            let places = frame_places(&file)?;
            let file = Arc::new(Mutex::new(file));
            let reader = FrameReader { file, file_bytes, parser, buffers: Recycler::default() };
            let first = places.first().ok_or_else(|| Error::damaged("it has no frames"))?;
            Result::<_>::Ok((reader.read(first)?.geometry(), reader, places))
        };
        let (geometry, reader, places) = drive.run(open).await??;
        let (decoder, gpu) =
            (Decoder::new(engine.kernel()), engine.gpu_route(video, extent).await?);
        Ok(Self { places, geometry, reader, drive, decoder, gpu })
    }

    pub(crate) fn has_gpu(&self) -> bool {
        self.gpu.is_some()
    }

    async fn read(&self, index: usize) -> Result<Arc<dyn Frame>> {
        let (reader, place) = (self.reader.clone(), self.places[index].clone());
        let frame = self.drive.run(move || reader.read(&place)).await??;
        if frame.geometry() != self.geometry {
            return Err(Error::damaged(format_args!(
                "frame {index} differs in size from the first"
            )));
        }
        Ok(frame)
    }

    pub(crate) async fn mosaic(&self, frame: Arc<dyn Frame>, priority: Priority) -> Result<Sensor> {
        if let Some(gpu) = &self.gpu
            && let Some(sensor) =
                gpu.run(frame.clone(), GpuOutput::Mosaic, priority, Finished::into_sensor).await?
        {
            return Ok(sensor);
        }
        self.decode(frame, Detail::Full, priority).await
    }

    async fn decode(
        &self,
        frame: Arc<dyn Frame>,
        detail: Detail,
        priority: Priority,
    ) -> Result<Sensor> {
        let bands = decode_all(priority, self.decoder.decode_units(&frame, detail)).await?;
        Ok(Sensor::new(self.geometry, detail, bands.into_iter().collect::<Result<_, _>>()?))
    }

    pub(crate) async fn develop(
        &self,
        frame: Arc<dyn Frame>,
        detail: Detail,
        format: PixelFormat,
        size: (usize, usize),
        priority: Priority,
    ) -> Result<Picture> {
        let output = GpuOutput::Picture(detail, format, size);
        if let Some(gpu) = &self.gpu
            && let Some(picture) =
                gpu.run(frame.clone(), output, priority, Finished::into_picture).await?
        {
            return Ok(picture);
        }
        let (colour, sensor) = (frame.colour()?, self.decode(frame, detail, priority).await?);
        let units = self.decoder.develop_units(sensor, &colour, format, size);
        Ok(decode_all(priority, units).await?.into_iter().collect())
    }

    /// The cheapest detail that gives a picture of this stored size.
    pub(crate) fn detail_for(&self, size: Size) -> Detail {
        self.geometry.detail_for(size.width as usize, size.height as usize)
    }

    pub(crate) async fn still(
        &self,
        index: usize,
        video: &Video,
        size: Size,
        priority: Priority,
    ) -> Result<Still> {
        let (video, size) = (video.clone(), size.turned_if(video.is_turned()));
        let (frame, detail) = (self.read(index).await?, self.detail_for(size));
        let (width, height) = self.geometry.picture_size(detail);
        let picture =
            self.develop(frame, detail, PixelFormat::Rgb24, (width, height), priority).await?;
        let finish = move || {
            let own_size = Size { width: width as u32, height: height as u32 };
            Still::new(own_size, picture.pieces().concat()).resized(size).upright(&video)
        };
        Ok(spawn_decode_at(priority, finish).await?)
    }

    /// Sends the frames from `first` on, each through `work`, in order, until nobody receives.
    pub(crate) async fn stream<T: Send, F: Future<Output = Result<T>> + Send>(
        &self,
        first: usize,
        work: impl FnMut(Arc<dyn Frame>) -> F + Send,
        finished: mpsc::Sender<T>,
    ) -> Result<()> {
        // Reading is a stage of its own, so that no I/O permit is held while the consumer is slow.
        let (compressed, mut to_decode) = mpsc::channel(1);
        let read = async move {
            for index in first..self.places.len() {
                let Ok(slot) = compressed.reserve().await else { break };
                slot.send(self.read(index).await?);
            }
            Ok(())
        };
        let at_once = if self.has_gpu() { FRAMES_IN_FLIGHT } else { FRAMES_DECODING };
        let decode = async move {
            let mut results =
                stream::poll_fn(|cx| to_decode.poll_recv(cx)).map(work).buffered(at_once).boxed();
            while let Some(result) = results.next().await {
                if finished.send(result?).await.is_err() {
                    break;
                }
            }
            Result::<_>::Ok(())
        };
        tokio::try_join!(read, decode).map(|_| ())
    }
}
