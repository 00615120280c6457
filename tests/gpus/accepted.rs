//! Each driver takes every copy, shader and pipeline, with no GL error and no crash.

use harness::pipeline::json::with_descriptor;
use harness::pipeline::words_target;
use harness::{Context, Span, allocate, buffer, delete, noise};
use serde_json::Value;
use stencilblit::glow::{self, HasContext};
use stencilblit::*;

#[test]
fn every_kind_of_copy_can_be_prepared() {
    let context = Context::open();
    for options in [Options::default(), Options::portable()] {
        let mut blitter =
            unsafe { Blitter::new(context.gl(), context.platform(), options) }.unwrap();
        for storage in Storage::ALL {
            assert_eq!(unsafe { blitter.prepare(context.gl(), storage) }, Ok(()), "{storage:?}");
        }
        unsafe { blitter.destroy(context.gl()) };
    }
}

/// Large enough to be culled, in layers of a mip, and in a buffer that ends inside a word.
#[test]
fn every_route_that_the_driver_has_runs() {
    let (context, mut ran) = (Context::open(), 0);
    let gl = context.gl();
    for (route, storage) in Survey::steps() {
        let options = Options { time_routes: false, ..Options::default() }.force(route);
        let mut lazy =
            unsafe { LazyBlitter::new(gl, context.platform().clone(), options) }.unwrap();
        let blitter = unsafe { lazy.get(gl) }.unwrap();
        if blitter.capabilities().storage(storage.format()) == storage
            && blitter.capabilities().features().contains(route.needs(storage))
        {
            copy_once(gl, blitter, route.operation(), storage);
            let taken = blitter.capabilities().route(route.operation(), storage);
            println!("{route:?} on {storage:?} ran as {taken:?}");
            ran += usize::from(taken == Some(route));
        }
        unsafe { lazy.release(gl) };
    }
    assert!(ran >= 40, "only {ran} ran");
}

fn copy_once(gl: &glow::Context, blitter: &mut Blitter, operation: Operation, storage: Storage) {
    let description = TextureDescription::new(Target::D2Array, storage.format(), [1026, 514, 2]);
    let description = TextureDescription { mips: 2, ..description };
    let [texture, other] = [(); 2].map(|()| allocate(gl, &description, false));
    let span = Span::whole(&description, operation.aspect(), 1).at(3);
    let mut bytes = noise(1, 513 * 257 * 2 * 4 + 3);
    bytes.truncate(if operation == Operation::CopyTexture { 1 } else { span.size(&description) });
    let (buffer, side) = (buffer(gl, &bytes), (&description, span.place));
    let copies = |batch: &mut Batch| unsafe {
        match operation {
            Operation::CopyTexture => {
                batch.copy(&TextureCopy::new(side, side, span.extent)?, texture, other)
            }
            Operation::WriteStencil | Operation::WriteDepth => {
                batch.write(&span.write(&description), texture, Source::Bytes(&bytes))?;
                batch.write(&span.write(&description), texture, Source::Buffer(buffer))
            }
            Operation::ReadStencil | Operation::ReadDepth => {
                batch.read(&span.read(&description), texture, Sink::Bytes(&mut bytes))?;
                batch.read(&span.read(&description), texture, Sink::Buffer(buffer))
            }
        }
    };
    assert_eq!(unsafe { blitter.batch(gl, copies) }, Ok(()), "{operation:?} on {storage:?}");
    unsafe { gl.delete_buffer(buffer) };
    [texture, other].into_iter().for_each(|each| delete(gl, each));
}

/// All but those for desktop GL.
#[test]
fn every_shader_of_the_copies_links() {
    let context = Context::open();
    let (gl, folder) =
        (context.gl(), std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("glsl_out"));
    let names = std::fs::read_dir(&folder)
        .unwrap()
        .map(|file| file.unwrap().file_name().into_string().unwrap());
    let names: Vec<_> = names
        .filter(|name| {
            !name.starts_with("vs_") && !name.contains("export") && !name.contains("_desktop")
        })
        .collect();
    assert!(names.len() > 30);
    for name in names {
        let vertex = if name.contains("planes") { "vs_planes" } else { "vs_main" };
        let vertex =
            format!("{vertex}{}.glsl", if name.starts_with("direct") { "_310" } else { "" });
        let read = |file: &str| std::fs::read_to_string(folder.join(file)).unwrap();
        let idle = "#version 300 es\nvoid main() {}".to_owned();
        let stages = match name.split('.').nth(1).and_then(|entry| entry.get(..3)) {
            Some("cs_") => vec![(glow::COMPUTE_SHADER, read(&name))],
            Some("vs_") => vec![(glow::VERTEX_SHADER, read(&name)), (glow::FRAGMENT_SHADER, idle)],
            _ => vec![(glow::VERTEX_SHADER, read(&vertex)), (glow::FRAGMENT_SHADER, read(&name))],
        };
        unsafe {
            let program = gl.create_program().unwrap();
            for (stage, glsl) in stages {
                let shader = gl.create_shader(stage).unwrap();
                gl.shader_source(shader, &glsl);
                gl.compile_shader(shader);
                gl.attach_shader(program, shader);
            }
            gl.link_program(program);
            assert!(
                gl.get_program_link_status(program),
                "{name}: {}",
                gl.get_program_info_log(program)
            );
        }
    }
}

/// A pipeline may be past what the GPU has, but the driver must take every shader that it is given.
#[test]
fn every_recorded_pipeline_links_or_is_unsupported() {
    use pipeline::{Device, DeviceDescriptor, Error, Features, Unsupported};
    let context = Context::open();
    let (gl, folder) =
        (context.gl(), std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cases"));
    let (mut devices, mut linked) = (std::collections::HashMap::new(), 0);
    for file in ["pipelines", "pipeline_rules", "overloads", "draws", "shaders", "shader_families"]
    {
        let text = std::fs::read_to_string(folder.join(file).with_extension("jsonl")).unwrap();
        for (line, case) in (1..).zip(harness::cases::parse::<Value>(&text)) {
            let names = case["features"].as_array().into_iter().flatten().filter_map(Value::as_str);
            let features: Features = names
                .filter_map(|name| Features::from_name(&name.to_uppercase().replace('-', "_")))
                .collect();
            let device = devices.entry(features).or_insert_with(|| {
                let descriptor = DeviceDescriptor { features, ..Default::default() };
                unsafe { Device::new(gl, context.platform(), descriptor) }.unwrap()
            });
            let descriptor = case.get("descriptor").cloned().unwrap_or_else(words_target);
            let created = with_descriptor(
                case["wgsl"].as_str().unwrap(),
                features,
                &descriptor,
                |each| unsafe { device.create_render_pipeline(gl, each) },
            );
            if let Ok(Err(
                error @ (Error::Driver(_) | Error::Unsupported(Unsupported::Internal(_))),
            )) = &created
            {
                panic!("{file}, line {line}: {error}");
            }
            assert_eq!(unsafe { gl.get_error() }, glow::NO_ERROR, "{file}, line {line}");
            linked += usize::from(matches!(created, Ok(Ok(_))));
        }
    }
    devices.into_values().for_each(|device| unsafe { device.destroy(gl) });
    println!("{linked} pipelines linked");
    assert!(linked > 2000);
}
