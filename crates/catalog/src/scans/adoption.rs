//! Proxies that a scan comes across, which are known by their marks and never listed as footage.

use std::path::Path;

use rushes_media::{Content, FileStamp, Fingerprint, ProxyFile, ProxyMark};

use super::merge::merge;
use super::store::with_fingerprint;
use crate::clips::{Clip, Loader};
use crate::connection::Write;
use crate::error::Result;
use crate::ids::ClipId;
use crate::named_copy::is_named_after;
use crate::status::Status;
use crate::{analyses, annotations, paths, proxies};

/// The clip whose proxy a file is, and what that clip was when it was made.
fn owner_of(write: &Write<'_>, path: &Path, file: &ProxyFile) -> Result<Option<(ClipId, Content)>> {
    let here = proxies::select(write.sql, "path_key = ?", [paths::key_of(path)])?;
    let alike = proxies::select(write.sql, "mark = ?", [file.mark.to_string()])?;
    if let Some(known) = here.iter().chain(&alike).find(|proxy| proxy.is(file)) {
        return Ok(known.shows.map(|shows| (known.clip, shows)));
    }
    let (mut loader, mut shown) = (Loader::new(write.sql), Vec::new());
    for (id, _) in with_fingerprint(write.sql, file.mark.content.fingerprint)? {
        shown.extend(loader.clip(id)?.filter(|clip| clip.is_shown_by(file)));
    }
    // Masters that were written together have one fingerprint and one time, but not one name.
    if shown.len() > 1 {
        shown.retain(|clip| clip.locations.iter().any(|copy| is_named_after(path, copy)));
    }
    if let [clip] = &shown[..] {
        return Ok(Some((clip.id, clip.content())));
    }
    // An earlier release knew an outdated proxy only by its path.
    Ok(here.iter().find(|proxy| proxy.shows.is_none()).map(|proxy| (proxy.clip, file.mark.content)))
}

/// Records a file as its clip's proxy, and returns that clip, if the library has it.
pub(super) fn adopt(write: &Write<'_>, path: &Path, file: &ProxyFile) -> Result<Option<ClipId>> {
    let Some(owner) = owner_of(write, path, file)? else { return Ok(None) };
    if !proxies::is_known(write.sql, path, file.stamp)? {
        proxies::store(write, owner, path, file, None)?;
    }
    Ok(Some(owner.0))
}

/// Proxies that were listed while their original was unknown become its proxies.
pub(super) fn adopt_listed(write: &Write<'_>, original: Fingerprint) -> Result<()> {
    let mut select = write.sql.prepare_cached("SELECT id FROM clips WHERE proxy_of = ?")?;
    for id in select.query_map([original.0], |row| row.get(0))?.collect::<Vec<_>>() {
        let Some(listed) = Loader::new(write.sql).clip(id?)? else { continue };
        if let Some(owner) = adopt_copies(write, &listed)? {
            annotations::inherit(write, [listed.id, owner], [&[], &[]])?;
            merge(write, [listed.id, owner], [&[], &[]])?;
            analyses::relink(write, owner)?;
        }
    }
    Ok(())
}

fn adopt_copies(write: &Write<'_>, listed: &Clip) -> Result<Option<ClipId>> {
    let (Some(mark), mut owner) = (ProxyMark::of(&listed.metadata), None) else { return Ok(None) };
    let frames = listed.metadata.video.as_ref().and_then(|video| video.frames);
    for copy in listed.locations.iter().filter(|it| it.status != Status::Missing) {
        let stamp = FileStamp { modified_ns: copy.written_ns, ..copy.stamp };
        let file = ProxyFile::new(mark.clone(), stamp, frames, Vec::new());
        owner = adopt(write, &copy.path(), &file)?.or(owner);
    }
    Ok(owner)
}
