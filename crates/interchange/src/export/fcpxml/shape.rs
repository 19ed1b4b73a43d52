//! The `format` resources of pictures.

use std::collections::HashMap;
use std::fmt::Display;

use rushes_media::{FieldOrder, Rate, Ratio};

use super::time::time;
use crate::export::markup::Markup;
use crate::export::source::Source;

/// What a `format` resource says.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Shape {
    rate: Rate,
    size: (u32, u32),
    pixel: (u32, u32),
    field_order: Option<&'static str>,
}

impl Shape {
    pub(super) fn of(source: &Source) -> Self {
        let video = source.video;
        let upright = |(a, b)| if video.is_turned() { (b, a) } else { (a, b) };
        let pixel: Ratio = video.pixel_aspect;
        Self {
            rate: source.rate,
            size: upright((video.width, video.height)),
            pixel: upright((pixel.numerator(), pixel.denominator())),
            field_order: match video.field_order {
                FieldOrder::Progressive => None,
                FieldOrder::TopFirst => Some("upper first"),
                FieldOrder::BottomFirst => Some("lower first"),
            },
        }
    }

    pub(super) fn write(self, xml: &mut Markup, id: &str) {
        let frame = time(1, self.rate);
        let mut attributes: Vec<(_, &dyn Display)> = vec![
            ("id", &id),
            ("frameDuration", &frame),
            ("width", &self.size.0),
            ("height", &self.size.1),
        ];
        if let Some(order) = &self.field_order {
            attributes.push(("fieldOrder", order));
        }
        if self.pixel != (1, 1) {
            attributes.push(("paspH", &self.pixel.0));
            attributes.push(("paspV", &self.pixel.1));
        }
        xml.empty("format", &attributes);
    }
}

pub(super) type FormatIds = HashMap<Shape, String>;
