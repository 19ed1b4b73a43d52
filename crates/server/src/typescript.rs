//! Keeps the interface's types those of the API.

use rushes_engine::*;
use ts_rs::{Config, TS};

use crate::pulse::Pulse;
use crate::routes::{
    About, Addition, ClipPage, CutChoice, Export, ModelStatus, MomentChoice, ProxyOrder,
};

const PATH: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/ui/src/api/types.ts");
const NOTICE: &str =
    "// Generated from the Rust types: UPDATE_TYPES=1 cargo test -p rushes-server\n";

#[test]
fn the_generated_types_are_current() {
    let config = Config::new().with_large_int("number");
    macro_rules! declarations {
        ($($name:ty),*) => { [$(format!("\nexport {}\n", <$name>::decl(&config))),*].concat() };
    }
    let types = NOTICE.to_owned()
        + &declarations!(
            About,
            Activity,
            AddedAnalyses,
            Addition,
            AnalysisKind,
            AudioInfo,
            BurnIn,
            BurnInItem,
            Change,
            ClipGroup,
            ClipInfo,
            ClipLabels,
            ClipPage,
            Collection,
            CollectionKind,
            CopyInfo,
            CorrectedClip,
            CorrectionReport,
            CorrectionRequest,
            CutChoice,
            Edit,
            Effect,
            Entry,
            Export,
            DiskEstimate,
            Editor,
            Facet,
            FacetChoice,
            FilmstripTile,
            FolderInfo,
            FoundMoment,
            FoundMoments,
            Gap,
            ImportReport,
            ImportedRow,
            InstallStage,
            Installing,
            JobInfo,
            JobKind,
            JobPage,
            JobState,
            Listing,
            LocationInfo,
            LutChoice,
            Mark,
            MediaRequest,
            ModelCredit,
            ModelStatus,
            Moment,
            MomentChoice,
            Place,
            Preset,
            ProxyEstimate,
            ProxyInfo,
            ProxyOrder,
            ProxyRequest,
            ProxySize,
            Pulse,
            QueueStatus,
            ReelSource,
            Removal,
            RemovedClip,
            RenderRequest,
            Selection,
            SourceInfo,
            StringOut,
            StringOutChange,
            StringOutContents,
            StringOutEdit,
            TimelineInfo,
            Totals,
            Transcript,
            TranscriptSource,
            TranscriptWord,
            TrimRequest,
            WordCorrection
        );
    if std::env::var_os("UPDATE_TYPES").is_some() {
        std::fs::write(PATH, &types).unwrap();
    }
    assert!(
        std::fs::read_to_string(PATH).unwrap() == types,
        "out of date; see the file's first line"
    );
}
