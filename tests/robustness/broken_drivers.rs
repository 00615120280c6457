//! On a driver that accepts a call and gets it wrong, each copy is right or is refused.

use harness::spy::{self, Garbling, Shape};
use harness::{Span, Via, allocate};
use stencilblit::*;

use crate::faults::{PACKED, Watched};

/// What a GPU that nobody has measured gets, but for the timing, which would vary the choice.
pub fn unmeasured() -> Options {
    Options { ignore_driver_table: true, time_routes: false, ..Options::default() }
}

/// Runs each operation on a 2D texture, on layers and on a renderbuffer, and compares every byte.
/// Returns those that were refused.
fn refusals(watched: &mut Watched) -> Vec<(Operation, Target)> {
    let mut refused = Vec::new();
    for operation in [Operation::WriteStencil, Operation::ReadStencil, Operation::CopyTexture] {
        for (target, layers) in [(Target::D2, 1), (Target::D2Array, 3), (Target::Renderbuffer, 1)] {
            let description = TextureDescription::new(target, PACKED.format, [23, 14, layers]);
            for via in Via::BOTH {
                let mut job = watched.job(operation, description, via);
                let supported = job.supported(watched.blitter.capabilities());
                let outcome = job.run(&watched.gl, &mut watched.blitter);
                watched.verify(&mut job, outcome.is_ok());
                let no_route = Unsupported::NoRoute { operation, storage: PACKED.storage };
                assert_eq!(supported.clone().err(), outcome.is_err().then_some(no_route));
                assert_eq!(outcome, supported.map(drop).map_err(|why| ErrorKind::from(why).into()));
                refused.extend(outcome.is_err().then_some((operation, target)));
            }
        }
    }
    refused.dedup();
    refused
}

fn write_route(watched: &Watched) -> Option<Route> {
    watched.blitter.capabilities().route(Operation::WriteStencil, PACKED.storage)
}

/// The first stencil write of an unmeasured driver with these features.
pub fn planes(capabilities: &Capabilities) -> Option<Route> {
    let is_direct = capabilities.features().contains(Features::FRAGMENT_STORAGE_BUFFERS);
    Some(if is_direct { Route::DirectBitPlanes } else { Route::BitPlanes })
}

fn takes_planes(watched: &Watched) -> bool {
    write_route(watched) == planes(watched.blitter.capabilities())
}

#[test]
fn where_storage_buffers_go_wrong_the_pixel_transfers_take_over() {
    for (garbling, spoils_writes) in [
        (Garbling::IgnoresRangeStart, true),
        (Garbling::DropsDispatches, false),
        (Garbling::StoresWholeWords, false),
    ] {
        let mut watched = Watched::new(unmeasured(), |spy| spy.garbling = Some(garbling));
        assert_eq!(refusals(&mut watched), []);
        let capabilities = watched.blitter.capabilities();
        for (operation, storage, is_spoiled) in [
            (Operation::WriteStencil, PACKED.storage, spoils_writes),
            (Operation::WriteDepth, Storage::Depth16, spoils_writes),
            (Operation::ReadStencil, PACKED.storage, true),
            (Operation::ReadDepth, Storage::Depth16, true),
        ] {
            let needs = capabilities.route(operation, storage).unwrap().needs(storage);
            let is_direct =
                needs.intersects(Features::COMPUTE | Features::FRAGMENT_STORAGE_BUFFERS);
            assert!(!(is_spoiled && is_direct), "{operation:?} with {garbling:?}");
        }
        watched.destroy();
    }
}

#[test]
fn where_the_bit_planes_are_wrong_the_packed_blit_takes_over() {
    for garbling in
        [Garbling::IgnoresWriteMask, Garbling::DiscardStillWrites, Garbling::DropsClears]
    {
        let mut watched = Watched::new(unmeasured(), |spy| spy.garbling = Some(garbling));
        let refused = refusals(&mut watched);
        // The crate clears by drawing on zink.
        let route = write_route(&watched);
        let is_zink = watched.blitter.capabilities().driver().starts_with("zink");
        let expected = if is_zink && garbling == Garbling::DropsClears {
            planes(watched.blitter.capabilities())
        } else {
            Some(Route::PackedBlit)
        };
        assert_eq!((route, refused), (expected, vec![]), "{garbling:?}");
        watched.destroy();
    }
}

#[test]
fn where_blits_are_wrong_the_bit_planes_take_over() {
    for garbling in [Garbling::BlitShifts, Garbling::BlitLosesDepth] {
        let options = unmeasured().force(Route::PackedBlit);
        let mut watched = Watched::new(options, |spy| spy.garbling = Some(garbling));
        assert_eq!((refusals(&mut watched), takes_planes(&watched)), (vec![], true));
        watched.destroy();
    }
}

#[test]
fn with_no_right_blit_only_texture_copies_are_refused() {
    let mut watched =
        Watched::new(Options::portable(), |spy| spy.garbling = Some(Garbling::EveryBlitShifts));
    let refused = refusals(&mut watched);
    assert!(refused.contains(&(Operation::CopyTexture, Target::D2)));
    // A renderbuffer can be filled for its check only by a blit.
    assert!(refused.iter().all(|&(operation, target)| operation == Operation::CopyTexture
        || target == Target::Renderbuffer));
    watched.destroy();
}

#[test]
fn with_no_right_read_nothing_can_be_checked_so_all_is_refused() {
    let mut watched = Watched::new(unmeasured(), |spy| spy.garbling = Some(Garbling::ReadsShift));
    assert_eq!(refusals(&mut watched).len(), 9);
    let error = unsafe { watched.blitter.prepare(&watched.gl, PACKED.storage) }.unwrap_err();
    assert!(matches!(error.kind(), ErrorKind::Unsupported(Unsupported::NoRoute { .. })));
    watched.destroy();
}

#[test]
fn a_fault_apart_from_mip_0_of_a_2d_texture_is_found() {
    for (garbling, target) in [
        (Garbling::AttachesLayer0, Target::D2Array),
        (Garbling::AttachesMip0, Target::D2Array),
        (Garbling::AttachesNoRenderbuffer, Target::Renderbuffer),
    ] {
        let mut watched = Watched::new(unmeasured(), |spy| spy.garbling = Some(garbling));
        let refused = refusals(&mut watched);
        assert!(refused.contains(&(Operation::WriteStencil, target)), "{garbling:?}");
        let other = if target == Target::Renderbuffer { Target::D2 } else { Target::Renderbuffer };
        assert!(!refused.contains(&(Operation::ReadStencil, other)), "{garbling:?}");
        watched.destroy();
    }
}

/// Does `operation` on a box of each kind of target, and compares every byte. Returns the routes.
fn routes_for_box(
    watched: &mut Watched,
    operation: Operation,
    size: [u32; 3],
    part: ([u32; 3], [u32; 3]),
) -> Vec<Route> {
    let format = match operation {
        Operation::WriteDepth => DepthStencilFormat::Depth16Unorm,
        Operation::ReadDepth => DepthStencilFormat::Depth32Float,
        // Mesa rounds 24-bit depth in a blit that the scissor cuts.
        _ => DepthStencilFormat::Depth32FloatStencil8,
    };
    let targets = [Target::D2, Target::D2Array, Target::Renderbuffer];
    let trials = targets.into_iter().flat_map(|target| Via::BOTH.map(|via| (target, via)));
    let route_of = |(target, via)| {
        let description = TextureDescription::new(target, format, size);
        let mut job = watched.job_in(operation, description, via, part);
        let outcome = job.run(&watched.gl, &mut watched.blitter);
        watched.verify(&mut job, outcome.is_ok());
        job.supported(watched.blitter.capabilities()).ok()
    };
    trials.filter_map(route_of).collect()
}

#[test]
fn a_fault_in_a_rectangle_a_single_row_or_a_single_column_is_found() {
    let hidden_features = Features::COPY_IMAGE;
    let mut options = Options { hidden_features, ..Options::default() };
    for route in [Route::DepthUpload, Route::StencilReadPixels, Route::DepthReadPixels] {
        options = options.force(route);
    }
    for (shape, extent) in
        [(Shape::Rectangle, [9, 6, 1]), (Shape::Row, [9, 1, 1]), (Shape::Column, [1, 6, 1])]
    {
        let mut watched =
            Watched::new(options.clone(), |spy| spy.garbling = Some(Garbling::Misplaces(shape)));
        for operation in Operation::ALL {
            let routes = routes_for_box(&mut watched, operation, [23, 14, 1], ([5, 3, 0], extent));
            // softpipe does not round the depth that a shader writes.
            let is_softpipe = watched.blitter.capabilities().driver().starts_with("softpipe");
            let is_impossible = is_softpipe && operation == Operation::WriteDepth;
            assert!(routes.len() == 6 || is_impossible, "{operation:?} of a {shape:?}: {routes:?}");
        }
        let whole = watched.blitter.capabilities().route(Operation::CopyTexture, PACKED.storage);
        assert_eq!(whole, Some(Route::Blit), "a whole layer is not affected");
        watched.destroy();
    }
}

#[test]
fn a_fault_in_a_copy_that_goes_in_bands_is_found() {
    let options = Options { scratch_budget: 16 << 10, ..Options::portable() };
    let mut watched =
        Watched::new(options, |spy| spy.garbling = Some(Garbling::MisplacesFillingBlits));
    let size = [90, 70, 1];
    let routes = routes_for_box(&mut watched, Operation::ReadDepth, size, ([0; 3], size));
    assert_eq!(routes, [Route::DepthSample; 6]);
    watched.destroy();
}

#[test]
fn a_fault_in_the_second_of_two_copies_in_a_row_is_found() {
    let description = TextureDescription::new(
        Target::Renderbuffer,
        DepthStencilFormat::Depth32Float,
        [23, 14, 1],
    );
    let span = Span::whole(&description, Aspect::Depth, 0);
    let Watched { gl, blitter, rig, .. } =
        &mut Watched::new(unmeasured(), |spy| spy.garbling = Some(Garbling::DropsBlitsInARow));
    let subjects = [(); 2].map(|()| rig.subject(description));
    let [mut seen, mut expected] = [[[0; 23 * 14 * 4]; 2]; 2];
    let reads = |batch: &mut Batch| {
        subjects.iter().zip(&mut seen).try_for_each(|(subject, seen)| unsafe {
            batch.read(&span.read(&description), subject.texture, Sink::Bytes(seen))
        })
    };
    let outcome = unsafe { blitter.batch(gl, reads) };
    // Without either of these, every read of a renderbuffer's depth needs a blit.
    if blitter.capabilities().features().intersects(Features::COPY_IMAGE | Features::READ_DEPTH) {
        subjects
            .iter()
            .zip(&mut expected)
            .for_each(|(subject, bytes)| subject.model.read(&span, bytes));
        assert!(outcome.is_ok() && seen == expected);
    } else {
        assert!(matches!(
            outcome.unwrap_err().kind(),
            ErrorKind::Unsupported(Unsupported::NoRoute { .. })
        ));
    }
    unsafe { blitter.destroy(gl) };
}

#[test]
fn a_wrong_multisampled_copy_is_refused() {
    let description = TextureDescription {
        samples: 4,
        ..TextureDescription::new(Target::Renderbuffer, PACKED.format, [8, 8, 1])
    };
    let whole = (&description, Place::default());
    let copy = TextureCopy::new(whole, whole, description.size).unwrap();
    for garbling in [None, Some(Garbling::CopyDropsRow), Some(Garbling::CopySkipsRenderbuffers)] {
        let Watched { gl, blitter, rig, .. } =
            &mut Watched::new(Options::default(), |spy| spy.garbling = garbling);
        let capabilities = blitter.capabilities().clone();
        let usual = rig.blitter.capabilities().supports(&copy);
        let no_route = Err(Unsupported::NoRoute {
            operation: Operation::CopyTexture,
            storage: PACKED.storage,
        });
        // Desktop GL can blit instead.
        let backup =
            if glow::HasContext::version(gl).is_embedded { no_route } else { Ok(Route::Blit) };
        let expected = if garbling.is_some() && usual.is_ok() { backup } else { usual };
        if garbling != Some(Garbling::CopySkipsRenderbuffers) {
            assert_eq!(
                capabilities.supports(&copy),
                expected,
                "before any copy, with {garbling:?}"
            );
        }
        let single =
            TextureDescription { samples: if expected.is_ok() { 4 } else { 1 }, ..description };
        let [from, to] = [(); 2].map(|()| allocate(rig.gl(), &single, false));
        let outcome = unsafe { blitter.copy(gl, &copy, from, to) };
        assert_eq!(outcome, expected.clone().map(drop).map_err(|why| ErrorKind::from(why).into()));
        assert_eq!(capabilities.supports(&copy), expected, "a clone hears of the verdict");
        unsafe { blitter.destroy(gl) };
    }
}

#[test]
fn a_driver_that_rejects_every_shader_refuses_what_needs_one() {
    let mut watched = Watched::new(Options::portable(), |spy| spy.rejects_shaders = true);
    assert_eq!(refusals(&mut watched).len(), 9);
    watched.destroy();
}

/// A slow call stands in for a slow route, so that the test does not depend on the driver's speed.
#[test]
fn the_timing_leaves_the_conservative_route_only_for_a_faster_one_that_does_not_wait() {
    let timed = Options { ignore_driver_table: true, ..Options::default() };
    let stays = |options: &Options, slow| {
        let watched = Watched::new(options.clone(), |spy| spy.garbling = Some(slow));
        let stays = write_route(&watched) == Some(Route::BitPlanes) || takes_planes(&watched);
        watched.destroy();
        stays
    };
    // Stencil export is a draw too. One rival is enough, and each takes seconds here.
    let hidden_features = Features::STENCIL_EXPORT | Features::TEXTURE_STENCIL8;
    let blits_alone = Options { hidden_features, ..timed };
    assert!(stays(&blits_alone, Garbling::SlowBlits));
    assert!(!stays(&blits_alone, Garbling::SlowPlanes));
    assert!(stays(&blits_alone, Garbling::BlitsWait));
    for fixed in [
        Options::portable(),
        blits_alone.clone().force(Route::BitPlanes),
        Options { time_routes: false, ..blits_alone },
    ] {
        assert!(stays(&fixed, Garbling::SlowPlanes));
    }
}

#[test]
fn a_blit_that_is_right_only_when_small_is_not_taken_for_its_speed() {
    let options = Options {
        ignore_driver_table: true,
        hidden_features: Features::STENCIL_EXPORT,
        ..Options::default()
    };
    let watched = Watched::new(options, |spy| spy.garbling = Some(Garbling::LargeBlitsDoNothing));
    assert!(takes_planes(&watched));
    watched.destroy();
}

#[test]
fn from_host_bytes_a_mask_takes_the_bit_planes_where_noise_takes_a_blit() {
    // This is the name of a driver on which the two cost about the same for a mask.
    let is_zink =
        harness::Rig::new(Options::default()).blitter.capabilities().driver().starts_with("zink");
    let renderer = if is_zink { c"zink (llvmpipe)" } else { c"ANGLE (SwiftShader)" };
    let description = TextureDescription::new(Target::D2, PACKED.format, [200, 150, 1]);
    let span = Span::whole(&description, Aspect::Stencil, 0);
    let mask: Vec<u8> =
        (0..200 * 150).map(|index| if index % 200 < 90 { 0 } else { 255 }).collect();
    for (options, mask_blits) in
        [(Options::default(), 0), (Options::default().force(Route::PackedBlit), 1)]
    {
        let mut watched = Watched::new(options, |spy| spy.renderer = Some(renderer));
        let mut subject = watched.rig.subject(description);
        for (data, blits) in [(&mask, mask_blits), (&harness::noise(1, mask.len()), 1)] {
            spy::with(|spy| spy.blits = 0);
            let (copy, source) = (span.write(&description), Source::Bytes(data));
            unsafe { watched.blitter.write(&watched.gl, &copy, subject.texture, source) }.unwrap();
            assert_eq!(spy::with(|spy| spy.blits), blits);
            subject.model.write(&span, data);
            watched.rig.verify(&subject);
        }
        watched.destroy();
    }
}
