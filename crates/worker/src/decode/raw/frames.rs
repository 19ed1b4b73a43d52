//! Where a RAW clip's compressed frames lie, and reading them.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::PathBuf;
use std::sync::Mutex;

use rushes_media::{Video, mov, r3d};
use rushes_raw::{Buffer, MAX_FRAME_BYTES, Recycler};
use rushes_runtime::{Drive, lock};

use crate::error::{Error, Result};
use crate::inspect::{walk_r3d, with_file};
use crate::storage::Take;

/// How much of its file a frame is.
enum Span {
    Bytes(Range<u64>),
    /// A chunk that starts with its own size.
    Chunk(u64),
    WholeFile,
}

pub(super) struct FrameStore {
    files: Vec<PathBuf>,
    /// Each frame's file and its span. A frame of a sequence may be missing.
    places: Vec<Option<(usize, Span)>>,
    /// When each is shown, in the track's timescale, if the container says.
    pub(super) times: Vec<u64>,
    last_opened: Mutex<Option<(usize, File)>>,
    buffers: Recycler<u8>,
}

impl FrameStore {
    pub(super) async fn open(drive: &Drive, take: &Take, video: &Video) -> Result<Self> {
        let (files, mut places, mut times) = (Vec::from_iter(take.parts()), Vec::new(), Vec::new());
        match (&*video.codec, video.profile.as_deref()) {
            ("redcode", Some("RED2")) => {
                return Err(
                    rushes_raw::Error::Unsupported("this generation of REDCODE".into()).into()
                );
            }
            ("redcode", _) => {
                for (file, path) in files.iter().enumerate() {
                    let offsets = match with_file(drive, path, r3d::indexed_frames).await? {
                        Some(offsets) => offsets,
                        None => walk_r3d(drive, path).await?.frames,
                    };
                    places.extend(offsets.into_iter().map(|at| Some((file, Span::Chunk(at)))));
                }
            }
            ("cinemadng", _) => {
                places.resize_with(video.frames.unwrap_or(1) as usize, || None);
                for (file, index) in take.places_of_parts().enumerate() {
                    if let Some(place) = places.get_mut(index as usize) {
                        *place = Some((file, Span::WholeFile));
                    }
                }
            }
            _ => {
                let found = with_file(drive, &files[0], mov::frame_places).await?.into_iter();
                (places, times) =
                    found.map(|it| (Some((0, Span::Bytes(it.bytes))), it.shown_at)).unzip();
            }
        }
        Ok(Self {
            files,
            places,
            times,
            last_opened: Mutex::default(),
            buffers: Recycler::default(),
        })
    }

    pub(super) fn len(&self) -> usize {
        self.places.len()
    }

    /// Blocks. `None` if the frame is missing.
    pub(super) fn read(&self, index: usize) -> Result<Option<Buffer<u8>>> {
        let place =
            self.places.get(index).ok_or_else(|| Error::damaged("the file is cut short"))?;
        let Some((number, span)) = place else { return Ok(None) };
        let kept = lock(&self.last_opened).take().filter(|(kept, _)| kept == number);
        let file = kept.map_or_else(|| File::open(&self.files[*number]), |(_, file)| Ok(file));
        let mut file = file.map_err(Error::reading)?;
        let range = locate(&mut file, span).map_err(Error::reading)?;
        let len = range.end.saturating_sub(range.start);
        if len > MAX_FRAME_BYTES {
            return Err(Error::damaged(format_args!(
                "a frame claims more than {MAX_FRAME_BYTES} bytes"
            )));
        }
        let mut bytes = self.buffers.take(len as usize);
        let read =
            file.seek(SeekFrom::Start(range.start)).and_then(|_| file.read_exact(&mut bytes));
        read.map_err(Error::reading)?;
        *lock(&self.last_opened) = Some((*number, file));
        Ok(Some(bytes))
    }
}

fn locate(file: &mut File, span: &Span) -> io::Result<Range<u64>> {
    let file_bytes = file.metadata()?.len();
    let range = match *span {
        Span::Bytes(ref range) => range.clone(),
        Span::WholeFile => 0..file_bytes,
        Span::Chunk(start) => {
            let mut size = [0; 4];
            file.seek(SeekFrom::Start(start)).and_then(|_| file.read_exact(&mut size))?;
            start..start + u64::from(u32::from_be_bytes(size))
        }
    };
    if range.end > file_bytes { Err(io::ErrorKind::UnexpectedEof.into()) } else { Ok(range) }
}
