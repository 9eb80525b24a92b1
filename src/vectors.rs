//! Compiles a hot loop once for each width of the host's vectors, and picks one when the program runs.

/// The widest vector instructions that this machine has.
#[derive(Clone, Copy)]
pub(crate) struct Vectors(Level);

#[derive(Clone, Copy)]
enum Level {
    /// What every machine of the architecture has: SSE2 on x86-64, NEON on ARM.
    Baseline,
    #[cfg(target_arch = "x86_64")]
    Avx2,
    #[cfg(target_arch = "x86_64")]
    Avx512,
}

impl Vectors {
    pub fn detect() -> Self {
        #[cfg(target_arch = "x86_64")]
        {
            use std::arch::is_x86_feature_detected as has;
            if has!("avx2") && has!("fma") && has!("bmi1") && has!("bmi2") && has!("lzcnt") && has!("popcnt") {
                let is_wide = has!("avx512f") && has!("avx512bw") && has!("avx512dq") && has!("avx512vl");
                return Self(if is_wide { Level::Avx512 } else { Level::Avx2 });
            }
        }
        Self(Level::Baseline)
    }

    #[cfg(target_arch = "x86_64")]
    pub fn has_avx2(self) -> bool {
        !matches!(self.0, Level::Baseline)
    }

    /// Calls `work`, which gains from the vectors only if it is marked `#[inline(always)]`.
    #[inline(always)]
    pub fn run<A, B, R>(self, work: impl FnOnce(A, B) -> R, a: A, b: B) -> R {
        match self.0 {
            Level::Baseline => with_baseline(work, a, b),
            // SAFETY: only `detect` makes a level, and it has seen all the features that the function enables.
            #[cfg(target_arch = "x86_64")]
            Level::Avx2 => unsafe { with_avx2(work, a, b) },
            // SAFETY: as above.
            #[cfg(target_arch = "x86_64")]
            Level::Avx512 => unsafe { with_avx512(work, a, b) },
        }
    }
}

#[inline(never)]
fn with_baseline<A, B, R>(work: impl FnOnce(A, B) -> R, a: A, b: B) -> R {
    work(a, b)
}

#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx2,fma,bmi1,bmi2,lzcnt,popcnt")]
fn with_avx2<A, B, R>(work: impl FnOnce(A, B) -> R, a: A, b: B) -> R {
    work(a, b)
}

#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx2,fma,bmi1,bmi2,lzcnt,popcnt,avx512f,avx512bw,avx512dq,avx512vl")]
fn with_avx512<A, B, R>(work: impl FnOnce(A, B) -> R, a: A, b: B) -> R {
    work(a, b)
}
