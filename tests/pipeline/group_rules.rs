//! WebGPU's rules for textures, views, samplers and bind groups, with no context.

use stencilblit::pipeline::TextureViewDimension::{Cube, CubeArray, D1, D2, D2Array, D3};
use stencilblit::pipeline::*;
use stencilblit::{Aspect, CompareFunction, DepthStencilFormat, Storage, Texture, glow};

const RGBA: ColorFormat = ColorFormat::Rgba8Unorm;
const PACKED: DepthStencilFormat = DepthStencilFormat::Depth24PlusStencil8;
const BOUND: TextureUsages = TextureUsages::TEXTURE_BINDING;

/// Names of objects that do not exist.
#[cfg(target_family = "wasm")]
fn names() -> (glow::Buffer, glow::Sampler, glow::Texture, glow::Renderbuffer) {
    Default::default()
}

#[cfg(not(target_family = "wasm"))]
fn names() -> (glow::Buffer, glow::Sampler, glow::Texture, glow::Renderbuffer) {
    use glow::{NativeBuffer, NativeRenderbuffer, NativeSampler, NativeTexture};
    let one = std::num::NonZeroU32::MIN;
    (NativeBuffer(one), NativeSampler(one), NativeTexture(one), NativeRenderbuffer(one))
}

fn texture(descriptor: TextureDescriptor) -> HostTexture {
    HostTexture { raw: Texture::Texture(names().2), descriptor }
}

/// 4x4, with three mips and every usage.
fn sized(format: impl Into<TextureFormat>, layers: u32) -> TextureDescriptor {
    TextureDescriptor {
        mips: 3,
        ..TextureDescriptor::new(format, [4, 4, layers], TextureUsages::all())
    }
}

fn view(descriptor: TextureDescriptor, view: impl Into<TextureViewDescriptor>) -> BindingResource {
    texture(descriptor).view(&view.into()).unwrap().into()
}

fn range(usage: BufferUsages, offset: u64, size: u64) -> BindingResource {
    BindingResource::Buffer { buffer: HostBuffer::new(names().0, 1 << 28, usage), offset, size }
}

fn layout(types: &[BindingType], features: Features) -> BindGroupLayout {
    let visibility = ShaderStages::FRAGMENT;
    let entry = |(binding, &resource)| BindGroupLayoutEntry { binding, visibility, resource };
    let entries: Vec<_> = (7..).zip(types).map(entry).collect();
    BindGroupLayout::new(&entries, features, &Limits::default()).unwrap()
}

/// The name of the error's variant, or `Ok`.
fn verdict<T, E: std::fmt::Debug>(outcome: Result<T, E>) -> String {
    let text = outcome.err().map_or("Ok".into(), |error| format!("{error:?}"));
    text.chars().take_while(|each| each.is_alphanumeric()).collect()
}

#[track_caller]
fn check(ty: BindingType, resource: BindingResource, expected: &str) {
    let entries = [BindGroupEntry::new(7, resource)];
    let outcome = BindGroup::new(&layout(&[ty], Features::empty()), &entries);
    assert!(outcome.as_ref().err().is_none_or(|error| error.to_string().starts_with("binding 7:")));
    assert_eq!(verdict(outcome), expected, "{ty:?} {entries:?}");
}

fn sampled(sample_type: TextureSampleType, view_dimension: TextureViewDimension) -> BindingType {
    BindingType::Texture { sample_type, view_dimension, multisampled: false }
}

#[test]
fn entries_match_the_layout_one_to_one_in_any_order() {
    let layout = layout(&[BindingType::UNIFORM_BUFFER; 2], Features::empty());
    for (bindings, expected) in [
        (&[8, 7][..], "Ok"),
        (&[7], "EntryCount"),
        (&[7, 8, 9], "EntryCount"),
        (&[7, 9], "UnknownBinding"),
        (&[7, 7], "DuplicateBinding"),
    ] {
        let entry = |&binding| BindGroupEntry::new(binding, range(BufferUsages::UNIFORM, 0, 4));
        let entries: Vec<_> = bindings.iter().map(entry).collect();
        assert_eq!(verdict(BindGroup::new(&layout, &entries)), expected, "{bindings:?}");
    }
    let twice = [layout.entries()[0]; 2];
    let outcome = BindGroupLayout::new(&twice, Features::empty(), &Limits::default());
    assert_eq!(verdict(outcome), "DuplicateBinding");
    check(BindingType::SAMPLER, range(BufferUsages::all(), 0, 4), "ResourceKind");
    check(BindingType::UNIFORM_BUFFER, view(sized(RGBA, 1), Aspect::All), "ResourceKind");
}

#[test]
fn each_rule_of_a_buffer_has_its_error() {
    use BufferBindingType::{ReadOnlyStorage, Storage, Uniform};
    let (all, end) = (BufferUsages::all(), 1 << 28);
    for (ty, min_binding_size, resource, expected) in [
        (Uniform, 0, range(BufferUsages::UNIFORM, 256, 3), "Ok"),
        (Uniform, 0, range(all - BufferUsages::UNIFORM, 0, 4), "BufferUsage"),
        (ReadOnlyStorage, 0, range(all - BufferUsages::STORAGE, 0, 4), "BufferUsage"),
        (Uniform, 0, range(all, end - 256, 256), "Ok"),
        (Uniform, 0, range(all, end - 256, 257), "BufferBounds"),
        (Uniform, 0, range(all, 256, u64::MAX), "BufferBounds"),
        (Uniform, 0, range(all, 0, 0), "EmptyRange"),
        (Uniform, 16, range(all, 0, 16), "Ok"),
        (Uniform, 16, range(all, 0, 15), "RangeTooSmall"),
        (Uniform, 0, range(all, 0, 65536), "Ok"),
        (Uniform, 0, range(all, 0, 65537), "RangeTooLarge"),
        (Storage, 0, range(all, 0, 1 << 27), "Ok"),
        (Storage, 0, range(all, 0, (1 << 27) + 4), "RangeTooLarge"),
        (Uniform, 0, range(all, 128, 4), "UnalignedOffset"),
        (Storage, 0, range(all, 128, 4), "UnalignedOffset"),
        (Storage, 0, range(all, 0, 6), "UnalignedSize"),
    ] {
        let ty = BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size };
        check(ty, resource, expected);
    }
}

#[test]
fn a_sampler_fits_its_own_type_and_a_plain_one_may_stand_for_a_filtering_one() {
    use SamplerBindingType::{Comparison, Filtering, NonFiltering};
    for (ty, verdicts) in [
        (Filtering, ["Ok", "SamplerType", "SamplerType"]),
        (NonFiltering, ["Ok", "Ok", "SamplerType"]),
        (Comparison, ["SamplerType", "SamplerType", "Ok"]),
    ] {
        for (layout, expected) in [Filtering, NonFiltering, Comparison].into_iter().zip(verdicts) {
            check(
                BindingType::Sampler(layout),
                HostSampler { raw: names().1, ty }.into(),
                expected,
            );
        }
    }

    let plain = SamplerDescriptor::default();
    let linear = SamplerDescriptor::with_filter(FilterMode::Linear);
    let mips = SamplerDescriptor { mipmap_filter: FilterMode::Linear, ..plain };
    let compare = Some(CompareFunction::Less);
    assert_eq!(plain.validate(), Ok(NonFiltering));
    assert_eq!(mips.validate(), Ok(Filtering));
    assert_eq!(
        SamplerDescriptor { compare, max_anisotropy: 16, ..linear }.validate(),
        Ok(Comparison)
    );
    for (descriptor, expected) in [
        (SamplerDescriptor { lod_clamp: [-1.0, 1.0], ..plain }, "LodClamp"),
        (SamplerDescriptor { lod_clamp: [2.0, 1.0], ..plain }, "LodClamp"),
        (SamplerDescriptor { lod_clamp: [0.0, f32::NAN], ..plain }, "LodClamp"),
        (SamplerDescriptor { max_anisotropy: 0, ..linear }, "Anisotropy"),
        (SamplerDescriptor { max_anisotropy: 2, ..mips }, "Anisotropy"),
    ] {
        assert_eq!(verdict(descriptor.validate()), expected, "{descriptor:?}");
    }
}

#[test]
fn each_format_and_aspect_has_its_sample_types() {
    use TextureSampleType::{Depth, Float, Sint, Uint, UnfilterableFloat};
    let whole = |format: ColorFormat| view(sized(format, 1), Aspect::All);
    for (resource, allowed) in [
        (whole(RGBA), &[Float, UnfilterableFloat][..]),
        (whole(ColorFormat::Rgba16Float), &[Float, UnfilterableFloat]),
        (whole(ColorFormat::R32Float), &[UnfilterableFloat]),
        (whole(ColorFormat::R16Unorm), &[UnfilterableFloat]),
        (whole(ColorFormat::Rg8Sint), &[Sint]),
        (whole(ColorFormat::Rgb10a2Uint), &[Uint]),
        (view(sized(PACKED, 1), Aspect::Depth), &[Depth, UnfilterableFloat]),
        (view(sized(PACKED, 1), Aspect::Stencil), &[Uint]),
        (view(sized(DepthStencilFormat::Stencil8, 1), Aspect::All), &[Uint]),
    ] {
        for ty in [Float, UnfilterableFloat, Depth, Sint, Uint] {
            let expected = if allowed.contains(&ty) { "Ok" } else { "SampleType" };
            check(sampled(ty, D2), resource.clone(), expected);
        }
    }
    let filtered = layout(&[BindingType::TEXTURE], Features::FLOAT32_FILTERABLE);
    BindGroup::new(&filtered, &[BindGroupEntry::new(7, whole(ColorFormat::R32Float))]).unwrap();
}

#[test]
fn each_other_rule_of_a_bound_view_has_its_error() {
    let (flat, array, all) = (sized(RGBA, 1), sized(RGBA, 6), TextureViewDescriptor::default());
    let image = TextureViewDescriptor::image(1, 0);
    let with_usage = |usage| TextureDescriptor { usage, ..flat };
    let four = TextureDescriptor { samples: 4, mips: 1, ..flat };
    let sample_type = TextureSampleType::UnfilterableFloat;
    let multisampled = BindingType::Texture { sample_type, view_dimension: D2, multisampled: true };
    let access = StorageTextureAccess::WriteOnly;
    let storage = BindingType::StorageTexture { access, format: RGBA, view_dimension: D2 };
    let renderbuffer = HostTexture { raw: Texture::Renderbuffer(names().3), descriptor: four };
    let cube = TextureViewDescriptor { dimension: Some(Cube), ..all };
    for (ty, resource, expected) in [
        (BindingType::TEXTURE, view(with_usage(BOUND.complement()), all), "TextureUsage"),
        (BindingType::TEXTURE, view(array, all), "ViewDimension"),
        (sampled(TextureSampleType::Depth, D2), view(sized(PACKED, 1), all), "TwoAspects"),
        (BindingType::TEXTURE, view(four, all), "SampleCount"),
        (multisampled, view(flat, all), "SampleCount"),
        (multisampled, view(four, all), "Ok"),
        (storage, view(array, image), "Ok"),
        (storage, view(with_usage(BOUND), image), "TextureUsage"),
        (storage, view(sized(ColorFormat::R32Uint, 1), image), "StorageFormat"),
        (storage, view(flat, all), "StorageMips"),
        (BindingType::TEXTURE, view(flat, image), "Ok"),
        (BindingType::TEXTURE, view(array, image), "Ok"),
        (
            sampled(sample_type, D2Array),
            view(array, TextureViewDescriptor { base_layer: 1, ..all }),
            "Ok",
        ),
        (sampled(sample_type, Cube), view(array, cube), "Ok"),
        (multisampled, renderbuffer.view(&all).unwrap().into(), "Unsupported"),
        (BindingType::ExternalTexture, view(flat, image), "Unsupported"),
    ] {
        check(ty, resource, expected);
    }
}

#[test]
fn each_rule_of_a_texture_has_its_error() {
    let base = TextureDescriptor::new(RGBA, [4, 4, 1], BOUND);
    let shaped = |dimension, size| TextureDescriptor { dimension, size, ..base };
    let attached = TextureDescriptor { usage: TextureUsages::RENDER_ATTACHMENT, ..base };
    let as_format = |format| TextureDescriptor { format, ..attached };
    let four = |format: ColorFormat| TextureDescriptor { samples: 4, ..as_format(format.into()) };
    for (descriptor, expected) in [
        (shaped(D2, [0, 4, 1]), "Shape"),
        (shaped(D2, [4, u32::MAX, 1]), "Shape"),
        (shaped(D1, [4, 2, 1]), "Shape"),
        (shaped(Cube, [4, 2, 6]), "Shape"),
        (shaped(CubeArray, [4, 4, 8]), "Shape"),
        (TextureDescriptor { mips: 3, ..base }, "Ok"),
        (TextureDescriptor { mips: 4, ..base }, "MipCount"),
        (TextureDescriptor { mips: 4, ..shaped(D3, [1, 1, 8]) }, "Ok"),
        (TextureDescriptor { samples: 4, ..attached }, "Ok"),
        (TextureDescriptor { samples: 2, ..attached }, "SampleCount"),
        (TextureDescriptor { samples: 4, ..base }, "SampleCount"),
        (four(ColorFormat::R32Float), "Ok"),
        (four(ColorFormat::R32Uint), "SampleCount"),
        (four(ColorFormat::R32Sint), "SampleCount"),
        (four(ColorFormat::Rg32Float), "SampleCount"),
        (four(ColorFormat::Rgba32Uint), "SampleCount"),
        (TextureDescriptor { format: PACKED.into(), ..shaped(D3, [1; 3]) }, "Format"),
        (as_format(TextureFormat::DepthStencil(PACKED, Storage::Depth16)), "Format"),
        (as_format(DepthStencilFormat::Depth32FloatStencil8.into()), "Format"),
        (as_format(ColorFormat::R8Snorm.into()), "Usage"),
        (sized(PACKED, 1), "Usage"),
        (TextureDescriptor { usage: TextureUsages::empty(), ..base }, "Usage"),
    ] {
        assert_eq!(verdict(descriptor.validate(Features::empty())), expected, "{descriptor:?}");
    }
}

#[test]
fn each_rule_of_a_view_has_its_error() {
    let (array, all) = (texture(sized(RGBA, 7)), TextureViewDescriptor::default());
    let rest = array.view(&TextureViewDescriptor { base_mip: 1, base_layer: 2, ..all }).unwrap();
    assert_eq!((rest.mips(), rest.layers()), (1..3, 2..7));
    let seen_as = |dimension| TextureViewDescriptor { dimension: Some(dimension), ..all };
    for (descriptor, expected) in [
        (Aspect::Depth.into(), "ViewAspect"),
        (seen_as(D3), "ViewDimension"),
        (seen_as(CubeArray), "Shape"),
        (TextureViewDescriptor { base_mip: 3, ..all }, "ViewMips"),
        (TextureViewDescriptor { base_mip: 1, mip_count: Some(u32::MAX), ..all }, "ViewMips"),
        (TextureViewDescriptor { base_layer: 1, ..seen_as(Cube) }, "Ok"),
        (TextureViewDescriptor { base_layer: 2, ..seen_as(Cube) }, "ViewLayers"),
        (TextureViewDescriptor { layer_count: Some(0), ..all }, "ViewLayers"),
    ] {
        assert_eq!(verdict(array.view(&descriptor)), expected, "{descriptor:?}");
    }
}
