//! The Rushes library, with no interface: scanning, thumbnails, frames, previews and proxies.
//!
//! An [`Engine`] holds the budgets and works on files. A [`Library`] adds a catalog. Nothing here
//! prints: progress is counters that the caller reads, and warnings go to a callback.
//!
//! ```no_run
//! use rushes_engine::{Engine, Library, ScanProgress, ScanRequest, Settings};
//!
//! # async fn example() -> Result<(), rushes_engine::Error> {
//! let library = Library::open("library".as_ref(), Engine::new(Settings::default())).await?;
//! let mut request = ScanRequest::default();
//! request.paths.push("/Volumes/A001".into());
//! let (progress, cancel) = (ScanProgress::default(), Default::default());
//! let clips = library.scan(&request, &progress, &|notice| eprintln!("{notice:?}"), &cancel).await?;
//! println!("{} clips", clips.len());
//! # Ok(())
//! # }
//! ```

#![forbid(unsafe_code)]

mod analysis;
mod annotations;
mod burn_in;
mod checks;
mod copies;
mod corrections;
mod cut_media;
mod cuts;
mod deprecated;
mod error;
mod exchange;
mod farm;
mod files;
mod filmstrips;
mod http;
mod ingest;
mod jobs;
mod library;
mod meter;
mod models;
mod moments;
mod offload;
mod proxies;
mod queue;
mod removal;
mod safety;
mod search;
mod settings;
mod sound_choice;
mod sources;
mod string_outs;
mod subtitles;
mod sync;
mod thumbnails;
mod transcripts;
mod verify;
mod viewing;
mod watch;
mod webhook;

pub use analysis::{AddedAnalyses, Analysed, AnalysisOutcome, AnalysisRequest};
pub use annotations::{Collection, CollectionKind};
pub use burn_in::{BurnIn, BurnInItem};
pub use checks::{
    CheckOutcome, ChecksumKind, CopyReport, Finding, FindingKind, GoodCopy, OffloadReport, Report,
    ReportId, VerifyReport,
};
pub use corrections::{CorrectedClip, CorrectionReport, CorrectionRequest, ReelSource};
pub use cut_media::{MediaOutcome, MediaRequest, RenderRequest, TrimRequest};
pub use cuts::Cut;
pub use error::{Error, Notice, Notify};
pub use exchange::{ExportRequest, ImportReport, ImportRequest, ImportedRow};
pub use farm::{FarmStatus, FarmWorker, ServerFolder, WorkerNews, WorkerOptions};
pub use files::{
    AudioInfo, ClipInfo, CopyInfo, Engine, LocationInfo, LostCopyInfo, Lut, ProxyInfo,
    SHUTDOWN_DEADLINE, SoundInfo,
};
pub use filmstrips::FilmstripTile;
pub use ingest::{ScanProgress, ScanRequest};
pub use library::{Card, FoundClip, Library};
pub use models::{InstallProgress, InstallRequest, InstallStage, Installing, ModelCredit, Models};
pub use moments::{FoundMoment, FoundMoments, MomentPicture};
pub use offload::{CopyPreview, OffloadPreview, OffloadRequest};
pub use proxies::{
    ClipGroup, DiskEstimate, Editor, LutChoice, MadeProxy, ProxyEstimate, ProxyOutcome, ProxyPlan,
    ProxyRequest,
};
pub use queue::{
    DestinationInfo, JobId, JobInfo, JobPage, JobState, Queue, QueueStatus, STEPS_PER_PROXY,
};
pub use removal::{Removal, RemovedClip};
pub use rushes_catalog::AnalysisKind;
pub use rushes_catalog::jobs::JobKind;
pub use rushes_catalog::{Certainty, ClipLabels, SyncMethod};
pub use rushes_catalog::{
    Change, ClipId, ClipList, Direction, DriveId, Edit, Effect, Hold, LocationId, LutId, Mark,
    Page, Query, QueryError, Selection, Sort, SourceId, Totals, Unwanted,
};
pub use rushes_catalog::{
    Entry, EntryId, Gap, StringOut, StringOutChange, StringOutEdit, StringOutId,
};
pub use rushes_catalog::{Moment, Sought, TranscriptSource};
pub use rushes_farm::Address as FarmAddress;
pub use rushes_interchange::TranscriptFormat;
pub use rushes_interchange::{Encoding, Exported, Format as ExportFormat, MAX_SHEET_BYTES};
pub use rushes_media::Position;
pub use rushes_worker::decode::{FrameRequest, MosaicSink, PreviewRequest};
pub use rushes_worker::doctor::Check;
pub use rushes_worker::jobs::proxy::{Preset, ProxySize};
pub use rushes_worker::storage::{Listing, Place, Share};
pub use rushes_worker::{
    Activity, Backend, ErrorKind, MAX_LUT_BYTES, MAX_STILL_SIDE_PX, StillFormat, without_os_codes,
};
pub use safety::DriveInfo;
pub use search::{Facet, FacetChoice, FolderInfo, SourceInfo};
pub use settings::{Settings, Webhook};
pub use sound_choice::SoundChoice;
pub use string_outs::{StringOutContents, TimedEntry};
pub use sync::{PairRequest, SyncBy, SyncOutcome, SyncRequest, SyncedPicture};
pub use transcripts::{Transcript, TranscriptWord, WordCorrection};
pub use verify::VerifyRequest;
pub use viewing::{ClipView, Original, Preview, Still, TimelineInfo, Waveform};

/// If this process was started as a [helper](Settings::helper), does that work and returns its exit status.
pub fn run_helper_if_asked() -> Option<std::process::ExitCode> {
    rushes_vendor::helper::run_if_asked().or_else(rushes_analysis::helper::run_if_asked)
}
