//! Whoever sets a field named Reel, Timecode or Date means to correct the clip.

use rushes_catalog::{Clip, Correction, Edit};

use super::request::refusal;
use crate::error::Result;

const NAMES: [&str; 3] = ["reel", "timecode", "date"];

/// The values that an edit gave those fields, in the order of [`NAMES`].
pub(crate) struct FieldCorrections([Option<String>; 3]);

fn is_named(field: &str, name: &str) -> bool {
    field.trim().eq_ignore_ascii_case(name)
}

impl FieldCorrections {
    /// Takes the values, if there are any. The edit then removes those fields, as one that a sheet
    /// or an earlier release stored would contradict the correction.
    pub(crate) fn take_from(edit: &mut Edit) -> Option<Self> {
        let values = NAMES.map(|name| {
            let fields = edit.fields.iter_mut().filter(|(field, _)| is_named(field, name));
            fields.fold(None, |_, (_, value)| Some(std::mem::take(value).trim().to_owned()))
        });
        values.iter().any(Option::is_some).then_some(Self(values))
    }

    /// Whether a field is one that is given a value.
    pub(crate) fn sets(&self, field: &str) -> bool {
        let mut given = NAMES
            .iter()
            .zip(&self.0)
            .filter(|(_, it)| it.as_ref().is_some_and(|it| !it.is_empty()));
        given.any(|(name, _)| is_named(field, name))
    }

    /// As in `reel A001`. It is empty if they only remove.
    pub(crate) fn describe(&self) -> Result<String> {
        Ok(self.correction(|_| true)?.to_string())
    }

    /// An empty value removes a clip's field of that name or, if it has none, its correction.
    pub(super) fn for_clip(&self, clip: &Clip) -> Result<Correction> {
        self.correction(|name| clip.log.fields.keys().any(|field| is_named(field, name)))
    }

    fn correction(&self, has_field: impl Fn(&str) -> bool) -> Result<Correction> {
        let [reel, timecode, date] = [0, 1, 2].map(|at| {
            self.0[at].as_deref().filter(|value| !value.is_empty() || !has_field(NAMES[at]))
        });
        Correction::parse(reel, timecode, date).map_err(|fault| {
            refusal(format!("a field of that name corrects the clip, and {fault}"))
        })
    }
}
