//! Proving that files with one fingerprint are copies of each other, or that they are not.

use std::cmp::Reverse;

use rushes_catalog::{Clip, ClipId, Doubt, Location, SourceId, Status};
use rushes_media::{Checksum, FixedFrames, is_same_time};
use rushes_runtime::Progress;
use rushes_worker::ErrorKind;
use rushes_worker::storage::Take;

use crate::error::{Error, Notice, Notify, Result};
use crate::library::Library;

enum Verdict {
    Same,
    Different,
    /// The older is gone, and the newer has its name. Nothing can say whether its pictures differ.
    Successor,
    /// They must wait for a drive.
    Unknown,
}

/// Compares the clips in doubt that have a copy in one of the sources, or a twin that has.
/// Returns whether any were joined or split.
pub(crate) async fn compare_doubtful(
    library: &Library,
    sources: &[SourceId],
    progress: &Progress,
    notify: Notify<'_>,
) -> Result<bool> {
    let (mut has_changed, mut newest) = (false, 0);
    // Copies that are split off become new clips, which may be copies of each other.
    loop {
        let sources = sources.to_vec();
        let mut doubtful = library.with_catalog(move |it| it.doubtful_clips_in(&sources)).await?;
        doubtful.retain(|&(id, _)| id > newest);
        doubtful.sort_unstable_by_key(|&(id, _)| Reverse(id));
        progress.add_found(doubtful.len() as u64);
        progress.complete_discovery();
        let Some(&(last, _)) = doubtful.first() else { break };
        newest = last;
        while let Some((id, doubt)) = doubtful.pop() {
            let heir = compare(library, id, doubt, notify).await?;
            has_changed |= heir.is_some();
            // It may be a copy of yet another.
            match heir.filter(|_| doubt != Doubt::UnprovenCopies) {
                Some(heir) => doubtful.push((heir, doubt)),
                None => progress.add_done(1),
            }
        }
        if !has_changed {
            break;
        }
    }
    Ok(has_changed)
}

/// Returns the clip that it has become, if it was joined or split.
async fn compare(
    library: &Library,
    id: ClipId,
    doubt: Doubt,
    notify: Notify<'_>,
) -> Result<Option<ClipId>> {
    let Some(mut clip) = library.clips(&[id]).await?.pop() else { return Ok(None) };
    if doubt == Doubt::UnprovenCopies {
        return Ok(compare_own_copies(library, clip).await?.then_some(id));
    }
    let owned = clip.clone();
    let twins = library.with_catalog(move |catalog| catalog.twins_of(&owned)).await?;
    let (mut is_settled, had_checksum) = (true, clip.checksum.is_some());
    for mut twin in twins {
        let was_compared = twin.checksum.is_some() && had_checksum;
        let verdict = judge(library, &mut clip, &mut twin, doubt).await?;
        let [older, newer] =
            if twin.id < id { [&twin, &clip] } else { [&clip, &twin] }.map(Clip::clone);
        let heir = Some(older.id);
        match verdict {
            Verdict::Same => {
                return library
                    .with_catalog(move |it| it.join_twins(&older, &newer))
                    .await
                    .map(|()| heir);
            }
            Verdict::Successor => {
                return library
                    .with_catalog(move |it| it.replace_with_twin(&older, &newer))
                    .await
                    .map(|()| heir);
            }
            Verdict::Different if !was_compared && doubt == Doubt::NewCopy => {
                false_copy(&clip, &twin).into_iter().for_each(|it| notify(Notice::Warning(it)));
            }
            Verdict::Different => {}
            Verdict::Unknown => is_settled = false,
        }
    }
    if is_settled {
        library.with_catalog(move |catalog| catalog.settle_doubt(&clip, doubt)).await?;
    }
    Ok(None)
}

/// A file with another's name was probably meant to be a copy of it.
fn false_copy(clip: &Clip, twin: &Clip) -> Option<Error> {
    let path = clip.location().path();
    let other =
        twin.reachable_copies().find(|it| it.relative_path.file_name() == path.file_name())?;
    let cause = format!("it differs from {}, which has its name and size", other.path().display());
    let remedy = "If they should be the same, one of them is damaged";
    Some(Error::new(ErrorKind::Request, cause, remedy).at(&path))
}

async fn judge(
    library: &Library,
    clip: &mut Clip,
    twin: &mut Clip,
    doubt: Doubt,
) -> Result<Verdict> {
    if can_tell(library, twin).await && can_tell(library, clip).await {
        return Ok(
            match checksum_of(library, twin).await?.zip(checksum_of(library, clip).await?) {
                Some((a, b)) if a == b => Verdict::Same,
                Some(_) => Verdict::Different,
                None => Verdict::Unknown,
            },
        );
    }
    let any_pair = |test: fn(&Location, &Location) -> bool| {
        clip.locations.iter().any(|own| twin.locations.iter().any(|other| test(own, other)))
    };
    // Pictures that differ would show in the index, and a new mix is too rare to keep copies apart.
    let is_likely_copy =
        doubt == Doubt::NewCopy && clip.metadata.fixed_frames() != Some(FixedFrames::All);
    let older = if twin.id < clip.id { &*twin } else { &*clip };
    Ok(if clip.error.is_some() != twin.error.is_some() {
        Verdict::Unknown
    } else if is_likely_copy || any_pair(|a, b| is_same_time(a.written_ns, b.written_ns)) {
        Verdict::Same
    } else if older.location().status == Status::Missing
        && any_pair(|a, b| a.relative_path.file_name() == b.relative_path.file_name())
    {
        Verdict::Successor
    } else {
        Verdict::Unknown
    })
}

/// A copy's files, if they are there as the catalog has them.
async fn unchanged_take(library: &Library, copy: &Location) -> Option<Take> {
    let take = library.storage().take_at(&copy.path()).await.ok()?;
    library.storage().has_stamp(&take, copy.stamp).await.then_some(take)
}

/// Whether a clip's checksum can be had. Reading one of two in full is no use without the other.
async fn can_tell(library: &Library, clip: &Clip) -> bool {
    for copy in clip.reachable_copies().filter(|_| clip.checksum.is_none()) {
        if unchanged_take(library, copy).await.is_some() {
            return true;
        }
    }
    clip.checksum.is_some()
}

async fn checksum_of_copy(library: &Library, copy: &Location) -> Option<Checksum> {
    let checksum =
        library.storage().checksum(&unchanged_take(library, copy).await?, copy.stamp).await;
    checksum.inspect_err(|error| library.log(|| tracing::warn!("not compared: {error}"))).ok()?
}

async fn checksum_of(library: &Library, clip: &mut Clip) -> Result<Option<Checksum>> {
    let mut found = None;
    for copy in clip.reachable_copies().filter(|_| clip.checksum.is_none()) {
        found = checksum_of_copy(library, copy).await;
        if let Some(checksum) = found {
            let owned = clip.clone();
            library.with_catalog(move |catalog| catalog.set_checksum(&owned, checksum)).await?;
            break;
        }
    }
    clip.checksum = clip.checksum.or(found);
    Ok(clip.checksum)
}

/// Splits off the copies that differ from the first. Returns whether there were any.
async fn compare_own_copies(library: &Library, clip: Clip) -> Result<bool> {
    let copies = Vec::from_iter(clip.reachable_copies());
    let is_any_away = clip.locations.iter().any(|copy| copy.status == Status::Offline);
    // Those at hand are not read again at every scan while it waits.
    if is_any_away && clip.checksum.is_some() {
        return Ok(false);
    }
    let has_split = split_differing(library, &clip, &copies, None).await?;
    for clip in library.clips(&[clip.id]).await?.into_iter().filter(|_| !is_any_away) {
        library.with_catalog(move |it| it.settle_doubt(&clip, Doubt::UnprovenCopies)).await?;
    }
    Ok(has_split)
}

/// Makes clips of their own of those `copies` that differ from the first, unreadable for the reason
/// `error` if that is given. Returns whether there were any.
pub(crate) async fn split_differing(
    library: &Library,
    clip: &Clip,
    copies: &[&Location],
    error: Option<String>,
) -> Result<bool> {
    if copies.len() < 2 {
        return Ok(false);
    }
    let (first, others) = (copies[0], &copies[1..]);
    let Some(good) = checksum_of_copy(library, first).await else { return Ok(false) };
    let (owned, mut has_split) = (clip.clone(), false);
    library.with_catalog(move |catalog| catalog.set_checksum(&owned, good)).await?;
    for &copy in others {
        if let Some(checksum) = checksum_of_copy(library, copy).await.filter(|&it| it != good) {
            library.log(|| {
                tracing::warn!("{} differs from {}", copy.path().display(), first.path().display())
            });
            let (clip, copy, error) = (clip.clone(), copy.clone(), error.clone());
            library
                .with_catalog(move |it| it.split_off(&clip, &copy, checksum, error.as_deref()))
                .await?;
            has_split = true;
        }
    }
    Ok(has_split)
}
