//! A job as it travels between machines, with shared paths in place of one machine's own.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use rushes_media::cards::has_extension;
use rushes_media::{FileStamp, is_same_time};

use super::input::Input;
use super::needs::{output_share_ability, share_ability};
use super::proxy::{Occupant, ProxySpec, occupant_at};
use super::spec::{JobSpec, Work};
use crate::error::{Error, ErrorKind, Result};
use crate::inspect::read_headers;
use crate::storage::{Shares, fingerprint};
use crate::worker::Worker;

/// Of a longer sequence, so many frames are checked for links.
const CHECKED_PARTS: usize = 1024;

impl JobSpec {
    /// What it reads and what it writes, unless it is of a kind that stays on one machine.
    fn files(&mut self) -> Option<(Vec<&mut Input>, Option<&mut PathBuf>)> {
        let (input, sound, output) = match &mut self.work {
            Work::Proxy(spec) => {
                let ProxySpec { input, sound, output, .. } = &mut **spec;
                (input, sound.as_mut().map(|it| &mut it.sound), Some(output))
            }
            Work::Analysis(spec) => (&mut spec.input, spec.sound.as_mut(), None),
            _ => return None,
        };
        Some(([input].into_iter().chain(sound.map(|it| &mut it.input)).collect(), output))
    }

    /// The same job for any machine, and the shares that it [needs](Self::needs). `None` if any of its
    /// files is on no share.
    pub fn portable(mut self, shares: &Shares) -> Option<(Self, BTreeSet<String>)> {
        let ((inputs, output), mut needs) = (self.files()?, BTreeSet::new());
        for input in inputs {
            let (share, path) = shares.shared(&input.path())?;
            needs.insert(share_ability(share));
            (input.root, input.relative_path) = (PathBuf::new(), path);
        }
        if let Some(output) = output {
            let (share, path) = shares.shared(output)?;
            if !needs.contains(&share_ability(share)) {
                needs.insert(output_share_ability(share));
            }
            *output = path;
        }
        Some((self, needs))
    }

    /// A [portable](Self::portable) job as this machine can run it, with `part_tag` in the name of its
    /// partial file. It is refused if it leads outside the shares, or if its files are not those meant.
    pub async fn localised(
        mut self,
        worker: &Worker,
        shares: &Shares,
        part_tag: &str,
    ) -> Result<Self> {
        let unknown =
            || Error::without_remedy(ErrorKind::Request, "a farm does no jobs of its kind");
        for input in self.files().ok_or_else(unknown)?.0 {
            localise_input(worker, shares, input).await?;
        }
        if let Work::Proxy(spec) = &mut self.work {
            (spec.output, spec.part_tag) = (shares.local(&spec.output)?, Some(part_tag.into()));
            let (drive, shares) = (worker.storage.drive_of(&spec.output), shares.clone());
            let (output, replaces) = (spec.output.clone(), spec.replaces);
            spec.replaces = drive.run(move || check_output(&shares, &output, replaces)).await??;
        }
        Ok(self)
    }
}

/// Each kind of mount rounds times in its own way, so the fingerprint says which file it is.
async fn localise_input(worker: &Worker, shares: &Shares, input: &mut Input) -> Result<()> {
    let path = shares.local(&input.relative_path)?;
    let (drive, own_shares, owned) = (worker.storage.drive_of(&path), shares.clone(), path.clone());
    drive.run(move || own_shares.check_inside(&owned)).await??;
    let (take, shares) = (worker.storage.take_at(&path).await?, shares.clone());
    let look = move || {
        let mut files = take.some_parts(CHECKED_PARTS).chain(take.companions());
        files.try_for_each(|file| shares.check_inside(&file))?;
        drop(files);
        let lead = fingerprint::of_file(&take.lead()).map_err(Error::reading)?;
        Result::<_>::Ok((take.stamp().map_err(Error::reading)?, lead, take))
    };
    let (stamp, lead, take) = drive.run(look).await?.map_err(|error| error.at(&path))?;
    let wanted = input.content.fingerprint;
    // With frames of a fixed size, a fingerprint alone is no proof.
    let is_proof = input.content.version.is_none() || is_same_file(stamp, input.stamp);
    if !is_proof
        || (lead != wanted && read_headers(worker, &drive, &take).await.fingerprint != wanted)
    {
        let cause = format!("{} is not the file that the library has", path.display());
        let remedy = "Check that the share is the same folder on both machines, and scan it again";
        return Err(Error::new(ErrorKind::Unavailable, cause, remedy));
    }
    (input.root, input.relative_path, input.stamp) = (PathBuf::new(), path, stamp);
    Ok(())
}

/// Blocks. Gives this machine's stamp of the file that may be replaced, which is only ever a proxy.
fn check_output(
    shares: &Shares,
    output: &Path,
    replaces: Option<FileStamp>,
) -> Result<Option<FileStamp>> {
    let folder = output.parent().unwrap_or(output);
    shares.check_inside(folder)?;
    if !shares.is_ready(folder) {
        let cause = format!("it has no folder {} as the library made it", folder.display());
        let remedy = "Check that the share is mounted, and is the same folder on both machines";
        return Err(Error::new(ErrorKind::Unavailable, cause, remedy));
    } else if !has_extension(output, &["mov"]) {
        return Err(Error::without_remedy(ErrorKind::Request, "a proxy's name must end in .mov"));
    }
    Ok(replaces.and_then(|wanted| match occupant_at(output, &[]) {
        Occupant::Proxy(file) => Some(file.stamp).filter(|&own| is_same_file(own, wanted)),
        _ => None,
    }))
}

fn is_same_file(own: FileStamp, senders: FileStamp) -> bool {
    own.size_bytes == senders.size_bytes && is_same_time(own.modified_ns, senders.modified_ns)
}
