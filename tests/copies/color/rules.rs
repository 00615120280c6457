//! Each rule of a colour copy has its error, and a wrong object changes nothing.

use harness::Rig;
use stencilblit::ColorFormat::*;
use stencilblit::TextureViewDimension::{D1, D2, D2Array, D3};
use stencilblit::pipeline::Features;
use stencilblit::*;

use super::{at, describe};

#[track_caller]
fn assert_is(outcome: impl std::fmt::Debug, start: &str) {
    let outcome = format!("{outcome:?}");
    assert!(outcome.starts_with(start), "{outcome} is not {start}");
}

#[test]
fn a_linear_copy_has_the_rules_of_texels_and_of_blocks() {
    let (plain, bc, astc) = (
        describe(Rg16Uint, D2Array, 4),
        describe(Bc1RgbaUnorm, D2, 6),
        describe(Astc10x6Unorm, D2, 30),
    );
    let (rows, start) = (Layout::new(256, 8), at(0, [0; 3]));
    let offset = |offset| Layout { offset, ..rows };
    for (texture, place, layout, extent, expected) in [
        (plain, at(1, [1, 2, 3]), offset(4), [3, 2, 3], "Ok(Ok(4368"),
        (describe(R8Unorm, D2, 4), start, offset(1), [1; 3], "Ok(Ok(2)"),
        (plain, start, offset(2), [1; 3], "Ok(Err(TexelAlignment"),
        (plain, start, Layout::new(128, 8), [1, 2, 1], "Ok(Err(BytesPerRowAlignment"),
        (plain, start, offset(1 << 20), [1; 3], "Ok(Err(DataTooShort"),
        (plain, Aspect::Depth.into(), rows, [1; 3], "Err(ColorAspect"),
        (describe(R8Unorm, D3, 4), at(1, [0; 3]), rows, [1, 1, 4], "Err(OutOfBounds"),
        (describe(R8Unorm, D1, 4), start, rows, [1; 3], "Err(TargetShape"),
        (
            TextureDescriptor { samples: 4, mips: 1, ..describe(R8Unorm, D2, 4) },
            start,
            rows,
            [8, 8, 1],
            "Err(Multisampled",
        ),
        // A mip of 6x6 texels has 2x2 blocks, and the layout counts rows of those.
        (bc, at(1, [0; 3]), Layout::new(256, 2), [8, 8, 1], "Ok(Ok(272"),
        (bc, at(1, [0; 3]), rows, [6, 6, 1], "Err(PartialBlock"),
        (bc, at(1, [0; 3]), rows, [12, 4, 1], "Err(OutOfBounds"),
        (bc, at(0, [2, 0, 0]), rows, [4, 4, 1], "Err(PartialBlock"),
        (bc, start, Layout::new(256, 1), [4, 8, 1], "Err(RowsPerImageTooSmall"),
        (bc, start, Layout::new(8, 1), [8, 4, 1], "Err(BytesPerRowTooSmall"),
        (bc, start, Layout::default(), [12, 4, 1], "Ok(Ok(24"),
        (bc, start, offset(4), [4, 4, 1], "Ok(Err(TexelAlignment"),
        (describe(Bc1RgbaUnorm, D3, 4), start, rows, [4, 4, 1], "Err(TargetFormat"),
        (astc, at(0, [10, 6, 0]), offset(16), [20, 12, 1], "Ok(Ok(304"),
        (astc, at(0, [6, 10, 0]), rows, [10, 6, 1], "Err(PartialBlock"),
    ] {
        let size = DataSize::Buffer(1 << 20);
        let write = WriteCopy::new(&texture, place, layout, extent);
        assert_is(write.map(|it| it.check_webgpu(size).map(|()| it.required_size())), expected);
        let read = ReadCopy::new(&texture, place, layout, extent);
        assert_is(read.map(|it| it.check_webgpu(size).map(|()| it.required_size())), expected);
    }
}

#[test]
fn a_texture_copy_takes_one_format_with_or_without_srgb() {
    let start = at(0, [0; 3]);
    let samples = TextureDescriptor { samples: 4, mips: 1, ..describe(Rgba8Unorm, D2, 4) };
    let depth = TextureDescriptor {
        format: DepthStencilFormat::Depth32Float.into(),
        ..describe(R32Float, D2, 4)
    };
    for (from, to, extent, expected) in [
        (describe(Bgra8UnormSrgb, D3, 4), describe(Bgra8Unorm, D2, 4), [3, 2, 1], "Ok(Ok("),
        (describe(Astc4x4UnormSrgb, D2, 4), describe(Astc4x4Unorm, D2, 4), [4, 4, 1], "Ok(Ok("),
        (describe(Bgra8Unorm, D2, 4), describe(Rgba8Unorm, D2, 4), [1; 3], "Err(ColorMismatch"),
        (
            describe(Bc2RgbaUnorm, D2, 4),
            describe(Bc3RgbaUnorm, D2, 4),
            [4, 4, 1],
            "Err(ColorMismatch",
        ),
        (depth, describe(R32Float, D2, 4), [8, 8, 1], "Err(ColorMismatch"),
        (samples, describe(Rgba8Unorm, D2, 4), [8, 8, 1], "Err(SampleMismatch"),
        (samples, samples, [8, 7, 1], "Ok(Err(PartialMip"),
    ] {
        assert_is(
            TextureCopy::new((&from, start), (&to, start), extent).map(|it| it.check_webgpu()),
            expected,
        );
    }
    let within = |dimension| {
        TextureCopy::within(&describe(R8Unorm, dimension, 4), start, at(0, [0, 0, 1]), [1; 3])
    };
    assert_is(within(D2Array), "Ok(");
    assert_is(within(D3), "Err(SharedSubresource");
}

#[test]
fn a_write_of_every_block_overwrites_the_whole_mip() {
    let whole = |extent| {
        WriteCopy::new(&describe(Bc1RgbaUnorm, D2, 6), at(1, [0; 3]), Layout::new(16, 2), extent)
            .unwrap()
            .overwrites()
            .whole
    };
    assert_eq!([whole([8, 8, 1]), whole([8, 4, 1])], [true, false]);
}

#[test]
fn a_compressed_texture_needs_its_feature_and_whole_blocks_and_is_only_sampled() {
    let bc = TextureDescriptor::new(Bc7RgbaUnorm, [8, 4, 1], TextureUsages::TEXTURE_BINDING);
    assert_is(bc.validate(!Features::TEXTURE_COMPRESSION_BC), "Err(FormatFeature");
    for (texture, expected) in [
        (TextureDescriptor { view_format: Some(Bc7RgbaUnormSrgb), ..bc }, "Ok"),
        (TextureDescriptor { view_format: Some(Bc3RgbaUnormSrgb), ..bc }, "Err(ViewFormat"),
        (TextureDescriptor { size: [8, 6, 1], ..bc }, "Err(Blocks"),
        (TextureDescriptor { dimension: D3, ..bc }, "Err(Format"),
        (TextureDescriptor { usage: TextureUsages::RENDER_ATTACHMENT, ..bc }, "Err(Usage"),
        (TextureDescriptor { usage: TextureUsages::STORAGE_BINDING, ..bc }, "Err(Usage"),
    ] {
        assert_is(texture.validate(Features::all()), expected);
    }
}

#[test]
fn a_texture_that_is_not_as_described_is_refused_and_keeps_its_texels() {
    let mut rig = Rig::lazy(Options::default());
    let subject = rig.color_subject(describe(Rgba8Unorm, D2, 4), false);
    let deleted = rig.color_subject(describe(Rgba8Unorm, D2, 4), false).host.raw;
    let own = subject.host;
    // A check makes textures, which could take the name of one that has been deleted.
    for via in harness::Via::BOTH {
        rig.read_color(&subject, &subject.whole(0), via);
    }
    for (described, raw, length, expected) in [
        (describe(Rg16Uint, D2, 4), own.raw, 4, "WrongFormat"),
        (describe(Rgba8Unorm, D2Array, 4), own.raw, 4, "WrongTarget"),
        (describe(Rgb9e5Ufloat, D3, 4), own.raw, 4, "WrongTarget"),
        (own.descriptor, own.raw, 3, "DataTooShort"),
        (own.descriptor, deleted, 4, "NoSuchTexture"),
    ] {
        let (gl, place, mut bytes) = (rig.context.gl(), at(0, [0; 3]), vec![7; length]);
        if raw == deleted {
            harness::delete(gl, deleted);
        }
        let read = ReadCopy::new(&described, place, Layout::default(), [1; 3]).unwrap();
        let error =
            unsafe { rig.blitter.read(gl, &read, raw, Sink::Bytes(&mut bytes)) }.unwrap_err();
        assert_is(error.kind(), expected);
        assert!(error.destination_untouched() && bytes == vec![7; length]);
        let write = WriteCopy::new(&described, place, Layout::default(), [1; 3]).unwrap();
        unsafe { rig.blitter.write(gl, &write, raw, Source::Bytes(&bytes)) }.unwrap_err();
    }
    rig.verify_color(&subject);
}
