//! Several channels as one, in which none drowns or cancels another.

use super::{BLOCK_SAMPLES, percentile};

/// -130 dBFS, which is the last bits of 24.
const SILENT_POWER: f32 = 1e-13;
/// -80 dBFS. Steady sound below it is dither or a preamplifier.
const FAINT_POWER: f64 = 1e-8;
/// Float sound may pass full scale, but not by 60 dB.
const MOST_AMPLITUDE: f32 = 1e3;
/// Two of these poles take out wind and hum, from about 120 Hz down.
const HIGH_PASS_POLE: f32 = 0.92;
/// That of a sine is 1.5 and of timecode less. Noise has 3, and speech more.
const SIGNAL_KURTOSIS: f32 = 1.9;
/// What steady noise counts for beside speech. It may be all that two recordings share.
const LEAST_WEIGHT: f64 = 0.1;
/// A quiet channel is raised by at most 40 dB.
const MOST_GAIN: f64 = 100.0;

/// What is known of a channel so far. Its sums run from the start, so that gains settle.
#[derive(Clone, Default)]
struct Channel {
    /// The last input and output of each pole.
    filter: [[f32; 2]; 2],
    blocks: f64,
    power_sum: f64,
    floor_sum: f64,
    /// Its covariance with the mix of the channels before it.
    agreement: f64,
}

impl Channel {
    /// Filters some of its sound. `None` if that is silence, a tone or linear timecode.
    fn admit(&mut self, samples: impl Iterator<Item = f32>) -> Option<Vec<f32>> {
        let high_pass = |sample: f32| {
            let sample = if sample.abs() < MOST_AMPLITUDE { sample } else { 0.0 };
            self.filter.iter_mut().fold(sample, |input, [last_input, output]| {
                // The constant keeps silence from decaying into subnormal numbers, which are slow.
                *output = HIGH_PASS_POLE * (*output + input - *last_input) + 1e-15;
                *last_input = input;
                *output
            })
        };
        let samples = Vec::from_iter(samples.map(high_pass));
        let blocks = Vec::from_iter(samples.chunks(BLOCK_SAMPLES).map(power_and_kurtosis));
        let powers = || blocks.iter().map(|it| it.0);
        let usual = percentile(powers(), 0.5);
        let is_signal = |&&(power, kurtosis): &&(f32, f32)| {
            kurtosis < SIGNAL_KURTOSIS && (0.8 * usual..1.25 * usual).contains(&power)
        };
        if powers().all(|it| it < SILENT_POWER)
            || blocks.iter().filter(is_signal).count() * 5 >= blocks.len() * 4
        {
            return None;
        }
        self.blocks += blocks.len() as f64;
        self.power_sum += f64::from(powers().sum::<f32>());
        self.floor_sum += f64::from(percentile(powers(), 0.2)) * blocks.len() as f64;
        Some(samples)
    }

    fn power(&self) -> f64 {
        self.power_sum / self.blocks
    }

    /// Near 1 if its sound comes and goes.
    fn weight(&self) -> f64 {
        (1.0 - self.floor_sum / self.power_sum).max(0.0).powi(2).max(LEAST_WEIGHT)
    }
}

fn power_and_kurtosis(block: &[f32]) -> (f32, f32) {
    let power = power(block);
    let fourth: f32 = block.iter().map(|it| (it * it / power.max(SILENT_POWER)).powi(2)).sum();
    (power, if power < SILENT_POWER { f32::INFINITY } else { fourth / block.len() as f32 })
}

pub(super) fn power(samples: &[f32]) -> f32 {
    samples.iter().map(|it| it * it).sum::<f32>() / samples.len().max(1) as f32
}

pub(super) struct Mixdown {
    channels: Vec<Channel>,
}

impl Mixdown {
    pub(super) fn new(channels: usize) -> Self {
        Self { channels: vec![Channel::default(); channels.max(1)] }
    }

    pub(super) fn mix(&mut self, interleaved: &[f32]) -> Vec<f32> {
        let count = self.channels.len();
        let admitted = self.channels.iter_mut().enumerate().filter_map(|(at, channel)| {
            let samples = channel.admit(interleaved.chunks_exact(count).map(|it| it[at]))?;
            Some((channel, samples))
        });
        let admitted = Vec::from_iter(admitted);
        let mut mix = vec![0.0; interleaved.len() / count];

        // One channel keeps its own level, so that the mix is loud when the set is.
        let most_weight = admitted.iter().map(|it| it.0.weight()).fold(0.0, f64::max);
        let lead = admitted.iter().map(|it| &it.0).find(|it| it.weight() >= most_weight / 2.0);
        let Some((lead_power, lead_weight)) = lead.map(|it| (it.power(), it.weight())) else {
            return mix;
        };
        for (channel, samples) in admitted {
            let level = (lead_power / channel.power()).sqrt().min(MOST_GAIN);
            channel.agreement +=
                f64::from(mix.iter().zip(&samples).map(|(a, b)| a * b).sum::<f32>());
            // Channels that are merely unrelated must not flip back and forth.
            let is_inverted =
                channel.agreement < -0.2 * level * channel.power_sum * BLOCK_SAMPLES as f64;
            let gain =
                level * channel.weight() / lead_weight * if is_inverted { -1.0 } else { 1.0 };
            mix.iter_mut().zip(samples).for_each(|(sum, it)| *sum += gain as f32 * it);
        }
        mix
    }

    /// Whether any channel has had more than silence, dither, a tone or timecode.
    pub(super) fn is_lively(&self) -> bool {
        // What is left of a tone or of timecode at its ends is not worth a search.
        let mut channels = self.channels.iter().filter(|it| it.blocks >= 8.0);
        channels.any(|it| it.power() > FAINT_POWER || it.weight() > LEAST_WEIGHT)
    }
}
