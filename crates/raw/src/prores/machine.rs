//! The grammar of a string's AC terms as a state machine, and that machine as a table.
//!
//! Decoding spends most of its time on branches that cannot be predicted: what kind of codeword
//! is next, and how long it is. Here the whole state is one integer, and the table gives what to
//! add to it for the next bits, so a step has no branch at all.

use std::hint::select_unpredictable;
use std::sync::LazyLock;

use super::codes;
use super::plain::{Stop, codeword, saturate};

/// The bits that one look-up sees.
pub(super) const WINDOW_BITS: u32 = 10;
/// The most positions that one look-up moves on by.
pub(super) const MAX_STRIDE: usize = 64;

/// The first level and gap of each range over which the following codes stay the same.
const LEVELS: [u32; 13] = [0, 1, 2, 4, 6, 7, 8, 10, 14, 18, 20, 42, 94];
const GAPS: [u32; 11] = [0, 1, 2, 4, 6, 8, 10, 12, 13, 25, 27];
/// The context before any level has been read.
const START: usize = LEVELS.len();

/// A *mode* is what is due and with which code: one of these, plus a place in the ranges above.
const IN_RUN: usize = 0;
const AFTER_GAP: usize = IN_RUN + START + 1;
const COUNT: usize = AFTER_GAP + START + 1;
const GAP: usize = COUNT + START + 1;
const IDLE: usize = GAP + GAPS.len();
const MODES: usize = 64;

/// The fields of a [`State`], by their lowest bits. Below `STALLS` are the bits used.
const STALLS: u32 = 6;
const MODE: u32 = WINDOW_BITS;
const POSITION: u32 = MODE + 6;
const GAP_MODE: u32 = POSITION + 16;
/// Coefficients left in the run, less one: while it is negative, a gap is due.
const RUN: u32 = GAP_MODE + 6;
/// In a table entry, the coefficient. In a state, rubbish.
const VALUE: u32 = RUN + 12;

pub(super) type Table = [u64; MODES << WINDOW_BITS];

pub(super) static TABLE: LazyLock<Box<Table>> = LazyLock::new(|| {
    let mut table = vec![0; MODES << WINDOW_BITS];
    for (mode, entries) in table.chunks_mut(1 << WINDOW_BITS).enumerate().take(IDLE) {
        for (window, entry) in (0..).zip(entries) {
            *entry = entry_for(mode, window << (64 - WINDOW_BITS)).unwrap_or(1 << STALLS);
        }
    }
    table.try_into().expect("it was made at that length")
});

/// What a window does in a mode. `None` if it does not hold a whole codeword.
fn entry_for(mode: usize, bits: u64) -> Option<u64> {
    let before = match mode {
        ..GAP => State::new(mode, GAP, 0, 0),
        _ => State::new(IN_RUN, mode, 0, -1),
    };
    let fits = |(state, _): &(State, i16)| {
        state.bits_used() <= WINDOW_BITS as usize && state.position() <= MAX_STRIDE
    };
    let mut after = before.read_codeword(bits, usize::MAX).ok().filter(fits)?;
    // A count gives no coefficient, so it can share a look-up with the one before it.
    if (COUNT..GAP).contains(&after.0.mode()) {
        let with_count = after.0.read_codeword(bits << after.0.bits_used(), usize::MAX);
        after.0 = with_count.ok().filter(fits).map_or(after.0, |(state, _)| state);
    }
    let change = after.0.0.wrapping_sub(before.0) & ((1 << VALUE) - 1);
    Some(change | (i64::from(after.1) << VALUE).cast_unsigned())
}

#[inline(always)]
fn range_of(starts: &[u32], value: u32) -> usize {
    starts.iter().filter(|&&start| start <= value).count() - 1
}

/// Ranges that share a level code share a mode too, so that fewer entries compete for the cache.
const LEVEL_CONTEXTS: [usize; START + 1] = [0, 1, 2, 3, 3, 5, 5, 7, 7, 9, 10, 11, 12, START];

/// Where the reading of one string has got to.
#[derive(Clone, Copy)]
pub(super) struct State(u64);

impl State {
    fn new(mode: usize, gap_mode: usize, position: usize, run: i64) -> Self {
        let fields = (mode << MODE) | (position << POSITION);
        Self(fields as u64 | ((gap_mode as u64) << GAP_MODE) | (run << RUN).cast_unsigned())
    }

    /// At the first AC term, which goes at `position`.
    pub(super) fn start(position: usize) -> Self {
        let first_gap = GAPS.iter().position(|&gap| codes::gap_after(gap) == codes::FIRST_GAP);
        Self::new(COUNT + START, GAP + first_gap.unwrap_or(0), position, 0)
    }

    /// Reads nothing, and writes zeros at `position`.
    pub(super) fn idle(position: usize) -> Self {
        Self::new(IDLE, GAP, position, 0)
    }

    #[inline(always)]
    fn field(self, lowest: u32, next: u32) -> usize {
        (self.0 >> lowest) as usize & ((1 << (next - lowest)) - 1)
    }

    #[inline(always)]
    pub(super) fn position(self) -> usize {
        self.field(POSITION, GAP_MODE)
    }

    #[inline(always)]
    pub(super) fn bits_used(self) -> usize {
        self.field(0, STALLS)
    }

    /// Whether a codeword was too long for the table. Further steps then do nothing.
    #[inline(always)]
    pub(super) fn is_stalled(self) -> bool {
        self.field(STALLS, MODE) != 0
    }

    /// The same, with no bits used and no stall.
    #[inline(always)]
    pub(super) fn refilled(self) -> Self {
        Self(self.0 >> MODE << MODE)
    }

    #[inline(always)]
    fn mode(self) -> usize {
        let is_gap_due = self.0 & (1 << (VALUE - 1)) != 0;
        let fields = select_unpredictable(is_gap_due, self.0.rotate_right(GAP_MODE - MODE), self.0);
        Self(fields).field(MODE, POSITION)
    }

    /// One look-up. Gives what belongs at the position before it, which after a gap or count is 0.
    #[inline(always)]
    pub(super) fn step(&mut self, table: &Table, bits: &mut u64) -> i16 {
        let entry = table[(self.mode() << WINDOW_BITS) | (*bits >> (64 - WINDOW_BITS)) as usize];
        *bits = bits.wrapping_shl(entry as u32);
        self.0 = self.0.wrapping_add(entry);
        (entry.cast_signed() >> VALUE) as i16
    }

    /// The same for one codeword of any length, without the table. At most `room` positions are left.
    #[inline(always)]
    pub(super) fn read_codeword(self, bits: u64, room: usize) -> Result<(Self, i16), Stop> {
        let read = |code| codeword(code, (bits >> 32) as u32);
        let (own_mode, gap_mode) = (self.field(MODE, POSITION), self.field(GAP_MODE, RUN));
        let (position, run) = (self.position(), self.field(RUN, VALUE) as i64);
        let previous_level = LEVELS.get(own_mode % AFTER_GAP);
        let (next, length, value) = match self.mode() {
            GAP.. => {
                let (gap, length) = read(codes::gap_after(GAPS[gap_mode - GAP]))?;
                let position = position + room.min(gap as usize + 1);
                let gap_mode = GAP + range_of(&GAPS, gap);
                (Self::new(own_mode + AFTER_GAP, gap_mode, position, 0), length, 0)
            }
            COUNT.. => {
                let code = previous_level.map_or(codes::FIRST_COUNT, |&it| codes::count_after(it));
                let (count, length) = read(code)?;
                let mode = IN_RUN + LEVEL_CONTEXTS[own_mode - COUNT];
                let run = room.min(count as usize) as i64 - 1;
                (Self::new(mode, gap_mode, position, run), length, 0)
            }
            mode => {
                let code = previous_level.map_or(codes::FIRST_LEVEL, |&it| codes::level_after(it));
                let (level, length) = read(code)?;
                let (mode, run) = match (mode, range_of(&LEVELS, level)) {
                    (AFTER_GAP.., range) => (COUNT + range, 0),
                    (_, range) => (IN_RUN + LEVEL_CONTEXTS[range], run - 1),
                };
                let sign = ((bits << length).cast_signed() >> 63) | 1;
                let value = saturate(sign * (i64::from(level) + 1));
                (Self::new(mode, gap_mode, position + 1, run), length + 1, value)
            }
        };
        Ok((Self(next.0 + (self.bits_used() as u64) + u64::from(length)), value))
    }
}
