//! Whether a card may be formatted, and if not, what is lacking.

use rushes_worker::offload::{CopyOutcome, Offloaded, Problems};
use rushes_worker::storage::drives;

use super::order::{Order, Spot};
use super::separation::Separation;
use crate::checks::{CopyReport, OffloadReport, count, size, text};

const MOST_LISTED: usize = 200;

fn listed(problems: &Problems) -> Vec<String> {
    let mut lines = Vec::from_iter(problems.errors().take(MOST_LISTED).map(ToString::to_string));
    let more = (problems.failure_count + usize::from(problems.fatal.is_some()))
        .saturating_sub(lines.len());
    lines.extend((more > 0).then(|| format!("{more} more failed")));
    lines
}

pub(super) fn is_verified(copy: &CopyOutcome) -> bool {
    copy.is_whole && copy.manifest.is_some()
}

fn copy_report(copy: &CopyOutcome, spot: &Spot, files: usize) -> CopyReport {
    CopyReport {
        folder: text(&spot.folder),
        verified: is_verified(copy),
        // The chain of a history that has been added to is not compared.
        verified_files: if is_verified(copy) {
            files
        } else {
            copy.verified.iter().flatten().count()
        },
        written_files: copy.written_files,
        manifest: copy.manifest.as_deref().map(text),
        problems: listed(&copy.problems),
    }
}

/// `separation` is that of the copies which are verified.
pub(super) fn report_of(
    order: &Order,
    offloaded: &Offloaded,
    separation: &Separation,
) -> OffloadReport {
    let is_source_clear = offloaded.problems.is_clear();
    let warnings = offloaded.copies.iter().map(|it| &it.problems).chain([&offloaded.problems]);
    let warnings = warnings.flat_map(|it| &it.warnings).take(MOST_LISTED).map(ToString::to_string);
    let in_memory = order.copies.iter().filter(|it| drives::is_in_memory(&it.folder));
    let in_memory = in_memory.map(|it| {
        format!(
            "{}: its volume is in memory, and is lost when this machine stops",
            it.folder.display()
        )
    });
    let files = offloaded.tree.files().count();
    let drives = if is_source_clear { separation.drives.len() } else { 0 };
    let mut report = OffloadReport {
        at: jiff::Timestamp::now().to_string(),
        name: order.name().into(),
        source: text(&order.source.folder),
        safe: drives >= order.required_drives && !order.is_part_of_card,
        complete: is_source_clear && offloaded.copies.iter().all(is_verified),
        drives,
        required_drives: order.required_drives,
        files,
        size_bytes: offloaded.tree.size_bytes(),
        checksum: order.request.checksum,
        reread_source: order.request.reread_source,
        problems: listed(&offloaded.problems),
        warnings: in_memory.chain(warnings).collect(),
        copies: offloaded
            .copies
            .iter()
            .zip(&order.copies)
            .map(|(copy, spot)| copy_report(copy, spot, files))
            .collect(),
        ..OffloadReport::default()
    };
    report.verdict = in_words(order, &report, separation);
    report
}

/// One that is against does not have the word "safe", which a glance or a script could pick up.
fn in_words(order: &Order, report: &OffloadReport, separation: &Separation) -> String {
    let (OffloadReport { drives, required_drives, .. }, name) = (report, order.card_name());
    let files = format!("{}, {}", count(report.files, "file"), size(report.size_bytes));
    let failed = report.copies.iter().filter(|it| !it.verified && report.problems.is_empty());
    let mut clauses =
        Vec::from_iter(failed.map(|it| format!("the copy at {} is not whole", it.folder)));
    let lead = if report.safe {
        let is_all = order.source.folder == order.source.mount_point();
        clauses.extend((!is_all).then(|| "nothing outside that folder was copied".into()));
        format!("{name} is safe to format: {files}, verified on {}", count(*drives, "drive"))
    } else if !report.problems.is_empty() {
        format!(
            "Do not format {name}: the source itself has faults, so no copy is known to be right"
        )
    } else if drives >= required_drives {
        let top = order.source.mount_point();
        format!(
            "Do not format {}: {name} is verified ({files}), but is only a part of it",
            top.display()
        )
    } else {
        clauses.extend(separation.reasons(|at| report.copies[at].folder.clone()));
        let copies = report.copies.iter().filter(|it| it.verified).count();
        format!(
            "Do not format {name}: it must be verified on {}, and is on {drives} ({} of {files})",
            count(*required_drives, "separate drive"),
            if copies == 1 { "1 whole copy".into() } else { format!("{copies} whole copies") },
        )
    };
    [lead].into_iter().chain(clauses).collect::<Vec<_>>().join("; ") + "."
}
