//! Every uncompressed format, on every route that serves it.

use harness::color::ColorSubject;
use harness::{Rig, Via};
use stencilblit::ColorFormat::{self, *};
use stencilblit::TextureViewDimension::{self, D1, D2};
use stencilblit::glow::{self, HasContext};
use stencilblit::{Features, Options, ReadCopy, Route, TextureCopy, TextureDescriptor, WriteCopy};

use super::{at, describe, dimensions};

/// One of each kind, size of texel and way of packing.
const SOME: [ColorFormat; 6] =
    [R8Sint, Rg8Snorm, Bgra8UnormSrgb, Rgb9e5Ufloat, Rgba16Float, Rgba32Uint];

/// Writes, reads and copies a box, in layouts that WebGPU allows and in some that it does not. Returns the
/// routes with a buffer, and that of the copy.
fn exercise(
    rig: &mut Rig,
    format: ColorFormat,
    [first, second]: [TextureViewDimension; 2],
) -> [Route; 3] {
    let mut subjects =
        [first, second].map(|each| rig.color_subject(describe(format, each, 9), false));
    let [subject, other] = &mut subjects;
    let layers = if first == D2 || second == D2 { 1 } else { 2 };
    let (mip, size) = (format as u32 % 2, u64::from(format.size()));
    let tight = subject.span(at(mip, [1, 2, layers - 1]), [7, 5, layers]);
    let spans = [tight.padded(256, [0, 1]).at(3 * size), tight.padded(1, [3, 0]).at(1), tight];
    for (span, via) in spans.iter().flat_map(|span| Via::BOTH.map(|via| (span, via))) {
        rig.write_color(subject, span, via);
        rig.read_color(subject, span, via);
    }
    let to = at(1 - mip, [2, 0, 0]);
    rig.copy_color((Some(subject), tight.place), (other, to), tight.extent);
    let (capabilities, (place, layout, extent)) =
        (rig.blitter.capabilities(), (tight.place, tight.layout, tight.extent));
    let routes = [
        capabilities.supports(&WriteCopy::new(&subject.host, place, layout, extent).unwrap()),
        capabilities.supports(&ReadCopy::new(&subject.host, place, layout, extent).unwrap()),
        capabilities.supports(
            &TextureCopy::new((&subject.host, place), (&other.host, to), extent).unwrap(),
        ),
    ];
    subjects.into_iter().for_each(|subject| finish(rig, subject));
    routes.map(Result::unwrap)
}

fn finish(rig: &mut Rig, subject: ColorSubject) {
    rig.verify_color(&subject);
    harness::delete(rig.gl(), subject.host.raw);
}

/// Each format gets one pair of dimensions, and [`SOME`] get each dimension.
fn each_format(options: Options, mut expect: impl FnMut(&Rig, ColorFormat, [Route; 3])) {
    let mut rig = Rig::lazy(options);
    let kinds = dimensions(&rig);
    for &format in ColorFormat::ALL {
        for turn in 0..if SOME.contains(&format) {
            kinds.len()
        } else {
            usize::from(rig.has_format(format))
        } {
            let pair = [0, 1 + format as usize / 5]
                .map(|step| kinds[(format as usize + turn + step) % kinds.len()]);
            let routes = exercise(&mut rig, format, pair);
            expect(&rig, format, routes);
        }
    }
}

fn has(rig: &Rig, features: Features) -> bool {
    rig.blitter.capabilities().features().contains(features)
}

/// ES 3.0 can attach these with no extension.
fn is_always_attachable(format: ColorFormat) -> bool {
    !["float", "snorm", "16unorm"].iter().any(|end| format.name().ends_with(end))
}

#[test]
fn every_format_is_exact_by_default() {
    each_format(Options::default(), |_, _, _| {});
}

#[test]
fn every_format_is_exact_on_the_routes_of_a_phone() {
    let options = Options { ignore_driver_table: true, ..Options::default() };
    each_format(options, |rig, format, [write, read, copy]| {
        if is_always_attachable(format) {
            assert!(
                write == Route::ColorDraw || !has(rig, Features::FRAGMENT_STORAGE_BUFFERS),
                "{format}: {write:?}"
            );
            assert!(
                read == Route::ColorCompute || !has(rig, Features::COMPUTE),
                "{format}: {read:?}"
            );
            assert_eq!(copy, Route::ColorBlit, "{format}");
        }
    });
}

#[test]
fn every_format_is_exact_with_core_es_3_0_and_no_read_but_the_certain_one() {
    let options = Options::portable()
        .force(Route::ColorPack)
        .force(Route::ColorCapture)
        .force(Route::ColorRelay);
    each_format(options, |_, format, [write, read, copy]| {
        assert_eq!(
            write,
            if format.is_bgra() { Route::ColorSwap } else { Route::ColorUpload },
            "{format}"
        );
        assert_eq!(read, Route::ColorPack, "{format}");
        assert!(copy == Route::ColorRelay || format.name().ends_with("int"), "{format}: {copy:?}");
    });
}

#[test]
fn a_reinterpreted_read_keeps_bits_that_have_no_value_of_their_own() {
    let mut rig = Rig::lazy(Options::default().force(Route::ColorReinterpret));
    for format in
        [R8Snorm, Rg8Snorm, Rgba8Snorm, Rgb9e5Ufloat, Rg11b10Ufloat, Rgba16Float, Rgba32Float]
    {
        let descriptor = TextureDescriptor { mips: 1, ..describe(format, D2, 32) };
        let count = 64 * 64 * format.size() as usize;
        let bytes = match has(&rig, Features::COPY_IMAGE) {
            true => harness::noise(1, count),
            false => harness::color::texels(format, 1, 64 * 64),
        };
        let subject = ColorSubject::holding(rig.gl(), descriptor, false, vec![bytes]);
        Via::BOTH.into_iter().for_each(|via| rig.read_color(&subject, &subject.whole(0), via));
    }
}

#[test]
fn srgb_and_its_twin_copy_every_byte_to_each_other() {
    for options in [Options::default(), Options::portable()] {
        let mut rig = Rig::lazy(options);
        for formats in
            [[Rgba8Unorm, Rgba8UnormSrgb], [Bgra8UnormSrgb, Bgra8Unorm], [Rgba8UnormSrgb; 2]]
        {
            let [from, mut to] =
                formats.map(|format| rig.color_subject(describe(format, D2, 30), true));
            rig.copy_color((Some(&from), at(0, [0; 3])), (&mut to, at(0, [1, 1, 0])), [59, 59, 1]);
            rig.copy_color((None, at(0, [1, 1, 0])), (&mut to, at(1, [0; 3])), [30, 29, 1]);
            [from, to].into_iter().for_each(|subject| finish(&mut rig, subject));
        }
    }
}

#[test]
fn a_renderbuffer_is_written_read_and_copied() {
    for options in [Options::default(), Options::portable()] {
        let mut rig = Rig::lazy(options);
        for formats in [[Bgra8Unorm, Bgra8UnormSrgb], [Rg16Sint; 2]] {
            let flat = |format| TextureDescriptor { mips: 1, ..describe(format, D2, 4) };
            let [first, mut texture] = formats.map(|format| rig.color_subject(flat(format), false));
            let mut renderbuffer = first.into_renderbuffer(rig.gl());
            let span = renderbuffer.span(at(0, [1, 2, 0]), [5, 3, 1]).padded(256, [0, 0]);
            for via in Via::BOTH {
                rig.write_color(&mut renderbuffer, &span, via);
                rig.read_color(&renderbuffer, &renderbuffer.whole(0), via);
            }
            rig.copy_color(
                (Some(&texture), at(0, [0; 3])),
                (&mut renderbuffer, at(0, [4, 4, 0])),
                [4, 4, 1],
            );
            rig.copy_color(
                (Some(&renderbuffer), at(0, [1, 0, 0])),
                (&mut texture, at(0, [0, 1, 0])),
                [7, 7, 1],
            );
            [renderbuffer, texture].into_iter().for_each(|subject| finish(&mut rig, subject));
        }
    }
}

/// The words of its widest texels take four times as many columns as any texture can have.
#[test]
fn the_widest_texture_and_the_smallest_budget_are_exact() {
    for scratch_budget in [16 << 10, 64 << 20] {
        let options = Options { scratch_budget, ..Options::portable().force(Route::ColorPack) };
        let mut rig = Rig::lazy(options);
        let width = unsafe { rig.gl().get_parameter_i32(glow::MAX_TEXTURE_SIZE) }.cast_unsigned();
        for format in [Rgba32Sint, Bgra8Unorm, R8Snorm] {
            let row = TextureDescriptor { size: [width, 1, 1], mips: 1, ..describe(format, D1, 1) };
            let mut subject = rig.color_subject(row, false);
            for (span, via) in Via::BOTH.map(|via| (subject.whole(0).at(1), via)) {
                rig.write_color(&mut subject, &span, via);
                rig.read_color(&subject, &span, via);
            }
            harness::delete(rig.gl(), subject.host.raw);
        }
    }
}
