//! A sound that has been heard, with its samples in a scratch file, and a search that reads those.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::sync::Arc;

use rushes_analysis::sync::{Hearing, Recording, Sample, Search, Source};
use rushes_runtime::{Priority, spawn_decode_at, spawn_local_io};

use crate::control::Suspension;
use crate::error::{Error, Result};
use crate::storage::ScratchFile;
use crate::worker::Worker;

pub(super) const PRIORITY: Priority = Priority::Background;

/// It is opened for each use, as a day has more sounds than a process may have files open.
#[derive(Clone)]
pub(super) struct SampleFile(Arc<ScratchFile>);

impl SampleFile {
    pub(super) async fn new(worker: &Worker) -> Result<Self> {
        Ok(Self(worker.storage.scratch().await?.file("pcm", Vec::new()).await?.into()))
    }

    fn open_at(&self, sample: usize) -> io::Result<File> {
        let mut file = File::options().read(true).write(true).open(self.0.path())?;
        file.seek(SeekFrom::Start((sample * size_of::<Sample>()) as u64)).map(|_| file)
    }

    pub(super) async fn write(&self, start: usize, samples: Vec<Sample>) -> Result<()> {
        let file = self.clone();
        let write = move || file.open_at(start)?.write_all(bytemuck::cast_slice(&samples));
        spawn_local_io(write).await.map_err(|error| Error::writing(self.0.path(), error))
    }

    /// Blocks. Past its end is silence.
    fn read(&self, range: Range<usize>) -> Result<Vec<Sample>> {
        let mut samples = vec![0; range.len()];
        let mut bytes: &mut [u8] = bytemuck::cast_slice_mut(&mut samples);
        let file = self.open_at(range.start);
        file.and_then(|file| io::copy(&mut file.take(bytes.len() as u64), &mut bytes))
            .map_err(|error| Error::writing(self.0.path(), error))?;
        Ok(samples)
    }
}

#[derive(Clone)]
pub(super) struct Heard {
    pub(super) recording: Arc<Recording>,
    pub(super) samples: SampleFile,
}

impl Heard {
    /// Runs a search for this clip to its end. `take` gives those that it wants samples of.
    pub(super) async fn follow<'a>(
        &self,
        mut search: Search,
        take: impl Fn(usize) -> Option<&'a Self>,
        suspension: &Suspension,
    ) -> Result<Hearing> {
        loop {
            if let Some(hearing) = search.hearing() {
                return Ok(hearing.clone());
            }
            let in_file = |(source, range)| match source {
                Source::Clip => Some((self.samples.clone(), range)),
                Source::Take(at) => Some((take(at)?.samples.clone(), range)),
            };
            let wanted: Option<Vec<_>> = search.wanted().into_iter().map(in_file).collect();
            let wanted = wanted.ok_or_else(|| Error::internal("a sound was sought unheard"))?;
            let read = move || wanted.into_iter().map(|(file, range)| file.read(range)).collect();
            let samples: Vec<_> = spawn_local_io::<Result<_>>(read).await?;
            suspension.until_lifted().await;
            let step = move || {
                search.step(&samples);
                search
            };
            search = spawn_decode_at(PRIORITY, step).await?;
        }
    }
}
