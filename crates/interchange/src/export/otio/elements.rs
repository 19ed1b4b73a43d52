//! Times and gaps.

use rushes_media::Rate;
use serde_json::{Value, json};

pub(super) fn time_range(start: Value, duration: Value) -> Value {
    json!({ "OTIO_SCHEMA": "TimeRange.1", "start_time": start, "duration": duration })
}

pub(super) fn time(frames: f64, rate: Rate) -> Value {
    json!({ "OTIO_SCHEMA": "RationalTime.1", "rate": rate.fps(), "value": frames })
}

pub(super) fn gap(frames: f64, rate: Rate) -> Value {
    let range = time_range(time(0.0, rate), time(frames, rate));
    json!({ "OTIO_SCHEMA": "Gap.1", "source_range": range })
}
