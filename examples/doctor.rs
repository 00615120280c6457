//! Checks and times every route on this machine's driver, checks a few pipelines, and prints a
//! report for a bug tracker. It exits with an error if a check fails.
//!
//! `cargo run --release --features egl,pipeline --example doctor`

mod report;

use clap::Parser;
use report::Examination;
use stencilblit::egl;

/// Checks and times every route on this machine's OpenGL ES driver, and checks a few pipelines.
#[derive(Parser)]
struct Arguments {
    /// The width of the timed image.
    #[arg(default_value_t = 1024)]
    width: u32,
    /// Its height.
    #[arg(default_value_t = 1024)]
    height: u32,
}

fn main() -> anyhow::Result<()> {
    let Arguments { width, height } = Arguments::parse();
    let context = egl::Context::new()?;
    let gl = context.gl();
    // SAFETY: the context was made current just above.
    let report = unsafe {
        let mut examination = Examination::new(gl, context.platform(), [width, height])?;
        while examination.progress().is_some() {
            examination.step(gl)?;
        }
        examination.finish(gl)
    };
    print!("{report}");
    let failures = report.failures().len();
    anyhow::ensure!(failures == 0, "{failures} of the checks failed");
    Ok(())
}
