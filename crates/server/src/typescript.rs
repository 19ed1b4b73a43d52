//! Keeps the interface's types those of the API.

use rushes_engine::*;
use ts_rs::{Config, TS};

use crate::pulse::Pulse;
use crate::routes::{
    About, Addition, ClipPage, CutChoice, Export, ModelStatus, MomentChoice, ProxyOrder,
    VerifyOrder,
};

const PATH: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/ui/src/api/types.ts");
const NOTICE: &str =
    "// Generated from the Rust types: UPDATE_TYPES=1 cargo test -p rushes-server\n";

fn declarations() -> String {
    let config = Config::new().with_large_int("number");
    macro_rules! of_each {
        ($($name:ident)*) => { [$(format!("\nexport {}\n", $name::decl(&config))),*].concat() };
    }
    of_each! {
        About Activity AddedAnalyses Addition AnalysisKind AudioInfo BurnIn BurnInItem Card Change
        ChecksumKind ClipGroup ClipInfo ClipLabels ClipPage Collection CollectionKind CopyInfo
        CopyPreview CopyReport CorrectedClip CorrectionReport CorrectionRequest CutChoice
        DestinationInfo DriveInfo Edit Effect Entry Export DiskEstimate Editor Facet FacetChoice
        FilmstripTile Finding FindingKind FolderInfo FoundMoment FoundMoments Gap GoodCopy
        ImportReport ImportedRow InstallStage Installing JobInfo JobKind JobPage JobState Listing
        LocationInfo LostCopyInfo LutChoice Mark MediaRequest ModelCredit ModelStatus Moment
        MomentChoice OffloadPreview OffloadReport OffloadRequest Place Preset ProxyEstimate
        ProxyInfo ProxyOrder ProxyRequest ProxySize Pulse QueueStatus ReelSource Removal RemovedClip
        RenderRequest Report Selection SourceInfo StringOut StringOutChange StringOutContents
        StringOutEdit TimelineInfo Totals Transcript TranscriptSource TranscriptWord TrimRequest
        VerifyOrder VerifyReport WordCorrection
        Certainty FarmStatus FarmWorker PairRequest SoundChoice SoundInfo SyncBy SyncMethod
    }
}

#[test]
fn the_generated_types_are_current() {
    let types = NOTICE.to_owned() + &declarations();
    if std::env::var_os("UPDATE_TYPES").is_some() {
        std::fs::write(PATH, &types).unwrap();
    }
    assert!(
        std::fs::read_to_string(PATH).unwrap() == types,
        "out of date; see the file's first line"
    );
}
