//! Memory, GL objects and threads.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use harness::spy;
use harness::{Context, Rig, Span, Via, allocate, noise};
use stencilblit::glow::{self, HasContext};
use stencilblit::{
    Aspect, Blitter, Capabilities, Operation, Options, Sink, Source, Target, TextureDescription,
    egl,
};

use crate::faults::{PACKED, Watched, each_job};
use crate::sequences::{any_options, any_step, any_subjects};

thread_local!(static ALLOCATED: Cell<usize> = const { Cell::new(0) });

/// Counts the bytes that each thread asks for.
struct Counting;

unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATED.set(ALLOCATED.get() + layout.size());
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static HEAP: Counting = Counting;

/// The heap bytes and GL objects that `work` asked for.
fn cost(work: impl FnOnce()) -> [usize; 2] {
    let now = || [ALLOCATED.get(), spy::with(|spy| spy.created)];
    let before = now();
    work();
    std::array::from_fn(|index| now()[index] - before[index])
}

#[test]
fn a_repeated_copy_makes_nothing_and_one_with_a_buffer_never_waits() {
    let mut via = Via::BOTH.into_iter().cycle();
    each_job(&Options::default(), PACKED.size, |watched, job, _| {
        spy::with(|spy| spy.waits = 0);
        job.run(&watched.gl, &mut watched.blitter).unwrap();
        assert_eq!(cost(|| job.run(&watched.gl, &mut watched.blitter).unwrap()), [0, 0]);
        assert!(via.next() == Some(Via::Bytes) || spy::with(|spy| spy.waits) == 0);
        watched.verify(job, true);

        unsafe { watched.blitter.trim(&watched.gl) };
        // What stays is one texel.
        assert_eq!(spy::with(|spy| spy.live.values().sum::<usize>()), 4);
    });
}

#[test]
fn alternating_shapes_settle_on_one_scratch() {
    let mut watched =
        Watched::new(Options { scratch_budget: 1 << 20, ..Options::portable() }, |_| {});
    let mut jobs = [[900, 3, 1], [3, 900, 1], [70, 70, 3]].map(|size| {
        watched.job(Operation::WriteStencil, TextureDescription { size, ..PACKED }, Via::Bytes)
    });
    let mut round =
        || jobs.iter_mut().for_each(|job| job.run(&watched.gl, &mut watched.blitter).unwrap());
    round();
    assert_eq!(cost(round), [0, 0]);
    jobs.iter_mut().for_each(|job| watched.verify(job, true));
}

/// The C heap in use by the whole process, which is where a driver keeps what it is given.
/// Only glibc tells.
#[cfg(not(windows))]
fn driver_memory() -> usize {
    unsafe extern "C" {
        safe fn mallinfo2() -> Statistics;
    }
    #[repr(C)]
    struct Statistics([usize; 10]);
    let Statistics([_, _, _, _, mapped, _, _, in_use, _, _]) = mallinfo2();
    mapped + in_use
}

/// It measures the whole process, so it runs again in one of its own.
#[test]
#[cfg(not(windows))]
fn a_hundred_thousand_copies_leave_memory_and_objects_flat() {
    if std::env::var_os("STENCILBLIT_ALONE").is_none() {
        let mut alone = std::process::Command::new(std::env::current_exe().unwrap());
        let output =
            alone.arg("a_hundred_thousand_copies").env("STENCILBLIT_ALONE", "1").output().unwrap();
        let text = String::from_utf8_lossy(&output.stdout);
        return assert!(output.status.success() && text.contains("1 passed"), "{text}");
    }
    let mut watched = Watched::new(Options::default(), |_| {});
    let small = TextureDescription { size: [3, 2, 1], ..PACKED };
    let kinds = [Operation::WriteStencil, Operation::ReadStencil]
        .into_iter()
        .flat_map(|operation| Via::BOTH.map(|via| (operation, via)));
    let mut jobs: Vec<_> = kinds
        .chain([(Operation::CopyTexture, Via::Bytes)])
        .map(|(operation, via)| watched.job(operation, small, via))
        .collect();
    let mut copies = |count: usize| {
        for index in 0..count {
            jobs[index % 5].run(&watched.gl, &mut watched.blitter).unwrap();
        }
        unsafe { watched.gl.finish() };
        driver_memory()
    };
    let (before, mut after) = (copies(5_000), 0);
    assert_eq!(cost(|| after = copies(100_000)), [0, 0]);
    assert!(after < before + (2 << 20), "the C heap grew from {before} to {after}");
    jobs.iter_mut().for_each(|job| watched.verify(job, true));
    watched.destroy();
}

fn largest_side() -> u32 {
    unsafe { Context::open().gl().get_parameter_i32(glow::MAX_TEXTURE_SIZE) }.cast_unsigned()
}

#[test]
fn the_longest_rows_and_columns_stay_within_the_budget() {
    let (side, budget) = (largest_side(), 1 << 20);
    for size in [[side, 3, 1], [3, side, 1]] {
        each_job(
            &Options { scratch_budget: budget as u64, ..Options::default() },
            size,
            |watched, job, _| {
                let [heap, _] = cost(|| job.run(&watched.gl, &mut watched.blitter).unwrap());
                let objects = spy::with(|spy| spy.peak_bytes);
                assert!(heap + objects <= budget, "{heap} on the heap, and {objects} in GL");
                watched.verify(job, true);
            },
        );
    }
}

/// `STENCILBLIT_ROWS` set to the largest side makes it the largest texture that the driver has.
#[test]
fn a_texture_of_the_largest_width_goes_in_bands_under_the_default_budget() {
    let description = TextureDescription::new(
        Target::D2,
        PACKED.format,
        [largest_side(), crate::setting("STENCILBLIT_ROWS", 100), 1],
    );
    let mut watched = Watched::new(Options::default(), |_| {});
    let (texture, span) = (
        allocate(watched.rig.gl(), &description, false),
        Span::whole(&description, Aspect::Stencil, 0),
    );
    let (data, mut seen) = (noise(1, span.size(&description)), vec![0; span.size(&description)]);
    let [heap, _] = cost(|| unsafe {
        watched
            .blitter
            .write(&watched.gl, &span.write(&description), texture, Source::Bytes(&data))
            .unwrap();
        watched
            .blitter
            .read(&watched.gl, &span.read(&description), texture, Sink::Bytes(&mut seen))
            .unwrap();
    });
    assert!(
        seen == data
            && (heap + spy::with(|spy| spy.peak_bytes)) as u64 <= Options::default().scratch_budget
    );
    watched.destroy();
}

#[test]
fn eight_threads_work_at_once() {
    let start = std::sync::Barrier::new(8);
    let work = |seed| {
        let random = &mut fastrand::Rng::with_seed(seed);
        start.wait();
        let mut rig = Rig::new(any_options(random));
        let mut subjects = any_subjects(&mut rig, random);
        (0..30).for_each(|_| any_step(&mut rig, &mut subjects, random.u64(..)));
    };
    std::thread::scope(|scope| (0..8).for_each(|seed| drop(scope.spawn(move || work(seed)))));
}

#[test]
fn a_context_moves_between_threads_with_its_blitter() {
    fn shareable<T: Send + Sync + Clone>() {}
    shareable::<Capabilities>();
    let _turn = Context::turn();
    let context = egl::Context::new().unwrap();
    let (texture, span) =
        (allocate(context.gl(), &PACKED, false), Span::whole(&PACKED, Aspect::Stencil, 0));
    let mut blitter =
        unsafe { Blitter::new(context.gl(), context.platform(), Options::portable()) }.unwrap();
    let (released, data) = (context.release().unwrap(), noise(1, span.size(&PACKED)));
    let write = || {
        let context = released.make_current().unwrap();
        unsafe { blitter.write(context.gl(), &span.write(&PACKED), texture, Source::Bytes(&data)) }
            .unwrap();
        context.release().unwrap()
    };
    let context =
        std::thread::scope(|scope| scope.spawn(write).join().unwrap()).make_current().unwrap();
    let mut seen = vec![0; data.len()];
    unsafe { blitter.read(context.gl(), &span.read(&PACKED), texture, Sink::Bytes(&mut seen)) }
        .unwrap();
    assert_eq!(seen, data);
}

/// `ci/test` also runs this under an X server.
#[test]
fn a_hosts_display_handle_gives_a_context_or_an_error() {
    let handle = egl::RawDisplayHandle::Xlib(raw_window_handle::XlibDisplayHandle::new(None, 0));
    let context = match Context::open_with(|| unsafe { egl::Context::on_display(handle) }) {
        Ok(context) => context,
        Err(error) => {
            return assert!(
                std::env::var_os("STENCILBLIT_HAS_X").is_none()
                    && matches!(error, egl::Error::Egl(_)),
                "{error}"
            );
        }
    };
    let mut rig = Rig::on(context, Options::default());
    let mut subject = rig.subject(PACKED);
    rig.write(&mut subject, &Span::whole(&PACKED, Aspect::Stencil, 0), Via::Bytes);
    rig.finish(subject);
}
