//! Times work on a clock that may be coarse. No GL.
//!
//! A browser's clock moves in ticks of 0.1 to 100 ms, and jitters when it takes each. A reading is
//! then within a tick of the truth, and the span between two is within two ticks.

use std::time::Duration;

/// How closely to time, and for how long.
#[derive(Clone, Copy, Debug)]
pub struct Effort {
    /// The work is repeated until it has taken this many ticks, which makes one sample.
    ticks: u32,
    /// A clock with a longer tick times nothing, which bounds the length of a sample.
    coarsest: Duration,
    /// No sample begins once the others have taken this long.
    pub patience: Duration,
}

impl Effort {
    /// For the choice of a route: within 20%, which is as much as [`is_clear_win`] allows for. A dozen
    /// timings take about 100 ms, on the slowest drivers and on a clock of 1 ms alike.
    pub const QUICK: Self = Self {
        ticks: 10,
        coarsest: Duration::from_micros(2500),
        patience: Duration::from_millis(3),
    };
    /// For a survey: within 5%, which [`is_told_apart`] allows for.
    pub const CLOSE: Self = Self {
        ticks: 40,
        coarsest: Duration::from_millis(20),
        patience: Duration::from_millis(250),
    };
}

/// Whether to leave the incumbent for a rival. A short timing is noisy, and the bit planes are
/// timed on noise, which is their worst case, so the rival must be more than 1.5 times as fast.
pub fn is_clear_win(rival: Duration, incumbent: Duration) -> bool {
    rival.saturating_mul(3) < incumbent.saturating_mul(2)
}

/// The time that a rival must beat.
pub fn less_margin(time: Duration) -> Duration {
    time.saturating_mul(2) / 3
}

/// Whether `shorter` is less than `longer` even if each is 5% off.
pub fn is_told_apart(shorter: Duration, longer: Duration) -> bool {
    shorter.saturating_mul(21) < longer.saturating_mul(19)
}

/// How long a copy took.
#[derive(Clone, Copy, Debug)]
pub struct Times {
    /// Until the call returned.
    pub call: Duration,
    /// Until the GPU had finished.
    pub total: Duration,
}

impl Times {
    /// A call that takes most of the time has waited for the GPU, or has done its work on the CPU,
    /// which on a busy GPU means waiting first. That is no gain, unless the incumbent holds the
    /// thread even longer.
    pub fn beats(self, incumbent: Self) -> bool {
        is_clear_win(self.total, incumbent.total) && self.call <= incumbent.call.max(self.total / 2)
    }
}

/// The clock's tick, or `None` if it stands still. The thread may be put aside during any one step,
/// so this is the least of three.
pub fn tick(now: impl Fn() -> Duration) -> Option<Duration> {
    /// More readings than the fastest machine makes in 20 ms.
    const READINGS: u32 = 4_000_000;
    let step = || {
        let start = now();
        (0..READINGS).map(|_| now().saturating_sub(start)).find(|step| !step.is_zero())
    };
    Some(step()?.min(step()?).min(step()?))
}

/// A monotonic clock, with its [`tick`].
pub struct Clock<F> {
    pub now: F,
    pub tick: Option<Duration>,
}

impl<F: Fn() -> Duration> Clock<F> {
    /// The times of one `run`, or `None` if this clock cannot tell them. Each is the shortest of the
    /// samples, since other work can only slow one down. `run` gives the time of its call.
    pub fn time<E>(
        &self,
        effort: Effort,
        mut run: impl FnMut() -> Result<Duration, E>,
    ) -> Result<Option<Times>, E> {
        /// Ends a sample if the clock stops.
        const MOST_RUNS: u32 = 20_000;
        let Some(tick) = self.tick.filter(|&tick| tick <= effort.coarsest) else { return Ok(None) };
        // The first run pays for scratch and shaders.
        run()?;
        let mut best = Times { call: Duration::MAX, total: Duration::MAX };
        let (mut samples, mut all_runs, mut spent) = (0, 0, Duration::ZERO);
        while spent < effort.patience && (samples < 2 || all_runs < 5) {
            let (start, mut runs, mut calls, mut span) =
                ((self.now)(), 0, Duration::ZERO, Duration::ZERO);
            while span < tick * effort.ticks {
                if runs == MOST_RUNS {
                    return Ok(None);
                }
                calls += run()?;
                (runs, span) = (runs + 1, (self.now)().saturating_sub(start));
            }
            best = Times { call: best.call.min(calls / runs), total: best.total.min(span / runs) };
            (samples, all_runs, spent) = (samples + 1, all_runs + runs, spent + span);
        }
        Ok(Some(best))
    }
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use super::*;

    /// A browser's clock. Within each tick, the reading goes up at a moment that `seed` picks.
    struct Imitation {
        nanoseconds: Cell<u64>,
        tick: u64,
        seed: u64,
    }

    impl Imitation {
        fn new(tick_micros: u64, seed: u64) -> Self {
            Self { nanoseconds: Cell::new(seed * 7919), tick: tick_micros * 1000, seed }
        }

        fn pass(&self, nanoseconds: u64) -> u64 {
            self.nanoseconds.set(self.nanoseconds.get() + nanoseconds);
            self.nanoseconds.get()
        }

        fn now(&self) -> Duration {
            let truth = self.pass((self.tick / 2000).max(25));
            let (ticks, phase) = (truth / self.tick, truth % self.tick);
            let moment = fastrand::Rng::with_seed(ticks ^ self.seed << 32).u64(..self.tick);
            Duration::from_nanos((ticks + u64::from(phase >= moment)) * self.tick)
        }

        /// Times work of `micros`, and says how long that really took.
        fn time(&self, effort: Effort, micros: u64) -> (Option<Times>, Duration) {
            let clock = Clock { now: || self.now(), tick: tick(|| self.now()) };
            let start = self.pass(0);
            let run = || {
                self.pass(micros * 1000);
                Ok::<_, ()>(Duration::ZERO)
            };
            (clock.time(effort, run).unwrap(), Duration::from_nanos(self.pass(0) - start))
        }
    }

    #[test]
    fn a_coarse_clock_ranks_work_rightly_in_a_bounded_time() {
        let random = &mut fastrand::Rng::with_seed(1);
        for seed in 0..200 {
            let tick = [100, 1000, 2000, 16_667][random.usize(..4)];
            let (clock, micros) = (Imitation::new(tick, seed), (tick / 50) << random.u32(..8));
            let bound = |effort: Effort| {
                effort.patience + Duration::from_micros(tick * u64::from(2 * effort.ticks + 8))
            };
            let [once, again, slower] = [1, 1, 3].map(|factor| {
                let (times, taken) = clock.time(Effort::CLOSE, micros * factor);
                assert!(taken < bound(Effort::CLOSE), "{tick} {micros}: {taken:?}");
                times.unwrap().total
            });
            let ratio = once.div_duration_f64(Duration::from_micros(micros));
            assert!((0.95..1.08).contains(&ratio), "{tick} {micros}: {once:?}");
            assert!(!is_told_apart(once, again) && is_told_apart(once, slower), "{tick} {micros}");

            let [once, again, slower] = [1, 1, 3].map(|factor| {
                let (times, taken) = clock.time(Effort::QUICK, micros * factor);
                assert!(taken < bound(Effort::QUICK) * 2, "{tick} {micros}: {taken:?}");
                times
            });
            let wins = |other| once.zip(other).map(|(once, other)| once.beats(other));
            let expected = if tick > 2000 { [None; 2] } else { [Some(false), Some(true)] };
            assert_eq!([wins(again), wins(slower)], expected, "{tick} {micros}");
        }
    }

    #[test]
    fn a_clock_that_is_too_coarse_or_stands_still_times_nothing() {
        let (times, taken) = Imitation::new(100_000, 1).time(Effort::CLOSE, 500);
        assert!(times.is_none() && taken.is_zero());

        let now = || Duration::from_secs(1);
        assert_eq!(tick(now), None);
        let stopped = Clock { now, tick: Some(Duration::from_millis(1)) };
        assert!(stopped.time(Effort::CLOSE, || Ok::<_, ()>(Duration::ZERO)).unwrap().is_none());
    }

    #[test]
    fn a_fine_clock_needs_no_repeats() {
        let clock = Imitation { tick: 1, ..Imitation::new(1, 1) };
        let runs = |effort, micros| clock.time(effort, micros).1.as_micros() / u128::from(micros);
        assert_eq!([runs(Effort::QUICK, 100), runs(Effort::QUICK, 5000)], [6, 2]);
    }

    #[test]
    fn the_margin_is_exact_to_the_nanosecond() {
        let wins = |[rival, incumbent]: [u64; 2]| {
            is_clear_win(Duration::from_nanos(rival), Duration::from_nanos(incumbent))
        };
        assert_eq!([[1999, 3000], [2000, 3000], [2000, 3001]].map(wins), [true, false, true]);
    }

    #[test]
    fn a_faster_rival_loses_if_it_holds_the_thread() {
        let times = |[call, total]: [u64; 2]| Times {
            call: Duration::from_micros(call),
            total: Duration::from_micros(total),
        };
        let beats = |rival| times(rival).beats(times([100, 9000]));
        assert_eq!([[400, 1000], [900, 1000], [90, 90]].map(beats), [true, false, true]);
    }
}
