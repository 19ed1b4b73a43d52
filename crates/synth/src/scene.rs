//! Landscapes made of noise: a sky, a sun, ridges in haze and perhaps water.

type Light = [f32; 3];

/// The sky overhead, the sky at the horizon, the sun and the land, as linear Rec.709 light.
const WEATHERS: [[Light; 4]; 6] = [
    [[0.04, 0.07, 0.22], [1.0, 0.36, 0.12], [1.0, 0.6, 0.25], [0.018, 0.012, 0.03]],
    [[0.06, 0.2, 0.6], [0.5, 0.66, 0.8], [1.0, 0.95, 0.8], [0.02, 0.07, 0.03]],
    [[0.008, 0.014, 0.06], [0.07, 0.14, 0.28], [0.3, 0.38, 0.5], [0.003, 0.006, 0.014]],
    [[0.16, 0.3, 0.45], [0.9, 0.62, 0.34], [1.0, 0.8, 0.5], [0.16, 0.05, 0.018]],
    [[0.1, 0.1, 0.3], [0.8, 0.34, 0.38], [1.0, 0.6, 0.5], [0.02, 0.022, 0.06]],
    [[0.2, 0.28, 0.33], [0.55, 0.62, 0.6], [0.6, 0.6, 0.5], [0.012, 0.04, 0.04]],
];
const RIDGES: u32 = 5;

/// A landscape, different for each seed.
#[derive(Clone, Copy, Debug)]
pub struct Scene(pub u32);

fn mix(from: Light, to: Light, share: f32) -> Light {
    std::array::from_fn(|at| from[at] + (to[at] - from[at]) * share.clamp(0.0, 1.0))
}

impl Scene {
    /// From 0 to 1, the same for the same arguments.
    pub fn chance(self, a: u32, b: u32) -> f32 {
        let mut hash = a.wrapping_mul(0x9E37_79B1)
            ^ b.wrapping_mul(0x85EB_CA77)
            ^ self.0.wrapping_mul(0xC2B2_AE3D);
        for multiplier in [0x7FEB_352D, 0x846C_A68B] {
            hash = (hash ^ hash >> 15).wrapping_mul(multiplier);
        }
        (hash >> 8) as f32 / (1 << 24) as f32
    }

    /// Smooth noise around 0, with each octave half as large as the last.
    fn noise(self, x: f32, stream: u32, octaves: u32) -> f32 {
        let octave = |octave: u32| {
            let at = (x + 64.0) * (1 << octave) as f32;
            let [left, right] =
                [0, 1].map(|step| self.chance(at as u32 + step, stream * 16 + octave));
            let along = at.fract();
            (left + (right - left) * along * along * (3.0 - 2.0 * along) - 0.5)
                / (1 << octave) as f32
        };
        (0..octaves).map(octave).sum()
    }

    /// The light of a picture, column by column, each from the top down.
    pub fn render(self, width: usize, height: usize) -> Vec<Vec<Light>> {
        let [zenith, horizon, sun, land] = WEATHERS[self.0 as usize % WEATHERS.len()];
        let (scale, shore) =
            (1.0 / height as f32, if self.chance(0, 900) < 0.55 { 0.68 } else { 1.0 });
        let sun_at = (
            width as f32 * scale * (0.3 + 0.4 * self.chance(1, 900)),
            0.2 + 0.18 * self.chance(2, 900),
        );
        let ripples: Vec<f32> =
            (0..height).map(|y| self.noise(y as f32 * scale * 160.0, 40, 2)).collect();
        let column = |x: usize| {
            let x = x as f32 * scale;
            let crest = |ridge: u32| {
                let depth = (ridge + 1) as f32 / RIDGES as f32;
                let relief = self.noise(x * (3.2 - 1.6 * depth), ridge, 7) * (0.2 - 0.05 * depth);
                (shore * (0.52 + 0.42 * depth) - 0.03 + relief, depth)
            };
            let crests: Vec<_> = (0..RIDGES).map(crest).collect();
            let above_water = |y: f32| {
                let distance = (x - sun_at.0).hypot(y - sun_at.1);
                let glow = 0.012 / (distance * distance * 6.0 + 0.02)
                    + if distance < 0.035 { 5.0 } else { 0.0 };
                let sky = mix(zenith, horizon, (y / (0.62 * shore)).powi(2));
                let mut light: Light = std::array::from_fn(|at| sky[at] + sun[at] * glow);
                for &(top, depth) in &crests {
                    let haze = 0.42 * (1.0 - depth).powi(2) * (1.0 + 3.0 * (y - top)) + 0.01;
                    light =
                        mix(light, mix(land, mix(horizon, zenith, 0.45), haze), (y - top) / scale);
                }
                light
            };
            let pixel = |row: usize| match row as f32 * scale {
                y if y <= shore => above_water(y),
                y => mix(above_water(shore - (y - shore) * (1.5 + 0.35 * ripples[row])), land, 0.4),
            };
            (0..height).map(pixel).collect()
        };
        (0..width).map(column).collect()
    }
}
