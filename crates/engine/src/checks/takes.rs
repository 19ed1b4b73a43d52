//! The checks of takes, which are of several files, and follow a copy that moves.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use rushes_catalog::checks::Disagreement;
use rushes_catalog::{Catalog, MovedCopy, Source, SourceId, Verdict};
use rushes_media::cards::Survey;
use rushes_worker::storage::beside;

use crate::error::Result;
use crate::library::Library;

/// The takes of some folders as they were checked, when they may have had more files than now.
#[derive(Default)]
pub(crate) struct CheckedTakes(HashMap<(SourceId, PathBuf), Survey>);

impl CheckedTakes {
    /// The parts of the take that a file was one of. All paths are inside the source.
    pub(crate) async fn parts(
        &mut self,
        library: &Library,
        source: SourceId,
        path: &Path,
    ) -> Result<Vec<PathBuf>> {
        let (Some(folder), Some(name)) = (path.parent(), path.file_name()) else {
            return Ok(Vec::new());
        };
        let key = (source, folder.to_owned());
        if !self.0.contains_key(&key) {
            let folder = key.1.clone();
            let survey = move |it: &Catalog| {
                Ok(Survey::new(it.checked_names(source, &folder)?.iter().map(|it| &**it), &[]))
            };
            self.0.insert(key.clone(), library.with_catalog(survey).await?);
        }
        let parts = self.0[&key].take_of(name.as_ref()).into_iter().flat_map(|it| &it.parts);
        Ok(parts.map(|(_, name)| folder.join(name)).collect())
    }

    /// Gives the copies of several files, at or under a path in a source, the verdict of those files.
    pub(crate) async fn check(
        &mut self,
        library: &Library,
        source: &Source,
        under: &Path,
    ) -> Result<Vec<Disagreement>> {
        let (id, under, mut disagreements) = (source.id, under.to_owned(), Vec::new());
        for (location, lead) in
            library.with_catalog(move |it| it.copies_of_several_files(id, &under)).await?
        {
            let Ok(take) = library.storage().take_at(&source.root.join(&lead)).await else {
                continue;
            };
            let inside = |path: PathBuf| path.strip_prefix(&source.root).map(Path::to_owned).ok();
            let (present, checked) = (
                Vec::from_iter(take.parts().filter_map(inside)),
                self.parts(library, id, &lead).await?,
            );
            // What is left of a take is no sound copy of it.
            let parts = if checked.len() > present.len() { checked } else { present };
            let sound = Vec::from_iter(take.sound_atoms().filter_map(inside));
            disagreements.extend(
                library
                    .with_catalog(move |it| it.check_copy((id, location), &parts, &sound))
                    .await?,
            );
        }
        Ok(disagreements)
    }
}

/// Within a source, all that is known of a copy goes with it. To another, where its bytes may have
/// been written anew, only damage does.
pub(crate) async fn carry_checks(library: &Library, moves: Vec<MovedCopy>) -> Result<()> {
    let mut carried = Vec::new();
    for MovedCopy { from, to, .. } in moves {
        let Some(source) = library.with_catalog(move |it| it.source(to.0)).await? else { continue };
        let mut paths = vec![(from.1.clone(), to.1.clone())];
        if let Ok(take) = library.storage().take_at(&source.root.join(&to.1)).await {
            let [old, new] = [&from.1, &to.1].map(|it| it.parent().unwrap_or(it));
            let others = take
                .files
                .parts
                .iter()
                .skip(1)
                .map(|it| Path::new(&it.1))
                .chain(take.files.companions.iter().map(|it| &**it));
            paths.extend(
                others
                    .map(|name| (beside(old, name), beside(new, name)))
                    .filter(|it| from.0 != to.0 || it.0 != it.1),
            );
        }
        let carry = move |catalog: &Catalog| {
            let old = catalog.checked_files(paths.iter().map(|it| (from.0, &*it.0)))?;
            let new = catalog.checked_files(paths.iter().map(|it| (to.0, &*it.1)))?;
            let mut checks = Vec::new();
            for ((paths, old), _) in paths.into_iter().zip(old).zip(new).filter(|it| it.1.is_none())
            {
                let Some(mut file) =
                    old.filter(|it| from.0 == to.0 || it.verdict == Verdict::Changed)
                else {
                    continue;
                };
                file.verdict =
                    if file.verdict == Verdict::Missing { Verdict::Recorded } else { file.verdict };
                checks.extend([(from.0, paths.0, None), (to.0, paths.1, Some(file))]);
            }
            catalog.record_checks(0, &checks)
        };
        library.with_catalog(carry).await?;
        carried.push((source, to.1));
    }
    let mut takes = CheckedTakes::default();
    for (source, path) in carried {
        takes.check(library, &source, &path).await?;
    }
    Ok(())
}
