//! What the crate offers a host's glue code: the lazy blitter, and conversions from wgpu's types.
//! `examples/wgpu-hal` tests both inside wgpu.

use harness::{Context, Oracle, Span, allocate, noise};
use stencilblit::wgpu::{NotDepthStencil, describe, extent, join_aspects, packs_stencil8};
use stencilblit::{
    Aspect, DepthStencilFormat as Format, ErrorKind, LazyBlitter, Options, Place, Source, Storage,
    Target, TextureCopy, TextureDescription, glow,
};
use wgpu_types::{Extent3d, Origin3d, TexelCopyTextureInfo, TextureAspect, TextureFormat};

fn lazy(context: &Context, options: Options) -> LazyBlitter {
    unsafe { LazyBlitter::new(context.gl(), context.platform().clone(), options) }.unwrap()
}

#[test]
fn a_lazy_blitter_copies_to_the_storage_that_it_names_and_works_again_after_a_release() {
    let context = Context::open();
    let (gl, mut lazy) = (context.gl(), lazy(&context, Options::default()));
    let description = TextureDescription {
        storage: lazy.support().storage(Format::Stencil8),
        ..TextureDescription::new(Target::D2, Format::Stencil8, [9, 5, 1])
    };
    assert_eq!(packs_stencil8(&lazy), description.storage == Storage::Depth24Stencil8);
    let (texture, oracle) = (allocate(gl, &description, false), Oracle::new(gl));
    let copy = Span::whole(&description, Aspect::Stencil, 0).write(&description);
    for seed in 0..2 {
        let bytes = noise(seed, 45);
        unsafe {
            lazy.get(gl).unwrap().write(gl, &copy, texture, Source::Bytes(&bytes)).unwrap();
            lazy.release(gl);
        }
        assert_eq!(oracle.stencil(gl, texture, &description, [0, 0]), bytes);
    }
}

#[test]
fn a_lazy_blitter_reports_a_failure_at_each_use() {
    let context = Context::open();
    let mut lazy = lazy(&context, Options { scratch_budget: 0, ..Options::default() });
    for _ in 0..2 {
        let error = unsafe { lazy.get(context.gl()) }.unwrap_err();
        assert!(matches!(error.kind(), ErrorKind::BudgetTooSmall { .. }), "{error}");
    }
}

#[test]
fn wgpu_s_values_convert_or_are_refused_by_name() {
    let size = extent(Extent3d { width: 8, height: 4, depth_or_array_layers: 3 });
    let (format, array, packed) =
        (TextureFormat::Stencil8, glow::TEXTURE_2D_ARRAY, glow::DEPTH24_STENCIL8);
    let expected = TextureDescription {
        storage: Storage::Depth24Stencil8,
        mips: 2,
        ..TextureDescription::new(Target::D2Array, Format::Stencil8, [8, 4, 3])
    };
    assert_eq!(describe(format, size, 2, array, packed), Ok(expected));

    let (colour, volume) = (TextureFormat::R8Uint, glow::TEXTURE_3D);
    assert_eq!(describe(colour, size, 2, array, packed), Err(NotDepthStencil::Format(colour)));
    assert_eq!(describe(format, size, 2, volume, packed), Err(NotDepthStencil::Target(volume)));
    let refused = describe(format, size, 2, array, glow::R8UI);
    assert_eq!(refused, Err(NotDepthStencil::InternalFormat(glow::R8UI)));

    let origin = Origin3d { x: 1, y: 2, z: 3 };
    let place = |aspect| {
        Place::try_from(TexelCopyTextureInfo { texture: (), mip_level: 4, origin, aspect })
    };
    let expected = Place { mip: 4, origin: [1, 2, 3], aspect: Aspect::Depth };
    assert_eq!(place(TextureAspect::DepthOnly), Ok(expected));
    assert_eq!(place(TextureAspect::Plane0), Err(NotDepthStencil::Aspect(TextureAspect::Plane0)));
}

#[test]
fn only_the_two_halves_of_one_copy_are_joined() {
    use Aspect::{All, Depth, Stencil};
    let texture = TextureDescription::new(Target::D2Array, Format::Depth24PlusStencil8, [4, 4, 3]);
    let copy = |(aspect, layer)| {
        let side = (&texture, Place { mip: 0, origin: [0, 0, layer], aspect });
        TextureCopy::new(side, side, [4, 4, 1]).unwrap()
    };
    let given = [(Depth, 0), (Stencil, 0), (Stencil, 0), (Depth, 1), (Stencil, 2), (Stencil, 2)];
    let mut copies = given.map(copy).to_vec();
    join_aspects(&mut copies);
    assert_eq!(copies, [(All, 0), (Stencil, 0), (Depth, 1), (Stencil, 2), (Stencil, 2)].map(copy));
}
