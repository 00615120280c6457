//! Times storage buffers that are read through textures, against real ones on the same driver.
//!
//! It needs ES 3.1. The table of engines also needs Mesa, and the recordings of `ci/engines` in the
//! folder `STENCILBLIT_RECORDINGS`.

mod engines;
#[path = "../pipelines/passes.rs"]
#[expect(dead_code, reason = "its pipelines have no dynamic offsets")]
mod passes;
mod scenes;

use anyhow::Result;

/// How often each side is timed.
const ROUNDS: usize = 41;

/// Lets two sides take turns, and prints their median milliseconds and the median of their ratios.
fn row(title: &str, mut time: impl FnMut(usize) -> Result<f64>) -> Result<()> {
    let mut round = |_| anyhow::Ok([time(0)?, time(1)?]);
    // The first round warms both up.
    round(0)?;
    let rounds = (0..ROUNDS).map(round).collect::<Result<Vec<_>>>()?;
    let median = |of: fn(&[f64; 2]) -> f64| harness::median(rounds.iter().map(of).collect());
    let [real, fetched] = [median(|each| each[0]), median(|each| each[1])];
    println!("| {title} | {real:.2} | {fetched:.2} | {:.2} |", median(|each| each[1] / each[0]));
    Ok(())
}

fn heading(title: &str) {
    println!("\n| {title}, median of {ROUNDS}, ms | Real | Through a texture | Ratio |");
    println!("|---|---:|---:|---:|");
}

fn main() -> Result<()> {
    if let Some(trace) = std::env::var_os(engines::TRACE) {
        return engines::serve(&std::fs::read_to_string(trace)?);
    }
    scenes::report()?;
    std::env::var_os("STENCILBLIT_RECORDINGS").map_or(Ok(()), |it| engines::report(it.as_ref()))
}
