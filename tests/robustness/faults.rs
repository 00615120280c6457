//! A failing driver or a misused object gives an error or a right fallback, and the host's state
//! comes back. Where the context lives, the next copy works.

use harness::spy::{self, Garbling, Spy};
use harness::{Context, Rig, Span, Subject, Via, buffer, noise};
use stencilblit::glow::{self, HasContext};
use stencilblit::*;

use crate::hostile_host::hostile;

pub const PACKED: TextureDescription =
    TextureDescription::new(Target::D2Array, DepthStencilFormat::Depth24PlusStencil8, [21, 13, 2]);

/// A blitter on replaced functions, beside a rig on the real ones that makes and checks textures.
pub struct Watched {
    pub gl: glow::Context,
    pub platform: Platform,
    pub blitter: Blitter,
    pub rig: Rig,
}

/// One kind of copy on one texture, ready to run any number of times.
pub struct Job {
    pub subject: Subject,
    source: Subject,
    operation: Operation,
    span: Span,
    data: Vec<u8>,
    pub buffer: Option<glow::Buffer>,
}

impl Watched {
    pub fn new(options: Options, setup: impl FnOnce(&mut Spy)) -> Self {
        Self::made_by(setup, |gl, platform| unsafe { Blitter::new(gl, platform, options) })
    }

    fn made_by(
        setup: impl FnOnce(&mut Spy),
        make: impl FnOnce(&glow::Context, &Platform) -> Result<Blitter, Error>,
    ) -> Self {
        let rig = Rig::lazy(Options::default());
        let (gl, platform) = spy::load(&rig.context, setup);
        Self { blitter: make(&gl, &platform).unwrap(), gl, platform, rig }
    }

    /// Odd offsets and pitches, so that the copy needs all the scratch that it can.
    pub fn job(&mut self, operation: Operation, description: TextureDescription, via: Via) -> Job {
        self.job_in(operation, description, via, ([0; 3], description.size))
    }

    /// The same for a box, which a texture copy has at the same place in both textures.
    pub fn job_in(
        &mut self,
        operation: Operation,
        description: TextureDescription,
        via: Via,
        (origin, extent): ([u32; 3], [u32; 3]),
    ) -> Job {
        let place = Place { mip: 0, origin, aspect: operation.aspect() };
        let span = Span::tight(&description, place, extent).padded(1, [1, 0]).at(1);
        let data =
            noise(3, if operation == Operation::CopyTexture { 1 } else { span.size(&description) });
        let source = self.rig.subject(if operation == Operation::CopyTexture {
            description
        } else {
            PACKED
        });
        let buffer = (via == Via::Buffer).then(|| buffer(self.rig.gl(), &data));
        Job { subject: self.rig.subject(description), source, operation, span, data, buffer }
    }

    /// Runs `job` under scrambled state, which must come back whatever happens.
    fn run(&mut self, job: &mut Job) -> Result<(), Error> {
        let mut outcome = Ok(());
        let mut around = hostile(&self.rig.context, std::slice::from_ref(&job.subject), 5, true);
        around(&self.rig.context, &mut self.blitter, &mut |blitter| {
            outcome = job.run(&self.gl, blitter)
        });
        outcome
    }

    /// Checks what `job` did if it succeeded, or that it did nothing.
    pub fn verify(&self, job: &mut Job, succeeded: bool) {
        let reads = matches!(job.operation, Operation::ReadStencil | Operation::ReadDepth);
        let mut expected = noise(3, job.data.len());
        match job.operation {
            _ if !succeeded => {}
            _ if reads => job.subject.model.read(&job.span, &mut expected),
            Operation::CopyTexture => job.subject.model.copy(
                job.span.place,
                &job.source.model,
                job.span.place,
                job.span.extent,
            ),
            _ => job.subject.model.write(&job.span, &job.data),
        }
        let seen = job.buffer.map_or(job.data.clone(), |buffer| {
            harness::read_buffer(self.rig.gl(), buffer, job.data.len())
        });
        assert!(seen == expected, "wrong bytes on the linear side");
        self.rig.verify(&job.subject);
    }

    pub fn destroy(mut self) {
        unsafe { self.blitter.destroy(&self.gl) };
        spy::with(|spy| assert!(spy.live.is_empty(), "leaked {:?}", spy.live));
    }
}

impl Job {
    fn texture_copy(&self) -> TextureCopy {
        let end = (&self.subject.description, self.span.place);
        TextureCopy::new(end, end, self.span.extent).unwrap()
    }

    pub fn supported(&self, capabilities: &Capabilities) -> Result<Route, Unsupported> {
        let description = &self.subject.description;
        match self.operation {
            Operation::WriteStencil | Operation::WriteDepth => {
                capabilities.supports(&self.span.write(description))
            }
            Operation::ReadStencil | Operation::ReadDepth => {
                capabilities.supports(&self.span.read(description))
            }
            Operation::CopyTexture => capabilities.supports(&self.texture_copy()),
        }
    }

    pub fn run(&mut self, gl: &glow::Context, blitter: &mut Blitter) -> Result<(), Error> {
        let (Subject { texture, description, .. }, span) = (&self.subject, self.span);
        unsafe {
            match self.operation {
                Operation::WriteStencil | Operation::WriteDepth => blitter.write(
                    gl,
                    &span.write(description),
                    *texture,
                    self.buffer.map_or(Source::Bytes(&self.data), Source::Buffer),
                ),
                Operation::ReadStencil | Operation::ReadDepth => blitter.read(
                    gl,
                    &span.read(description),
                    *texture,
                    self.buffer.map_or(Sink::Bytes(&mut self.data), Sink::Buffer),
                ),
                Operation::CopyTexture => {
                    blitter.copy(gl, &self.texture_copy(), self.source.texture, *texture)
                }
            }
        }
    }
}

/// Runs `test` for each route that the driver has, with host bytes and with a buffer.
pub fn each_job(
    options: &Options,
    size: [u32; 3],
    mut test: impl FnMut(&mut Watched, &mut Job, Route),
) {
    for route in Route::ALL {
        let options = options.clone().force(route);
        let mut watched = Watched::made_by(
            |_| {},
            |gl, platform| unsafe { Blitter::lazy(gl, platform, options) },
        );
        let reached = |&&storage: &&Storage| {
            unsafe { watched.blitter.prepare(&watched.gl, storage) }.unwrap();
            watched.blitter.capabilities().route(route.operation(), storage) == Some(route)
        };
        if let Some(storage) = route.storages().iter().rfind(reached) {
            for via in Via::BOTH {
                println!("{route:?} on {storage:?} with {via:?}");
                let mut job = watched.job(
                    route.operation(),
                    TextureDescription::new(Target::D2Array, storage.format(), size),
                    via,
                );
                test(&mut watched, &mut job, route);
                job.subject.delete(watched.rig.gl());
            }
        }
        watched.destroy();
    }
}

#[test]
fn each_allocation_of_a_copy_can_fail() {
    let mut failures = 0;
    each_job(&Options::default(), PACKED.size, |watched, job, _| {
        for nth in 0.. {
            unsafe { watched.blitter.trim(&watched.gl) };
            spy::with(|spy| spy.allocations_left = Some(nth));
            let outcome = watched.run(job);
            watched.verify(job, outcome.is_ok());
            let Err(error) = outcome else { break };
            assert_eq!(
                (error.kind(), error.destination_untouched()),
                (&ErrorKind::OutOfMemory, true)
            );
            failures += 1;
        }
        spy::with(|spy| spy.allocations_left = None);
    });
    assert!(failures > 20);
}

#[test]
fn running_out_of_memory_while_choosing_condemns_no_route_and_leaks_nothing() {
    let rig = Rig::new(Options::default());
    for nth in 0.. {
        let (gl, platform) = spy::load(&rig.context, |spy| spy.allocations_left = Some(nth));
        match unsafe { Blitter::new(&gl, &platform, Options::default()) } {
            Ok(blitter) => {
                return assert!(nth > 5 && blitter.capabilities() == rig.blitter.capabilities());
            }
            Err(error) => assert_eq!(
                (error.kind(), spy::with(|spy| spy.live.len())),
                (&ErrorKind::OutOfMemory, 0),
                "allocation {nth}"
            ),
        }
    }
}

#[test]
fn a_route_that_the_driver_garbles_is_passed_over() {
    let blits = [Route::StencilBlit, Route::PackedBlit];
    for (garbling, routes) in [
        (Garbling::BlitShifts, &blits[..]),
        (Garbling::BlitLosesDepth, &blits[..]),
        (Garbling::ReadsNothing, &[Route::StencilReadPixels][..]),
        (Garbling::CopyDropsRow, &[Route::CopyImage][..]),
        (Garbling::NoStencilTextures, &[Route::StencilBlit][..]),
    ] {
        let options = routes.iter().copied().fold(Options::default(), Options::force);
        let mut watched = Watched::new(options, |spy| spy.garbling = Some(garbling));
        let (capabilities, operation) = (watched.blitter.capabilities(), routes[0].operation());
        assert!(
            capabilities
                .route(operation, PACKED.storage)
                .is_some_and(|route| !routes.contains(&route)),
            "{garbling:?}"
        );
        if garbling == Garbling::NoStencilTextures {
            assert_eq!(
                capabilities.storage(DepthStencilFormat::Stencil8),
                Storage::Depth24Stencil8
            );
        }
        let mut job = watched.job(operation, PACKED, Via::Buffer);
        watched.run(&mut job).unwrap();
        watched.verify(&mut job, true);
        watched.destroy();
    }
}

#[test]
fn the_workarounds_for_phones_give_the_same_bytes() {
    // zink's own workarounds hang on its name, so that stays in front.
    let zink =
        unsafe { Context::open().gl().get_parameter_string(glow::RENDERER) }.starts_with("zink");
    let renderer = if zink { c"zink PowerVR" } else { c"PowerVR Adreno (TM) 430" };
    // The workarounds are for pixel transfers.
    let hidden_features = Features::COMPUTE | Features::FRAGMENT_STORAGE_BUFFERS;
    let options = Options { time_routes: false, hidden_features, ..Options::default() };
    let mut watched = Watched::new(options, |spy| spy.renderer = Some(renderer));
    assert_eq!(
        watched.blitter.capabilities().route(Operation::WriteStencil, PACKED.storage),
        Some(Route::BitPlanes)
    );
    for (operation, via) in [Operation::WriteStencil, Operation::ReadStencil]
        .into_iter()
        .flat_map(|operation| Via::BOTH.map(|via| (operation, via)))
    {
        let mut job =
            watched.job(operation, TextureDescription { size: [23, 13, 2], ..PACKED }, via);
        watched.run(&mut job).unwrap();
        watched.verify(&mut job, true);
    }
    watched.destroy();
}

#[test]
fn a_lost_context_is_its_own_error_and_needs_no_gl_to_end() {
    let mut watched = Watched::new(Options::default(), |_| {});
    let mut job = watched.job(Operation::WriteStencil, PACKED, Via::Bytes);
    let Watched { gl, blitter, rig, .. } = &mut watched;
    spy::with(|spy| spy.lost = true);
    assert_eq!(job.run(gl, blitter), Err(ErrorKind::ContextLost.into()));
    assert_eq!(unsafe { blitter.prepare(gl, PACKED.storage) }, Err(ErrorKind::ContextLost.into()));
    assert_eq!(
        unsafe { Blitter::new(gl, rig.context.platform(), Options::default()) }.unwrap_err().kind(),
        &ErrorKind::ContextLost
    );

    let objects = spy::with(|spy| spy.live.len());
    blitter.abandon();
    unsafe { blitter.trim(gl) };
    unsafe { blitter.destroy(gl) };
    assert_eq!(
        (job.run(gl, blitter), spy::with(|spy| spy.live.len())),
        (Err(ErrorKind::Destroyed.into()), objects)
    );
}

#[test]
fn an_es_2_context_is_refused() {
    let context = Context::open();
    // A desktop core profile has no extension string for glow to read.
    let es = if context.gl().version().is_embedded {
        context
    } else {
        Context::open_with(egl::Context::new).unwrap()
    };
    let (gl, platform) = spy::load(&es, |spy| spy.version = Some(c"OpenGL ES 2.0 Mesa"));
    let error = unsafe { Blitter::new(&gl, &platform, Options::default()) }.unwrap_err();
    assert_eq!(
        (error.kind(), spy::with(|spy| spy.created)),
        (&Unsupported::Version { major: 2, minor: 0 }.into(), 0)
    );
}

#[test]
fn a_mapped_buffer_is_refused_until_it_is_unmapped() {
    for operation in [Operation::WriteStencil, Operation::ReadStencil] {
        let mut watched = Watched::new(Options::default(), |_| {});
        let mut job = watched.job(operation, PACKED, Via::Buffer);
        let target = glow::COPY_READ_BUFFER;
        unsafe {
            watched.rig.gl().bind_buffer(target, job.buffer);
            watched.rig.gl().map_buffer_range(target, 0, 1, glow::MAP_READ_BIT);
            assert_eq!(watched.run(&mut job), Err(ErrorKind::BufferMapped.into()));
            watched.rig.gl().bind_buffer(target, job.buffer);
            watched.rig.gl().unmap_buffer(target);
        }
        watched.verify(&mut job, false);
        watched.run(&mut job).unwrap();
        watched.verify(&mut job, true);
    }
}

#[test]
fn no_attachment_outlives_a_copy_so_a_name_can_be_reused() {
    each_job(&Options::default(), PACKED.size, |watched, job, _| unsafe {
        job.run(&watched.gl, &mut watched.blitter).unwrap();
        let gl = watched.rig.gl();
        let framebuffers: Vec<_> = spy::with(|spy| {
            spy.live
                .keys()
                .filter(|(kind, _)| *kind == "framebuffer")
                .map(|&(_, name)| name)
                .collect()
        });
        let hosts = [&job.subject, &job.source].map(|subject| subject.texture);
        for (name, point) in framebuffers
            .into_iter()
            .flat_map(|name| [(name, glow::DEPTH_ATTACHMENT), (name, glow::STENCIL_ATTACHMENT)])
        {
            gl.bind_framebuffer(
                glow::FRAMEBUFFER,
                name.try_into().ok().map(glow::NativeFramebuffer),
            );
            let ask = |query| {
                gl.get_framebuffer_attachment_parameter_i32(glow::FRAMEBUFFER, point, query)
                    .cast_unsigned()
            };
            if ask(glow::FRAMEBUFFER_ATTACHMENT_OBJECT_TYPE) == glow::TEXTURE {
                let attached = glow::NativeTexture(
                    ask(glow::FRAMEBUFFER_ATTACHMENT_OBJECT_NAME).try_into().unwrap(),
                );
                assert!(!hosts.contains(&Texture::Texture(attached)));
            }
        }
    });

    let mut rig = Rig::on(Context::open_with(egl::Context::new).unwrap(), Options::default());
    let (mut subject, span) = (rig.subject(PACKED), Span::whole(&PACKED, Aspect::Stencil, 0));
    rig.write(&mut subject, &span, Via::Bytes);
    let (gl, texture @ Texture::Texture(name)) = (rig.context.gl(), subject.texture) else {
        panic!("not a texture")
    };
    subject.delete(gl);
    let (other, data) = (
        TextureDescription::new(Target::D2, DepthStencilFormat::Depth32FloatStencil8, [5, 5, 1]),
        noise(1, 25),
    );
    unsafe {
        // ES makes a new texture of any name that is bound.
        gl.bind_texture(glow::TEXTURE_2D, Some(name));
        gl.tex_storage_2d(glow::TEXTURE_2D, 1, other.storage as u32, 5, 5);
        let stale =
            rig.blitter.write(gl, &span.write(&PACKED), texture, Source::Bytes(&noise(1, 999)));
        assert_eq!(stale, Err(ErrorKind::WrongTarget { target: PACKED.target }.into()));
        rig.blitter
            .write(
                gl,
                &Span::whole(&other, Aspect::Stencil, 0).write(&other),
                texture,
                Source::Bytes(&data),
            )
            .unwrap();
    }
    assert_eq!(rig.oracle.stencil(gl, texture, &other, [0, 0]), data);
}

#[test]
fn an_error_in_mid_copy_says_that_the_destination_may_have_changed() {
    let mut watched = Watched::new(Options::portable(), |_| {});
    let mut job = watched.job(Operation::WriteStencil, PACKED, Via::Bytes);
    spy::with(|spy| spy.fails_draw = true);
    let error = watched.run(&mut job).unwrap_err();
    assert_eq!((error.kind(), error.destination_untouched()), (&ErrorKind::OutOfMemory, false));
    watched.run(&mut job).unwrap();
    watched.verify(&mut job, true);
}

#[test]
fn a_copy_past_2_gib_of_a_buffer_is_refused() {
    let mut watched = Watched::new(Options::portable(), |spy| spy.buffer_size = Some(1 << 33));
    let mut job = watched.job(Operation::WriteStencil, PACKED, Via::Buffer);
    job.span = job.span.at(1 << 32);
    let end = job.span.write(&PACKED).required_size();
    assert_eq!(
        watched.run(&mut job),
        Err(ErrorKind::from(Unsupported::BufferRange { end }).into())
    );
    watched.verify(&mut job, false);
}
