//! Bad input gets an error that names the cause, and changes nothing.

use harness::{Rig, Span, buffer, noise};
use stencilblit::DepthStencilFormat as Format;
use stencilblit::glow::{self, HasContext};
use stencilblit::*;

const PACKED: TextureDescription =
    TextureDescription::new(Target::D2, Format::Depth24PlusStencil8, [8, 4, 1]);
const ARRAY: TextureDescription = TextureDescription {
    mips: 2,
    ..TextureDescription::new(Target::D2Array, Format::Depth16Unorm, [8, 4, 3])
};

fn at(mip: u32, origin: [u32; 3]) -> Place {
    Place { mip, origin, aspect: Aspect::All }
}

#[test]
fn each_rule_of_a_description_has_its_error() {
    use InvalidCopy as E;
    let with = |target, size| TextureDescription { target, size, ..PACKED };
    for (description, expected) in [
        (
            TextureDescription { storage: Storage::Depth24, ..PACKED },
            E::Storage { format: PACKED.format, storage: Storage::Depth24 },
        ),
        (with(Target::D2, [0, 4, 1]), E::TextureSize { size: [0, 4, 1] }),
        (with(Target::D2, [8, MAX_SIZE + 1, 1]), E::TextureSize { size: [8, MAX_SIZE + 1, 1] }),
        (with(Target::D2, [8, 4, 2]), E::TargetShape { target: Target::D2, size: [8, 4, 2] }),
        (with(Target::Cube, [8, 4, 6]), E::TargetShape { target: Target::Cube, size: [8, 4, 6] }),
        (with(Target::Cube, [4, 4, 12]), E::TargetShape { target: Target::Cube, size: [4, 4, 12] }),
        (
            with(Target::CubeArray, [4, 4, 8]),
            E::TargetShape { target: Target::CubeArray, size: [4, 4, 8] },
        ),
        (
            with(Target::CubeArray, [8, 4, 6]),
            E::TargetShape { target: Target::CubeArray, size: [8, 4, 6] },
        ),
        (
            TextureDescription { samples: 0, ..PACKED },
            E::SampleCount { target: Target::D2, samples: 0 },
        ),
        (
            TextureDescription { samples: 4, ..ARRAY },
            E::SampleCount { target: Target::D2Array, samples: 4 },
        ),
        (TextureDescription { mips: 5, ..PACKED }, E::MipCount { mips: 5, most: 4 }),
        (TextureDescription { mips: 2, samples: 4, ..PACKED }, E::MipCount { mips: 2, most: 1 }),
        (
            TextureDescription { mips: 2, ..with(Target::Renderbuffer, [8, 4, 1]) },
            E::MipCount { mips: 2, most: 1 },
        ),
        (TextureDescription { samples: 4, ..PACKED }, E::Multisampled { samples: 4 }),
        (ARRAY, E::NoSuchAspect { aspect: Aspect::Stencil, format: Format::Depth16Unorm }),
    ] {
        assert_eq!(
            WriteCopy::new(&description, Aspect::Stencil.into(), Layout::default(), [1; 3]),
            Err(expected)
        );
    }
}

#[test]
fn each_rule_of_a_copy_has_its_error() {
    use InvalidCopy as E;
    let layout = Layout::new(16, 4);
    let far = Layout { offset: u64::MAX - 15, ..layout };
    for (place, layout, extent, expected) in [
        (at(2, [0; 3]), layout, [1; 3], E::NoSuchMip { mip: 2, mips: 2 }),
        (
            at(1, [1, 0, 0]),
            layout,
            [4, 2, 1],
            E::OutOfBounds { origin: [1, 0, 0], extent: [4, 2, 1], mip_size: [4, 2, 3] },
        ),
        (
            at(0, [0, 0, u32::MAX]),
            layout,
            [1, 1, 2],
            E::OutOfBounds { origin: [0, 0, u32::MAX], extent: [1, 1, 2], mip_size: [8, 4, 3] },
        ),
        (Place::default(), Layout::default(), [8, 2, 1], E::BytesPerRowMissing),
        (
            Place::default(),
            Layout { bytes_per_row: None, ..layout },
            [8, 1, 2],
            E::BytesPerRowMissing,
        ),
        (
            Place::default(),
            Layout::new(15, 4),
            [8, 1, 1],
            E::BytesPerRowTooSmall { bytes_per_row: 15, row_bytes: 16 },
        ),
        (
            Place::default(),
            Layout { rows_per_image: None, ..layout },
            [8, 4, 2],
            E::RowsPerImageMissing,
        ),
        (
            Place::default(),
            Layout::new(16, 3),
            [8, 4, 1],
            E::RowsPerImageTooSmall { rows_per_image: 3, height: 4 },
        ),
        (Place::default(), far, [8, 1, 1], E::Overflow { layout: far }),
    ] {
        assert_eq!(WriteCopy::new(&ARRAY, place, layout, extent), Err(expected));
        assert_eq!(ReadCopy::new(&ARRAY, place, layout, extent), Err(expected));
    }

    let (format, all, depth) = (PACKED.format, Place::default(), Aspect::Depth.into());
    assert_eq!(WriteCopy::new(&PACKED, all, layout, [1; 3]), Err(E::TwoAspects { format }));
    assert_eq!(WriteCopy::new(&PACKED, depth, layout, [1; 3]), Err(E::DepthNotWritable { format }));
    assert_eq!(ReadCopy::new(&PACKED, depth, layout, [1; 3]), Err(E::DepthNotReadable { format }));
    let copy_to = |texture, place| TextureCopy::new((&PACKED, all), (&texture, place), [1; 3]);
    assert_eq!(copy_to(ARRAY, all), Err(E::FormatMismatch { from: format, to: ARRAY.format }));
    assert_eq!(
        copy_to(TextureDescription { samples: 4, ..PACKED }, all),
        Err(E::SampleMismatch { from: 1, to: 4 })
    );
    assert_eq!(
        copy_to(PACKED, depth),
        Err(E::AspectMismatch { from: Aspect::All, to: Aspect::Depth })
    );
    let one_aspect = TextureCopy::new((&PACKED, depth), (&PACKED, depth), PACKED.size).unwrap();
    assert_eq!(
        one_aspect.check_webgpu(),
        Err(WebGpuViolation::NotAllAspects { aspect: Aspect::Depth, format })
    );
    assert_eq!(
        TextureCopy::within(&ARRAY, all, at(0, [0, 0, 1]), [8, 4, 2]),
        Err(E::SharedSubresource { mip: 0, layer: 1 })
    );
}

#[test]
fn each_stricter_rule_of_webgpu_has_its_error() {
    use WebGpuViolation as E;
    let verdict = |layout, extent, size| {
        WriteCopy::new(&ARRAY, Place::default(), layout, extent).unwrap().check_webgpu(size)
    };
    let (aligned, odd, whole) =
        (Layout::new(256, 4), Layout { offset: 2, ..Layout::new(17, 4) }, [8, 4, 1]);
    assert_eq!(
        verdict(aligned, [8, 3, 1], DataSize::Bytes(999)),
        Err(E::PartialMip { origin: [0; 3], extent: [8, 3, 1], mip_size: [8, 4, 3] })
    );
    assert_eq!(verdict(odd, whole, DataSize::Buffer(999)), Err(E::OffsetAlignment { offset: 2 }));
    assert_eq!(
        verdict(Layout::new(16, 4), whole, DataSize::Buffer(999)),
        Err(E::BytesPerRowAlignment { bytes_per_row: 16 })
    );
    assert_eq!(
        verdict(aligned, whole, DataSize::Buffer(783)),
        Err(E::DataTooShort { needed: 784, size: 783 })
    );
    assert_eq!(verdict(odd, whole, DataSize::Bytes(69)), Ok(()));
}

#[test]
fn a_copy_says_what_it_reads_and_overwrites() {
    let part = |mip, layers, whole| Subresources { aspect: Aspect::Depth, mip, layers, whole };
    let write =
        |extent| WriteCopy::new(&ARRAY, at(1, [0, 0, 1]), Layout::new(8, 2), extent).unwrap();
    assert_eq!(
        (write([4, 2, 2]).overwrites(), write([4, 2, 2]).required_size()),
        (part(1, 1..3, true), 32)
    );
    assert_eq!(write([4, 1, 1]).overwrites(), part(1, 1..2, false));
    assert!(write([0, 2, 2]).overwrites().layers.is_empty());
    assert_eq!([[4, 0, 2], [4, 2, 0]].map(|extent| write(extent).required_size()), [16, 0]);

    let read = |pitch, extent| {
        ReadCopy::new(&ARRAY, at(1, [0; 3]), Layout { offset: 4, ..Layout::new(pitch, 2) }, extent)
            .unwrap()
    };
    assert_eq!(
        (read(8, [4, 2, 2]).reads(), read(8, [4, 2, 2]).overwrites()),
        (part(1, 0..2, true), ByteRange { range: 4..36, whole: true })
    );
    assert_eq!(read(10, [4, 2, 2]).overwrites(), ByteRange { range: 4..42, whole: false });
    assert!(read(10, [0, 2, 2]).overwrites().range.is_empty());

    let copy = TextureCopy::within(&ARRAY, at(0, [0, 0, 2]), at(1, [0; 3]), [4, 2, 1]).unwrap();
    assert_eq!((copy.reads(), copy.overwrites()), (part(0, 2..3, false), part(1, 0..1, true)));
    let whole = (&PACKED, Place::default());
    assert_eq!(
        TextureCopy::new(whole, whole, PACKED.size).unwrap().overwrites().aspect,
        Aspect::All
    );
}

#[test]
fn the_capabilities_refuse_what_the_context_cannot_do() {
    let rig = Rig::new(Options { hidden_features: Features::all(), ..Options::default() });
    let verdict = |from: TextureDescription, to: TextureDescription| {
        let extent = [from.size[0].min(to.size[0]), from.size[1].min(to.size[1]), 1];
        rig.blitter.capabilities().supports(
            &TextureCopy::new((&from, Place::default()), (&to, Place::default()), extent).unwrap(),
        )
    };
    let cubes = TextureDescription::new(Target::CubeArray, PACKED.format, [4, 4, 6]);
    let multisampled = TextureDescription { samples: 4, ..PACKED };
    assert_eq!(verdict(PACKED, PACKED), Ok(Route::Blit));
    assert_eq!(verdict(cubes, PACKED), Err(Unsupported::Missing(Features::CUBE_ARRAY)));
    assert!(matches!(
        verdict(multisampled, multisampled),
        Err(Unsupported::Missing(Features::MULTISAMPLE_TEXTURE) | Unsupported::SampleCount { .. })
    ));
    assert!(matches!(
        verdict(PACKED, TextureDescription { size: [MAX_SIZE, 1, 1], ..PACKED }),
        Err(Unsupported::TextureSize { .. })
    ));
    let (from, to) = (Storage::Depth24Stencil8, Storage::Depth32FStencil8);
    assert_eq!(
        verdict(PACKED, TextureDescription { storage: to, ..PACKED }),
        Err(Unsupported::StorageMismatch { from, to })
    );
}

#[track_caller]
fn cause(outcome: Result<(), Error>) -> ErrorKind {
    let error = outcome.unwrap_err();
    assert!(error.destination_untouched(), "{error}");
    error.kind().clone()
}

#[test]
fn objects_that_are_not_as_described_are_refused_on_every_route() {
    harness::each_route(Operation::WriteStencil, &Options::default(), |rig, storage| {
        let real = harness::shapes::plain(rig, storage, 0, [8, 4, 1]);
        let (subject, other_depth) = (
            rig.subject(real),
            rig.subject(TextureDescription::new(Target::D2, Format::Depth16Unorm, [8, 4, 1])),
        );
        let (gl, bytes) = (rig.context.gl(), noise(1, 64));
        let mut write = |description: TextureDescription, texture, source| unsafe {
            let copy = Span::whole(&description, Aspect::Stencil, description.mips - 1)
                .write(&description);
            cause(rig.blitter.write(gl, &copy, texture, source))
        };
        let (short, gone, data) =
            (buffer(gl, &bytes[..31]), buffer(gl, &bytes), Source::Bytes(&bytes));
        let [colour, deleted] = [(); 2].map(|()| unsafe {
            let texture = gl.create_texture().unwrap();
            gl.bind_texture(glow::TEXTURE_2D, Some(texture));
            gl.tex_storage_2d(glow::TEXTURE_2D, 1, glow::RGBA8, 8, 4);
            texture
        });
        unsafe {
            gl.delete_buffer(gone);
            gl.delete_texture(deleted);
        }

        let too_short = ErrorKind::DataTooShort { needed: 32, size: 31 };
        assert_eq!(write(real, subject.texture, Source::Bytes(&bytes[..31])), too_short);
        assert_eq!(write(real, subject.texture, Source::Buffer(short)), too_short);
        assert_eq!(write(real, subject.texture, Source::Buffer(gone)), ErrorKind::NoSuchBuffer);
        assert_eq!(write(PACKED, Texture::Texture(deleted), data), ErrorKind::NoSuchTexture);
        let wrong_storage = |storage, mip| ErrorKind::WrongStorage { storage, mip, layer: 0 };
        assert_eq!(write(PACKED, Texture::Texture(colour), data), wrong_storage(PACKED.storage, 0));
        assert_eq!(write(PACKED, other_depth.texture, data), wrong_storage(PACKED.storage, 0));
        for target in [
            Target::D2Array,
            if real.target == Target::D2 { Target::Renderbuffer } else { Target::D2 },
        ] {
            assert_eq!(
                write(TextureDescription { target, ..PACKED }, subject.texture, data),
                ErrorKind::WrongTarget { target }
            );
        }
        if real.target == Target::D2 {
            let lie =
                if storage == PACKED.storage { Storage::Depth32FStencil8 } else { PACKED.storage };
            assert_eq!(
                write(TextureDescription { storage: lie, ..PACKED }, subject.texture, data),
                wrong_storage(lie, 0)
            );
            let no_mip = write(TextureDescription { mips: 2, ..real }, subject.texture, data);
            assert!(
                [wrong_storage(storage, 1), ErrorKind::WrongTarget { target: Target::D2 }]
                    .contains(&no_mip),
                "{no_mip}"
            );
        }
        assert_eq!(unsafe { gl.get_error() }, glow::NO_ERROR);
        [subject, other_depth].into_iter().for_each(|subject| rig.finish(subject));
    });
}

#[test]
fn a_short_sink_an_overlap_and_an_ended_blitter_are_refused() {
    let mut rig = Rig::new(Options::default());
    let subject = rig.subject(PACKED);
    let (gl, span, mut sink) =
        (rig.context.gl(), Span::whole(&PACKED, Aspect::Stencil, 0), [7; 31]);
    let whole = (&PACKED, Place::default());
    unsafe {
        let read =
            rig.blitter.read(gl, &span.read(&PACKED), subject.texture, Sink::Bytes(&mut sink));
        assert_eq!(
            (cause(read), sink),
            (ErrorKind::DataTooShort { needed: 32, size: 31 }, [7; 31])
        );
        let copy = rig.blitter.copy(
            gl,
            &TextureCopy::new(whole, whole, PACKED.size).unwrap(),
            subject.texture,
            subject.texture,
        );
        assert_eq!(cause(copy), InvalidCopy::SharedSubresource { mip: 0, layer: 0 }.into());

        let tiny = Blitter::new(
            gl,
            rig.context.platform(),
            Options { scratch_budget: 1, ..Options::default() },
        );
        assert!(matches!(cause(tiny.map(drop)), ErrorKind::BudgetTooSmall { budget: 1, .. }));
        rig.blitter.destroy(gl);
        rig.blitter.destroy(gl);
        assert_eq!(
            cause(rig.blitter.write(
                gl,
                &span.write(&PACKED),
                subject.texture,
                Source::Bytes(&[0; 32])
            )),
            ErrorKind::Destroyed
        );
    }
    rig.finish(subject);
}
