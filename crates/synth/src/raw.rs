//! A pretend camera that records ProRes RAW.

use rushes_raw::prores::{Encoding, encode};
use rushes_raw::{Colour, Geometry, Pattern};

/// A sensor with three stops above white, whose green is the most sensitive, as in a real one.
pub fn encoding(width: usize, height: usize, pattern: Pattern) -> Encoding {
    Encoding {
        geometry: Geometry { width, height, crop: [0; 4], pattern },
        colour: Colour {
            white_balance: [2.0, 1.0, 1.5],
            gain: 8.0,
            ..Colour::uncalibrated(256.0, 60_000.0)
        },
        quantiser: 12,
        widest_tile_log2: 3,
        weights: None,
        curve: None,
        ends_early: false,
    }
}

/// One compressed frame of linear Rec.709 light, given by column and row.
pub fn shoot(
    encoding: &Encoding,
    light: impl Fn(usize, usize) -> [f32; 3],
) -> Result<Vec<u8>, rushes_raw::Error> {
    let Encoding { geometry, colour, .. } = encoding;
    let sample = |at: usize| {
        let (x, y) = (at % geometry.width, at / geometry.width);
        let channel = geometry.pattern.channel_at(y, x);
        let level = light(x, y)[channel] / colour.gain / colour.white_balance[channel];
        (colour.black + level.min(1.0) * colour.range).round() as u16
    };
    encode(&Vec::from_iter((0..geometry.width * geometry.height).map(sample)), encoding)
}
