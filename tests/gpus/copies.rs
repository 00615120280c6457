//! What each copy costs on a phone.

use harness::{Context, Span, allocate, buffer, disc, noise, patchwork};
use stencilblit::*;

use crate::events;

/// Each is counted over this many in a row, so that one that waits for the last shows as a stall.
const IN_A_ROW: usize = 3;

/// The most passes, draws, stalls and transfers on the CPU for each kind of copy.
type Counts = [usize; 4];
const WRITE_BYTES: Counts = [2, 32, 0, 1];
const WRITE_BUFFER: Counts = [3, 32, 0, 0];
const READ_BUFFER: Counts = [2, 32, 0, 0];
const READ_BYTES: Counts = [3, 32, 1, 1];
const TEXTURE_COPY: Counts = [2, 32, 0, 0];

struct Counter {
    blitter: Blitter,
    context: Context,
    /// A larger image may need more draws, since a draw takes at most 512 rectangles.
    draw_factor: usize,
    excesses: Vec<String>,
}

impl Counter {
    fn new(options: Options) -> Self {
        let context = Context::open();
        let blitter = unsafe { Blitter::new(context.gl(), context.platform(), options) }.unwrap();
        Self { blitter, context, draw_factor: 1, excesses: Vec::new() }
    }

    fn counts(&mut self, mut copy: impl FnMut(&mut Batch) -> Result<(), Error>) -> Counts {
        let gl = self.context.gl();
        let mut run = || unsafe { self.blitter.batch(gl, &mut copy) }.unwrap();
        // The first one makes the scratch.
        run();
        let events = events::during(gl, || (0..IN_A_ROW).for_each(|_| run()));
        let draws = events.passes.iter().map(|pass| pass.draws).sum();
        [events.passes.len(), draws, events.stalls, events.cpu_transfers]
            .map(|n| n.div_ceil(IN_A_ROW))
    }

    fn expect(
        &mut self,
        name: String,
        mut most: Counts,
        copy: impl FnMut(&mut Batch) -> Result<(), Error>,
    ) {
        most[1] *= self.draw_factor;
        let counts @ [passes, draws, stalls, cpu] = self.counts(copy);
        let row = format!("| {name} | {passes} / {draws} / {stalls} / {cpu} |");
        println!("{row}");
        assert!(passes > 0, "the driver logged nothing for {name}");
        self.excesses
            .extend(counts.iter().zip(most).any(|(&seen, most)| seen > most).then_some(row));
    }

    /// Every copy that `format` has.
    fn expect_all(&mut self, format: DepthStencilFormat, size: [u32; 3]) {
        let storage = self.blitter.capabilities().storage(format);
        let description =
            TextureDescription { storage, ..TextureDescription::new(Target::D2, format, size) };
        let [texture, other] = [(); 2].map(|()| allocate(self.context.gl(), &description, false));
        for aspect in [Aspect::Stencil, Aspect::Depth] {
            let span = Span::whole(&description, aspect, 0).padded(256, [0, 0]);
            let Ok(read) = ReadCopy::new(&description, span.place, span.layout, size) else {
                continue;
            };
            let name = |copy| format!("{format} | {aspect:?} {copy}");
            // WebGPU's layers make buffers of whole words.
            let mut bytes = noise(1, span.size(&description).next_multiple_of(4));
            let buffer = buffer(self.context.gl(), &bytes);
            if let Ok(write) = WriteCopy::new(&description, span.place, span.layout, size) {
                for (picture, bytes) in pictures(&span, &bytes) {
                    self.expect(
                        name(format!("from bytes, {picture}")),
                        WRITE_BYTES,
                        |batch| unsafe { batch.write(&write, texture, Source::Bytes(&bytes)) },
                    );
                }
                self.expect(name("from a buffer".into()), WRITE_BUFFER, |batch| unsafe {
                    batch.write(&write, texture, Source::Buffer(buffer))
                });
            }
            self.expect(name("to a buffer".into()), READ_BUFFER, |batch| unsafe {
                batch.read(&read, texture, Sink::Buffer(buffer))
            });
            self.expect(name("to bytes".into()), READ_BYTES, |batch| unsafe {
                batch.read(&read, texture, Sink::Bytes(&mut bytes))
            });
        }
        let whole = (&description, Place::default());
        let copy = TextureCopy::new(whole, whole, size).unwrap();
        self.expect(format!("{format} | texture to texture"), TEXTURE_COPY, |batch| unsafe {
            batch.copy(&copy, texture, other)
        });
    }

    fn finish(mut self) {
        unsafe { self.blitter.destroy(self.context.gl()) };
        assert!(self.excesses.is_empty(), "past the limits:\n{}", self.excesses.join("\n"));
    }
}

fn pictures(span: &Span, noise: &[u8]) -> Vec<(&'static str, Vec<u8>)> {
    let ([width, height, _], pitch) = (span.extent, span.layout.bytes_per_row.unwrap());
    let draw = |byte: &dyn Fn(u32, u32) -> u8| {
        (0..).take(noise.len()).map(|at: u32| byte(at % pitch, at / pitch)).collect()
    };
    let block = |x, y| noise[(x / 50 + y / 50 * 97) as usize];
    let mut pictures = vec![("noise", noise.to_vec())];
    if span.place.aspect == Aspect::Stencil {
        pictures.extend([
            ("a mask", draw(&|x, y| disc([x, y], [width, height]))),
            ("six ids", draw(&|x, y| block(x, y) % 6)),
            ("blocks of any value", draw(&block)),
            ("a patchwork", patchwork(1, span, noise.len())),
        ]);
    }
    pictures
}

#[test]
fn on_a_phone_no_copy_passes_its_limits() {
    let untimed = Options { time_routes: false, ..Options::default() };
    // The last is what the same driver would get under another name.
    for options in [Options::default(), Options { ignore_driver_table: true, ..untimed }] {
        let mut counter = Counter::new(options);
        for format in DepthStencilFormat::ALL {
            counter.expect_all(format, [1921, 1080, 1]);
        }
        counter.finish();
    }
}

#[test]
fn on_a_phone_4k_is_one_piece() {
    let mut counter = Counter { draw_factor: 2, ..Counter::new(Options::default()) };
    for format in [DepthStencilFormat::Depth24PlusStencil8, DepthStencilFormat::Depth32Float] {
        counter.expect_all(format, [3840, 2160, 1]);
    }
    counter.finish();
}

/// A read of these goes by a copy to scratch, and each layer has passes of its own.
#[test]
fn on_a_phone_no_copy_of_layers_or_of_a_renderbuffer_waits_for_a_buffer() {
    let mut counter = Counter::new(Options::default());
    for (target, layers) in [(Target::D2Array, 3), (Target::Cube, 6), (Target::Renderbuffer, 1)] {
        for format in DepthStencilFormat::ALL {
            let description = TextureDescription::new(target, format, [301, 301, layers]);
            let aspect = if format.has_stencil() { Aspect::Stencil } else { Aspect::Depth };
            let span = Span::whole(&description, aspect, 0).padded(1, [2, 1]).at(3);
            let gl = counter.context.gl();
            let [texture, other] = [(); 2].map(|()| allocate(gl, &description, false));
            let (buffer, whole) = (buffer(gl, &[0; 4 << 20]), (&description, Place::default()));
            let [_, _, stalls, cpu] = counter.counts(|batch| unsafe {
                if let Ok(write) =
                    WriteCopy::new(&description, span.place, span.layout, span.extent)
                {
                    batch.write(&write, texture, Source::Buffer(buffer))?;
                }
                batch.copy(&TextureCopy::new(whole, whole, span.extent)?, texture, other)?;
                let read = ReadCopy::new(&description, span.place, span.layout, span.extent);
                read.map_or(Ok(()), |read| batch.read(&read, other, Sink::Buffer(buffer)))
            });
            assert_eq!([stalls, cpu], [0, 0], "{description:?}");
        }
    }
    counter.finish();
}

#[test]
fn on_a_phone_the_passes_that_cull_load_no_scratch() {
    let Counter { blitter, context, .. } = &mut Counter::new(Options::default());
    let description =
        TextureDescription::new(Target::D2, DepthStencilFormat::Stencil8, [1920, 1080, 1]);
    let (gl, span) = (context.gl(), Span::whole(&description, Aspect::Stencil, 0));
    let (texture, buffer) = (allocate(gl, &description, false), buffer(gl, &noise(1, 1920 * 1080)));
    let mut write = || {
        unsafe { blitter.write(gl, &span.write(&description), texture, Source::Buffer(buffer)) }
            .unwrap()
    };
    write();
    let passes = events::during(gl, write).passes;
    // Mali's driver loads an image even after it has been invalidated.
    let loads =
        if blitter.capabilities().driver().starts_with("Mali") { [4, 4, 0] } else { [0; 3] };
    assert_eq!(passes.iter().map(|pass| pass.loads & 4).collect::<Vec<_>>(), loads);
}

/// Without this, a driver that logged no waits and no transfers would pass.
#[test]
fn on_a_phone_a_pixel_transfer_shows_as_a_stall() {
    let mut counter = Counter::new(Options::default().force(Route::StencilSample));
    let description =
        TextureDescription::new(Target::D2, DepthStencilFormat::Depth24PlusStencil8, [321, 200, 1]);
    let texture = allocate(counter.context.gl(), &description, false);
    let (read, mut bytes) =
        (Span::whole(&description, Aspect::Stencil, 0).read(&description), [0; 321 * 200]);
    let [_, draws, stalls, _] =
        counter.counts(|batch| unsafe { batch.read(&read, texture, Sink::Bytes(&mut bytes)) });
    assert!(draws > 0 && stalls > 0);
    counter.finish();
}
