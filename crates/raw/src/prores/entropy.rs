//! The fast reader of plane strings.
//!
//! Each look-up in a string waits for the one before it, so four strings are read in turn, and
//! the processor overlaps them.

use super::machine::{MAX_STRIDE, State, TABLE, WINDOW_BITS};
use super::plain;
use crate::Result;

const LANES: usize = 4;
/// An unaligned load of eight bytes holds at least 57 bits.
const STEPS_PER_REFILL: usize = 57 / WINDOW_BITS as usize;
/// A lane's end is noticed only at a refill, and at most every other step is a gap.
const OVERRUN: usize = STEPS_PER_REFILL.div_ceil(2) * (MAX_STRIDE + 8);
/// Every position that a [`State`] can hold, so that none needs checking.
const POSITIONS: usize = 1 << 16;
const BYTES: usize = 1 << 20;
/// No coefficient costs more: a count, a gap, a level and its sign.
pub(super) const MAX_BYTES_PER_COEFFICIENT: usize = 13;
/// Past its end a string is zeros, which stop a lane within this many bytes.
const PADDING_BYTES: usize = 16;

/// One string's part of a [`Batch`].
#[derive(Clone, Copy)]
struct Job {
    bit: usize,
    first: usize,
    end: usize,
}

/// Strings that are read together, and their coefficients.
pub(super) struct Batch {
    bytes: Box<[u8; BYTES + 8]>,
    coefficients: Box<[i16; POSITIONS]>,
    jobs: Vec<Job>,
    used_bytes: usize,
    used_positions: usize,
}

impl Batch {
    pub(super) fn new() -> Self {
        fn zeroed<T: Clone + Default, const N: usize>() -> Box<[T; N]> {
            vec![T::default(); N].try_into().ok().expect("it was made at that length")
        }
        let (bytes, coefficients) = (zeroed(), zeroed());
        Self { bytes, coefficients, jobs: Vec::new(), used_bytes: 0, used_positions: 0 }
    }

    pub(super) fn clear(&mut self) {
        self.jobs.clear();
        (self.used_bytes, self.used_positions) = (0, 0);
    }

    /// Whether four more strings of this many coefficients fit. The last position is for idling.
    pub(super) fn has_room(&self, wanted: usize) -> bool {
        self.used_positions + 4 * (wanted + OVERRUN) < POSITIONS
    }

    /// Reads a string's DC terms, and queues the rest of its first `wanted` coefficients. Gives
    /// the position at which they will be.
    #[inline(always)]
    pub(super) fn add(&mut self, string: &[u8], blocks: usize, wanted: usize) -> Result<usize> {
        let (start, first) = (self.used_bytes, self.used_positions);
        let string = &string[..string.len().min(MAX_BYTES_PER_COEFFICIENT * wanted)];
        self.bytes[start..][..string.len()].copy_from_slice(string);
        self.bytes[start + string.len()..][..PADDING_BYTES].fill(0);
        self.coefficients[first..][..wanted].fill(0);
        self.used_bytes += string.len() + PADDING_BYTES;
        self.used_positions += wanted + OVERRUN;

        let mut bit = 8 * start;
        let next_value = |code| {
            let (value, length) = plain::codeword(code, (peek(&self.bytes, bit) >> 32) as u32)?;
            bit += length as usize;
            Ok(value)
        };
        match plain::read_dc(next_value, &mut self.coefficients[first..][..blocks]) {
            Ok(()) if wanted > blocks => {
                self.jobs.push(Job { bit, first: first + blocks, end: first + wanted });
            }
            Ok(()) => {}
            Err(stop) => stop.outcome()?,
        }
        Ok(first)
    }

    /// A string's coefficients, by what [`add`](Self::add) gave. Rubbish follows them.
    #[inline(always)]
    pub(super) fn coefficients(&self, first: usize) -> &[i16] {
        &self.coefficients[first..]
    }

    /// Reads all that is queued.
    #[inline(always)]
    pub(super) fn read(&mut self) -> Result<()> {
        let (bytes, out) = (&*self.bytes, &mut *self.coefficients);
        if self.jobs.is_empty() {
            return Ok(());
        }
        let (table, mut waiting) = (&**TABLE, self.jobs.iter());
        // Each lane starts as one that has just finished.
        let mut jobs = [Job { bit: 0, first: 0, end: 0 }; LANES];
        let mut states = [State::idle(POSITIONS - 1); LANES];
        let (mut windows, mut busy_lanes) = ([0; LANES], LANES);
        loop {
            // Written out for each lane, so that the states and windows stay in registers.
            macro_rules! each_lane {
                ($lane:ident => $work:block) => {
                    each_lane!($lane => $work for 0 1 2 3)
                };
                ($lane:ident => $work:block for $($number:literal)*) => {
                    $({ let $lane: usize = $number; $work })*
                };
            }
            each_lane!(lane => {
                let (job, mut state) = (&mut jobs[lane], states[lane]);
                job.bit += state.bits_used();
                if state.is_stalled() || state.position() >= job.end {
                    std::hint::cold_path();
                    state = attend(state.refilled(), job, &mut waiting, bytes, out)?;
                    busy_lanes -= usize::from(job.end == POSITIONS);
                    if busy_lanes == 0 {
                        return Ok(());
                    }
                }
                (states[lane], windows[lane]) = (state.refilled(), peek(bytes, job.bit));
            });
            for _ in 0..STEPS_PER_REFILL {
                each_lane!(lane => {
                    let position = states[lane].position();
                    out[position] = states[lane].step(table, &mut windows[lane]);
                });
            }
        }
    }
}

#[inline(always)]
fn peek(bytes: &[u8; BYTES + 8], bit: usize) -> u64 {
    let eight = bytes[bit / 8 % BYTES..].first_chunk().unwrap_or(&[0; 8]);
    u64::from_be_bytes(*eight) << (bit % 8)
}

/// Gets a lane past a long codeword, or gives it another string, or leaves it idle.
#[inline(never)]
fn attend(
    state: State,
    job: &mut Job,
    waiting: &mut std::slice::Iter<'_, Job>,
    bytes: &[u8; BYTES + 8],
    out: &mut [i16; POSITIONS],
) -> Result<State> {
    if let Some(room @ 1..) = job.end.checked_sub(state.position()) {
        match state.read_codeword(peek(bytes, job.bit), room) {
            Ok((next, value)) => {
                out[state.position()] = value;
                job.bit += next.bits_used();
                if next.position() < job.end {
                    return Ok(next);
                }
            }
            Err(stop) => stop.outcome()?,
        }
    }
    let next = waiting.next();
    *job = *next.unwrap_or(&Job { bit: 0, first: 0, end: POSITIONS });
    Ok(next.map_or(State::idle(POSITIONS - 1), |job| State::start(job.first)))
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::super::encode::write_string;
    use super::*;

    /// Noise, or coefficients with runs, gaps and levels of every size.
    fn string(blocks: usize) -> impl Strategy<Value = Vec<u8>> {
        let coded = (0..16u32, 0..256i32, any::<bool>(), vec(any::<(u8, i16, u8)>(), 64 * blocks));
        let coded = coded.prop_map(move |(least_shift, density, ends_early, draws)| {
            let value = |&(chance, value, shift): &(u8, i16, u8)| match i32::from(chance) {
                chance if 256 * chance > density * density => 0,
                _ => i32::from(value) / (1 << (least_shift + u32::from(shift % 4)).max(3)),
            };
            write_string(&Vec::from_iter(draws.iter().map(value)), blocks, ends_early)
        });
        prop_oneof![4 => coded, 1 => vec(any::<u8>(), 0..900)]
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn a_batch_reads_as_the_plain_reader_does(
            (blocks, strings) in (0..5).prop_flat_map(|n| (Just(1usize << n), vec(string(1usize << n), 1..9))),
            side_log2 in 0..4,
        ) {
            let (mut batch, wanted) = (Batch::new(), blocks << (2 * side_log2));
            let plain = |string: &Vec<u8>| {
                let mut out = vec![0; wanted];
                plain::read_string(string, blocks, &mut out).map(|()| out)
            };
            let firsts: Result<Vec<_>> =
                strings.iter().map(|string| batch.add(string, blocks, wanted)).collect();
            let fast = firsts.and_then(|firsts| batch.read().map(|()| firsts)).map(|firsts| {
                Vec::from_iter(firsts.iter().map(|&at| batch.coefficients(at)[..wanted].to_vec()))
            });
            prop_assert_eq!(fast, strings.iter().map(plain).collect());
        }
    }
}
