//! Nothing that a host does gives wrong bytes, a crash or a leak.

#[cfg(target_family = "wasm")]
#[macro_use(test)]
extern crate harness;

mod model;

// The rest need EGL, its loader or threads.
#[cfg(not(target_family = "wasm"))]
mod broken_drivers;
#[cfg(not(target_family = "wasm"))]
mod color_sequences;
#[cfg(not(target_family = "wasm"))]
mod context;
#[cfg(not(target_family = "wasm"))]
mod direct;
#[cfg(not(target_family = "wasm"))]
mod faults;
#[cfg(not(target_family = "wasm"))]
mod hostile_host;
#[cfg(not(target_family = "wasm"))]
mod lazy;
#[cfg(not(target_family = "wasm"))]
mod lifetime;
#[cfg(not(target_family = "wasm"))]
mod numbers;
#[cfg(not(target_family = "wasm"))]
mod pass_state;
#[cfg(not(target_family = "wasm"))]
mod rare_state;
#[cfg(not(target_family = "wasm"))]
mod scramble;
#[cfg(not(target_family = "wasm"))]
mod scratch_use;
#[cfg(not(target_family = "wasm"))]
mod sequences;
#[cfg(not(target_family = "wasm"))]
mod snapshot;

/// A fixed seed, so that a failure comes back on every run.
#[cfg(not(target_family = "wasm"))]
fn seeded(cases: u32) -> proptest::test_runner::Config {
    use proptest::test_runner::{Config, RngSeed};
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
