//! Times a large and a small stencil write and read, alike for every host.

use stencilblit::glow::{self, HasContext, PixelPackData};
use stencilblit::{Aspect, DepthStencilFormat, Options, Sink, Source, Target, TextureDescription};
use web_time::Instant;

use crate::{Rig, Span, allocate, disc, median, noise};

/// A whole `depth24plus-stencil8` texture's stencil, in rows of `pitch` bytes.
#[derive(Clone, Copy)]
pub struct Image {
    pub size: [u32; 3],
    pub pitch: u32,
}

/// A host returns from either only when the GPU has finished.
pub enum Transfer<'a> {
    Write(&'a [u8]),
    Read(&'a mut [u8]),
}

/// The heading of a table whose rows come from [`time_host`].
pub const HEADER: &str =
    "| Host, median ms | 1920x1080 noise | mask | read | 64x64 noise | mask | read |
|---|--:|--:|--:|--:|--:|--:|";

/// A Markdown row with the times to write noise, to write a mask of 0 and 255, and to read.
/// `prepare` makes a texture, and returns the function that copies to and from it.
pub fn time_host<F: FnMut(Transfer<'_>)>(
    name: &str,
    mut prepare: impl FnMut(Image) -> F,
) -> String {
    let mut row = format!("| {name} |");
    for ([width, height], count) in [([1920_u32, 1080], 31), ([64, 64], 501)] {
        let pitch = width.next_multiple_of(256);
        let mut transfer = prepare(Image { size: [width, height, 1], pitch });
        let noise = noise(1, (pitch * height) as usize);
        let mask = (0..height).flat_map(|y| (0..pitch).map(move |x| disc([x, y], [width, height])));
        let mut read = vec![0; noise.len()];
        for written in [&noise, &mask.collect()] {
            row += &time(count, || transfer(Transfer::Write(written)));
            transfer(Transfer::Read(&mut read));
            let mut rows = written.chunks(pitch as usize).zip(read.chunks(pitch as usize));
            assert!(rows.all(|(a, b)| a[..width as usize] == b[..width as usize]), "{name}");
        }
        row += &time(count, || transfer(Transfer::Read(&mut read)));
    }
    row
}

/// A table cell with the median of `count` calls. One more comes first, to make scratch and shaders.
fn time(count: usize, mut call: impl FnMut()) -> String {
    let once = |_| {
        let start = Instant::now();
        call();
        start.elapsed().as_secs_f64() * 1e3
    };
    let times: Vec<f64> = (0..=count).map(once).collect();
    format!(" {:.3} |", median(times[1..].to_vec()))
}

/// The same, with the blitter called directly on the harness's context.
pub fn time_direct(name: &str, options: &Options) -> String {
    time_host(name, |Image { size, .. }| {
        let mut rig = Rig::new(options.clone());
        let format = DepthStencilFormat::Depth24PlusStencil8;
        let description = TextureDescription::new(Target::D2, format, size);
        let texture = allocate(rig.gl(), &description, false);
        let span = Span::whole(&description, Aspect::Stencil, 0).padded(256, [0, 0]);
        move |transfer: Transfer<'_>| unsafe {
            let Rig { blitter, context, .. } = &mut rig;
            let gl = context.gl();
            match transfer {
                Transfer::Write(bytes) => {
                    blitter
                        .write(gl, &span.write(&description), texture, Source::Bytes(bytes))
                        .unwrap();
                    wait(gl);
                }
                Transfer::Read(bytes) => {
                    blitter
                        .read(gl, &span.read(&description), texture, Sink::Bytes(bytes))
                        .unwrap();
                }
            }
        }
    })
}

/// Chromium's `finish` only flushes, but a read of the canvas waits for a clear behind all earlier work.
fn wait(gl: &glow::Context) {
    unsafe {
        if cfg!(target_family = "wasm") {
            gl.bind_framebuffer(glow::FRAMEBUFFER, None);
            gl.clear(glow::COLOR_BUFFER_BIT);
            let mut bytes = [0; 4];
            let pixel = PixelPackData::Slice(Some(&mut bytes));
            gl.read_pixels(0, 0, 1, 1, glow::RGBA, glow::UNSIGNED_BYTE, pixel);
        } else {
            gl.finish();
        }
    }
}
