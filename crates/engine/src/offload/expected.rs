//! What the library knows of a source's files, so that an offload does not certify one that has rotted.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use rushes_catalog::checks::Round;
use rushes_catalog::{Catalog, Verdict};
use rushes_worker::offload::Expected;

use crate::checks::SourceMap;
use crate::error::Result;
use crate::library::Library;

const FILES_AT_ONCE: u32 = 4096;

/// By their paths inside the folder.
pub(super) async fn expected_of(
    library: &Library,
    folder: &Path,
) -> Result<HashMap<PathBuf, Expected>> {
    // Another card may have had its path.
    library.check_sources_near(&[folder.into()]).await?;
    let (sources, folder) = (SourceMap::of(library).await?, folder.to_owned());
    let look = move |catalog: &Catalog| {
        let mut expected = HashMap::new();
        for (source, under) in sources.parts_of(&folder, true) {
            let inside =
                |path: &Path| source.root.join(path).strip_prefix(&folder).map(Path::to_owned).ok();
            let mut after = None;
            while let files = catalog.unmet_files(
                (source.id, under),
                Round::MAX,
                after.as_deref(),
                FILES_AT_ONCE,
            )? && let Some((last, _)) = files.last()
            {
                after = Some(last.clone());
                for (path, file) in files.iter().filter(|it| it.1.xxh64.is_some()) {
                    // One that has only been written since is taken to have been meant.
                    let stamp = Some(file.stamp).filter(|_| file.verdict != Verdict::Changed);
                    expected
                        .extend(inside(path).map(|it| (it, Expected { stamp, xxh64: file.xxh64 })));
                }
            }
            let outweighed = catalog.outweighed_copies(source.id, under)?;
            expected.extend(
                outweighed
                    .iter()
                    .filter_map(|it| Some((inside(it)?, Expected { stamp: None, xxh64: None }))),
            );
        }
        Ok(expected)
    };
    library.with_catalog(look).await
}
