//! `createComputePipeline`: its rules, its limits and its steps.

use super::*;

fn verdict(wgsl: &str, members: Value) -> String {
    let outcome = describe(wgsl, &members, |each| {
        validate_compute(each, Features::empty(), &Limits::default())
    });
    outcome.map_or_else(|error| error.to_string(), |_| "valid".into())
}

#[test]
fn a_workgroup_can_reach_each_limit_and_go_no_further() {
    let sized = "override x = 1; override y = 1; override z = 1; override n = 1;
        var<workgroup> list: array<u32, n>;
        var<workgroup> unused: array<u32, 9999>;
        @compute @workgroup_size(x, y, z) fn cs() { list[0] = 1; }";
    for (constants, expected) in [
        (json!({ "x": 256, "n": 4096 }), "valid"),
        (json!({ "y": 256 }), "valid"),
        (json!({ "y": 4, "z": 64 }), "valid"),
        (json!({ "x": 257 }), "257 of maxComputeWorkgroupSizeX"),
        (json!({ "y": 257 }), "257 of maxComputeWorkgroupSizeY"),
        (json!({ "z": 65 }), "65 of maxComputeWorkgroupSizeZ"),
        (json!({ "x": 16, "y": 17 }), "272 of maxComputeInvocationsPerWorkgroup"),
        (json!({ "n": 4097 }), "16400 of maxComputeWorkgroupStorageSize"),
        (json!({ "n": i32::MAX }), "compute."),
        (json!({ "x": i32::MAX }), "compute."),
        (json!({ "x": 0 }), "an override expression fails"),
        (json!({ "n": 0 }), "an override expression fails"),
        (json!({ "n": -1 }), "an override expression fails"),
        (json!({ "w": 1 }), "no override has the key"),
    ] {
        let verdict = verdict(sized, json!({ "compute": { "constants": constants } }));
        assert!(verdict.contains(expected), "{constants}: {verdict}");
    }
}

#[test]
fn workgroup_memory_is_counted_as_webgpu_counts_it() {
    for (ty, bytes) in [
        ("bool", 16),
        ("array<bool, 9>", 48),
        ("array<vec3<bool>, 3>", 48),
        ("array<Flagged, 3>", 48),
        ("Spaced", 112),
        ("array<mat2x3f, 2>", 64),
        ("array<atomic<u32>, 5>", 32),
    ] {
        let wgsl = format!(
            "struct Flagged {{ a: bool, b: bool, c: vec2f }} struct Spaced {{ @size(100) a: u32, b: u32 }}
            var<workgroup> full: array<u32, 4096>; var<workgroup> more: {ty};
            @compute @workgroup_size(1) fn cs() {{ full[0] = 1; let used = &more; }}"
        );
        let verdict = verdict(&wgsl, json!({}));
        assert!(verdict.contains(&format!("takes {} of", 16384 + bytes)), "{ty}: {verdict}");
    }
}

#[test]
fn the_entry_point_and_the_layout_follow_the_rules_of_render_pipelines() {
    let wgsl =
        declared(&[OUT]) + PAINT_WHITE + "@compute @workgroup_size(1) fn cs() { out[0] = 1; }";
    let layout = |visibility: u32, ty: &str| json!({ "layout": [[{ "binding": 0, "visibility": visibility, "buffer": { "type": ty } }]] });
    for (members, expected) in [
        (layout(4, "storage"), "valid"),
        (layout(2, "storage"), "not visible to it"),
        (layout(4, "read-only-storage"), "but the compute stage needs"),
        (json!({ "layout": [] }), "which has no entry"),
        (json!({ "compute": { "entryPoint": "fs" } }), "no compute entry point named"),
    ] {
        let verdict = verdict(&wgsl, members);
        assert!(verdict.contains(expected), "{verdict}");
    }
    assert!(verdict(PAINT_WHITE, json!({})).contains("has 0 compute entry points"));
    let groups = describe(&wgsl, &json!({}), |each| {
        validate_compute(each, Features::empty(), &Limits::default())
    });
    assert_eq!(groups.unwrap()[0][0].visibility, ShaderStages::COMPUTE);
}

#[test]
fn an_invalid_pipeline_is_invalid_on_every_context() {
    each_device(|rig| {
        let outcome = try_create(rig, "@compute @workgroup_size(257) fn cs() {}", json!({}));
        assert!(matches!(outcome, Err(Error::Invalid(ValidationError::WorkgroupTooLarge { .. }))));
    });
}

/// Gives `rig` a device with these limits.
fn ask_for(rig: &mut Rig<'_>, limits: Limits) {
    let asked = DeviceDescriptor { limits, portable: rig.portable, ..Default::default() };
    let device = unsafe { Device::new(rig.gl, rig.context.platform(), asked) }.unwrap();
    unsafe { std::mem::replace(&mut rig.device, device).destroy(rig.gl) };
}

#[test]
fn what_the_adapter_advertises_runs() {
    each_device(|rig| {
        let limits =
            unsafe { Adapter::new(rig.gl, rig.context.platform(), rig.portable) }.unwrap().limits;
        let (invocations, bytes) = (
            limits.max_compute_invocations_per_workgroup,
            limits.max_compute_workgroup_storage_size,
        );
        assert_eq!([invocations >= 128, bytes >= 16384], [rig.has_es31(); 2]);
        ask_for(rig, limits);
        run_or_refuse(rig, |rig| {
            let inputs = 1..limits.max_storage_buffers_per_shader_stage;
            let names: Vec<_> = inputs.clone().map(|at| format!("<storage> in{at}: u32")).collect();
            let declarations: Vec<_> =
                [OUT].into_iter().chain(names.iter().map(String::as_str)).collect();
            let x = limits.max_compute_workgroup_size_x;
            let rest = format!(
                "const LAST = {bytes} / 4 - 1;
                var<workgroup> tally: array<atomic<u32>, LAST + 1>;
                @compute @workgroup_size({x}, {invocations} / {x}) fn cs() {{
                    atomicAdd(&tally[LAST], 1);
                    workgroupBarrier();
                    out[0] = atomicLoad(&tally[LAST]) {};
                }}",
                inputs.clone().map(|at| format!("+ in{at}")).collect::<String>()
            );
            let (pipeline, out) = (create(rig, &declarations, &rest), buffer(rig, &[0_u32]));
            let mut resources = vec![out.into()];
            resources.extend(inputs.clone().map(|at| BindingResource::from(buffer(rig, &[at]))));
            run_steps(rig, &[(&pipeline, &resources)]);
            assert_eq!(words(rig, out), [invocations / x * x + inputs.sum::<u32>()]);
        });
    });
}

#[test]
fn a_device_with_higher_limits_than_the_context_refuses_what_passes_those() {
    with_compute(|rig| {
        let most = 1 << 24;
        ask_for(
            rig,
            Limits {
                max_compute_workgroup_size_x: most,
                max_compute_invocations_per_workgroup: most,
                max_compute_workgroup_storage_size: most,
                ..Limits::default()
            },
        );
        for (wgsl, name) in [
            ("@compute @workgroup_size(16000) fn cs() {}", "GL_MAX_COMPUTE_WORK_GROUP_SIZE"),
            (
                "var<workgroup> all: array<u32, 1000000>; @compute @workgroup_size(1) fn cs() { all[0] = 1; }",
                "GL_MAX_COMPUTE_SHARED_MEMORY_SIZE",
            ),
        ] {
            let error = try_create(rig, wgsl, json!({})).unwrap_err();
            assert!(
                matches!(error, Error::Unsupported(_)) && error.to_string().contains(name),
                "{error}"
            );
        }
    });
}

#[test]
fn a_pipeline_made_in_steps_runs_and_shares_its_program() {
    let wgsl =
        declared(&[OUT]) + "override n = 1u; @compute @workgroup_size(n) fn cs() { out[0] = n; }";
    let members = json!({ "label": "three", "compute": { "constants": { "n": 3 } } });
    with_compute(|rig| {
        let (gl, translator) = (rig.gl, rig.device.translator());
        let translate =
            || describe(&wgsl, &members, |each| translator.translate_compute(each)).unwrap();

        let pending = unsafe { rig.device.start_compute_pipeline(gl, translate()) }.unwrap();
        while !unsafe { rig.device.is_compute_ready(gl, &pending) } {
            std::thread::yield_now();
        }
        let pipeline = unsafe { rig.device.finish_compute_pipeline(gl, pending) }.unwrap();
        let out = buffer(rig, &[0_u32]);
        run_steps(rig, &[(&pipeline, &[out.into()])]);
        assert_eq!((pipeline.label(), words(rig, out)), ("three", vec![3]));
        assert_eq!(try_create(rig, &wgsl, members.clone()).unwrap().program(), pipeline.program());
        assert_ne!(try_create(rig, &wgsl, json!({})).unwrap().program(), pipeline.program());

        ask_for(rig, Limits::default());
        let foreign = unsafe { rig.device.start_compute_pipeline(gl, translate()) };
        assert_eq!(foreign.unwrap_err(), Error::ForeignPipeline);
        assert_eq!(
            compute(rig, |encoder| encoder.set_pipeline(&pipeline)),
            Err(DrawError::ForeignPipeline)
        );
    });
}
