//! A lazy blitter checks the kind of copy in hand, and no more.

use harness::spy::{self, Garbling};
use harness::{Rig, Via};
use stencilblit::*;

use crate::broken_drivers::{planes, unmeasured};
use crate::faults::{PACKED, Watched};
use crate::hostile_host::hostile;
use crate::sequences::{any_options, any_step, any_subjects, sequences};

/// Exchanges `blitter` for one that has checked nothing.
fn make_lazy(gl: &glow::Context, platform: &Platform, blitter: &mut Blitter, options: Options) {
    unsafe {
        let mut lazy = LazyBlitter::new(gl, platform.clone(), options).unwrap();
        std::mem::swap(lazy.get(gl).unwrap(), blitter);
        lazy.release(gl);
    }
}

fn lazy(options: Options, garbling: Option<Garbling>) -> Watched {
    let mut watched = Watched::new(Options::default(), |spy| spy.garbling = garbling);
    make_lazy(&watched.gl, &watched.platform, &mut watched.blitter, options);
    spy::with(|spy| (spy.links, spy.finishes, spy.waits) = (0, 0, 0));
    watched
}

/// The programs linked, and whether anything was timed, for one copy.
fn cost(watched: &mut Watched, operation: Operation, size: [u32; 3]) -> (usize, bool) {
    let description = TextureDescription { size, ..PACKED };
    let mut job = watched.job(operation, description, Via::Buffer);
    spy::with(|spy| (spy.links, spy.finishes) = (0, 0));
    job.run(&watched.gl, &mut watched.blitter).unwrap();
    let cost = spy::with(|spy| (spy.links, spy.finishes > 0));
    watched.verify(&mut job, true);
    cost
}

#[test]
fn a_small_write_links_its_own_program_and_only_a_large_one_is_timed() {
    let mut watched = lazy(Options { ignore_driver_table: true, ..Options::default() }, None);
    let can_look = watched
        .blitter
        .capabilities()
        .features()
        .contains(Features::READ_STENCIL | Features::READ_DEPTH);
    let (links, is_timed) = cost(&mut watched, Operation::WriteStencil, [256, 256, 1]);
    // Without `glReadPixels`, the check needs a program to look at each aspect.
    assert_eq!((links, is_timed), (if can_look { 1 } else { 3 }, false));
    assert_eq!(cost(&mut watched, Operation::WriteStencil, [511, 512, 1]), (0, false));
    assert!(cost(&mut watched, Operation::WriteStencil, [512, 256, 2]).1);
    assert_eq!(cost(&mut watched, Operation::WriteStencil, [512, 256, 2]), (0, false));
    watched.destroy();
}

#[test]
fn a_wrong_route_gives_way_at_the_first_copy_and_a_clone_hears_of_it() {
    let mut watched = lazy(unmeasured(), Some(Garbling::DiscardStillWrites));
    let clone = watched.blitter.capabilities().clone();
    let route = || clone.route(Operation::WriteStencil, PACKED.storage);
    assert_eq!(route(), planes(&clone));
    cost(&mut watched, Operation::WriteStencil, PACKED.size);
    assert_eq!(route(), Some(Route::PackedBlit));
    watched.destroy();
}

#[test]
fn once_prepared_it_answers_as_an_eager_one_does() {
    let mut rig = Rig::new(unmeasured());
    let gl = rig.context.gl();
    let mut late =
        unsafe { LazyBlitter::new(gl, rig.context.platform().clone(), unmeasured()) }.unwrap();
    for storage in Storage::ALL {
        let routes = |blitter: &mut Blitter| {
            unsafe { blitter.prepare(gl, storage) }.unwrap();
            Operation::ALL.map(|operation| blitter.capabilities().route(operation, storage))
        };
        assert_eq!(routes(unsafe { late.get(gl) }.unwrap()), routes(&mut rig.blitter));
    }
    unsafe { late.release(gl) };
}

#[test]
fn checks_in_the_middle_of_any_sequence_under_any_state_change_nothing() {
    sequences(crate::setting("STENCILBLIT_STEPS", 1000).div_ceil(200), |setup, steps| {
        let (random, mut rig) =
            (&mut fastrand::Rng::with_seed(setup), Rig::new(Options::default()));
        make_lazy(rig.context.gl(), rig.context.platform(), &mut rig.blitter, any_options(random));
        let mut subjects = any_subjects(&mut rig, random);
        rig.around = hostile(&rig.context, &subjects, setup, true);
        steps.iter().for_each(|&step| any_step(&mut rig, &mut subjects, step));
    });
}

#[test]
fn its_support_follows_its_options() {
    let Rig { context, blitter, .. } = &Rig::new(Options::portable());
    let lazy =
        unsafe { LazyBlitter::new(context.gl(), context.platform().clone(), Options::portable()) }
            .unwrap();
    for format in DepthStencilFormat::ALL {
        assert_eq!(lazy.support().storage(format), blitter.capabilities().storage(format));
    }
    assert_eq!(lazy.support().storage(DepthStencilFormat::Stencil8), Storage::Depth24Stencil8);
}
