//! naga alone, on each construct that a pass repairs. When one of these fails, naga has been fixed:
//! delete the repair that it names, and the test.

use naga::back::glsl;
use naga::proc::{BoundsCheckPolicies, BoundsCheckPolicy};
use naga::valid::{Capabilities, ValidationFlags, Validator};

const TEXTURES: &str = "
    @group(0) @binding(0) var colour: texture_2d<f32>;
    @group(0) @binding(1) var filters: sampler;
    @group(0) @binding(2) var depths: texture_depth_2d_array;
    @group(0) @binding(3) var compares: sampler_comparison;";

/// naga's GLSL for a fragment stage that has `at: vec4f` and `n: u32`, or its error.
fn glsl(version: glsl::Version, declarations: &str, body: &str) -> String {
    let wgsl = format!(
        "{declarations} @fragment fn fs(@builtin(position) at: vec4f) -> @location(0) vec4f {{
            var n = u32(at.x); {body} return at;
        }}"
    );
    write(version, &wgsl)
}

fn write(version: glsl::Version, wgsl: &str) -> String {
    let write = || -> Result<String, Box<dyn std::error::Error>> {
        let module = naga::front::wgsl::parse_str(wgsl).unwrap();
        let info = Validator::new(ValidationFlags::all(), Capabilities::all()).validate(&module)?;
        let options = glsl::Options { version, ..Default::default() };
        let (shader_stage, entry_point) = (naga::ShaderStage::Fragment, "fs".into());
        let stage = glsl::PipelineOptions { shader_stage, entry_point, multiview: None };
        // With these, naga itself would keep each index in range.
        let (index, buffer) = (BoundsCheckPolicy::Restrict, BoundsCheckPolicy::Restrict);
        let checks = BoundsCheckPolicies { index, buffer, ..Default::default() };
        let mut text = String::new();
        glsl::Writer::new(&mut text, &module, &info, &options, &stage, checks)?.write()?;
        Ok(text)
    };
    write()
        .unwrap_or_else(|error| format!("{error:?}"))
        .split_whitespace()
        .collect::<Vec<_>>()
        .join(" ")
}

#[test]
fn each_repair_is_still_needed() {
    let layers = "@group(0) @binding(0) var t: texture_storage_2d_array<r32uint, write>;";
    let spaced = "struct S { a: f32, @align(16) b: f32 } @group(0) @binding(0) var<storage> s: S;";
    let line = "@group(0) @binding(0) var t: texture_1d<f32>; fn f(p: texture_1d<f32>) { _ = textureDimensions(p); }";
    let switches =
        "loop { switch n { default: { switch n { case 0u: { continue; } default: {} } } } break; }";
    // The repair, the source, and the part of naga's answer that shows the fault.
    #[rustfmt::skip]
    let faults = [
        ("loops, for continue", 310, "", switches, "should_continue = true; break; } default: { break; } } } while(false);"),
        ("loops, for conditions", 300, "", "while n < 9 { n++; }", "while(true)"),
        ("branchless, for select", 310, "", "let x = select(1.0, 2.0, n > 0);", "? 2.0 : 1.0"),
        ("branchless, for &&", 310, "", "let x = at.x > 0 && at.y > 0;", "if ((at.x > 0.0)) {"),
        ("branchless, for &", 310, "", "let x = (at.x > 0) & (at.y > 0);", ") && ("),
        ("missed_rules, for continue", 310, "", "loop { if n > 0 { continue; } let m = n; continuing { break if m > 2; } }", "void main"),
        ("loops, for continuing", 310, "", "loop { let m = n; n++; continuing { break if m > 2; } }", "if ((n > 2u))"),
        ("final_loop", 310, "fn f() -> u32 { loop { return 1; } }", "", "InvalidReturnType"),
        ("discard", 310, "", "if n == 0 { discard; } let d = dpdx(at.x);", "discard; } float d = dFdx"),
        ("bounds", 310, "", "let x = at[n];", "float x = at[_e"),
        ("bounds, for buffers", 310, "@group(0) @binding(0) var<storage> all: array<f32>;", "let x = all[n];", "float x = _group_0_binding_0_fs[_e"),
        ("parameters", 310, line, "f(t);", "sampler1D p"),
        ("parameters, for stores", 310, "fn f(t: texture_storage_2d<r32uint, write>) { textureStore(t, vec2(0), vec4(0)); }", "", "ExpectedGlobalVariable"),
        ("parameters, for pointers", 310, "fn f(p: ptr<uniform, f32>) {}", "", "InvalidArgumentPointerSpace"),
        ("literals", 310, "", "var x = 3.4028234e38f;", "3.4028235e38"),
        ("buffers", 310, spaced, "let x = s.b;", "{ float a; float b; }"),
        ("textures, for depth", 310, TEXTURES, "let x = textureLoad(depths, vec2(0), 0, 0);", "not supported"),
        ("textures, for gathers", 310, TEXTURES, "let x = textureGatherCompare(depths, compares, at.xy, 0, 0.5);", "0.5, vec2(0.0), vec2(0.0))"),
        ("textures, for storage arrays", 310, layers, "let x = textureNumLayers(t);", "_fs, 0).z"),
        ("texels, for offsets", 300, TEXTURES, "let x = textureSampleCompare(depths, compares, at.xy, 0, 0.5, vec2(1, 0));", "GL_EXT_texture_shadow_lod"),
        ("texels, for the edge", 310, TEXTURES, "let x = textureSampleBaseClampToEdge(colour, filters, at.xy);", "_fs, vec2(at.xy), 0.0)"),
        ("hidden", 310, TEXTURES, "let x = textureNumLevels(colour);", "TEXTURE_LEVELS"),
        ("polyfills, for precision", 310, "", "let x = countOneBits(n) << 16;", ")) << 16u)"),
        ("polyfills, for division", 310, "", "let x = 7 / n;", "x = (7u / _e"),
        ("polyfills, for remainders", 310, "", "let x = sin(at.x) % 3;", "(sin(at.x) - 3.0 * trunc(sin(at.x)"),
        ("polyfills, for abs", 310, "", "let x = abs(n);", "abs(int("),
        ("polyfills, for packing", 310, "", "let x = pack4xU8(vec4(n)) + 1;", "<< 24) + 1u"),
        ("polyfills, for frexp", 300, "", "let x = frexp(at.x);", "log2(arg)"),
        ("missed_rules, for sampling", 310, TEXTURES, "let x = textureSampleGrad(depths, filters, at.xy, 0, at.xy, at.xy);", "textureGrad("),
    ];
    for (repair, version, declarations, body, fault) in faults {
        let answer = glsl(glsl::Version::new_gles(version), declarations, body);
        assert!(answer.contains(fault), "{repair}: {answer}");
    }
    let requirement = naga::front::wgsl::parse_str("requires unrestricted_pointer_parameters;");
    assert!(requirement.is_err(), "without_requirement");
    let masks = "@fragment fn fs(@builtin(sample_mask) mask: u32) -> @builtin(sample_mask) u32 { return mask; }";
    let answer = write(glsl::Version::new_gles(320), masks);
    assert!(answer.contains("= gl_SampleMaskIn;"), "convert_sample_variables: {answer}");
    let answer = glsl(glsl::Version::Desktop(330), "", "var x: array<array<f32, 2>, 2>;");
    assert!(answer.contains("#extension ARB_arrays_of_arrays"), "settle_extensions: {answer}");
}

#[test]
fn a_shader_that_needs_no_repair_gains_no_statement() {
    let declarations = format!(
        "{TEXTURES}
        struct Light {{ towards: vec3f, tints: array<vec4f, 2> }}
        @group(0) @binding(4) var<uniform> light: Light;
        fn shade(normal: vec3f) -> f32 {{ return max(dot(normal, light.towards), 0); }}"
    );
    let body = "var sum = textureSample(colour, filters, at.xy) * light.tints[1];
        for (var i = 0; i < 6; i++) { if i % 2 == 0 { continue; } sum *= shade(sum.xyz); }
        if sum.a < smoothstep(0, 1, at.z) { discard; }
        return sum;";
    let wgsl = format!(
        "{declarations} @fragment fn fs(@builtin(position) at: vec4f) -> @location(0) vec4f {{ {body} }}"
    );
    let plain = write(glsl::Version::new_gles(300), &wgsl);
    harness::pipeline::each_device(|rig| {
        let pipeline = rig.create(&harness::pipeline::covering(&wgsl), serde_json::json!({}));
        let ours = pipeline.glsl(stencilblit::pipeline::Stage::Fragment);
        let statements = |text: &str| text.matches(';').count() - text.matches("precision").count();
        assert!(statements(ours) <= statements(&plain), "{ours}\n{plain}");
    });
}

#[test]
fn alignment_repair_is_still_needed() {
    let wgsl = "struct A { @align(32) v: vec4f } struct B { x: vec4f, a: A }";
    let module = naga::front::wgsl::parse_str(wgsl).unwrap();
    let naga::TypeInner::Struct { members, .. } = &module.types.iter().last().unwrap().1.inner
    else {
        panic!()
    };
    assert_eq!(members[1].offset, 16);
}
