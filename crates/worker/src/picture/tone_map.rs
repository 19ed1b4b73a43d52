//! HLG and PQ to Rec.709, after ITU-R BT.2100 and BT.2408.
//!
//! Done here because many builds of FFmpeg lack the `zscale` filter that its own mapping needs.

use rushes_media::{Colour, Hdr};

/// Where BT.2408 puts diffuse white.
const WHITE_NITS: f32 = 203.0;
const PEAK_NITS: f32 = 1000.0;
/// Light up to this share of white is left alone.
const KNEE: f32 = 0.5;
const BT2020_LUMA: [f32; 3] = [0.2627, 0.6780, 0.0593];
const BT2020_TO_REC709: [[f32; 3]; 3] =
    [[1.6605, -0.5876, -0.0728], [-0.1246, 1.1329, -0.0083], [-0.0182, -0.1006, 1.1187]];

const TABLE_POINTS: usize = 33;

#[derive(Clone, Copy)]
pub(crate) struct ToneMap {
    hdr: Hdr,
    is_wide_gamut: bool,
}

impl ToneMap {
    pub(crate) fn of(colour: Colour) -> Option<Self> {
        Some(Self { hdr: colour.hdr()?, is_wide_gamut: colour.primaries != Some(1) })
    }

    /// Maps 16-bit little-endian RGB to 8-bit RGB.
    pub(super) fn picture(self, rgb48: &[u8]) -> Vec<u8> {
        let linear: Vec<f32> = (0..4096).map(|code| self.linear(code as f32 / 4095.0)).collect();
        // Indexed by the square root, which spends the entries where the curve is steep.
        let coded: Vec<u8> = (0..1024)
            .map(|root| (for_display((root as f32 / 1023.0).powi(2)) * 255.0).round() as u8)
            .collect();
        let map = |pixel: &[[u8; 2]; 3]| {
            let light = pixel.map(|sample| linear[usize::from(u16::from_le_bytes(sample) >> 4)]);
            self.compress(light).map(|light| coded[(light.sqrt() * 1023.0) as usize])
        };
        rgb48.as_chunks().0.as_chunks().0.iter().flat_map(map).collect()
    }

    /// The same mapping as a `.cube` file, for FFmpeg to apply.
    pub(crate) fn cube(self) -> String {
        let map =
            |signal: [f32; 3]| self.compress(signal.map(|it| self.linear(it))).map(for_display);
        rushes_raw::Lut::sampled(TABLE_POINTS, map).to_string()
    }

    /// For PQ, displayed light with white at 1. For HLG, scene light with its peak at 1.
    fn linear(self, signal: f32) -> f32 {
        match self.hdr {
            Hdr::Hlg if signal <= 0.5 => signal * signal / 3.0,
            Hdr::Hlg => (((signal - 0.559_910_7) / 0.178_832_77).exp() + 0.284_668_92) / 12.0,
            Hdr::Pq => {
                let power = signal.powf(1.0 / 78.84375);
                let ratio = (power - 0.835_937_5).max(0.0) / (18.851_563 - 18.6875 * power);
                ratio.powf(1.0 / 0.159_301_76) * 10_000.0 / WHITE_NITS
            }
        }
    }

    /// Gives Rec.709 light from 0 to 1. All channels are scaled alike, which keeps their hue.
    fn compress(self, mut light: [f32; 3]) -> [f32; 3] {
        let weigh =
            |weights: [f32; 3], light: [f32; 3]| (0..3).map(|c| weights[c] * light[c]).sum::<f32>();
        let peak = PEAK_NITS / WHITE_NITS;
        if self.hdr == Hdr::Hlg {
            let gain = peak * weigh(BT2020_LUMA, light).powf(0.2);
            light = light.map(|channel| channel * gain);
        }
        if self.is_wide_gamut {
            light = BT2020_TO_REC709.map(|row| weigh(row, light).max(0.0));
        }
        let brightest = light.into_iter().fold(KNEE, f32::max);
        let [over, most_over] = [brightest, peak].map(|light| (light - KNEE) / (1.0 - KNEE));
        let shoulder = over * (1.0 + over / (most_over * most_over)) / (1.0 + over);
        let mapped = (KNEE + (1.0 - KNEE) * shoulder).min(1.0);
        light.map(|channel| (channel * mapped / brightest).min(1.0))
    }
}

/// The inverse of a BT.1886 display.
fn for_display(light: f32) -> f32 {
    light.powf(1.0 / 2.4)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_reference_levels_of_both_systems_come_out_alike() {
        let shown = |hdr, signal: f32| {
            let pixel = [((signal * 65_535.0) as u16).to_le_bytes(); 3];
            ToneMap { hdr, is_wide_gamut: true }.picture(pixel.as_flattened())[1]
        };
        // Black, an 18% grey card and diffuse white, from table 1 of BT.2408; then 1,000 nits.
        for (hlg, pq, expected) in
            [(0.0, 0.0, 0), (0.38, 0.38, 108), (0.75, 0.58, 227), (1.0, 0.752, 255)]
        {
            for found in [shown(Hdr::Hlg, hlg), shown(Hdr::Pq, pq)] {
                assert!(found.abs_diff(expected) <= 2, "{found} is not {expected}");
            }
        }
    }
}
