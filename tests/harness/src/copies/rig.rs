//! Runs each copy on the driver and on the model, and compares.

use stencilblit::glow::{self, HasContext};
use stencilblit::{
    Blitter, Features, Operation, Options, Place, Route, Sink, Source, Storage, Target,
    TextureCopy, TextureDescription, Unsupported,
};

use super::excuses::{is_dxvk, is_rounded, may_fail};
use crate::color::Looker;
use crate::{Context, Model, NineDraws, Oracle, Span, Subject, Via, buffer, noise, read_buffer};

/// Wraps each call of the blitter, so that a test can change GL state first and inspect it after.
pub type Around = Box<dyn FnMut(&Context, &mut Blitter, &mut dyn FnMut(&mut Blitter))>;

/// A blitter on a context of its own, with all that is needed to check its copies.
pub struct Rig {
    pub blitter: Blitter,
    pub oracle: Oracle,
    pub looker: Looker,
    pub nine_draws: NineDraws,
    pub around: Around,
    seed: u64,
    pub context: Context,
}

impl Rig {
    pub fn new(options: Options) -> Self {
        Self::on(Context::open(), options)
    }

    pub fn on(context: Context, options: Options) -> Self {
        let blitter = unsafe { Blitter::new(context.gl(), context.platform(), options) }.unwrap();
        Self::with(context, blitter)
    }

    /// One whose blitter has checked nothing yet.
    pub fn lazy(options: Options) -> Self {
        let context = Context::open();
        let blitter = unsafe { Blitter::lazy(context.gl(), context.platform(), options) }.unwrap();
        Self::with(context, blitter)
    }

    fn with(context: Context, blitter: Blitter) -> Self {
        let (oracle, around) = (
            Oracle::new(context.gl()),
            Box::new(|_: &Context, blitter: &mut Blitter, call: &mut dyn FnMut(&mut Blitter)| {
                call(blitter)
            }),
        );
        Self {
            blitter,
            oracle,
            looker: Looker::default(),
            nine_draws: NineDraws::default(),
            around,
            seed: 0,
            context,
        }
    }

    pub fn gl(&self) -> &glow::Context {
        self.context.gl()
    }

    pub(crate) fn next_seed(&mut self) -> u64 {
        self.seed += 1;
        self.seed
    }

    /// The targets that `storage` can have on this context.
    pub fn targets(&self, storage: Storage) -> Vec<Target> {
        let features = self.blitter.capabilities().features();
        let exists = |target: &Target| match target {
            Target::Renderbuffer => true,
            _ if storage == Storage::Stencil8 && !features.contains(Features::TEXTURE_STENCIL8) => {
                false
            }
            Target::CubeArray => features.contains(Features::CUBE_ARRAY),
            _ => true,
        };
        [Target::D2, Target::D2Array, Target::Cube, Target::CubeArray, Target::Renderbuffer]
            .into_iter()
            .filter(exists)
            .collect()
    }

    /// An immutable texture full of noise.
    pub fn subject(&mut self, description: TextureDescription) -> Subject {
        self.subject_with(description, false, |_| {})
    }

    /// A texture of noise, after `edit` has changed it. A `mutable` one comes from `glTexImage*`.
    pub fn subject_with(
        &mut self,
        description: TextureDescription,
        mutable: bool,
        edit: impl FnOnce(&mut Model),
    ) -> Subject {
        let mut model = Model::random(&description, self.next_seed());
        // When the base level of a mutable texture moves, ANGLE may pass its texels through the CPU.
        // DXVK then rounds 24-bit depth, but none below a quarter.
        if mutable
            && description.storage == Storage::Depth24Stencil8
            && is_dxvk(self.blitter.capabilities())
        {
            model.depth.iter_mut().flatten().for_each(|depth| *depth >>= 2);
        }
        edit(&mut model);
        Subject::new(self.gl(), &self.oracle, &self.nine_draws, description, mutable, model)
    }

    pub(crate) fn call(&mut self, mut call: impl FnMut(&glow::Context, &mut Blitter)) {
        let gl = self.context.gl();
        (self.around)(&self.context, &mut self.blitter, &mut |blitter| {
            let errors = crate::errors_during(&self.context, || call(gl, blitter));
            assert!(errors.is_empty(), "KHR_debug reports {errors:?}");
        });
        assert_eq!(unsafe { gl.get_error() }, glow::NO_ERROR, "the copy left a GL error");
    }

    /// Copies one texel, so that the blitter checks the route of `operation`, which may be refused.
    fn settle(&mut self, operation: Operation, storage: Storage) {
        let description = crate::shapes::plain(self, storage, 0, [1; 3]);
        let [subject, other] = [(); 2].map(|()| self.subject(description));
        let (gl, blitter, texture) = (self.context.gl(), &mut self.blitter, subject.texture);
        let (span, mut texel) = (Span::whole(&description, operation.aspect(), 0), [0; 4]);
        let outcome = match operation {
            Operation::WriteStencil | Operation::WriteDepth => unsafe {
                blitter.write(gl, &span.write(&description), texture, Source::Bytes(&texel))
            },
            Operation::ReadStencil | Operation::ReadDepth => unsafe {
                blitter.read(gl, &span.read(&description), texture, Sink::Bytes(&mut texel))
            },
            _ => {
                let end = (&description, Place::default());
                let copy = TextureCopy::new(end, end, [1; 3]).unwrap();
                unsafe { blitter.copy(gl, &copy, texture, other.texture) }
            }
        };
        let no_route = Unsupported::NoRoute { operation, storage }.into();
        outcome.unwrap_or_else(|error| assert_eq!(*error.kind(), no_route));
        [subject, other].into_iter().for_each(|each| each.delete(gl));
    }

    /// Writes noise from the smallest legal source.
    pub fn write(&mut self, subject: &mut Subject, span: &Span, via: Via) {
        let data = noise(self.next_seed(), span.size(&subject.description));
        self.write_data(subject, span, via, &data);
    }

    pub fn write_data(&mut self, subject: &mut Subject, span: &Span, via: Via, data: &[u8]) {
        let copy = span.write(&subject.description);
        let buffer = (via == Via::Buffer).then(|| buffer(self.gl(), data));
        let source = buffer.map_or(Source::Bytes(data), Source::Buffer);
        self.call(|gl, blitter| {
            unsafe { blitter.write(gl, &copy, subject.texture, source) }
                .unwrap_or_else(|error| panic!("{copy:?} {via:?}: {error}"))
        });
        buffer.into_iter().for_each(|buffer| unsafe { self.gl().delete_buffer(buffer) });
        subject.model.write(span, data);
    }

    /// Reads into the smallest legal sink.
    pub fn read(&mut self, subject: &Subject, span: &Span, via: Via) {
        self.read_sized(subject, span, via, span.size(&subject.description));
    }

    /// Reads into `size` bytes of noise, and checks the texels and the padding.
    pub fn read_sized(&mut self, subject: &Subject, span: &Span, via: Via, size: usize) {
        let copy = span.read(&subject.description);
        let mut expected = noise(self.next_seed(), size);
        let mut seen = expected.clone();
        let buffer = (via == Via::Buffer).then(|| buffer(self.gl(), &seen));
        self.call(|gl, blitter| {
            let sink = buffer.map_or(Sink::Bytes(&mut seen), Sink::Buffer);
            unsafe { blitter.read(gl, &copy, subject.texture, sink) }
                .unwrap_or_else(|error| panic!("{copy:?} {via:?}: {error}"));
        });
        if let Some(buffer) = buffer {
            seen = read_buffer(self.gl(), buffer, size);
            unsafe { self.gl().delete_buffer(buffer) };
        }
        subject.model.read(span, &mut expected);
        if seen != expected {
            let wrong: Vec<_> = (0..size)
                .filter(|&at| seen[at] != expected[at])
                .map(|at| (at, seen[at], expected[at]))
                .collect();
            let route = self.blitter.capabilities().supports(&copy);
            panic!(
                "{route:?} {via:?} {copy:?}: {} wrong bytes; (at, seen, expected) {:?}",
                wrong.len(),
                &wrong[..wrong.len().min(8)]
            );
        }
    }

    /// Copies into `destination` from `source`, or from itself.
    pub fn copy(
        &mut self,
        (source, from): (Option<&Subject>, Place),
        (destination, to): (&mut Subject, Place),
        extent: [u32; 3],
    ) {
        let source = source.unwrap_or(destination);
        let copy =
            TextureCopy::new((&source.description, from), (&destination.description, to), extent)
                .unwrap();
        let mut outcome = Ok(());
        self.call(|gl, blitter| {
            outcome = unsafe { blitter.copy(gl, &copy, source.texture, destination.texture) }
        });
        if let Err(error) = outcome {
            let no_route = Unsupported::NoRoute {
                operation: Operation::CopyTexture,
                storage: source.description.storage,
            };
            let is_excused =
                is_rounded(self.blitter.capabilities(), source.description.storage, &copy);
            return assert!(is_excused && *error.kind() == no_route.into(), "{copy:?}: {error}");
        }
        let before = source.model.clone();
        destination.model.copy(to, &before, from, extent);
    }

    /// Asserts that both aspects of every mip and layer are as the model says.
    #[track_caller]
    pub fn verify(&self, subject: &Subject) {
        let wrong = subject.differences(self.gl(), &self.oracle);
        assert_eq!(wrong, [0, 0], "wrong [stencil, depth] texels in {:?}", subject.description);
    }

    /// Verifies and deletes.
    #[track_caller]
    pub fn finish(&self, subject: Subject) {
        self.verify(&subject);
        subject.delete(self.gl());
    }
}

impl Drop for Rig {
    fn drop(&mut self) {
        unsafe { self.blitter.destroy(self.context.gl()) };
    }
}

/// Runs `test` with each route of `operation` forced, on each storage format where the driver
/// passes the route's check. The `routes` test pins down which those are.
pub fn each_route(
    operation: Operation,
    options: &Options,
    mut test: impl FnMut(&mut Rig, Storage),
) {
    for route in Route::ALL.into_iter().filter(|route| route.operation() == operation) {
        // Checking the routes of every other operation would take longer than most tests.
        let mut rig = Rig::lazy(options.clone().force(route));
        for &storage in route.storages() {
            if rig.blitter.capabilities().route(operation, storage) == Some(route) {
                rig.settle(operation, storage);
            }
            if rig.blitter.capabilities().route(operation, storage) == Some(route) {
                println!("{route:?} on {storage:?}");
                test(&mut rig, storage);
            } else {
                let capabilities = rig.blitter.capabilities();
                assert!(
                    route != operation.fallback() || may_fail(capabilities, route, storage),
                    "{route:?} on {storage:?}"
                );
            }
        }
    }
}
