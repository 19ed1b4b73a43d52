//! A verification's verdict and its page.

use std::path::PathBuf;

use rushes_interchange::CheckPage;

use super::tally::Tally;
use crate::checks::{VerifyReport, count, minute, size, text};

/// In a few words.
fn name_of(paths: &[PathBuf]) -> String {
    match paths {
        [] => "Every source".into(),
        [one] => text(one),
        [first, rest @ ..] => {
            let common = first.ancestors().find(|it| rest.iter().all(|path| path.starts_with(it)));
            let place =
                common.filter(|it| it.parent().is_some()).map(|it| format!(" in {}", it.display()));
            format!("{} paths{}", paths.len(), place.unwrap_or_default())
        }
    }
}

impl Tally {
    pub(super) fn into_report(self, paths: &[PathBuf]) -> VerifyReport {
        let Self { mut report, counts, .. } = self;
        report.findings.sort_by_key(|it| it.state);
        report.whole = report.problems.is_empty() && !counts.keys().any(|it| it.is_fault());
        (report.at, report.name) = (jiff::Timestamp::now().to_string(), name_of(paths));
        let mut parts =
            Vec::from_iter(counts.iter().map(|(kind, count)| format!("{count} {}", kind.name())));
        parts.extend((report.matched > 0).then(|| format!("{} as recorded", report.matched)));
        parts.extend(
            (report.recorded > 0)
                .then(|| format!("{} recorded for the first time", report.recorded)),
        );
        let state = match (report.whole, counts.keys().any(|it| it.is_fault())) {
            (true, _) if report.matched == 0 && report.recorded > 0 => {
                "had no checksums to compare with"
            }
            (true, _) if report.files == 0 => "has nothing to read",
            (true, _) => "passed",
            (false, true) => "FAILED",
            (false, false) => "could not be verified in full",
        };
        let files = format!("{}, {}", count(report.files, "file"), size(report.size_bytes));
        let parts =
            if parts.is_empty() { String::new() } else { format!("; {}", parts.join(", ")) };
        report.verdict = format!("{} {state}: {files}{parts}.", report.name);
        report.counts = counts.into_iter().collect();
        report
    }
}

pub(super) fn page_of(report: &VerifyReport) -> CheckPage {
    let mut page = CheckPage::default();
    (page.kind, page.title) = ("Verification report", report.name.clone());
    (page.verdict, page.is_good) = (report.verdict.clone(), report.whole);
    page.facts = vec![
        ("Files", report.files.to_string()),
        ("Size", size(report.size_bytes)),
        ("As recorded", report.matched.to_string()),
        ("First recorded", report.recorded.to_string()),
        ("Ended", minute(&report.at)),
    ];
    page.sections.push(("Problems".into(), report.problems.clone()));
    for &(kind, count) in &report.counts {
        let mut lines = Vec::from_iter(
            report.findings.iter().filter(|it| it.state == kind).map(|it| format!("{it}.")),
        );
        lines.extend((count > lines.len()).then(|| format!("And {} more.", count - lines.len())));
        page.sections.push((format!("{count} {}", kind.name()), lines));
    }
    page.sections.push(("Warnings".into(), report.warnings.clone()));
    page.sections.push(("Manifests written".into(), report.manifests.clone()));
    page.footnote = "Every byte was read from its drive, past the system's cache.".into();
    page
}
