//! What happens to a context as a whole: probing, losses, panics, sharing and frame captures.

use std::ffi::{CStr, c_void};
use std::panic::{AssertUnwindSafe, catch_unwind};

use harness::spy::{self, Garbling, Loss};
use harness::{Context, Rig, Span, Via};
use stencilblit::glow::{self, HasContext};
use stencilblit::*;

use crate::faults::{PACKED, Watched};
use crate::hostile_host::hostile;

#[test]
fn the_probe_links_nothing_leaves_nothing_and_agrees_with_the_blitter() {
    for garbling in [None, Some(Garbling::NoStencilTextures)] {
        let mut watched = Watched::new(Options::default(), |spy| spy.garbling = garbling);
        let Watched { gl, platform, blitter, rig } = &mut watched;
        let before = spy::with(|spy| (spy.links, spy.live.len()));
        hostile(&rig.context, &[], 3, true)(&rig.context, blitter, &mut |blitter| {
            // The probe has nowhere to keep the host's error, so the blitter takes it first.
            unsafe { blitter.batch(gl, |_| Ok::<_, Error>(())) }.unwrap();
            let support = unsafe { Support::query(gl, platform) }.unwrap();
            for format in DepthStencilFormat::ALL {
                assert_eq!(support.storage(format), blitter.capabilities().storage(format));
            }
        });
        assert_eq!(spy::with(|spy| (spy.links, spy.live.len())), before);
        watched.destroy();
    }
}

#[test]
fn a_drivers_name_stays_text_in_a_survey() {
    let name = c"<b> `\n# WWW \x1b[2J";
    let watched = Watched::new(Options::portable(), |spy| spy.renderer = Some(name));
    let capabilities = watched.blitter.capabilities().clone();
    let report = Survey { capabilities, size: [1, 1], trials: Vec::new() }.to_string();
    let heading = report.lines().next().unwrap();
    assert!(heading.contains("`<b> ' # WWW  [2J | ") && heading.matches('`').count() == 2);
    watched.destroy();
}

#[test]
fn gl_enums_convert_back() {
    assert_eq!(
        Storage::ALL.map(|storage| Storage::from_gl(storage as u32)),
        Storage::ALL.map(Some)
    );
    for target in
        [Target::D2, Target::D2Array, Target::Cube, Target::CubeArray, Target::Renderbuffer]
    {
        for samples in [1, 4] {
            let description = TextureDescription { target, samples, ..PACKED };
            assert_eq!(Target::from_gl(description.gl_target()), Some(target));
        }
    }
    assert_eq!((Storage::from_gl(glow::RGBA8), Target::from_gl(glow::TEXTURE_3D)), (None, None));
}

#[test]
fn a_loss_that_raises_no_gl_error_is_noticed() {
    for loss in [Loss::Reported, Loss::AlreadySeen] {
        let mut watched = Watched::new(Options::default(), |_| {});
        let mut job = watched.job(Operation::WriteStencil, PACKED, Via::Bytes);
        let Watched { gl, platform, blitter, .. } = &mut watched;
        spy::with(|spy| spy.silent_loss = Some(loss));
        assert_eq!(job.run(gl, blitter), Err(ErrorKind::ContextLost.into()), "{loss:?}");
        blitter.abandon();

        // A lost context also gives null for each of its strings.
        let lost = Some(ErrorKind::ContextLost.into());
        assert_eq!(unsafe { Blitter::new(gl, platform, Options::default()) }.err(), lost);
        assert_eq!(unsafe { Support::query(gl, platform) }.err(), lost);
        let device = unsafe { pipeline::Device::new(gl, platform, Default::default()) };
        assert_eq!(device.err(), Some(pipeline::Unsupported::ContextLost));
    }
}

#[test]
fn state_comes_back_when_the_closure_of_a_batch_panics() {
    let mut rig = Rig::new(Options::default().force(Route::BitPlanes));
    let (mut subject, span) = (rig.subject(PACKED), Span::whole(&PACKED, Aspect::Stencil, 0));
    let data = harness::noise(1, span.size(&PACKED));
    let mut around = hostile(&rig.context, std::slice::from_ref(&subject), 7, true);
    around(&rig.context, &mut rig.blitter, &mut |blitter| {
        let batch = || unsafe {
            blitter.batch(rig.context.gl(), |batch| -> Result<(), Error> {
                batch.write(&span.write(&PACKED), subject.texture, Source::Bytes(&data))?;
                std::panic::resume_unwind(Box::new("the host's own"))
            })
        };
        assert!(catch_unwind(AssertUnwindSafe(batch)).unwrap_err().is::<&str>());
    });
    subject.model.write(&span, &data);
    rig.verify(&subject);
    rig.write(&mut subject, &span, Via::Buffer);
    rig.finish(subject);
}

/// Runs `work` with a new context current that shares objects with `context`.
fn in_shared_context(context: &Context, work: impl FnOnce()) {
    type Handle = *mut c_void;
    const NONE: Handle = std::ptr::null_mut();
    fn load<F: Copy>(context: &Context, name: &CStr) -> F {
        unsafe { std::mem::transmute_copy(&context.0.proc_address(name)) }
    }
    let display = load::<extern "system" fn() -> Handle>(context, c"eglGetCurrentDisplay")();
    let ours = load::<extern "system" fn() -> Handle>(context, c"eglGetCurrentContext")();
    // EGL_CONTEXT_MAJOR_VERSION, EGL_CONTEXT_MINOR_VERSION, EGL_NONE.
    let attributes =
        [0x3098, 3, 0x30FB, if context.gl().version().is_embedded { 0 } else { 3 }, 0x3038];
    let create: extern "system" fn(Handle, Handle, Handle, *const i32) -> Handle =
        load(context, c"eglCreateContext");
    let make_current: extern "system" fn(Handle, Handle, Handle, Handle) -> u32 =
        load(context, c"eglMakeCurrent");
    let shared = create(display, NONE, ours, attributes.as_ptr());
    assert!(!shared.is_null() && make_current(display, NONE, NONE, shared) == 1);
    work();
    context.0.make_current().unwrap();
    load::<extern "system" fn(Handle, Handle) -> u32>(context, c"eglDestroyContext")(
        display, shared,
    );
}

#[test]
fn objects_that_are_bound_here_but_deleted_by_a_shared_context_become_none() {
    let mut rig = Rig::new(Options::default().force(Route::BitPlanes));
    let mut subject = rig.subject(PACKED);
    rig.around = Box::new(|context, blitter, call| unsafe {
        let gl = context.gl();
        let (texture, sampler) = (gl.create_texture().unwrap(), gl.create_sampler().unwrap());
        let buffer = harness::buffer(gl, &[0; 4]);
        gl.bind_texture(glow::TEXTURE_2D, Some(texture));
        gl.bind_sampler(0, Some(sampler));
        gl.bind_buffer(glow::PIXEL_UNPACK_BUFFER, Some(buffer));
        in_shared_context(context, || {
            gl.delete_texture(texture);
            gl.delete_sampler(sampler);
            gl.delete_buffer(buffer);
        });
        call(blitter);
        let queries =
            [glow::TEXTURE_BINDING_2D, glow::SAMPLER_BINDING, glow::PIXEL_UNPACK_BUFFER_BINDING];
        assert_eq!(queries.map(|query| context.is_bound(query)), [false; 3]);
    });
    // The first write makes scratch, which may take the deleted names. The second does not.
    for via in Via::BOTH {
        rig.write(&mut subject, &Span::whole(&PACKED, Aspect::Stencil, 0), via);
    }
    rig.finish(subject);
}

/// The rows span more than 2 GiB, though only a page of each is ever touched.
#[test]
fn host_rows_can_be_a_mebibyte_apart() {
    let description = TextureDescription::new(Target::D2, PACKED.format, [4, 2100, 1]);
    let Rig { blitter, context, .. } = &mut Rig::new(Options::default());
    let (gl, texture) = (context.gl(), harness::allocate(context.gl(), &description, false));
    let span = Span::whole(&description, Aspect::Stencil, 0).padded(1 << 20, [0, 0]);
    let [mut sent, mut seen] = [(); 2].map(|()| vec![0; span.size(&description)]);
    let rows = harness::noise(1, 4 * 2100);
    sent.chunks_mut(1 << 20)
        .zip(rows.chunks(4))
        .for_each(|(row, bytes)| row[..4].copy_from_slice(bytes));
    unsafe {
        blitter.write(gl, &span.write(&description), texture, Source::Bytes(&sent)).unwrap();
        blitter.read(gl, &span.read(&description), texture, Sink::Bytes(&mut seen)).unwrap();
    }
    assert!(seen.chunks(1 << 20).map(|row| &row[..4]).eq(rows.chunks(4)));
}

#[test]
fn every_object_has_a_label_and_every_draw_is_in_a_debug_group() {
    let mut watched = Watched::new(Options::default().force(Route::BitPlanes), |_| {});
    let mut job = watched.job(Operation::WriteStencil, PACKED, Via::Buffer);
    assert!(watched.gl.supports_debug(), "every driver under test has KHR_debug");
    // The default group, the call's, and the route's.
    spy::with(|spy| spy.settled = vec![(glow::DEBUG_GROUP_STACK_DEPTH, 3)]);
    job.run(&watched.gl, &mut watched.blitter).unwrap();
    let (context, objects) = (&watched.rig.context, spy::with(|spy| spy.live.clone()));
    assert_eq!(spy::with(|spy| spy.unsettled.len()), 0);
    assert_eq!(unsafe { context.gl().get_parameter_i32(glow::DEBUG_GROUP_STACK_DEPTH) }, 1);

    let name = if context.gl().version().is_embedded {
        c"glGetObjectLabelKHR"
    } else {
        c"glGetObjectLabel"
    };
    let get: extern "system" fn(u32, u32, i32, *mut i32, *mut u8) =
        unsafe { std::mem::transmute(context.0.proc_address(name)) };
    assert!(objects.len() > 8);
    for (kind, object) in objects.into_keys() {
        let identifier = match kind {
            "texture" => glow::TEXTURE,
            "buffer" => glow::BUFFER,
            "framebuffer" => glow::FRAMEBUFFER,
            "renderbuffer" => glow::RENDERBUFFER,
            "sampler" => glow::SAMPLER,
            "vertex array" => glow::VERTEX_ARRAY,
            _ => glow::PROGRAM,
        };
        let mut label = [0; 64];
        get(identifier, object, 64, &mut 0, label.as_mut_ptr());
        assert!(label.starts_with(b"stencilblit "), "{kind} {object}");
    }
}
