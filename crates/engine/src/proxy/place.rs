//! Where a proxy goes. It keeps its source's name, and never takes the place of another file.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use rushes_catalog::{Clip, Location};
use rushes_media::cards::sequence_name;
use rushes_media::mov;

use super::ProxyRequest;
use super::job::ProxyJob;
use crate::drives::future_path;
use crate::error::Result;
use crate::library::PROXIES;
use crate::{Error, Library};

/// What is at a path that a proxy might take.
#[derive(PartialEq, Eq)]
enum Occupant {
    Nothing,
    ThisProxy,
    /// This clip's proxy, made in another way.
    OtherKind,
    /// A broken movie, or some proxy of ours: perhaps this clip's, from before it had all its parts.
    Doubtful,
    Stranger,
}

impl Library {
    /// Reserves a path and sets it as the job's output. Returns whether the proxy is there already.
    pub(super) async fn place_proxy(
        &self,
        clip: &Clip,
        location: &Location,
        request: &ProxyRequest,
        job: &mut ProxyJob,
    ) -> Result<bool> {
        let in_library = || self.folder.join(PROXIES).join(request.preset.name());
        let base = request.out.clone().unwrap_or_else(in_library);
        let drive = self.engine.drive_of(&base);
        let base = drive.run(move || future_path(&base)).await?;
        let mut candidates = candidates(&base, clip, location);
        if request.out.is_none() {
            // In the library, a proxy made before its clip was moved still serves.
            let name = candidates[0].file_name().map(ToOwned::to_owned);
            let made = clip.proxies.iter().map(|proxy| proxy.path.clone());
            candidates.splice(
                ..0,
                made.filter(|path| path.starts_with(&base) && path.file_name() == name.as_deref()),
            );
        } else if let Some(at) =
            candidates.iter().position(|path| clip.proxies.iter().any(|it| it.path == *path))
        {
            candidates[..=at].rotate_right(1);
        }

        for candidate in candidates {
            let (marker, fingerprint) = (job.marker(), job.fingerprint.clone());
            let look =
                move || (occupant(&candidate, &marker, &fingerprint), future_path(&candidate));
            let (occupant, path) = drive.run(look).await?;
            let is_free = match occupant {
                Occupant::Stranger => false,
                Occupant::Doubtful => {
                    let (id, path) = (clip.id, path.clone());
                    self.with_catalog(move |catalog| catalog.has_reserved(id, &path)).await?
                }
                _ => true,
            };
            let (id, preset, wanted) = (clip.id, request.preset.name(), path.clone());
            if is_free && self.with_catalog(move |it| it.reserve_proxy(id, preset, &wanted)).await?
            {
                job.output = path;
                return Ok(occupant == Occupant::ThisProxy);
            }
        }
        Err(Error::request(
            "other files have every name that its proxy could take. Choose another folder",
        ))
    }
}

/// The mirrored path first. `A.mov` and `A.mxf` would share it, so there are folders to fall back
/// on, which unlike a changed name do not break relinking.
fn candidates(base: &Path, clip: &Clip, location: &Location) -> Vec<PathBuf> {
    let (source, relative) = (&location.source, &location.relative_path);
    let mut folder = base.to_owned();
    folder.extend(source.root.file_name().filter(|_| source.whole));
    folder.extend(relative.parent().into_iter().flatten());
    let name = match (sequence_name(relative), location.path().parent().and_then(Path::file_name)) {
        (Some(name), Some(folder)) if name.is_empty() => {
            Path::new(folder).with_added_extension("mov")
        }
        (Some(name), _) => Path::new(&name).with_added_extension("mov"),
        _ => Path::new(relative.file_name().unwrap_or_default()).with_extension("mov"),
    };
    let extension = relative.extension().unwrap_or_default().to_ascii_uppercase();
    let fallbacks = [folder.join(extension), folder.join(&clip.fingerprint.to_string()[..8])];
    [folder].into_iter().chain(fallbacks).map(|folder| folder.join(&name)).collect()
}

fn occupant(path: &Path, marker: &str, fingerprint: &str) -> Occupant {
    match path.symlink_metadata() {
        Ok(metadata) if metadata.is_file() => {}
        Ok(_) => return Occupant::Stranger,
        // If the folder cannot be used at all, creating the file will say why.
        Err(_) => return Occupant::Nothing,
    }
    match File::open(path).map_err(io::Error::into).and_then(mov::read) {
        Ok(Some(header)) => match header.metadata.details.get("Comment") {
            Some(comment) if comment == marker && !header.metadata.cut_short => Occupant::ThisProxy,
            Some(comment) if comment.contains(fingerprint) => Occupant::OtherKind,
            Some(comment) if comment.starts_with("Rushes ") => Occupant::Doubtful,
            _ => Occupant::Stranger,
        },
        Err(rushes_media::Error::Io(_)) => Occupant::Stranger,
        Ok(None) | Err(_) => Occupant::Doubtful,
    }
}
