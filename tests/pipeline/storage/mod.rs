//! Read-only storage buffers in the vertex and fragment stages, whether GL has them there or not.

#[cfg(not(target_family = "wasm"))]
mod costs;
mod reads;

use harness::pipeline::canvas::Canvas;
use harness::pipeline::*;
use serde_json::{Value, json};
use stencilblit::glow::{self, HasContext};
use stencilblit::pipeline::*;

const STAGES: [Stage; 2] = [Stage::Vertex, Stage::Fragment];

/// As many texels as the buffer textures of [`each_context`] have, so that a test can go past them.
#[cfg(not(target_family = "wasm"))]
const BUFFER_TEXELS: u32 = 1024;

/// Runs `test` on each device of the driver. It runs again as on Mali, which has no storage buffers in
/// the vertex stage, short buffer textures, and copies that draw.
fn each_context(mut test: impl FnMut(&mut Rig<'_>)) {
    each_device(&mut test);
    #[cfg(not(target_family = "wasm"))]
    {
        println!("as on Mali");
        let context = harness::Context::open();
        let (gl, platform) = &harness::spy::load(&context, as_on_mali);
        let options = stencilblit::Options { ignore_driver_table: true, ..Default::default() };
        let device = unsafe { Device::with_options(gl, platform, Default::default(), options) };
        let mut rig = Rig { gl, device: device.unwrap(), context: &context, portable: false };
        test(&mut rig);
        unsafe { rig.device.destroy(gl) };
        assert_eq!(unsafe { gl.get_error() }, glow::NO_ERROR);
    }
}

#[cfg(not(target_family = "wasm"))]
fn as_on_mali(spy: &mut harness::spy::Spy) {
    spy.limits = vec![
        (glow::MAX_VERTEX_SHADER_STORAGE_BLOCKS, 0),
        (glow::MAX_TEXTURE_BUFFER_SIZE, BUFFER_TEXELS),
    ];
}

/// A buffer of exactly these words.
fn storage(rig: &Rig<'_>, words: impl IntoIterator<Item = u32>) -> HostBuffer {
    let bytes: Vec<_> = words.into_iter().flat_map(u32::to_le_bytes).collect();
    let raw = harness::storage_buffer(rig.gl, &bytes);
    HostBuffer::new(raw, bytes.len() as u64, BufferUsages::STORAGE)
}

/// Gives the pixel at each x the `vec4u` that `body` returns in `stage`, where `n` is that x.
fn reading(stage: Stage, declarations: &str, body: &str) -> String {
    let [early, late] = match stage {
        Stage::Vertex => ["read(n)", "out.words"],
        _ => ["vec4(n)", "read(out.words.x)"],
    };
    format!(
        "{COVER} {declarations}
        fn read(n: u32) -> vec4u {{ {body} }}
        struct Out {{ @builtin(position) at: vec4f, @location(0) @interpolate(flat, either) words: vec4u }}
        @vertex fn vs(@builtin(vertex_index) index: u32, @builtin(instance_index) n: u32) -> Out {{
            return Out(cover(index), {early});
        }}
        @fragment fn fs(out: Out) -> @location(0) vec4u {{ return {late}; }}"
    )
}

/// For a pipeline whose one binding takes a dynamic offset.
fn dynamic() -> Value {
    let buffer = json!({ "type": "read-only-storage", "hasDynamicOffset": true });
    let mut members = words_target();
    members["layout"] = json!([[{ "binding": 0, "visibility": 3, "buffer": buffer }]]);
    members
}

/// What each draw of a pipeline from [`reading`] leaves, with its index as `n`. They share one encoder.
fn words(rig: &mut Rig<'_>, draws: &[crate::host::Draw<'_>]) -> Result<Vec<[u32; 4]>, DrawError> {
    let (gl, side) = (rig.gl, harness::int(draws.len().isqrt() + 1));
    let canvas = Canvas::new(gl, side, &[glow::RGBA32UI], 1);
    rig.encode(draws[0].0, |encoder| {
        for (n, &(pipeline, group, offsets)) in (0..).zip(draws) {
            encoder.set_pipeline(pipeline);
            encoder.set_bind_group(0, group, offsets)?;
            unsafe {
                gl.viewport(n % side, n / side, 1, 1);
                encoder.draw(3, 1, 0, n.cast_unsigned())?;
            }
        }
        Ok(())
    })?;
    Ok(canvas.words(0)[..draws.len()].to_vec())
}
