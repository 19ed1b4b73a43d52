//! [`Lanes`] for 64-bit Arm, as two NEON registers.

use std::arch::aarch64::*;

use super::Lanes;

#[derive(Clone, Copy)]
pub(super) struct Neon(int32x4_t, int32x4_t);

/// Applies intrinsics that touch no memory to both halves.
macro_rules! each_half {
    ($($name:ident in $lanes:expr),+ => $operation:expr) => {
        // SAFETY: every 64-bit Arm target has NEON, and these intrinsics require nothing else.
        unsafe {
            Neon({ $(let $name = $lanes.0;)+ $operation }, { $(let $name = $lanes.1;)+ $operation })
        }
    };
}

impl Lanes for Neon {
    #[inline(always)]
    fn splat(value: i32) -> Self {
        Self::load(&[value; 8])
    }

    #[inline(always)]
    fn load(values: &[i32; 8]) -> Self {
        // SAFETY: NEON is present, and each load reads four of the array's eight values.
        unsafe { Self(vld1q_s32(values.as_ptr()), vld1q_s32(values[4..].as_ptr())) }
    }

    #[inline(always)]
    fn widen(values: &[i16; 8]) -> Self {
        // SAFETY: NEON is present, and the load reads exactly the array's eight values.
        unsafe {
            let narrow = vld1q_s16(values.as_ptr());
            Self(vmovl_s16(vget_low_s16(narrow)), vmovl_high_s16(narrow))
        }
    }

    #[inline(always)]
    fn store_halves(self, out: &mut [u16; 16]) {
        // SAFETY: NEON is present, and each store writes eight of the array's sixteen values.
        unsafe {
            vst1q_u16(out.as_mut_ptr(), vreinterpretq_u16_s32(self.0));
            vst1q_u16(out[8..].as_mut_ptr(), vreinterpretq_u16_s32(self.1));
        }
    }

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        each_half!(a in self, b in other => vaddq_s32(a, b))
    }

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        each_half!(a in self, b in other => vsubq_s32(a, b))
    }

    #[inline(always)]
    fn mul(self, other: Self) -> Self {
        each_half!(a in self, b in other => vmulq_s32(a, b))
    }

    #[inline(always)]
    fn and(self, other: Self) -> Self {
        each_half!(a in self, b in other => vandq_s32(a, b))
    }

    #[inline(always)]
    fn shift_left<const BITS: i32>(self) -> Self {
        each_half!(a in self => vshlq_n_s32::<BITS>(a))
    }

    #[inline(always)]
    fn shift_right<const BITS: i32>(self) -> Self {
        each_half!(a in self => vshrq_n_s32::<BITS>(a))
    }

    #[inline(always)]
    fn clamp(self, low: i32, high: i32) -> Self {
        each_half!(a in self => vminq_s32(vmaxq_s32(a, vdupq_n_s32(low)), vdupq_n_s32(high)))
    }

    #[inline(always)]
    fn look_up(self, table: Self) -> Self {
        // NEON looks up bytes, so lane number n becomes the byte numbers 4n to 4n + 3.
        let bytes = self.mul(Self::splat(0x0404_0404)).add(Self::splat(0x0302_0100));
        each_half!(index in bytes => {
            let table = uint8x16x2_t(vreinterpretq_u8_s32(table.0), vreinterpretq_u8_s32(table.1));
            vreinterpretq_s32_u8(vqtbl2q_u8(table, vreinterpretq_u8_s32(index)))
        })
    }

    #[inline(always)]
    fn zip(self, other: Self) -> [Self; 2] {
        let first = each_half!(a in self, b in other => vzip1q_s32(a, b));
        let second = each_half!(a in self, b in other => vzip2q_s32(a, b));
        [Self(first.0, second.0), Self(first.1, second.1)]
    }
}
