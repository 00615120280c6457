//! Reads the log that `ci/mesa-shims` makes the drivers for phones keep.

use stencilblit::glow::{self, HasContext};

/// A render pass, a 2D blit or a compute job. In its masks, 1 is depth, 2 is stencil, and 4 is the
/// first colour attachment.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pass {
    /// These include clears that the driver does by drawing.
    pub draws: usize,
    pub loads: usize,
    pub stores: usize,
}

#[derive(Debug, Default)]
pub struct Events {
    pub passes: Vec<Pass>,
    /// How often a call waited for work that had been sent since `during` began.
    pub stalls: usize,
    /// Pixel transfers and copies that the driver did on the CPU.
    pub cpu_transfers: usize,
}

/// What the driver does for `work`, from an idle GPU until it is idle again.
pub fn during(gl: &glow::Context, work: impl FnOnce()) -> Events {
    during_on(&mut (), |()| unsafe { gl.finish() }, |()| work())
}

/// The same for a `host` that keeps its context to itself, and has a way to `finish`.
pub fn during_on<T>(host: &mut T, finish: impl Fn(&mut T), work: impl FnOnce(&mut T)) -> Events {
    let path = std::env::var_os("STENCILBLIT_EVENTS").expect("ci/gpus runs this test");
    let take = || {
        let log = std::fs::read_to_string(&path).unwrap_or_default();
        std::fs::write(&path, "").unwrap();
        log
    };
    finish(host);
    take();
    work(host);
    let in_calls = take();
    finish(host);
    let afterwards = take();

    let (mut events, mut is_busy) = (Events::default(), false);
    for line in in_calls.lines().chain(afterwards.lines().filter(|line| *line != "wait")) {
        match line.split(' ').collect::<Vec<_>>()[..] {
            ["pass", draws, loads, stores] => {
                let [draws, loads, stores] = [draws, loads, stores].map(|n| n.parse().unwrap());
                events.passes.push(Pass { draws, loads, stores });
                is_busy = true;
            }
            ["wait"] => events.stalls += usize::from(std::mem::take(&mut is_busy)),
            ["cpu"] => events.cpu_transfers += 1,
            _ => panic!("the log has the line {line:?}"),
        }
    }
    events
}
