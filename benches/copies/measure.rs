//! Times one case on each contender in turn, and checks the bytes.

use std::time::Instant;

use harness::{Rig, Span, allocate, buffer, median, noise, read_buffer};
use stencilblit::glow::{self, HasContext};
use stencilblit::{
    Aspect, Blitter, Capabilities, Options, Place, Sink, Source, Target, TextureCopy,
    TextureDescription, TextureFormat,
};

use crate::cases::{Case, FULL_HD, Op, Variant};
use crate::dawn::Dawn;
use crate::report::Row;
use crate::rivals::unmeasured;
use crate::start;

/// Contenders take turns this many times, so that a noisy moment costs each of them alike.
pub const ROUNDS: usize = 5;

/// The texture, the copy's shape, and the bytes of its linear side.
pub fn inputs(case: &Case, capabilities: &Capabilities) -> (TextureDescription, Span, Vec<u8>) {
    let format = case.depth_stencil();
    let rectangle = case.variant == Some(Variant::Rectangle);
    let target = if case.size[2] > 1 { Target::D2Array } else { Target::D2 };
    let description =
        TextureDescription::new(target, format, if rectangle { FULL_HD } else { case.size });
    let description = TextureDescription { storage: capabilities.storage(format), ..description };
    let aspect = if format.has_stencil() && case.variant != Some(Variant::Depth) {
        Aspect::Stencil
    } else {
        Aspect::Depth
    };
    let span = Span::tight(
        &description,
        Place { mip: 0, origin: if rectangle { [701, 403, 0] } else { [0; 3] }, aspect },
        case.size,
    );
    let span = match (case.op, case.variant) {
        (_, Some(Variant::OddPitch)) => span.padded(1, [19, 0]).at(3),
        (Op::WriteTexture, _) | (_, Some(Variant::HostBytes)) => span,
        _ => span.padded(256, [0, 0]),
    };
    let ([width, height, layers], pitch) = (case.size, span.layout.bytes_per_row.unwrap_or(0));
    let mut bytes =
        noise(1, (pitch * height * layers) as usize + usize::try_from(span.layout.offset).unwrap());
    for (y, layer) in (0..layers as usize).flat_map(|layer| (0..height).map(move |y| (y, layer))) {
        let row = bytes[span.row_start(y as usize, layer)..].iter_mut().zip(0..width);
        row.for_each(|(byte, x)| *byte = case.data.byte([x, y], [width, height]).unwrap_or(*byte));
    }
    (description, span, bytes)
}

pub fn time(gl: &glow::Context, count: usize, mut copy: impl FnMut()) -> Vec<f64> {
    let once = |_| {
        let start = Instant::now();
        copy();
        unsafe { gl.finish() };
        start.elapsed().as_secs_f64() * 1e3
    };
    (0..count).map(once).collect()
}

/// The median of each contender that gives any times in a `round`.
pub fn take_turns<const N: usize>(
    mut round: impl FnMut() -> anyhow::Result<[Vec<f64>; N]>,
) -> anyhow::Result<[Option<f64>; N]> {
    // The first round warms each contender up.
    let mut samples = round()?.map(|_| Vec::new());
    for _ in 0..ROUNDS {
        samples.iter_mut().zip(round()?).for_each(|(samples, turn)| samples.extend(turn));
    }
    Ok(samples.map(|samples| (!samples.is_empty()).then(|| median(samples))))
}

pub fn row(rig: &mut Rig, dawn: Option<&mut Dawn>, case: Case) -> anyhow::Result<Row> {
    if let TextureFormat::Color(format) = case.format {
        return crate::color::row(rig, dawn, case, format);
    }
    if case.variant == Some(Variant::FirstCall) {
        return start::row(rig.blitter.capabilities(), dawn.is_some());
    }
    let (description, span, mut bytes) = inputs(&case, rig.blitter.capabilities());
    let mut subject = rig.subject(description);
    let mut other = (case.op == Op::TextureToTexture).then(|| rig.subject(description));
    let (gl, texture, writes) = (
        rig.context.gl(),
        subject.texture,
        matches!(case.op, Op::WriteTexture | Op::BufferToTexture),
    );
    let options = match case.variant {
        Some(Variant::Unmeasured) => Options { time_routes: false, ..unmeasured() },
        _ => Options::default(),
    };
    let mut blitter = unsafe { Blitter::new(gl, rig.context.platform(), options) }?;
    let (gl_buffer, mut sink) = (buffer(gl, &bytes), bytes.clone());
    let source =
        if case.op == Op::WriteTexture { Source::Bytes(&bytes) } else { Source::Buffer(gl_buffer) };
    let to_host = case.variant == Some(Variant::HostBytes);

    let whole = (&description, Place::default());
    let texture_copy = TextureCopy::new(whole, whole, case.size)?;
    let route = match case.op {
        _ if writes => blitter.capabilities().supports(&span.write(&description)),
        Op::TextureToBuffer => blitter.capabilities().supports(&span.read(&description)),
        _ => blitter.capabilities().supports(&texture_copy),
    }?;
    // Describing the copy is timed too, as Dawn's validation is.
    let mut ours = || {
        let sink = if to_host { Sink::Bytes(&mut sink) } else { Sink::Buffer(gl_buffer) };
        match &other {
            Some(other) => unsafe {
                blitter.copy(
                    gl,
                    &TextureCopy::new(whole, whole, case.size).unwrap(),
                    texture,
                    other.texture,
                )
            },
            None if writes => unsafe {
                blitter.write(gl, &span.write(&description), texture, source)
            },
            None => unsafe { blitter.read(gl, &span.read(&description), texture, sink) },
        }
        .unwrap();
    };
    // The nine draws get a texture of their own, so that they cannot hide wrong bytes in ours.
    let baseline =
        (writes && span.place.aspect == Aspect::Stencil).then(|| allocate(gl, &description, false));
    let mut dawn =
        dawn.filter(|_| !matches!(case.variant, Some(Variant::Rectangle | Variant::HostBytes)));
    if dawn.as_mut().map(|dawn| dawn.prepare(&case, &span, &bytes)).transpose()? == Some(false) {
        dawn = None;
    }

    let count = case.repeats();
    let [ms, dawn_ms, nine_draw_ms] = take_turns(|| {
        let nine = |texture| {
            time(gl, count, || rig.nine_draws.write(gl, texture, &description, &span, source))
        };
        Ok([
            time(gl, count, &mut ours),
            dawn.as_mut().map_or(Ok(Vec::new()), |dawn| dawn.time(count))?,
            baseline.map(nine).unwrap_or_default(),
        ])
    })?;

    if let Some(other) = &mut other {
        other.model = subject.model.clone();
    } else if writes {
        subject.model.write(&span, &bytes);
    } else {
        subject.model.read(&span, &mut bytes);
        anyhow::ensure!(
            bytes == if to_host { sink } else { read_buffer(gl, gl_buffer, bytes.len()) },
            "wrong bytes in {case}"
        );
    }
    other.into_iter().chain([subject]).for_each(|subject| rig.finish(subject));
    let dawn_wrong = dawn.map(Dawn::finish).transpose()? == Some(false);
    unsafe {
        blitter.destroy(gl);
        gl.delete_buffer(gl_buffer);
    }
    baseline.into_iter().for_each(|texture| harness::delete(gl, texture));
    Ok(Row {
        case,
        route: format!("{route:?}"),
        ms: ms.unwrap_or(f64::NAN),
        dawn_ms,
        nine_draw_ms,
        dawn_wrong,
    })
}
