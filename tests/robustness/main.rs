//! Nothing that a host does gives wrong bytes, a crash or a leak.

#![cfg(not(target_family = "wasm"))]

mod broken_drivers;
mod context;
mod direct;
mod faults;
mod hostile_host;
mod lazy;
mod lifetime;
mod numbers;
mod rare_state;
mod scramble;
mod scratch_use;
mod sequences;
mod snapshot;
mod spy;

use proptest::test_runner::{Config, RngSeed};

/// A fixed seed, so that a failure comes back on every run.
fn seeded(cases: u32) -> Config {
    Config {
        cases,
        rng_seed: RngSeed::Fixed(2),
        failure_persistence: None,
        max_shrink_iters: 200,
        ..Config::default()
    }
}

/// A number from the environment, for longer runs than CI's.
fn setting(name: &str, default: u32) -> u32 {
    std::env::var(name).map_or(default, |value| value.parse().expect(name))
}
