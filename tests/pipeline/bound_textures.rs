//! Textures and samplers in bind groups.

use harness::pipeline::*;
use serde_json::json;
use stencilblit::glow::{self, HasContext};
use stencilblit::pipeline::*;
use stencilblit::{Aspect, CompareFunction, DepthStencilFormat, Storage};

use crate::host::*;

const BOUND: TextureUsages = TextureUsages::TEXTURE_BINDING;
const RGBA: ColorFormat = ColorFormat::Rgba8Unorm;

fn from_mip(base_mip: u32) -> TextureViewDescriptor {
    TextureViewDescriptor { base_mip, ..Default::default() }
}

fn only(mip: u32) -> TextureViewDescriptor {
    TextureViewDescriptor::image(mip, 0)
}

fn sampler(rig: &Rig<'_>, descriptor: SamplerDescriptor) -> BindingResource {
    unsafe { rig.device.create_sampler(rig.gl, &descriptor) }.unwrap().into()
}

/// Runs `clear` with the first image of `texture` attached.
fn with_attached(rig: &Rig<'_>, texture: HostTexture, clear: impl FnOnce(&glow::Context)) {
    let (gl, image) = (rig.gl, texture.view(&only(0)).unwrap());
    unsafe {
        let framebuffer = gl.create_framebuffer().ok();
        gl.bind_framebuffer(glow::FRAMEBUFFER, framebuffer);
        image.attach(gl, glow::FRAMEBUFFER, 0);
        clear(gl);
        gl.delete_framebuffer(framebuffer.unwrap());
    }
}

#[test]
fn a_view_shows_only_its_mips_and_the_texture_is_left_whole() {
    let declarations = [" a: texture_2d<f32>", " b: texture_2d<f32>"];
    let load =
        |name| format!("textureLoad({name}, vec2(0), 0).r, f32(textureDimensions({name}).x) / 255");
    each_device(|rig| {
        let both = rig.create(
            &painting(&declarations, &format!("vec4({}, {})", load("a"), load("b"))),
            json!({}),
        );
        let one = rig.create(
            &painting(&declarations[..1], &format!("vec4({}, 0, 0)", load("a"))),
            json!({}),
        );
        let [ramp, other] =
            [(); 2].map(|()| mipmapped(rig, RGBA, BOUND, &[&[10; 4], &[20; 4], &[30; 4]]));
        // The middle draw moves the window of a texture that stays on the second unit.
        let pair = group(&both, 0, &[view(other, from_mip(0)), view(ramp, only(1))]);
        let last = group(&one, 0, &[view(ramp, from_mip(2))]);
        let draws: [Draw<'_>; 3] = [(&both, &pair, &[]), (&one, &last, &[]), (&both, &pair, &[])];
        assert_eq!(colours(rig, &draws).unwrap(), [[10, 4, 20, 2], [30, 1, 0, 0], [10, 4, 20, 2]]);

        let stencilblit::Texture::Texture(raw) = ramp.raw else { unreachable!() };
        unsafe { rig.gl.bind_texture(glow::TEXTURE_2D, Some(raw)) };
        assert_eq!(rig.pixel(&one), [10, 4, 0, 0], "with the slot filled by hand");

        let mut twice = |mips: [u32; 2]| colour(rig, &both, &mips.map(|mip| view(ramp, only(mip))));
        assert_eq!(twice([1, 1]), Ok([20, 2, 20, 2]));
        assert_eq!(twice([0, 1]), Ok([10, 4, 20, 2]));
    });
}

#[test]
fn loads_reach_every_mip_of_an_integer_texture_whatever_sampler_the_host_left() {
    let wgsl = painting(&[" t: texture_2d<u32>"], "vec4f(textureLoad(t, vec2(0), 1)) / 255");
    each_device(|rig| {
        let pipeline = rig.create(&wgsl, json!({}));
        let words = mipmapped(
            rig,
            ColorFormat::Rgba8Uint,
            BOUND,
            &[&[1; 4], &[2; 4], &[3; 4], &[4; 4], &[5; 4]],
        );
        let comparing = canvas::sampler(rig.gl, glow::LINEAR, Some(glow::LESS));
        for base in [0, 2] {
            unsafe { rig.gl.bind_sampler(0, Some(comparing)) };
            let expected = [2 + u8::try_from(base).unwrap(); 4];
            assert_eq!(colour(rig, &pipeline, &[view(words, from_mip(base))]), Ok(expected));
        }
    });
}

#[test]
fn samplers_filter_and_clamp_as_described() {
    let declarations = [" t: texture_2d<f32>", " s: sampler"];
    let wgsl = painting(&declarations, "textureSampleLevel(t, s, vec2f(0.5), 1.25)");
    let linear = SamplerDescriptor::with_filter(FilterMode::Linear);
    each_device(|rig| {
        let pipeline = rig.create(&wgsl, json!({}));
        let ramp = view(mipmapped(rig, RGBA, BOUND, &[&[0; 4], &[100; 4], &[200; 4]]), from_mip(0));
        for (descriptor, expected) in [
            (SamplerDescriptor::default(), 100),
            (linear, 125),
            (SamplerDescriptor { lod_clamp: [0.0, 0.5], ..linear }, 50),
            (SamplerDescriptor { lod_clamp: [2.0, 9.0], max_anisotropy: 4, ..linear }, 200),
        ] {
            let resources = [ramp.clone(), sampler(rig, descriptor)];
            assert_near(colour(rig, &pipeline, &resources).unwrap(), [expected; 4]);
        }
    });
}

#[test]
fn anisotropy_is_clamped_and_spoils_no_level_or_gradient() {
    let declarations = [" t: texture_2d<f32>", " s: sampler"];
    let both = "vec4(textureSampleLevel(t, s, vec2f(0.5), 1.5).r,
        textureSampleGrad(t, s, vec2f(0.5), vec2(0.5, 0), vec2(0, 2)).r, 0, 0)";
    each_device(|rig| {
        let pipeline = rig.create(&painting(&declarations, both), json!({}));
        let ramp = view(mipmapped(rig, RGBA, BOUND, &[&[0; 4], &[100; 4], &[200; 4]]), from_mip(0));
        for max_anisotropy in [16, 32] {
            let linear = SamplerDescriptor::with_filter(FilterMode::Linear);
            let resources =
                [ramp.clone(), sampler(rig, SamplerDescriptor { max_anisotropy, ..linear })];
            assert_near(colour(rig, &pipeline, &resources).unwrap(), [150, 100, 0, 0]);
            // SwiftShader's anisotropy is right, so there the measurement must not take it away.
            let renderer = unsafe { rig.gl.get_parameter_string(glow::RENDERER) };
            if let BindingResource::Sampler(sampler) = resources[1]
                && renderer.contains("SwiftShader")
                && !rig.portable
            {
                let name = glow::TEXTURE_MAX_ANISOTROPY;
                assert_eq!(unsafe { rig.gl.get_sampler_parameter_f32(sampler.raw, name) }, 16.0);
            }
        }
    });
}

#[test]
fn either_aspect_of_a_packed_texture_is_read_in_turn() {
    let depth = painting(
        &[" t: texture_depth_2d", " s: sampler_comparison"],
        "vec4(textureLoad(t, vec2(0), 0), textureSampleCompareLevel(t, s, vec2f(0.5), 0.1), 0, 0)",
    );
    let stencil =
        painting(&[" t: texture_2d<u32>"], "vec4f(f32(textureLoad(t, vec2(0), 0).r) / 255)");
    let test = SamplerDescriptor { compare: Some(CompareFunction::Less), ..Default::default() };
    let usage = BOUND | TextureUsages::RENDER_ATTACHMENT;
    each_device(|rig| {
        let [by_depth, by_stencil] = [&depth, &stencil].map(|wgsl| rig.create(wgsl, json!({})));
        let [packed, only_stencil] =
            [DepthStencilFormat::Depth24PlusStencil8, DepthStencilFormat::Stencil8].map(|format| {
                let format = TextureFormat::DepthStencil(format, Storage::Depth24Stencil8);
                let made = texture(rig, TextureDescriptor::new(format, [1; 3], usage));
                with_attached(rig, made, |gl| unsafe {
                    gl.clear_buffer_depth_stencil(glow::DEPTH_STENCIL, 0, 0.2, 0xA7)
                });
                made
            });
        let depths = group(&by_depth, 0, &[view(packed, Aspect::Depth), sampler(rig, test)]);
        let stencils = [view(packed, Aspect::Stencil), view(only_stencil, Aspect::All)];
        let stencils = stencils.map(|each| group(&by_stencil, 0, &[each]));
        let depth: Draw<'_> = (&by_depth, &depths, &[]);
        let draws =
            [depth, (&by_stencil, &stencils[0], &[]), depth, (&by_stencil, &stencils[1], &[])];
        if rig.reads_stencil() {
            assert_eq!(colours(rig, &draws).unwrap(), [[51, 255, 0, 0], [0xA7; 4]].repeat(2));
        } else {
            assert_unsupported(colours(rig, &draws), "reading stencil");
        }
        assert_eq!(colours(rig, &[depth]).unwrap(), [[51, 255, 0, 0]]);
    });
}

#[test]
fn filtering_32_bit_floats_needs_its_extension() {
    let wgsl = painting(&[" t: texture_2d<f32>", " s: sampler"], "textureSample(t, s, vec2f(0.5))");
    each_device(|rig| {
        let pipeline = rig.create(&wgsl, json!({}));
        let floats = mipmapped(rig, ColorFormat::R32Float, BOUND, &[bytemuck::bytes_of(&0.2_f32)]);
        let linear = sampler(rig, SamplerDescriptor::with_filter(FilterMode::Linear));
        let outcome = colour(rig, &pipeline, &[view(floats, Aspect::All), linear]);
        match rig.has_state("GL_OES_texture_float_linear") {
            true => assert_eq!(outcome, Ok([51, 0, 0, 255])),
            false => assert_unsupported(outcome, "GL_OES_texture_float_linear"),
        }
    });
}

#[test]
fn every_colour_format_takes_its_bytes_and_reads_back_its_red() {
    each_device(|rig| {
        let pipelines = ["f32", "i32", "u32"].map(|scalar| {
            let declaration = format!(" t: texture_2d<{scalar}>");
            rig.create(
                &painting(&[&declaration], "vec4f(f32(textureLoad(t, vec2(0), 0).r == 1))"),
                json!({}),
            )
        });
        for &format in ColorFormat::ALL {
            let name = format.name();
            let is = |words: &str| name.contains(words);
            if is("16") && is("norm") && !rig.has_state("GL_EXT_texture_norm16") {
                let descriptor = TextureDescriptor::new(format, [1; 3], BOUND);
                let error = unsafe { rig.device.create_texture(rig.gl, &descriptor) }.unwrap_err();
                assert!(error.to_string().contains("GL_EXT_texture_norm16"), "{error}");
                continue;
            }
            let one: u128 = match format {
                ColorFormat::Rgb9e5Ufloat => 16 << 27 | 256,
                ColorFormat::Rg11b10Ufloat => 15 << 6,
                _ if is("int") => 1,
                _ if is("unorm") => 0xFFFF,
                _ if is("8snorm") => 0x7F,
                _ if is("snorm") => 0x7FFF,
                _ if is("16float") => 0x3C00,
                _ => 1.0_f32.to_bits().into(),
            };
            let made =
                mipmapped(rig, format, BOUND, &[&one.to_le_bytes()[..format.size() as usize]]);
            let pipeline = &pipelines[format.kind() as usize];
            assert_eq!(colour(rig, pipeline, &[view(made, Aspect::All)]), Ok(WHITE), "{name}");
        }
    });
}

#[test]
fn a_storage_texture_is_written_in_the_mip_of_its_view() {
    let store = painting(&[" t: texture_storage_2d<rgba8uint, write>"], "store()")
        + "fn store() -> vec4f { textureStore(t, vec2(0), vec4(9)); return vec4f(1); }";
    let load = painting(&[" t: texture_2d<u32>"], "vec4f(textureLoad(t, vec2(0), 0)) / 255");
    each_device(|rig| {
        let Some(store) = rig.create_if(rig.has_es31(), "OpenGL ES 3.1", &store, json!({})) else {
            return;
        };
        let (load, usage) = (rig.create(&load, json!({})), BOUND | TextureUsages::STORAGE_BINDING);
        let words = mipmapped(rig, ColorFormat::Rgba8Uint, usage, &[&[1; 4], &[2; 4]]);
        let [first, second] = [0, 1].map(|mip| [view(words, only(mip))]);
        // The first draw leaves the second mip outside the texture's window.
        let (read, written) = (group(&load, 0, &first), group(&store, 0, &second));
        assert_eq!(
            colours(rig, &[(&load, &read, &[]), (&store, &written, &[])]).unwrap(),
            [[1; 4], WHITE]
        );
        assert_eq!([first, second].map(|mip| colour(rig, &load, &mip)), [Ok([1; 4]), Ok([9; 4])]);
    });
}

#[test]
fn a_multisampled_texture_is_bound_where_the_context_has_them() {
    let wgsl = painting(&[" t: texture_multisampled_2d<f32>"], "textureLoad(t, vec2(0), 3)");
    let one = TextureDescriptor::new(RGBA, [1; 3], BOUND | TextureUsages::RENDER_ATTACHMENT);
    each_device(|rig| {
        let made =
            unsafe { rig.device.create_texture(rig.gl, &TextureDescriptor { samples: 4, ..one }) };
        if unsafe { rig.gl.get_parameter_i32(glow::MAX_SAMPLES) } < 4 {
            return assert!(matches!(made, Err(ResourceError::Unsupported(_))), "{made:?}");
        }
        if !rig.has_es31() && !rig.is_desktop_from((3, 3)) {
            // The usage is refused only by a bind group, which takes no renderbuffer.
            return assert!(matches!(made.unwrap().raw, stencilblit::Texture::Renderbuffer(_)));
        }
        let (made, pipeline) = (made.unwrap(), rig.create(&wgsl, json!({})));
        with_attached(rig, made, |gl| unsafe {
            gl.clear_buffer_f32_slice(glow::COLOR, 0, &[0.2; 4])
        });
        assert_eq!(colour(rig, &pipeline, &[view(made, Aspect::All)]), Ok([51; 4]));
    });
}

#[test]
fn a_texture_that_the_context_cannot_hold_is_refused_or_gets_other_storage() {
    each_device(|rig| {
        let create = |descriptor| unsafe { rig.device.create_texture(rig.gl, &descriptor) };
        let refusal = |descriptor| create(descriptor).err().map(|error| error.to_string());
        let wide = refusal(TextureDescriptor::new(RGBA, [1 << 16, 1, 1], BOUND));
        assert!(wide.unwrap().contains("GL_MAX_TEXTURE_SIZE"));
        let stencil = create(TextureDescriptor::new(DepthStencilFormat::Stencil8, [1; 3], BOUND));
        let is_own = stencil.unwrap().descriptor.format == DepthStencilFormat::Stencil8.into();
        assert_eq!(is_own, rig.has_state("GL_OES_texture_stencil8"));
    });
}

/// Four programs give the same bindings different slots, so a binding that is wrongly taken for
/// unchanged shows in some draw's colour.
#[test]
fn random_sequences_of_draws_each_see_their_own_bindings() {
    let declarations =
        ["<uniform> a: u32", "<uniform> b: u32", " c: texture_2d<f32>", " d: texture_2d<f32>"];
    let reads = [
        "unpack4x8unorm(a).r",
        "unpack4x8unorm(b).r",
        "textureLoad(c, vec2(0), 0).r",
        "textureLoad(d, vec2(0), 0).r",
    ];
    let subsets = [[true; 4], [false, true, false, true], [true, false, true, false], [false; 4]];
    let layout = json!({ "layout": [[
        { "binding": 0, "visibility": 2, "buffer": { "hasDynamicOffset": true } },
        { "binding": 1, "visibility": 2, "buffer": {} },
        { "binding": 2, "visibility": 2, "texture": {} },
        { "binding": 3, "visibility": 2, "texture": {} },
    ]] });
    each_device(|rig| {
        let pipelines = subsets.map(|subset| {
            let channels =
                [0, 1, 2, 3].map(|at| if subset[at] { reads[at] } else { "0" }).join(",");
            rig.create(&painting(&declarations, &format!("vec4f({channels})")), layout.clone())
        });
        let numbers = numbered(rig, 2);
        let textures =
            [10, 20, 30].map(|id| mipmapped(rig, RGBA, BOUND, &[&[id; 4], &[id + 1; 4]]));
        let mut random = fastrand::Rng::with_seed(14);
        let mut choose = || {
            let (program, first) = (random.usize(..4), random.u8(..3));
            let [a, b, c, d] = [(); 4].map(|()| random.u8(..2));
            let images = [(first, c), ((first + 1) % 3, d)];
            let [left, right] =
                images.map(|(at, mip)| view(textures[usize::from(at)], only(mip.into())));
            let resources =
                [part(numbers, 0, 4), part(numbers, u64::from(b) * 256, 4), left, right];
            let [c, d] = images.map(|(at, mip)| (at + 1) * 10 + mip);
            let values = [a + 1, b + 1, c, d];
            let expected = [0, 1, 2, 3].map(|at| values[at] * u8::from(subsets[program][at]));
            let pipeline = &pipelines[program];
            ((pipeline, group(pipeline, 0, &resources), [u32::from(a) * 256]), expected)
        };
        let (chosen, expected): (Vec<_>, Vec<_>) = (0..200).map(|_| choose()).unzip();
        let draws = chosen.iter().map(|(pipeline, group, offset)| (*pipeline, group, &offset[..]));
        assert_eq!(colours(rig, &draws.collect::<Vec<_>>()).unwrap(), expected);
    });
}
