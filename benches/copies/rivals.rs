//! Times every right route of a stencil copy beside the ones that the blitter chooses for itself.

use harness::{Context, Rig, allocate, buffer, median, read_buffer};
use stencilblit::glow::HasContext;
use stencilblit::{Blitter, Operation, Options, Route, Sink, Source, Storage, egl};

use crate::cases::{self, Case, Op, word};
use crate::dawn::Dawn;
use crate::measure::{ROUNDS, inputs, time};
use crate::report::rounded;
use crate::start;

const STORAGE: Storage = Storage::Depth24Stencil8;
/// The contenders that choose their own route. The others have one forced.
const CHOOSERS: usize = 2;

/// As a driver that nobody has measured.
pub fn unmeasured() -> Options {
    Options { ignore_driver_table: true, ..Options::default() }
}

/// Prints the tables for an ES context, then for a desktop one if the driver has it.
pub fn print(mut dawn: Option<&mut Dawn>, wanted: impl Fn(&Case) -> bool) -> anyhow::Result<()> {
    for flavour in [egl::Flavour::Es, egl::Flavour::Desktop] {
        let context = match Context::open_with(|| egl::Context::with_flavour(flavour)) {
            Err(error) if matches!(flavour, egl::Flavour::Desktop) => {
                println!("No desktop context: {error}");
                continue;
            }
            context => context?,
        };
        let rig = Rig::on(context, Options::default());
        println!("stencilblit: {}\n", rig.blitter.capabilities().driver());
        let cases = cases::for_rivals(matches!(flavour, egl::Flavour::Es));
        for operation in [Operation::WriteStencil, Operation::ReadStencil] {
            let reads = operation == Operation::ReadStencil;
            let cases = cases.iter().filter(|case| (case.op == Op::TextureToBuffer) == reads);
            let cases: Vec<_> = cases.filter(|case| wanted(case)).collect();
            if !cases.is_empty() {
                table(&rig, dawn.as_deref_mut(), operation, &cases)?;
            }
        }
    }
    start::print(dawn.is_some())
}

fn table(
    rig: &Rig,
    mut dawn: Option<&mut Dawn>,
    operation: Operation,
    cases: &[&Case],
) -> anyhow::Result<()> {
    let gl = rig.gl();
    let new = |options| unsafe { Blitter::new(gl, rig.context.platform(), options) };
    let taken = |blitter: &Blitter| blitter.capabilities().route(operation, STORAGE);
    let (mut names, mut blitters) = (Vec::new(), Vec::new());
    for (name, options) in [("Default", Options::default()), ("Unmeasured", unmeasured())] {
        let blitter = new(options)?;
        names.push(taken(&blitter).map_or(name.to_owned(), |route| format!("{name}: {route:?}")));
        blitters.push(blitter);
    }
    let serves =
        |route: &Route| route.operation() == operation && route.storages().contains(&STORAGE);
    for route in Route::ALL.into_iter().filter(serves) {
        let mut blitter = new(Options::default().force(route))?;
        if taken(&blitter) == Some(route) {
            names.push(format!("{route:?}"));
            blitters.push(blitter);
        } else {
            unsafe { blitter.destroy(gl) };
        }
    }

    println!("Milliseconds, and for a write how many times as fast as nine draws.\n");
    println!("| Copy | Size | Data | Dawn | Nine draws | {} | Default / best |", names.join(" | "));
    println!("|---|---|---|{}", "--:|".repeat(names.len() + 3));
    for case in cases {
        let Times { dawn, nine_draws, ours } =
            times(rig, dawn.as_deref_mut(), &mut blitters, case)?;
        let cell = |&ms: &f64| match nine_draws {
            Some(baseline) => format!("{} ({:.2}x)", rounded(ms), baseline / ms),
            None => rounded(ms),
        };
        let best = ours[CHOOSERS..].iter().copied().fold(f64::INFINITY, f64::min);
        let [dawn, baseline] = [dawn, nine_draws].map(|ms| ms.map(rounded).unwrap_or_default());
        println!(
            "| {} | {} | {} | {dawn} | {baseline} | {} | {:.2} |",
            word(case.op),
            case.size_text(),
            case.data_text(),
            ours.iter().map(cell).collect::<Vec<_>>().join(" | "),
            ours[0] / best,
        );
    }
    println!();
    blitters.iter_mut().for_each(|blitter| unsafe { blitter.destroy(gl) });
    Ok(())
}

/// Median milliseconds.
struct Times {
    dawn: Option<f64>,
    nine_draws: Option<f64>,
    ours: Vec<f64>,
}

fn times(
    rig: &Rig,
    mut dawn: Option<&mut Dawn>,
    blitters: &mut [Blitter],
    case: &Case,
) -> anyhow::Result<Times> {
    let (description, span, bytes) = inputs(case, rig.blitter.capabilities());
    let (gl, writes) = (rig.gl(), case.op != Op::TextureToBuffer);
    let (texture, gl_buffer) = (allocate(gl, &description, false), buffer(gl, &bytes));
    let source =
        if case.op == Op::WriteTexture { Source::Bytes(&bytes) } else { Source::Buffer(gl_buffer) };
    let nine_draws = |source| rig.nine_draws.write(gl, texture, &description, &span, source);
    let copy = |blitter: &mut Blitter, buffer| match writes {
        true => unsafe { blitter.write(gl, &span.write(&description), texture, source) },
        false => unsafe {
            blitter.read(gl, &span.read(&description), texture, Sink::Buffer(buffer))
        },
    };

    // Each contender's first copy is checked, and is not timed. Its destination starts out wrong.
    let [width, height, layers] = case.size.map(|side| side as usize);
    let texels = |bytes: &[u8]| -> Vec<u8> {
        let starts = (0..height * layers).map(|row| span.row_start(row % height, row / height));
        starts.flat_map(|start| &bytes[start..][..width]).copied().collect()
    };
    let inverse: Vec<u8> = bytes.iter().map(|byte| !byte).collect();
    for blitter in &mut *blitters {
        nine_draws(Source::Bytes(if writes { &inverse } else { &bytes }));
        let sink = buffer(gl, &inverse);
        copy(blitter, sink)?;
        let stencil = |layer| rig.oracle.stencil(gl, texture, &description, [0, layer]);
        let seen = match writes {
            true => (0..case.size[2]).flat_map(stencil).collect(),
            false => texels(&read_buffer(gl, sink, bytes.len())),
        };
        anyhow::ensure!(seen == texels(&bytes), "wrong bytes in {case}");
        unsafe { gl.delete_buffer(sink) };
    }
    dawn = dawn.filter(|_| case.variant.is_none());
    if let Some(dawn) = &mut dawn {
        dawn.prepare(case, &span, &bytes)?;
    }

    // A turn's first copy is left out: it would be faster after a contender with the same route.
    let count = case.repeats() + 1;
    let (mut dawns, mut baselines) = (Vec::new(), Vec::new());
    let mut ours = vec![Vec::new(); blitters.len()];
    for _ in 0..ROUNDS {
        if let Some(dawn) = &mut dawn {
            dawns.extend(&dawn.time(count)?[1..]);
        }
        if writes {
            baselines.extend(&time(gl, count, || nine_draws(source))[1..]);
        }
        for (blitter, samples) in blitters.iter_mut().zip(&mut ours) {
            samples.extend(&time(gl, count, || copy(blitter, gl_buffer).unwrap())[1..]);
        }
    }
    anyhow::ensure!(dawn.map_or(Ok(true), Dawn::finish)?, "Dawn has wrong bytes in {case}");
    harness::delete(gl, texture);
    unsafe { gl.delete_buffer(gl_buffer) };
    let [dawn, nine_draws] = [dawns, baselines].map(|ms| (!ms.is_empty()).then(|| median(ms)));
    Ok(Times { dawn, nine_draws, ours: ours.into_iter().map(median).collect() })
}
