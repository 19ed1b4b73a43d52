//! [`Lanes`] for x86-64 with AVX2.

use std::arch::x86_64::*;

use super::{Lanes, Task};

pub(super) fn is_available() -> bool {
    is_x86_feature_detected!("avx2")
        && is_x86_feature_detected!("bmi1")
        && is_x86_feature_detected!("bmi2")
        && is_x86_feature_detected!("fma")
        && is_x86_feature_detected!("lzcnt")
        && is_x86_feature_detected!("movbe")
}

#[target_feature(enable = "avx2,bmi1,bmi2,fma,lzcnt,movbe")]
pub(super) fn run<T: Task>(task: T) -> T::Output {
    task.fast::<Avx2>()
}

/// Named only in [`run`], so its methods are reached only where AVX2 is present.
#[derive(Clone, Copy)]
struct Avx2(__m256i);

/// Wraps intrinsics that touch no memory.
macro_rules! in_registers {
    ($operation:expr) => {
        // SAFETY: AVX2 is present (see `Avx2`), and these intrinsics require nothing else.
        unsafe { $operation }
    };
}

impl Lanes for Avx2 {
    #[inline(always)]
    fn splat(value: i32) -> Self {
        Self(in_registers!(_mm256_set1_epi32(value)))
    }

    #[inline(always)]
    fn load(values: &[i32; 8]) -> Self {
        // SAFETY: AVX2 is present, and the array is the 32 bytes that this unaligned load reads.
        Self(unsafe { _mm256_loadu_si256(values.as_ptr().cast()) })
    }

    #[inline(always)]
    fn widen(values: &[i16; 8]) -> Self {
        // SAFETY: AVX2 is present, and the array is the 16 bytes that this unaligned load reads.
        Self(unsafe { _mm256_cvtepi16_epi32(_mm_loadu_si128(values.as_ptr().cast())) })
    }

    #[inline(always)]
    fn store_halves(self, out: &mut [u16; 16]) {
        // SAFETY: AVX2 is present, and the array is the 32 bytes that this unaligned store writes.
        unsafe { _mm256_storeu_si256(out.as_mut_ptr().cast(), self.0) }
    }

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self(in_registers!(_mm256_add_epi32(self.0, other.0)))
    }

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self(in_registers!(_mm256_sub_epi32(self.0, other.0)))
    }

    #[inline(always)]
    fn mul(self, other: Self) -> Self {
        Self(in_registers!(_mm256_mullo_epi32(self.0, other.0)))
    }

    #[inline(always)]
    fn and(self, other: Self) -> Self {
        Self(in_registers!(_mm256_and_si256(self.0, other.0)))
    }

    #[inline(always)]
    fn shift_left<const BITS: i32>(self) -> Self {
        Self(in_registers!(_mm256_slli_epi32::<BITS>(self.0)))
    }

    #[inline(always)]
    fn shift_right<const BITS: i32>(self) -> Self {
        Self(in_registers!(_mm256_srai_epi32::<BITS>(self.0)))
    }

    #[inline(always)]
    fn clamp(self, low: i32, high: i32) -> Self {
        let (low, high) = (Self::splat(low).0, Self::splat(high).0);
        Self(in_registers!(_mm256_min_epi32(_mm256_max_epi32(self.0, low), high)))
    }

    #[inline(always)]
    fn look_up(self, table: Self) -> Self {
        Self(in_registers!(_mm256_permutevar8x32_epi32(table.0, self.0)))
    }

    #[inline(always)]
    fn zip(self, other: Self) -> [Self; 2] {
        // Unpacking works within each 128-bit half, so the halves are put in order afterwards.
        let low = in_registers!(_mm256_unpacklo_epi32(self.0, other.0));
        let high = in_registers!(_mm256_unpackhi_epi32(self.0, other.0));
        [
            Self(in_registers!(_mm256_permute2x128_si256::<0x20>(low, high))),
            Self(in_registers!(_mm256_permute2x128_si256::<0x31>(low, high))),
        ]
    }
}
