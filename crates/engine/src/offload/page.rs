//! An offload's report, with every file.

use std::collections::HashMap;
use std::path::PathBuf;

use rushes_interchange::CheckPage;
use rushes_runtime::spawn_local_io;
use rushes_worker::offload::Offloaded;

use super::order::Order;
use crate::checks::{OffloadReport, count, minute, size, text};
use crate::library::{FoundClip, Library};

/// With these, a page stays under 40 MB.
const MOST_ROWS: usize = 25_000;
const MOST_THUMBNAILS: usize = 500;

/// By their files' paths inside the source.
async fn thumbnails(
    library: &Library,
    order: &Order,
    clips: &[FoundClip],
) -> HashMap<PathBuf, Vec<u8>> {
    let mut files = Vec::new();
    for clip in
        library.found_clips(&clips[..clips.len().min(MOST_THUMBNAILS)]).await.unwrap_or_default()
    {
        let path = clip.location().path();
        let inside = order.copies.iter().find_map(|it| path.strip_prefix(&it.folder).ok());
        files.extend(inside.map(|it| (it.to_owned(), library.thumbnail_path(clip.id))));
    }
    let read = |(path, thumbnail)| Some((path, std::fs::read(thumbnail).ok()?));
    spawn_local_io(move || files.into_iter().filter_map(read).collect()).await
}

pub(super) async fn page_of(
    library: &Library,
    order: &Order,
    offloaded: &Offloaded,
    report: &OffloadReport,
    clips: &[FoundClip],
) -> CheckPage {
    let (mut page, algorithm) = (CheckPage::default(), report.checksum.algorithm());
    (page.kind, page.title) = ("Offload report", report.name.clone());
    (page.verdict, page.is_good) = (report.verdict.clone(), report.safe);
    page.facts = vec![
        ("Files", report.files.to_string()),
        ("Size", size(report.size_bytes)),
        ("Drives", format!("{} of {}", report.drives, report.required_drives)),
        ("Checksum", algorithm.name().into()),
        ("Ended", minute(&report.at)),
    ];
    let check = format!(
        "Each file was read from the source {}. Each copy was flushed, read back from its drive past the system's cache, and compared by size and xxh64.",
        if report.reread_source { "twice, and the two readings were compared" } else { "once" },
    );
    page.sections.push((
        "Source".into(),
        [report.source.clone(), check].into_iter().chain(report.problems.clone()).collect(),
    ));
    page.columns = ["File", "Bytes", algorithm.name()].map(Into::into).into();
    for (copy, number) in report.copies.iter().zip(1..) {
        let heading =
            format!("Copy {number}: {}", if copy.verified { "verified" } else { "not whole" });
        let counts = format!(
            "{} of {} verified, {} written this time.",
            copy.verified_files,
            count(report.files, "file"),
            copy.written_files
        );
        let manifest = copy.manifest.iter().map(|it| format!("Manifest: {it}"));
        page.sections.push((
            heading,
            [copy.folder.clone(), counts]
                .into_iter()
                .chain(manifest)
                .chain(copy.problems.clone())
                .collect(),
        ));
        page.columns.push(format!("Copy {number}"));
    }
    page.sections.push(("Warnings".into(), report.warnings.clone()));

    let mut thumbnails = thumbnails(library, order, clips).await;
    for (number, file) in offloaded.tree.files().take(MOST_ROWS) {
        let digest = offloaded.digests[number].as_ref().and_then(|it| it.get(algorithm));
        let cells = [
            text(&file.path),
            file.stamp.size_bytes.to_string(),
            digest.map(|it| it.to_string()).unwrap_or_default(),
        ];
        let states = offloaded.copies.iter().map(|it| {
            match (it.verified[number], it.is_whole && file.is_exempt) {
                (Some(_), _) => "verified",
                // The chain of a history that an earlier try has added to.
                (None, true) => "extended",
                (None, false) => "LACKING",
            }
        });
        page.rows.push((
            thumbnails.remove(&*file.path),
            cells.into_iter().chain(states.map(Into::into)).collect(),
        ));
    }
    if report.files > MOST_ROWS {
        page.footnote =
            format!("The manifests have the other {}.", count(report.files - MOST_ROWS, "file"));
    }
    page
}
