//! Blocks, also where the edge of a mip cuts them short.

use harness::{Rig, Via};
use stencilblit::ColorFormat::{self, *};
use stencilblit::TextureViewDimension::{Cube, D2, D2Array};
use stencilblit::glow::{self, HasContext};
use stencilblit::{
    ErrorKind, Features, Options, ReadCopy, Sink, TextureCopy, TextureDescriptor, Unsupported,
    WriteCopy,
};

use super::{at, describe};

/// Mip 1 has three blocks and a half each way.
fn ragged(format: ColorFormat, turn: usize) -> TextureDescriptor {
    let [width, height] = format.block();
    // Firefox has no arrays of these two.
    let is_rgtc = ["bc4", "bc5"].iter().any(|name| format.name().starts_with(name));
    let array = if is_rgtc && cfg!(target_family = "wasm") { Cube } else { D2Array };
    let dimension = [D2, array, if width == height { Cube } else { array }][turn % 3];
    let plain = describe(format, dimension, 1);
    TextureDescriptor { size: [7 * width, 7 * height, plain.size[2]], mips: 4, ..plain }
}

#[test]
fn every_format_is_written_and_where_possible_read_and_copied() {
    let mut rig = Rig::lazy(Options::default());
    let formats: Vec<_> =
        ColorFormat::COMPRESSED.iter().filter(|it| rig.has_format(**it)).collect();
    assert!(formats.len() >= 10, "WebGPU needs BC, or ETC2 and ASTC");
    for (turn, &format) in formats.into_iter().enumerate() {
        let [mut subject, mut other] =
            [turn, turn + turn / 3].map(|turn| rig.color_subject(ragged(format, turn), false));
        let blocks = |[x, y, z]: [u32; 3]| [x * format.block()[0], y * format.block()[1], z];
        let last = subject.host.descriptor.size[2] - 1;
        let spans = [
            subject
                .span(at(0, blocks([1, 2, 0])), blocks([3, 2, 1 + last.min(1)]))
                .padded(256, [0, 1])
                .at(48),
            subject.span(at(1, blocks([2, 1, last])), blocks([2, 3, 1])).padded(1, [3, 0]).at(1),
            subject.whole(3),
            subject.whole(1).padded(256, [0, 1]).at(32),
        ];
        let is_firefox = unsafe { rig.gl().get_parameter_string(glow::VENDOR) } == "Mozilla";
        let refused = if is_firefox && format.name().starts_with("astc") { 2 } else { 0 };
        for span in &spans[..refused] {
            let copy = WriteCopy::new(&subject.host, span.place, span.layout, span.extent).unwrap();
            let refusal = rig.blitter.capabilities().supports(&copy);
            assert_eq!(refusal, Err(Unsupported::PartialWrite(format)));
        }
        for (span, via) in
            spans[refused..].iter().zip([Via::Buffer, Via::Bytes].into_iter().cycle().skip(turn))
        {
            rig.write_color(&mut subject, span, via);
        }
        if rig.must_read_blocks(format) {
            for (span, via) in spans.iter().flat_map(|span| Via::BOTH.map(|via| (span, via))) {
                rig.read_color(&subject, span, via);
            }
            // Between whole blocks, between ragged ones, and from each kind to the other.
            for (from, to) in
                [([0, 0], [0, 5]), ([1, 2], [1, 2]), ([1, 2], [0, 1]), ([0, 3], [2, 0])]
            {
                let [from, to] = [(from, last), (to, 0)]
                    .map(|([mip, corner], z)| at(mip, blocks([corner, corner, z])));
                rig.copy_color((Some(&subject), from), (&mut other, to), blocks([2, 2, 1]));
            }
        }
        for subject in [subject, other] {
            rig.verify_color(&subject);
            harness::delete(rig.gl(), subject.host.raw);
        }
    }
}

#[test]
fn without_copy_image_a_read_or_a_copy_is_refused_with_the_reason() {
    let mut rig = Rig::lazy(Options::portable());
    let format = [Etc2Rgb8Unorm, Bc1RgbaUnorm].into_iter().find(|it| rig.has_format(*it)).unwrap();
    let mut subject = rig.color_subject(ragged(format, 0), false);
    let span = subject.whole(1);
    Via::BOTH.into_iter().for_each(|via| rig.write_color(&mut subject, &span, via));
    let missing = Unsupported::Missing(Features::COPY_IMAGE);
    let copy = TextureCopy::within(&subject.host, at(0, [0; 3]), span.place, [4, 4, 1]).unwrap();
    assert_eq!(rig.blitter.capabilities().supports(&copy), Err(missing.clone()));
    let read = ReadCopy::new(&subject.host, span.place, span.layout, span.extent).unwrap();
    let error = unsafe {
        rig.blitter.read(rig.context.gl(), &read, subject.host.raw, Sink::Bytes(&mut [0; 128]))
    };
    assert_eq!(error.unwrap_err().kind(), &ErrorKind::Unsupported(missing));
    rig.verify_color(&subject);
}

#[test]
fn a_format_is_supported_just_where_the_context_lists_it() {
    let rig = Rig::lazy(Options::default());
    for &format in ColorFormat::ALL.iter().chain(ColorFormat::COMPRESSED) {
        let [width, height] = format.block();
        let block =
            TextureDescriptor { size: [width, height, 1], mips: 1, ..describe(format, D2, 1) };
        let write = WriteCopy::new(&block, at(0, [0; 3]), Default::default(), block.size);
        match rig.blitter.capabilities().supports(&write.unwrap()) {
            Err(Unsupported::MissingFormat { .. }) => assert!(!rig.has_format(format), "{format}"),
            route => assert!(route.is_ok() && rig.has_format(format), "{format}: {route:?}"),
        }
    }
}
