//! `unrestricted_pointer_parameters`: functions that take pointers into buffers and into variables.

use harness::pipeline::{each_device, words_target};
use stencilblit::pipeline::{Features, ShaderModule, WgslError};

use super::{UNTOUCHED, fragment, run, written};

#[test]
fn a_pointer_into_a_uniform_buffer_keeps_its_indices_through_nested_calls() {
    // The second is laid out otherwise in std140, and so is read as words.
    for (matrix, last) in [("mat2x4f", [34, 21, 37, 3]), ("mat2x2f", [24, 17, 27, 3])] {
        let declarations = format!(
            "requires pointer_composite_access, unrestricted_pointer_parameters;
            struct Item {{ v: vec4f, m: {matrix} }}
            struct All {{ first: vec4f, items: array<Item, 3> }}
            alias Items = ptr<uniform, array<Item, 3>>;
            fn column(p: ptr<uniform, {matrix}>, i: u32) -> f32 {{ return p[i][0]; }}
            fn item(before: f32, p: ptr<uniform, Item>, i: u32) -> f32 {{ return before + column(&p.m, i); }}
            fn nth(p: Items, n: i32) -> f32 {{ return item(0, &(*p)[n], 1); }}
            fn pair(a: ptr<uniform, vec4f>, b: ptr<uniform, vec4f>) -> f32 {{ return (*a).y + b.x; }}"
        );
        let body = "var i = i32(u.first.y);
            let kept = &u.items[i];
            i += 1;
            return vec4u(vec4(nth(&u.items, i) - 2, pair(&u.first, &kept.v) + item(0, kept, 0) - kept.v.x, item(1, &u.items[i + 70], 1), pair(&u.first, &u.first) + 2));";
        let numbers: Vec<_> = (0..40_u8).map(f32::from).collect();
        each_device(|rig| {
            let words = rig.evaluate(&declarations, "All", bytemuck::cast_slice(&numbers), body);
            assert_eq!(words, last, "{matrix}");
        });
    }
}

#[test]
fn a_pointer_into_a_storage_buffer_stores_measures_and_stays_in_bounds() {
    let declarations = "
        struct Item { @size(8) a: u32, count: atomic<u32> }
        struct All { length: u32, list: array<Item> }
        @group(0) @binding(0) var<storage, read_write> all: All;
        fn put(p: ptr<storage, u32, read_write>, value: u32) { *p = value; }
        fn count(p: ptr<storage, atomic<u32>, read_write>) -> u32 { return atomicExchange(p, 5); }
        fn fill(p: ptr<storage, array<Item>, read_write>, i: u32) -> u32 {
            put(&p[i].a, 10 + i);
            return arrayLength(p) + u32(count(&p[i].count) == 5);
        }
        fn whole(p: ptr<storage, All, read_write>, i: u32) { _ = fill(&p.list, i); put(&p.length, fill(&p.list, i + 9)); }";
    let expected = vec![2, 10, UNTOUCHED, 5, 19, UNTOUCHED, 5, UNTOUCHED];
    each_device(|rig| {
        let words = written(rig, [declarations, "whole(&all, u32(at.x));"], 1, [7, 8]);
        assert!(words.as_ref().is_none_or(|words| *words == expected), "{words:?}");
    });
}

#[test]
fn a_pointer_into_a_variable_can_be_to_any_part_of_it() {
    let declarations = "
        struct S { list: array<u32, 3>, m: mat2x2f }
        var<private> s: S;
        fn add(p: ptr<private, u32>, index: ptr<function, u32>) { *index += 1; *p += 7; }
        fn flip(p: ptr<function, vec2f>) { *p = p.yx; }";
    let body = "var i = u.y;
        add(&s.list[i], &i);
        var own = S(s.list, mat2x2f(1, 2, 3, 4));
        flip(&own.m[u.y]);
        return vec4(s.list[1], s.list[2], vec2u(own.m[1]));";
    each_device(|rig| assert_eq!(run(rig, declarations, body).0, [7, 0, 4, 3]));
}

#[test]
fn a_compute_stage_can_pass_workgroup_memory() {
    let wgsl = "
        var<workgroup> tile: array<vec4u, 8>;
        fn shared_value(p: ptr<workgroup, vec4u>) -> u32 { let all = workgroupUniformLoad(p); return all.x; }
        @compute @workgroup_size(8) fn cs(@builtin(workgroup_id) id: vec3u) { tile[0].y = shared_value(&tile[id.x]); }";
    ShaderModule::new(wgsl, Features::empty()).unwrap();
}

#[test]
fn a_buffer_that_a_function_ignores_is_still_in_the_layout() {
    let declarations = "@group(0) @binding(3) var<uniform> pair: array<vec4f, 2>; fn ignore(p: ptr<uniform, vec4f>) {}";
    each_device(|rig| {
        let pipeline = rig
            .create(&fragment(declarations, "ignore(&pair[1]); return vec4u();"), words_target());
        assert_eq!(pipeline.bind_group_layouts()[0][0].binding, 3);
    });
}

#[test]
fn such_functions_are_validated_whether_or_not_anything_calls_them() {
    let module = |functions: &str| {
        let variables = "@group(0) @binding(0) var<storage> r: vec2f;
            @group(0) @binding(1) var<storage, read_write> w: vec2f;";
        ShaderModule::new(&format!("{functions}\n{variables}"), Features::empty())
    };
    module("fn f(p: ptr<storage, array<f32>, read_write>) { p[0] = 1; } fn g(p: ptr<storage, array<f32>, read_write>) { f(p); }").unwrap();
    for functions in [
        "fn f(p: ptr<storage, vec2f>) { *p = vec2f(); }",
        "fn f(p: ptr<uniform, vec2f>) -> u32 { return *p; }",
        "fn f(p: ptr<storage, vec2f>) {} fn g() { f(&w); }",
        "fn f(p: ptr<storage, vec3f>) {} fn g() { f(&r); }",
        "fn f(p: ptr<uniform, vec2f>) {} fn g() { f(&r); }",
        "fn f(p: ptr<storage, vec2f>) {} fn g() { f(&r, 1); }",
        "fn f(p: ptr<storage, vec2f>) {} fn g() { var own: vec2f; f(&own); }",
        "fn f(p: ptr<storage, vec2f>, n: u32) {} fn g() { f(&r, 1f); }",
        "fn f(t: texture_storage_2d<r32uint, write>) {} fn g() -> u32 { return r; }",
    ] {
        match module(functions) {
            Err(WgslError::Invalid(text)) => assert!(text.contains(functions), "{text}"),
            other => panic!("{functions}: {other:?}"),
        }
    }
}

#[test]
fn copies_that_double_at_each_call_are_refused() {
    let parameters: String = (0..20).map(|n| format!("p{n}: ptr<uniform, vec4f>,")).collect();
    let call = |level: usize, with: &str| {
        let argument = |n| if n == level { format!("{with},") } else { format!("p{n},") };
        format!("f{}({});", level + 1, (0..20).map(argument).collect::<String>())
    };
    let function =
        |n| format!("fn f{n}({parameters}) {{ {} {} }}", call(n, "&u[0]"), call(n, "&u[1]"));
    let functions: String = (0..20).map(function).collect();
    let wgsl = format!(
        "@group(0) @binding(0) var<uniform> u: array<vec4f, 2>; {functions} fn f20({parameters}) {{}}"
    );
    let refusal = ShaderModule::new(&wgsl, Features::empty());
    assert!(
        matches!(refusal, Err(WgslError::TooComplex { measure, .. }) if measure.contains("copies"))
    );
}
