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
    /// A larger image may need more draws, since each takes only so many rectangles.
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
