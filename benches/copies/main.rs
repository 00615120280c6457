//! Times every copy beside real Dawn and the nine-draw method. Run it through `ci/bench`.

mod cases;
mod color;
mod dawn;
mod measure;
mod report;
mod rivals;
mod start;

use std::path::PathBuf;

use clap::Parser;

/// Times every copy through glFinish, and checks its bytes.
#[derive(Parser)]
#[command(bin_name = "ci/bench")]
struct Arguments {
    /// Also write the rows to this file.
    #[arg(long)]
    json: Option<PathBuf>,
    /// Also draw the 1920x1080 rows in this SVG file.
    #[arg(long)]
    chart: Option<PathBuf>,
    /// Run only the rows whose name contains all of these words.
    #[arg(long, default_value = "")]
    only: String,
    /// Instead, compare the routes of the stencil copies, on an ES and a desktop context.
    #[arg(long, conflicts_with_all = ["json", "chart"])]
    routes: bool,
    /// Leave Dawn out.
    #[arg(long)]
    no_dawn: bool,
    /// What the file names are relative to.
    #[arg(long, hide = true, default_value = ".")]
    folder: PathBuf,
    /// Print the time of one first call, in this new process.
    #[arg(long, hide = true)]
    first_call: Option<start::Start>,
    /// Cargo passes this.
    #[arg(long, hide = true)]
    bench: bool,
}

fn main() -> anyhow::Result<()> {
    let arguments = Arguments::parse();
    if let Some(start) = arguments.first_call {
        println!("{}", start.time());
        return Ok(());
    }
    let mut dawn = (!arguments.no_dawn).then(|| dawn::Dawn::start(&[])).transpose()?;
    let wanted = |case: &cases::Case| {
        arguments.only.split_whitespace().all(|word| case.to_string().contains(word))
    };
    if arguments.routes {
        return rivals::print(dawn.as_mut(), wanted);
    }
    let mut rig = harness::Rig::new(Default::default());
    println!("stencilblit: {}", rig.blitter.capabilities().driver());
    println!(
        "Dawn: {}\n\n{}",
        dawn.as_ref().map_or("left out", |dawn| &dawn.0.adapter),
        report::HEADER
    );

    let mut rows = Vec::new();
    for case in cases::all().into_iter().filter(wanted) {
        let row = measure::row(&mut rig, dawn.as_mut(), case)?;
        println!("{row}");
        rows.push(row);
    }
    if let Some(path) = arguments.json {
        std::fs::write(arguments.folder.join(path), serde_json::to_string_pretty(&rows)?)?;
    }
    if let Some(path) = arguments.chart {
        std::fs::write(arguments.folder.join(path), report::chart(&rows))?;
    }
    Ok(())
}
