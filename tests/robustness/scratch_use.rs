//! What the routes with scratch of their own ask of the driver.

use harness::Via;
use harness::spy;
use stencilblit::{Operation, Options, Route, TextureDescription};

use crate::faults::{PACKED, Watched, each_job};
use crate::sequences::CULLED;

/// A buffer whose storage is swapped for new need not wait for the GPU, but on zink the next upload
/// from it can crash.
#[test]
fn only_streamed_host_bytes_orphan_a_buffer_and_never_on_zink() {
    each_job(&Options::default(), PACKED.size, |watched, job, route| {
        let is_zink = watched.blitter.capabilities().driver().starts_with("zink");
        let streams = [Route::DirectBitPlanes, Route::DirectDepthDraw];
        spy::with(|spy| spy.orphans = if is_zink { spy.orphans } else { 0 });
        (0..2).for_each(|_| job.run(&watched.gl, &mut watched.blitter).unwrap());
        let orphans = streams.contains(&route) && job.buffer.is_none() && !is_zink;
        assert_eq!(spy::with(|spy| spy.orphans > 0), orphans);
    });
}

#[test]
fn a_copy_whose_scratch_fits_the_budget_is_one_piece() {
    // The packed scratch and the widened rows take eight bytes for each texel.
    for (scratch_budget, blits) in [(600 << 10, 1), (500 << 10, 2)] {
        let options = Options { scratch_budget, ..Options::portable() };
        let mut watched = Watched::new(options.force(Route::PackedBlit), |_| {});
        let description = TextureDescription { size: [300, 200, 1], ..PACKED };
        let mut job = watched.job(Operation::WriteStencil, description, Via::Bytes);
        spy::with(|spy| spy.blits = 0);
        job.run(&watched.gl, &mut watched.blitter).unwrap();
        assert_eq!(spy::with(|spy| spy.blits), blits);
        watched.verify(&mut job, true);
        watched.destroy();
    }
}

#[test]
fn a_culled_write_never_waits_and_makes_nothing_the_second_time() {
    // Under this budget both layers are staged at once.
    let scratch_budget = 3 << 20;
    let mut watched = Watched::new(Options { scratch_budget, ..Options::portable() }, |_| {});
    let mut job = watched.job(Operation::WriteStencil, CULLED, Via::Buffer);
    spy::with(|spy| (spy.waits, spy.peak_bytes) = (0, 0));
    let mut run = || {
        job.run(&watched.gl, &mut watched.blitter).unwrap();
        spy::with(|spy| spy.created)
    };
    assert_eq!(run(), run());
    spy::with(|spy| assert!(spy.waits == 0 && spy.peak_bytes as u64 <= scratch_budget));
    watched.verify(&mut job, true);
    watched.destroy();
}

#[test]
fn a_culled_write_that_runs_out_of_memory_changes_nothing() {
    let mut watched = Watched::new(Options::portable(), |_| {});
    let mut job = watched.job(Operation::WriteStencil, CULLED, Via::Buffer);
    // Three images, and the buffer that repacks the odd rows.
    for allocations in 0..=4 {
        unsafe { watched.blitter.trim(&watched.gl) };
        spy::with(|spy| spy.allocations_left = Some(allocations));
        let outcome = job.run(&watched.gl, &mut watched.blitter);
        assert_eq!(outcome.is_ok(), allocations == 4);
        assert!(outcome.as_ref().err().is_none_or(|error| error.destination_untouched()));
        watched.verify(&mut job, outcome.is_ok());
    }
}

/// Browsers on Windows do a partial stencil blit on the CPU.
#[test]
fn the_stencil_test_blits_only_a_mip_that_is_too_large_for_the_budget() {
    let scratch_budget = 64 << 10;
    let options = Options { scratch_budget, ..Options::portable() };
    let mut watched = Watched::new(options.force(Route::StencilTest), |_| {});
    spy::with(|spy| spy.peak_bytes = 0);
    // Each of the first sizes nearly fills the budget, so each evicts the last.
    for (width, blits) in (445..=448).map(|width| (width, false)).chain([(449, true)]) {
        let description = TextureDescription { size: [width, 64, 2], ..PACKED };
        for via in Via::BOTH {
            let mut job = watched.job(Operation::ReadStencil, description, via);
            spy::with(|spy| spy.blits = 0);
            job.run(&watched.gl, &mut watched.blitter).unwrap();
            assert_eq!(spy::with(|spy| spy.blits > 0), blits);
            watched.verify(&mut job, true);
        }
    }
    assert!(spy::with(|spy| spy.peak_bytes) as u64 <= scratch_budget);
    watched.destroy();
}
