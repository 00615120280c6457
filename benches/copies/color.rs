//! Times one copy of colour beside Dawn, and checks the bytes.

use harness::color::ColorSubject;
use harness::{Rig, buffer, read_buffer};
use stencilblit::glow::HasContext;
use stencilblit::{
    Blitter, ColorFormat, Options, Place, ReadCopy, Sink, Source, TextureCopy, TextureDescriptor,
    TextureUsages, WriteCopy,
};

use crate::cases::{Case, Op, Variant};
use crate::dawn::Dawn;
use crate::measure::{take_turns, time};
use crate::report::Row;
use crate::rivals::unmeasured;

pub fn row(
    rig: &mut Rig,
    mut dawn: Option<&mut Dawn>,
    case: Case,
    format: ColorFormat,
) -> anyhow::Result<Row> {
    let descriptor = TextureDescriptor::new(
        format,
        case.size,
        TextureUsages::COPY_SRC | TextureUsages::COPY_DST,
    );
    let [source, mut destination] = [(); 2].map(|()| rig.color_subject(descriptor, false));
    let span = source.whole(0).padded(if case.op == Op::WriteTexture { 1 } else { 256 }, [0, 0]);
    let bytes = linear(&source, &span);
    let options =
        if case.variant == Some(Variant::Unmeasured) { unmeasured() } else { Options::default() };
    let gl = rig.context.gl();
    let mut blitter = unsafe { Blitter::lazy(gl, rig.context.platform(), options) }?;
    let gl_buffer = buffer(
        gl,
        &if case.op == Op::TextureToBuffer { vec![0; bytes.len()] } else { bytes.clone() },
    );

    // Describing the copy is timed too, as Dawn's validation is.
    let (from, to, corner) = (&source.host, &destination.host, Place::default());
    let write = || WriteCopy::new(to, corner, span.layout, case.size).unwrap();
    let read = || ReadCopy::new(from, corner, span.layout, case.size).unwrap();
    let copy = || TextureCopy::new((from, corner), (to, corner), case.size).unwrap();
    let mut ours = || {
        match case.op {
            Op::WriteTexture => unsafe {
                blitter.write(gl, &write(), to.raw, Source::Bytes(&bytes))
            },
            Op::BufferToTexture => unsafe {
                blitter.write(gl, &write(), to.raw, Source::Buffer(gl_buffer))
            },
            Op::TextureToBuffer => unsafe {
                blitter.read(gl, &read(), from.raw, Sink::Buffer(gl_buffer))
            },
            Op::TextureToTexture => unsafe { blitter.copy(gl, &copy(), from.raw, to.raw) },
        }
        .unwrap()
    };
    if dawn.as_mut().map(|dawn| dawn.prepare(&case, &span, &bytes)).transpose()? == Some(false) {
        dawn = None;
    }
    let count = case.repeats();
    let [ms, dawn_ms] = take_turns(|| {
        Ok([
            time(gl, count, &mut ours),
            dawn.as_mut().map_or(Ok(Vec::new()), |dawn| dawn.time(count))?,
        ])
    })?;
    let route = match case.op {
        Op::TextureToBuffer => blitter.capabilities().supports(&read()),
        Op::TextureToTexture => blitter.capabilities().supports(&copy()),
        _ => blitter.capabilities().supports(&write()),
    }?;

    anyhow::ensure!(read_buffer(gl, gl_buffer, bytes.len()) == bytes, "wrong bytes in {case}");
    unsafe {
        blitter.destroy(gl);
        gl.delete_buffer(gl_buffer);
    }
    if case.op != Op::TextureToBuffer {
        destination.mips = source.mips.clone();
        rig.verify_color(&destination);
    }
    [source, destination]
        .into_iter()
        .for_each(|subject| harness::delete(rig.gl(), subject.host.raw));
    let dawn_wrong = dawn.map(Dawn::finish).transpose()? == Some(false);
    let ms = ms.unwrap_or(f64::NAN);
    Ok(Row { case, route: format!("{route:?}"), ms, dawn_ms, nine_draw_ms: None, dawn_wrong })
}

/// The subject's texels in the layout of `span`, with zeros between the rows.
fn linear(subject: &ColorSubject, span: &harness::Span) -> Vec<u8> {
    let rows = subject.rows(span);
    let mut bytes = vec![0; rows.last().map_or(0, |(_, linear)| linear.end)];
    rows.into_iter().for_each(|(own, linear)| bytes[linear].copy_from_slice(&subject.mips[0][own]));
    bytes
}
