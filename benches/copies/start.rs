//! Times the making of a blitter and its first write, in new processes with the shader cache off.

use std::process::Command;

use clap::ValueEnum;
use harness::dawn::NO_SHADER_CACHE;
use harness::{Context, Oracle, Span, allocate, buffer, median, noise};
use stencilblit::{
    Aspect, Blitter, Capabilities, LazyBlitter, Options, Source, Target, TextureDescription,
};

use crate::cases::FIRST_CALL;
use crate::dawn::Dawn;
use crate::measure::{ROUNDS, time};
use crate::report::{Row, rounded};
use crate::rivals::unmeasured;

/// All but the first are as on a driver that nobody has measured.
#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
#[value(rename_all = "verbatim")]
pub enum Start {
    Default,
    Unmeasured,
    Lazy,
    LazyFromBuffer,
}

fn copy() -> (TextureDescription, Span, Vec<u8>) {
    let description =
        TextureDescription::new(Target::D2, FIRST_CALL.depth_stencil(), FIRST_CALL.size);
    let span = Span::whole(&description, Aspect::Stencil, 0);
    (description, span, noise(1, span.size(&description)))
}

impl Start {
    /// Milliseconds, in this process. The context and the texture exist already, as Dawn's do.
    pub fn time(self) -> f64 {
        let (context, (description, span, bytes)) = (Context::open(), copy());
        let (gl, platform) = (context.gl(), context.platform());
        let texture = allocate(gl, &description, false);
        let source = match self {
            Self::LazyFromBuffer => Source::Buffer(buffer(gl, &bytes)),
            _ => Source::Bytes(&bytes),
        };
        let (mut eager, mut lazy) = (None, None);
        let times = time(gl, 1, || unsafe {
            let blitter = match self {
                Self::Default => {
                    eager.insert(Blitter::new(gl, platform, Options::default()).unwrap())
                }
                Self::Unmeasured => eager.insert(Blitter::new(gl, platform, unmeasured()).unwrap()),
                Self::Lazy | Self::LazyFromBuffer => {
                    let made = LazyBlitter::new(gl, platform.clone(), unmeasured()).unwrap();
                    lazy.insert(made).get(gl).unwrap()
                }
            };
            blitter.write(gl, &span.write(&description), texture, source).unwrap();
        });
        assert!(Oracle::new(gl).stencil(gl, texture, &description, [0, 0]) == bytes);
        times[0]
    }

    fn time_in_new_process(self) -> anyhow::Result<f64> {
        let mut command = Command::new(std::env::current_exe()?);
        let output =
            command.arg(format!("--first-call={self:?}")).envs(NO_SHADER_CACHE).output()?;
        anyhow::ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        Ok(serde_json::from_slice(&output.stdout)?)
    }
}

/// Median milliseconds.
struct Times {
    ours: Vec<f64>,
    dawn: Option<f64>,
    dawn_wrong: bool,
}

fn times(starts: &[Start], with_dawn: bool) -> anyhow::Result<Times> {
    let (_, span, bytes) = copy();
    let (mut ours, mut dawns, mut dawn_wrong) = (vec![Vec::new(); starts.len()], Vec::new(), false);
    for _ in 0..ROUNDS {
        for (start, samples) in starts.iter().zip(&mut ours) {
            samples.push(start.time_in_new_process()?);
        }
        if with_dawn {
            let mut dawn = Dawn::start(&NO_SHADER_CACHE)?;
            dawn.prepare(&FIRST_CALL, &span, &bytes)?;
            dawns.extend(dawn.time(1)?);
            dawn_wrong |= !dawn.finish()?;
        }
    }
    let ours = ours.into_iter().map(median).collect();
    Ok(Times { ours, dawn: with_dawn.then(|| median(dawns)), dawn_wrong })
}

/// The row of the main table.
pub fn row(capabilities: &Capabilities, with_dawn: bool) -> anyhow::Result<Row> {
    let (description, span, _) = copy();
    let route = format!("{:?}", capabilities.supports(&span.write(&description))?);
    let Times { ours, dawn, dawn_wrong } = times(&[Start::Default], with_dawn)?;
    Ok(Row { case: FIRST_CALL, route, ms: ours[0], dawn_ms: dawn, nine_draw_ms: None, dawn_wrong })
}

pub fn print(with_dawn: bool) -> anyhow::Result<()> {
    let Times { ours, dawn, dawn_wrong } = times(Start::value_variants(), with_dawn)?;
    anyhow::ensure!(!dawn_wrong, "Dawn's first write has wrong bytes");
    println!("| A new blitter and its first 256x256 write, shader cache off | ms |\n|---|--:|");
    for (start, ms) in Start::value_variants().iter().zip(ours) {
        println!("| {start:?} | {} |", rounded(ms));
    }
    dawn.inspect(|&ms| println!("| Dawn | {} |", rounded(ms)));
    Ok(())
}
