//! Run-time choice of instruction set, and the few vector operations that kernels are written in.

#![allow(unsafe_code)]

#[cfg(target_arch = "x86_64")]
mod avx2;
#[cfg(target_arch = "aarch64")]
mod neon;

/// Which version of the inner loops to run. All decode to the same samples, bit for bit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Kernel(Instructions);

/// Private, so that a kernel exists only on a processor that can run it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Instructions {
    Plain,
    #[cfg(target_arch = "x86_64")]
    Avx2,
    #[cfg(target_arch = "aarch64")]
    Neon,
}

impl Kernel {
    /// The straightforward version, which the others are tested against.
    pub const PLAIN: Self = Self(Instructions::Plain);

    /// The fastest that this processor can run.
    pub fn fastest() -> Self {
        #[cfg(target_arch = "x86_64")]
        if avx2::is_available() {
            return Self(Instructions::Avx2);
        }
        #[cfg(target_arch = "aarch64")]
        if std::arch::is_aarch64_feature_detected!("neon") {
            return Self(Instructions::Neon);
        }
        Self::PLAIN
    }

    /// `plain`, `avx2` or `neon`.
    pub fn name(self) -> &'static str {
        match self.0 {
            Instructions::Plain => "plain",
            #[cfg(target_arch = "x86_64")]
            Instructions::Avx2 => "avx2",
            #[cfg(target_arch = "aarch64")]
            Instructions::Neon => "neon",
        }
    }

    pub(crate) fn run<T: Task>(self, task: T) -> T::Output {
        match self.0 {
            Instructions::Plain => task.plain(),
            #[cfg(target_arch = "x86_64")]
            // SAFETY: this variant is made only after `avx2::is_available`.
            Instructions::Avx2 => unsafe { avx2::run(task) },
            #[cfg(target_arch = "aarch64")]
            Instructions::Neon => task.fast::<neon::Neon>(),
        }
    }
}

/// Work that has a plain version and a fast one.
///
/// Only code that is inlined into `fast` is compiled for the wider instruction set, which is why
/// kernels are marked `#[inline(always)]` throughout.
pub(crate) trait Task {
    type Output;

    fn plain(self) -> Self::Output;

    fn fast<L: Lanes>(self) -> Self::Output;
}

/// Eight signed 32-bit integers. Arithmetic wraps.
pub(crate) trait Lanes: Copy {
    fn splat(value: i32) -> Self;
    fn load(values: &[i32; 8]) -> Self;
    fn widen(values: &[i16; 8]) -> Self;
    /// Writes each lane as its low half, then its high half.
    fn store_halves(self, out: &mut [u16; 16]);

    fn add(self, other: Self) -> Self;
    fn sub(self, other: Self) -> Self;
    fn mul(self, other: Self) -> Self;
    fn and(self, other: Self) -> Self;
    fn shift_left<const BITS: i32>(self) -> Self;
    fn shift_right<const BITS: i32>(self) -> Self;
    fn clamp(self, low: i32, high: i32) -> Self;

    /// For each lane, from 0 to 7, that lane of `table`.
    fn look_up(self, table: Self) -> Self;
    /// Lanes taken from each in turn: the first eight, then the last eight.
    fn zip(self, other: Self) -> [Self; 2];
}
