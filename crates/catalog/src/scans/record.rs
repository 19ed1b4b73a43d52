//! Deciding which clip a file is, and recording it there.

use rushes_media::cards::{has_extension, is_subtitles};
use rushes_media::{Content, FileStamp, TakePart, is_same_time};

use super::adoption::{adopt, adopt_listed};
use super::merge::{condemn_proxies, inherit_lut, merge, yield_proxies};
use super::missing::{displace, forget_old_places};
use super::reading::{Finding, Reading};
use super::rescue::rescue_entries_into;
use super::store::{Doubt, new_version, set_doubt, store_clip, with_fingerprint};
use super::succession::{
    Kinship, Occupant, earlier_leads, parts_of_finding, relate, relatives, takes_sharing,
    written_at,
};
use crate::clips::{Loader, Location};
use crate::connection::{Catalog, Write};
use crate::error::Result;
use crate::ids::ClipId;
use crate::states::{ARRIVED, DEPARTED, PRESENT};
use crate::status::Status;
use crate::verdict::FIRST_DAMAGED;
use crate::{analyses, annotations, paths, queue};

impl Catalog {
    /// Stores readings, all or none. Those of a source that has been removed are passed over.
    pub fn record_readings(&self, readings: &[Reading]) -> Result<()> {
        self.write(|write| {
            let mut is_source = write.sql.prepare_cached("SELECT 1 FROM sources WHERE id = ?")?;
            for some in readings.chunk_by(|a, b| a.finding.source == b.finding.source) {
                if is_source.exists([some[0].finding.source])? {
                    some.iter().try_for_each(|reading| record(write, reading))?;
                }
            }
            Ok(())
        })
    }
}

fn record(write: &Write<'_>, reading: &Reading) -> Result<()> {
    let finding = &reading.finding;
    let here = Occupant::at(write.sql, finding.source, &finding.path)?;
    if let Some((path, file)) = &reading.as_proxy
        && let Some(original) = adopt(write, path, file)?
    {
        let Some(old) = here else { return Ok(()) };
        let is_this_file = old.clip.fingerprint == finding.fingerprint || old.clip.error.is_some();
        let kinship = if is_this_file { Kinship::Absorbs } else { Kinship::None };
        succeed(write, &old, kinship, (original, &[]))?;
        return analyses::relink(write, original);
    }
    let twins = with_fingerprint(write.sql, finding.fingerprint)?;
    let same = known_content(write, reading, here.as_ref(), &twins)?;
    let previous = here.as_ref().map(|old| old.clip.id);
    let mut earlier = earlier_clips(write, reading, here, same.map(|(id, _)| id))?;
    let parts = parts_of_finding(finding);
    let clip = match same {
        // A failure that may pass says nothing against what is already known of this content.
        Some((id, _)) if finding.reader == 0 => id,
        Some((id, _)) if has_more_sound_elsewhere(write, id, finding)? => id,
        Some((id, content)) => store_clip(write, Some(id), content, reading)?,
        None => store_new_content(write, reading, &parts, &twins, &mut earlier)?,
    };
    for (old, kinship) in &earlier {
        succeed(write, old, *kinship, (clip, &parts))?;
    }
    store_location(
        write,
        clip,
        reading,
        previous.filter(|&id| id != clip),
        same.is_some() || !twins.is_empty(),
    )?;
    for part in parts.iter().filter(|_| parts.len() > 1).filter_map(|part| part.fingerprint) {
        relate(write.sql, Content { fingerprint: part, version: None }, clip)?;
    }
    rescue_entries_into(write, clip, &parts)?;
    analyses::relink(write, clip)?;
    if same.is_some() || !earlier.is_empty() || !twins.is_empty() {
        queue::release_held_of_clip(write.sql, clip)?;
        forget_old_places(write, clip)?;
    }
    reading.proxies.iter().try_for_each(|(path, file)| adopt(write, path, file).map(drop))?;
    if same.is_none() { adopt_listed(write, finding.fingerprint) } else { Ok(()) }
}

/// A picture that was copied without all its OP-Atom sound must not silence the copy that has it.
fn has_more_sound_elsewhere(write: &Write<'_>, clip: ClipId, finding: &Finding) -> Result<bool> {
    if finding.metadata.container != "mxf" {
        return Ok(false);
    }
    let Some(clip) = Loader::new(write.sql).clip(clip)? else { return Ok(false) };
    let atoms = clip.metadata.sound_atoms;
    let has_them = |copy: &Location| {
        (copy.source.id, &copy.relative_path) != (finding.source, &finding.path)
            && copy.status != Status::Missing
            && copy.companions.iter().filter(|it| has_extension(it, &["mxf"])).count() >= atoms
    };
    Ok(atoms > finding.metadata.sound_atoms && clip.locations.iter().any(has_them))
}

fn needs_proof(finding: &Finding, twins: &[(ClipId, Content)]) -> bool {
    finding.metadata.fixed_frames().is_some() || twins.iter().any(|(_, it)| it.version.is_some())
}

/// The clip that a file is a copy of, if that can be told without reading all of it.
fn known_content(
    write: &Write<'_>,
    reading: &Reading,
    here: Option<&Occupant>,
    twins: &[(ClipId, Content)],
) -> Result<Option<(ClipId, Content)>> {
    let finding = &reading.finding;
    if twins.is_empty() || !needs_proof(finding, twins) {
        return Ok(twins.first().copied());
    }
    let is_as_old = |copy: &Location| is_same_time(copy.written_ns, reading.written_ns);
    if let Some(Occupant { clip, location, .. }) = here
        && clip.fingerprint == finding.fingerprint
        && (location.stamp == finding.stamp || is_as_old(location))
    {
        // A copy that a comparison found damaged may have been put right, with its time kept.
        let was_found_damaged = clip.error.is_some() && clip.checksum.is_some();
        return Ok((!was_found_damaged).then(|| (clip.id, clip.content())));
    }
    // Two files that are written together can have one time, but not one name too.
    let is_its_copy = |copy: &Location| {
        is_as_old(copy) && copy.relative_path.file_name() == finding.path.file_name()
    };
    let mut matches = written_at(write.sql, finding.fingerprint, reading.written_ns)?;
    matches.retain(|clip| clip.locations.iter().any(is_its_copy));
    Ok(matches.pop().filter(|_| matches.is_empty()).map(|clip| (clip.id, clip.content())))
}

/// The clips that lose a location to this take, each with how the take stands to it.
fn earlier_clips(
    write: &Write<'_>,
    reading: &Reading,
    here: Option<Occupant>,
    same: Option<ClipId>,
) -> Result<Vec<(Occupant, Kinship)>> {
    let (finding, mut earlier) = (&reading.finding, Vec::new());
    if let Some(old) = here.filter(|old| Some(old.clip.id) != same) {
        let kinship = old.kinship(write.sql, reading, same)?;
        // That may have been this file while it was being written over an earlier one.
        if matches!(kinship, Kinship::Completes | Kinship::Absorbs)
            && let Some(older) = old.previous(write.sql)?.filter(|it| Some(it.clip.id) != same)
            && let kinship @ (Kinship::Completes | Kinship::Rewrites) =
                older.kinship(write.sql, reading, same)?
        {
            earlier.push((older, kinship));
        }
        earlier.push((old, kinship));
    }
    let first_companion = finding.members.len().saturating_sub(finding.companions.len());
    let (later_parts, companions) = finding.members.split_at(first_companion);
    for path in later_parts.iter().chain(&earlier_leads(write.sql, finding)?) {
        if let Some(old) = Occupant::at(write.sql, finding.source, path)? {
            let kinship = old.kinship_by_parts(finding, true);
            earlier.push((old, kinship));
        }
    }
    for path in companions {
        let old = Occupant::at(write.sql, finding.source, path)?;
        earlier.extend(old.map(|old| (Occupant { parts: Vec::new(), ..old }, Kinship::Absorbs)));
    }
    Ok(earlier)
}

/// The first earlier clip that lives on only in this file becomes it, and so keeps its number.
fn store_new_content(
    write: &Write<'_>,
    reading: &Reading,
    parts: &[TakePart],
    twins: &[(ClipId, Content)],
    earlier: &mut Vec<(Occupant, Kinship)>,
) -> Result<ClipId> {
    let (finding, fingerprint) = (&reading.finding, reading.finding.fingerprint);
    let content = match needs_proof(finding, twins) {
        true => new_version(fingerprint, reading.written_ns, twins),
        false => Content { fingerprint, version: None },
    };
    let was_rewritten =
        earlier.iter().any(|(old, it)| *it == Kinship::Rewrites && old.clip.error.is_none());
    let lives_on =
        |(old, kinship): &(Occupant, _)| *kinship != Kinship::None && old.lies_nowhere_else();
    let Some(at) = earlier.iter().position(lives_on) else {
        let clip = store_clip(write, None, content, reading)?;
        note_twins(write, clip, twins, was_rewritten)?;
        return inherit_from_relatives(write, clip, reading, parts).map(|()| clip);
    };
    let (old, kinship) = earlier.remove(at);
    let clip = old.clip.id;
    match kinship {
        Kinship::Completes => condemn_proxies(write, clip)?,
        Kinship::Rewrites => {
            annotations::stop_holding(write, clip)?;
            remember_old_version(write, &old, clip)?;
        }
        _ => {}
    }
    write
        .sql
        .prepare_cached("DELETE FROM locations WHERE clip_id = ?1 AND (id != ?2 OR path != ?3)")?
        .execute((clip, old.location.id, paths::to_bytes(&finding.path)))?;
    store_clip(write, Some(clip), content, reading)?;
    note_twins(write, clip, twins, was_rewritten)?;
    annotations::follow_parts(write, clip, changed_parts(&old.parts, kinship, parts))?;
    inherit_from_relatives(write, clip, reading, parts).map(|()| clip)
}

/// A file that is finished or rendered again keeps its marks at their numbers.
fn changed_parts<'a>(
    old: &'a [TakePart],
    kinship: Kinship,
    new: &'a [TakePart],
) -> [&'a [TakePart]; 2] {
    let is_one_file = kinship != Kinship::SharesParts && old.len() == 1 && new.len() == 1;
    if is_one_file { [&[], &[]] } else { [old, new] }
}

fn note_twins(
    write: &Write<'_>,
    clip: ClipId,
    twins: &[(ClipId, Content)],
    was_rewritten: bool,
) -> Result<()> {
    if twins.iter().all(|&(twin, _)| twin == clip) {
        return Ok(());
    }
    set_doubt(write.sql, clip, Some(if was_rewritten { Doubt::Rewritten } else { Doubt::NewCopy }))
}

/// A clip loses a location to its heir, which takes its log if it carries it on.
fn succeed(
    write: &Write<'_>,
    old: &Occupant,
    kinship: Kinship,
    (heir, parts): (ClipId, &[TakePart]),
) -> Result<()> {
    displace(write, old.location.id, old.clip.id)?;
    let is_all_that_is_left = old.lies_nowhere_else();
    let inherits = match kinship {
        _ if old.clip.id == heir => false,
        Kinship::None => false,
        Kinship::Absorbs => is_all_that_is_left,
        _ => true,
    };
    if !inherits {
        return Ok(());
    }
    let parts = changed_parts(&old.parts, kinship, parts);
    annotations::inherit(write, [old.clip.id, heir], parts)?;
    match kinship {
        Kinship::Completes if is_all_that_is_left => condemn_proxies(write, old.clip.id)?,
        Kinship::Rewrites => remember_old_version(write, old, heir)?,
        _ => {}
    }
    match is_all_that_is_left {
        true => merge(write, [old.clip.id, heir], parts),
        false => {
            yield_proxies(write, old.clip.id, heir)?;
            inherit_lut(write, old.clip.id, heir)
        }
    }
}

/// People keep the old master under another name. Whenever that is found, it has the log too.
fn remember_old_version(write: &Write<'_>, old: &Occupant, heir: ClipId) -> Result<()> {
    for twin in written_at(write.sql, old.clip.fingerprint, old.location.written_ns)? {
        if twin.id != old.clip.id && twin.id != heir && twin.checksum.is_none() {
            annotations::inherit(write, [old.clip.id, twin.id], [&[], &[]])?;
        }
    }
    relate(write.sql, old.file_content(), heir)
}

/// A new clip that has pictures of a logged one starts with that one's log.
fn inherit_from_relatives(
    write: &Write<'_>,
    clip: ClipId,
    reading: &Reading,
    parts: &[TakePart],
) -> Result<()> {
    let as_written =
        Content { fingerprint: reading.finding.fingerprint, version: Some(reading.written_ns) };
    for successor in relatives(write.sql, as_written)?.into_iter().filter(|&id| id != clip) {
        // An old master that is known already has had its share, and has only been renamed.
        let known = written_at(write.sql, as_written.fingerprint, reading.written_ns)?;
        if known.iter().all(|it| it.id == clip) {
            annotations::inherit(write, [successor, clip], [&[], &[]])?;
        }
    }
    for (take, own) in takes_sharing(write.sql, clip, parts)? {
        annotations::inherit(write, [take.id, clip], [&own, parts])?;
    }
    Ok(())
}

fn store_location(
    write: &Write<'_>,
    clip: ClipId,
    reading: &Reading,
    previous: Option<ClipId>,
    may_have_moved: bool,
) -> Result<()> {
    // Only another check clears a copy that has failed one.
    let mut upsert = write.sql.prepare_cached(&format!(
        "INSERT INTO locations (clip_id, source_id, path, size_bytes, modified_ns, reader, companions,
             written_ns, previous_clip_id, has_subtitles, state, movement)
         VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, {PRESENT}, iif(?11, {ARRIVED}, NULL))
         ON CONFLICT DO UPDATE SET size_bytes = ?4, modified_ns = ?5, reader = ?6, companions = ?7,
             written_ns = ?8, has_subtitles = ?10, state = {PRESENT}, movement = nullif(movement, {DEPARTED}),
             verdict = iif(verdict >= {FIRST_DAMAGED} OR (size_bytes, modified_ns, state) = (?4, ?5, {PRESENT}), verdict, NULL)"
    ))?;
    let Finding { source, path, stamp, reader, companions, metadata, .. } = &reading.finding;
    let has_subtitles =
        !metadata.subtitle_tracks.is_empty() || companions.iter().any(|it| is_subtitles(it));
    let FileStamp { size_bytes, modified_ns } = stamp;
    let (path, companions) = (paths::to_bytes(path), paths::list_to_bytes(companions));
    let size_bytes = size_bytes.cast_signed();
    upsert.execute((
        clip,
        source,
        path,
        size_bytes,
        modified_ns,
        reader,
        companions,
        reading.written_ns,
        previous,
        has_subtitles,
        may_have_moved,
    ))?;
    Ok(())
}
