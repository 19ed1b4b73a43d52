//! Our own decoders: frames read on I/O threads, and decoded in short units on the pool.

use std::ops::Range;
use std::sync::Arc;

use futures_util::future::BoxFuture;
use futures_util::{FutureExt, StreamExt, stream};
use rushes_media::Video;
use rushes_raw::gpu::{Finished, GpuOutput};
use rushes_raw::{Colour, Decoder, Detail, Frame, Geometry, Parser, Picture, PixelFormat, Sensor};
use rushes_runtime::{Drive, Priority, decode_all, spawn_decode_at};
use tokio::sync::{OnceCell, mpsc};

use super::decoder::{Playback, RawDecoder, Supply};
use super::feed::{FRAMES_WAITING, Feed};
use super::frames::FrameStore;
use super::gpu::{Extent, FRAMES_IN_FLIGHT, GpuRoute, gpu_route};
use crate::error::{Error, ErrorKind, Result};
use crate::picture::{Size, Still};
use crate::storage::Take;
use crate::worker::Worker;

/// A second frame keeps the pool busy while the first one's last units finish.
const FRAMES_DECODING: usize = 2;

/// `None` is a frame that is missing from its sequence.
pub(crate) type Compressed = Option<Arc<dyn Frame>>;

pub(crate) struct RawClip {
    store: Arc<FrameStore>,
    parser: Parser,
    /// That of the first frame, which all must share.
    coded: Geometry,
    /// The same with the container's crop.
    geometry: Geometry,
    /// For a codec that records no colour. It is guessed once, so that it cannot flicker.
    estimate: OnceCell<Colour>,
    drive: Drive,
    decoder: Decoder,
    gpu: Option<GpuRoute>,
}

/// The most that decoding a stream of frames at some detail holds, finished pictures included.
pub(crate) fn raw_memory_bytes(video: &Video, divisor: u32) -> u64 {
    let photosites = u64::from(video.width) * u64::from(video.height);
    let pixels = photosites / u64::from(divisor * divisor);
    // The others' frames are larger, or are decoded whole, or by a library with buffers of its own.
    let bytes_a_photosite = if video.codec == "prores_raw" { 1 } else { 6 };
    let compressed = (FRAMES_DECODING as u64 + 2) * photosites * bytes_a_photosite;
    compressed + pixels * (6 * FRAMES_DECODING + 4 * (FRAMES_DECODING + FRAMES_WAITING + 1)) as u64
}

/// Without an origin, the picture is taken to lie in the middle.
fn cropped(coded: Geometry, video: &Video) -> Result<Geometry> {
    let (width, height) = coded.picture_size(Detail::Full);
    let spare =
        width.checked_sub(video.width as usize).zip(height.checked_sub(video.height as usize));
    let (across, down) =
        spare.ok_or_else(|| Error::damaged("its frames are smaller than its header says"))?;
    let origin = video.crop_origin.map(|(left, top)| (left as usize, top as usize));
    let (left, top) = origin
        .filter(|&(left, top)| left <= across && top <= down)
        .unwrap_or((across / 2, down / 2));
    let margins = [left, across - left, top, down - top];
    Ok(Geometry { crop: [0, 1, 2, 3].map(|side| coded.crop[side] + margins[side]), ..coded })
}

fn missing(index: u64) -> Error {
    Error::damaged(format_args!("the file of frame {index} is missing"))
}

impl RawClip {
    pub(crate) async fn open(
        worker: &Worker,
        take: &Take,
        video: &Video,
        extent: Extent,
    ) -> Result<Self> {
        let not_raw = || {
            let cause = format!("it is {}, not RAW, so it has no mosaic to decode", video.codec);
            Error::without_remedy(ErrorKind::Request, cause)
        };
        let parser = rushes_raw::parser_for(&video.codec).ok_or_else(not_raw)?;
        let drive = worker.storage.drive_of(&take.folder);
        let store = Arc::new(FrameStore::open(&drive, take, video).await?);
        if store.len() == 0 {
            return Err(Error::damaged("it has no frames"));
        }
        let first = read(&drive, &store, parser, 0).await?.ok_or_else(|| missing(0))?;
        let (coded, gpu) = (first.geometry(), gpu_route(worker, video, extent).await?);
        let (geometry, decoder) = (cropped(coded, video)?, Decoder::new(worker.kernel()));
        Ok(Self { store, parser, coded, geometry, estimate: OnceCell::new(), drive, decoder, gpu })
    }

    async fn read(&self, index: usize) -> Result<Compressed> {
        let frame = read(&self.drive, &self.store, self.parser, index).await?;
        if frame.as_ref().is_some_and(|frame| frame.geometry() != self.coded) {
            return Err(Error::damaged(format_args!(
                "frame {index} differs in size from the first"
            )));
        }
        Ok(frame)
    }

    pub(crate) async fn mosaic(&self, frame: Compressed, priority: Priority) -> Result<Sensor> {
        let frame = frame.ok_or_else(|| Error::damaged("some of its frames are missing"))?;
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

    /// From the middle frame, which is past the slate, or if that is damaged, from the current one.
    async fn estimate_colour(&self, frame: &Arc<dyn Frame>, priority: Priority) -> Result<Colour> {
        let middle = async {
            let middle = self.read(self.store.len() / 2).await.ok()??;
            self.decode(middle, Detail::Eighth, priority).await.ok()
        };
        let sensor = match middle.await {
            Some(sensor) => sensor,
            None => self.decode(frame.clone(), Detail::Eighth, priority).await?,
        };
        let colour = frame.colour()?;
        Ok(spawn_decode_at(priority, move || colour.estimated(&sensor)).await?)
    }

    async fn develop(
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
        let colour = match frame.is_calibrated() {
            true => frame.colour()?,
            false => {
                *self.estimate.get_or_try_init(|| self.estimate_colour(&frame, priority)).await?
            }
        };
        let units = self.decoder.develop_units(
            self.decode(frame, detail, priority).await?,
            &colour,
            format,
            size,
        );
        Ok(decode_all(priority, units).await?.into_iter().collect())
    }

    fn detail_for(&self, size: Size) -> Detail {
        self.geometry.detail_for(size.width as usize, size.height as usize)
    }

    /// Sends those of `frames` that it has, each through `work`, in order, until nobody receives.
    pub(crate) async fn stream<T: Send, F: Future<Output = Result<T>> + Send>(
        &self,
        frames: Range<u64>,
        work: impl FnMut(Compressed) -> F + Send,
        finished: mpsc::Sender<T>,
    ) -> Result<()> {
        // Reading is a stage of its own, so that no I/O permit is held while the consumer is slow.
        let (compressed, mut to_decode) = mpsc::channel(1);
        let read = async move {
            for index in frames.start..frames.end.min(self.store.len() as u64) {
                let Ok(slot) = compressed.reserve().await else { break };
                slot.send(self.read(index as usize).await?);
            }
            Ok(())
        };
        let at_once = if self.gpu.is_some() { FRAMES_IN_FLIGHT } else { FRAMES_DECODING };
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

async fn read(
    drive: &Drive,
    store: &Arc<FrameStore>,
    parser: Parser,
    index: usize,
) -> Result<Compressed> {
    let store = store.clone();
    drive.run(move || Ok(store.read(index)?.map(parser).transpose()?)).await?
}

impl RawDecoder for RawClip {
    fn still(&self, index: u64, size: Size, priority: Priority) -> BoxFuture<'_, Result<Still>> {
        let take = async move {
            let (frame, detail) = (
                self.read(index as usize).await?.ok_or_else(|| missing(index))?,
                self.detail_for(size),
            );
            let size = self.geometry.picture_size(detail);
            let picture = self.develop(frame, detail, PixelFormat::Rgb24, size, priority).await?;
            Ok(spawn_decode_at(priority, move || Still::of(&picture)).await?)
        };
        take.boxed()
    }

    fn supply<'a>(&'a self, size: Size, wanted: Playback<'a>) -> BoxFuture<'a, Result<Supply<'a>>> {
        let (Playback { first, format, priority, .. }, detail) = (wanted, self.detail_for(size));
        // Without a GPU, what is left of the scaling is FFmpeg's.
        let size = format.fit(match self.gpu {
            Some(_) => (size.width as usize, size.height as usize),
            None => self.geometry.picture_size(detail),
        });
        let develop = move |frame: Compressed| async move {
            match frame {
                Some(frame) => self.develop(frame, detail, format, size, priority).await,
                // It keeps its place, so that sound and timecode stay in step.
                None => Ok(spawn_decode_at(priority, move || Picture::black(format, size)).await?),
            }
        };
        let mut feed = Feed::new(size, format, |pictures| {
            self.stream(wanted.range(u64::MAX), develop, pictures).boxed()
        });
        feed.times = self.store.times.get(first as usize..).unwrap_or_default();
        std::future::ready(Ok(Supply::Pictures(feed))).boxed()
    }
}

#[cfg(test)]
mod tests {
    use rushes_raw::Pattern;
    use rushes_raw::gpu::Gpu;
    use rushes_synth::{RawMovie, encoding, shoot};

    use super::*;
    use crate::decode::raw::gpu::LEAST_FRAMES_FOR_GPU;
    use crate::inspect::open_file;
    use crate::{Backend, WorkerConfig};

    /// Each frame of a clip, scaled, from a GPU that is destroyed after the third.
    async fn decode_losing_the_gpu(backend: Backend) -> Result<Vec<Vec<u8>>> {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a.mov");
        let frame =
            shoot(&encoding(96, 64, Pattern::Rggb), |x, y| [x as f32 / 99.0, y as f32 / 99.0, 0.2]);
        RawMovie::new(vec![frame.unwrap()], LEAST_FRAMES_FOR_GPU as u32).write(&path).unwrap();

        let (worker, gpu) =
            (Worker::new(WorkerConfig { backend, ..WorkerConfig::default() }), Gpu::open_any()?);
        assert!(worker.decoders.gpu.set(Ok(gpu.clone())).is_ok());
        let (take, metadata) = open_file(&worker, &path).await?;
        let clip =
            RawClip::open(&worker, &take, &metadata.video.unwrap(), Extent::WholeClip).await?;
        assert!(clip.gpu.is_some());
        let develop = |frame: Compressed| {
            clip.develop(
                frame.unwrap(),
                Detail::Half,
                PixelFormat::Yuv420p,
                (30, 20),
                Priority::Background,
            )
        };
        let (developed, mut pictures) = mpsc::channel::<Picture>(1);
        let mut all = Vec::new();
        let receive = async {
            while let Some(picture) = pictures.recv().await {
                all.push(picture.pieces().concat());
                if all.len() == 3 {
                    gpu.destroy();
                }
            }
        };
        tokio::join!(clip.stream(0..u64::MAX, develop, developed), receive).0.map(|()| all)
    }

    #[tokio::test]
    async fn the_processor_takes_over_from_a_lost_gpu_unless_the_gpu_was_asked_for() {
        let frames = decode_losing_the_gpu(Backend::Auto).await.unwrap();
        assert_eq!(frames.len() as u64, LEAST_FRAMES_FOR_GPU);
        for frame in &frames {
            assert_eq!(frame.len(), 30 * 20 * 3 / 2);
            assert!(frame.iter().zip(&frames[0]).all(|(a, b)| a.abs_diff(*b) <= 1));
        }
        let refusal = decode_losing_the_gpu(Backend::Vulkan).await.unwrap_err();
        assert_eq!(refusal.flag, Some("--backend cpu"), "{refusal}");
    }
}
