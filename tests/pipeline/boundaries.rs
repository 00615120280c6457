//! Both sides of the rules that the recorded cases reach from only one.

use stencilblit::pipeline::*;

const VERTEX: &str = "@vertex fn vs() -> @builtin(position) vec4f { return vec4f(); }";

/// Validates `wgsl`, whose fragment shader gives one channel, after `edit`.
fn verdict(wgsl: &str, body: &str, edit: Edit<'_>) -> Result<(), ValidationError> {
    let source =
        format!("{wgsl} {VERTEX} @fragment fn fs() -> @location(0) f32 {{ {body} return 1.0; }}");
    let module = ShaderModule::new(&source, Features::all()).unwrap();
    let targets = [Some(ColorTargetState {
        blend: edit.blend,
        ..ColorTargetState::new(ColorFormat::R8Unorm)
    })];
    let (buffers, mut fragment) =
        (vec![None; edit.vertex_buffers], FragmentState::new(&module, &targets));
    fragment.stage.constants = edit.constants;
    let descriptor = RenderPipelineDescriptor {
        layout: edit.groups.map_or(Layout::Auto, Layout::Explicit),
        fragment: Some(fragment),
        ..RenderPipelineDescriptor::new(VertexState::new(&module, &buffers))
    };
    validate(&descriptor, Features::all(), &edit.limits).map(drop)
}

#[derive(Default)]
struct Edit<'a> {
    blend: Option<BlendState>,
    constants: &'a [(&'a str, f64)],
    groups: Option<&'a [&'a [BindGroupLayoutEntry]]>,
    vertex_buffers: usize,
    limits: Limits,
}

fn accepts(wgsl: &str, body: &str, resources: &[BindingType]) -> bool {
    let entry = |(binding, &resource)| BindGroupLayoutEntry {
        binding,
        visibility: ShaderStages::FRAGMENT,
        resource,
    };
    let entries: Vec<_> = (0..).zip(resources).map(entry).collect();
    verdict(wgsl, body, Edit { groups: Some(&[&entries]), ..Edit::default() }).is_ok()
}

#[test]
fn a_constant_must_be_in_range_before_it_is_rounded() {
    for (ty, least, most) in [
        ("f32", f32::MIN.into(), f32::MAX.into()),
        ("f16", -65504.0, 65504.0),
        ("i32", i32::MIN.into(), i32::MAX.into()),
        ("u32", 0.0, u32::MAX.into()),
    ] {
        let wgsl = format!("enable f16; override c: {ty} = 0;");
        let fits = |value| {
            verdict(&wgsl, "", Edit { constants: &[("c", value)], ..Edit::default() }).is_ok()
        };
        let values = [least, 1.5, most, f64::next_down(least), f64::next_up(most)];
        assert_eq!(values.map(fits), [true, true, true, false, false], "{ty}");
    }
}

#[test]
fn either_blend_factor_can_read_a_missing_alpha() {
    for (src_factor, dst_factor) in
        [(BlendFactor::SrcAlpha, BlendFactor::One), (BlendFactor::One, BlendFactor::SrcAlpha)]
    {
        let color = BlendComponent { src_factor, dst_factor, ..BlendComponent::default() };
        let blend = Some(BlendState { color, alpha: BlendComponent::default() });
        assert_eq!(
            verdict("", "", Edit { blend, ..Edit::default() }),
            Err(ValidationError::BlendReadsMissingAlpha { target: 0 })
        );
    }
}

#[test]
fn bind_groups_and_vertex_buffers_share_a_limit() {
    let limits = Limits { max_bind_groups_plus_vertex_buffers: 6, ..Limits::default() };
    let fits = |vertex_buffers| {
        verdict(
            "",
            "",
            Edit { groups: Some(&[&[], &[], &[]]), vertex_buffers, limits, ..Edit::default() },
        )
        .is_ok()
    };
    assert_eq!([3, 4].map(fits), [true, false]);
}

#[test]
fn dynamic_buffers_count_by_kind() {
    let dynamic = |ty| BindingType::Buffer { ty, has_dynamic_offset: true, min_binding_size: 0 };
    let [uniform, storage] = [BufferBindingType::Uniform, BufferBindingType::Storage].map(dynamic);
    let layouts = [vec![uniform; 8], vec![uniform; 9], vec![storage; 4], vec![storage; 5]];
    assert_eq!(layouts.map(|layout| accepts("", "", &layout)), [true, false, true, false]);
}

#[test]
fn a_layout_may_offer_what_the_shader_can_still_use() {
    let sampler = BindingType::Sampler(SamplerBindingType::NonFiltering);
    assert!(accepts("@group(0) @binding(0) var s: sampler;", "_ = s;", &[sampler]));

    let access = StorageTextureAccess::ReadWrite;
    let image = BindingType::StorageTexture {
        access,
        format: ColorFormat::R32Float,
        view_dimension: TextureViewDimension::D2,
    };
    let serves = |access| {
        let wgsl = format!("@group(0) @binding(0) var t: texture_storage_2d<r32float, {access}>;");
        accepts(&wgsl, "_ = textureDimensions(t);", &[image])
    };
    assert_eq!(["read_write", "write", "read"].map(serves), [true, true, false]);
}
