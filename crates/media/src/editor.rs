//! Editing programs, and the timecode that each finds in a file.

use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::{Metadata, Timecode, TimecodeOrigin};

/// An editing program, which reads timecode and looks for proxies in its own way.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Editor {
    /// DaVinci Resolve: `Proxy/NAME.mov`.
    Resolve,
    /// Premiere Pro: `Proxies/NAME_Proxy.mov`.
    Premiere,
    /// Final Cut Pro: `NAME.mov`.
    Fcp,
}

impl FromStr for Editor {
    type Err = &'static str;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        match &*name.to_ascii_lowercase() {
            "resolve" => Ok(Self::Resolve),
            "premiere" => Ok(Self::Premiere),
            "fcp" => Ok(Self::Fcp),
            _ => Err("the editors are resolve, premiere and fcp"),
        }
    }
}

impl Metadata {
    /// Sets the timecode and where it was found, if there is one.
    pub fn set_timecode(&mut self, timecode: Option<Timecode>, origin: TimecodeOrigin) {
        if timecode.is_some() {
            (self.timecode, self.timecode_origin) = (timecode, Some(origin));
        }
    }

    /// The timecode at which an editor starts the file, which is zero if it cannot read the clip's.
    pub fn timecode_in(&self, editor: Option<Editor>) -> Option<Timecode> {
        let own = self.timecode?;
        match editor {
            Some(Editor::Fcp) if own.frame() > 0 => {
                self.standard_timecode().or(Timecode::new(0, own.rate(), false))
            }
            _ => Some(own),
        }
    }

    /// Its timecode, if that is where its container's standard puts one. Final Cut looks nowhere else.
    pub(crate) fn standard_timecode(&self) -> Option<Timecode> {
        match self.timecode_origin.unwrap_or_else(|| self.likely_timecode_origin()) {
            TimecodeOrigin::Tmcd
            | TimecodeOrigin::Mxf
            | TimecodeOrigin::RawHeader
            | TimecodeOrigin::SoundStamp => self.timecode,
            TimecodeOrigin::SonyXml { overruled } => overruled,
            TimecodeOrigin::Rtmd | TimecodeOrigin::Tag => None,
        }
    }

    /// For a clip that was last read by a release that did not record it.
    fn likely_timecode_origin(&self) -> TimecodeOrigin {
        let is_sony = self.camera.as_ref().is_some_and(|camera| camera.starts_with("Sony"));
        let is_xavc = self.video.as_ref().is_some_and(|it| matches!(&*it.codec, "h264" | "hevc"));
        match &*self.container {
            "mov" if is_sony && is_xavc => TimecodeOrigin::Rtmd,
            "mov" | "" => TimecodeOrigin::Tmcd,
            "mxf" => TimecodeOrigin::Mxf,
            "r3d" | "dng" => TimecodeOrigin::RawHeader,
            _ => TimecodeOrigin::Tag,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Rate, Video, read_clip_xml};

    fn clip(container: &str, codec: &str, camera: &str) -> Metadata {
        let rate = Rate::new(25, 1);
        Metadata {
            container: container.into(),
            video: Some(Video { codec: codec.into(), rate, ..Video::default() }),
            camera: Some(camera.into()),
            timecode: Timecode::parse("10:00:00:00", rate.unwrap()),
            ..Metadata::default()
        }
    }

    fn start_in(editor: Editor, clip: &Metadata) -> String {
        clip.timecode_in(Some(editor)).unwrap().to_string()
    }

    #[test]
    fn a_clip_that_was_scanned_earlier_goes_by_its_container_and_camera() {
        for (container, codec, camera, in_final_cut) in [
            ("mov", "h264", "Sony ILME-FX3", "00:00:00:00"),
            ("mov", "prores", "Sony ILME-FX3", "10:00:00:00"),
            ("mov", "h264", "GoPro HERO6", "10:00:00:00"),
            ("mxf", "h264", "Sony ILME-FX6", "10:00:00:00"),
            ("matroska", "h264", "", "00:00:00:00"),
        ] {
            let clip = clip(container, codec, camera);
            assert_eq!(start_in(Editor::Fcp, &clip), in_final_cut, "{clip:?}");
            assert_eq!(start_in(Editor::Resolve, &clip), "10:00:00:00");
        }
    }

    #[test]
    fn final_cut_keeps_to_the_track_that_sonys_xml_overrules() {
        let xml = r#"<NonRealTimeMeta><LtcChange value="00000011"/></NonRealTimeMeta>"#;
        for (origin, in_final_cut) in
            [(TimecodeOrigin::Tmcd, "10:00:00:00"), (TimecodeOrigin::Rtmd, "00:00:00:00")]
        {
            let mut clip =
                Metadata { timecode_origin: Some(origin), ..clip("mov", "h264", "Sony ILME-FX3") };
            // Once in the file, and once beside it.
            read_clip_xml(xml, &mut clip);
            read_clip_xml(xml, &mut clip);
            assert_eq!(start_in(Editor::Fcp, &clip), in_final_cut);
            assert_eq!(start_in(Editor::Premiere, &clip), "11:00:00:00");
        }
    }
}
