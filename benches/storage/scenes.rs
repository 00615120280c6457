//! Frames that do little but read a buffer, on a device with real storage and on a portable one, which
//! copies it.

use std::time::Instant;

use anyhow::{Result, ensure};
use stencilblit::glow::{self, HasContext};
use stencilblit::pipeline::*;

use crate::passes::{clearing, last_pixel};

const SIDE: u32 = 512;
const MIB: u32 = 1 << 20;

/// Each `vec4f` of the buffer places a small triangle, and lights the fragments.
const WGSL: &str = "
    @group(0) @binding(0) var<storage> all: All;
    @vertex fn vs(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
        let corner = vec2f(vec2((index % 3) & 1, (index % 3) >> 1));
        let own = all[index / 3];
        return vec4(select(own.xy + corner * own.z, corner * 4 - 1, lights > 0), 0, 1);
    }
    @fragment fn fs(@builtin(position) at: vec4f) -> @location(0) vec4f {
        var light = 1.0;
        for (var index = 0u; index < lights; index++) {
            let own = all[u32(at.y) / 32 * 256 + u32(at.x) / 32 * 16 + index];
            light += own.w / (1 + distance(own.xy, at.xy));
        }
        return vec4(light);
    }";

#[derive(Clone, Copy)]
struct Scene {
    buffer_bytes: u32,
    /// Each draw binds the next this many bytes.
    bound_bytes: u32,
    draws: u32,
    triangles: u32,
    lights: u32,
    /// The type of the variable.
    ty: &'static str,
}

const SMALL: Scene = Scene {
    buffer_bytes: 1 << 16,
    bound_bytes: 1 << 16,
    draws: 1,
    triangles: 1 << 12,
    lights: 0,
    ty: "array<vec4f>",
};
const LARGE: Scene =
    Scene { buffer_bytes: 16 * MIB, bound_bytes: 16 * MIB, triangles: MIB, ..SMALL };

const SCENES: [(&str, Scene); 7] = [
    ("64 KiB, all read by the vertex stage", SMALL),
    ("64 KiB, with 16 reads for each fragment", Scene { triangles: 1, lights: 16, ..SMALL }),
    ("16 MiB, all read by the vertex stage", LARGE),
    ("16 MiB, all bound and 64 KiB read", Scene { triangles: SMALL.triangles, ..LARGE }),
    (
        "The same, with a type of 64 KiB",
        Scene { triangles: SMALL.triangles, ty: "array<vec4f, 4096>", ..LARGE },
    ),
    ("16 MiB, of which 64 KiB are bound", Scene { buffer_bytes: 16 * MIB, ..SMALL }),
    (
        "16 MiB, and 1,000 dynamic offsets",
        Scene { bound_bytes: 256, draws: 1000, triangles: 16, ..LARGE },
    ),
];

struct Side<'a> {
    gl: &'a glow::Context,
    device: Device,
    pipeline: RenderPipeline,
    buffer: HostBuffer,
    group: BindGroup,
    pass: RenderPass,
}

impl<'a> Side<'a> {
    fn new(context: &'a harness::Context, scene: Scene, portable: bool) -> Result<Self> {
        let (gl, descriptor) = (context.gl(), DeviceDescriptor { portable, ..Default::default() });
        let mut device = unsafe { Device::new(gl, context.platform(), descriptor) }?;
        let ty = BufferBindingType::ReadOnlyStorage;
        let entries = [BindGroupLayoutEntry {
            binding: 0,
            visibility: ShaderStages::VERTEX | ShaderStages::FRAGMENT,
            resource: BindingType::Buffer { ty, has_dynamic_offset: true, min_binding_size: 0 },
        }];
        let module = ShaderModule::new(
            &format!("const lights = {}u; alias All = {}; {WGSL}", scene.lights, scene.ty),
            Features::empty(),
        )?;
        let (targets, groups) =
            ([Some(ColorTargetState::new(ColorFormat::Rgba8Unorm))], [&entries[..]]);
        let descriptor = RenderPipelineDescriptor {
            layout: Layout::Explicit(&groups),
            fragment: Some(FragmentState::new(&module, &targets)),
            ..RenderPipelineDescriptor::new(VertexState::new(&module, &[]))
        };
        let pipeline = unsafe { device.create_render_pipeline(gl, &descriptor) }?;
        ensure!(pipeline.slots().is_empty() == portable, "the context has no storage buffers");

        let mut random = fastrand::Rng::with_seed(1);
        let mut any = || random.f32() * 2.0 - 1.0;
        let mut vectors =
            Vec::from_iter((0..scene.buffer_bytes / 16).map(|_| [any(), any(), 0.004, 1.0]));
        // The first triangle covers the pixel that is checked.
        vectors[0] = [0.99, -1.01, 0.1, 1.0];
        let raw = harness::storage_buffer(gl, bytemuck::cast_slice(&vectors));
        let buffer = HostBuffer::new(raw, scene.buffer_bytes.into(), BufferUsages::STORAGE);
        let range = BindingResource::Buffer { buffer, offset: 0, size: scene.bound_bytes.into() };
        let layout = pipeline.bind_group_layout(0).expect("the layout has a group");
        let group = BindGroup::new(&layout, &[BindGroupEntry::new(0, range)])?;
        let target = TextureDescriptor::new(
            ColorFormat::Rgba8Unorm,
            [SIDE, SIDE, 1],
            TextureUsages::RENDER_ATTACHMENT,
        );
        let pass = clearing(&unsafe { device.create_texture(gl, &target) }?, 0, 0.0)?;
        Ok(Self { gl, device, pipeline, buffer, group, pass })
    }

    /// The milliseconds for one pass, until GL has finished.
    fn time(&mut self, scene: Scene) -> Result<f64> {
        let start = Instant::now();
        unsafe {
            let mut encoder = self.device.begin_render_pass(self.gl, &self.pass)?;
            encoder.set_pipeline(&self.pipeline)?;
            for draw in 0..scene.draws {
                encoder.set_bind_group(0, &self.group, &[draw * scene.bound_bytes])?;
                encoder.draw(3 * scene.triangles, 1, 0, 0)?;
            }
            encoder.end()?;
            self.gl.finish();
        }
        let elapsed = start.elapsed();
        ensure!(last_pixel(self.gl, &self.pass) == [255; 4], "the wrong picture");
        Ok(elapsed.as_secs_f64() * 1e3)
    }
}

pub fn report() -> Result<()> {
    let context = harness::Context::open();
    crate::heading("A pass");
    for (title, scene) in SCENES {
        let mut sides = [Side::new(&context, scene, false)?, Side::new(&context, scene, true)?];
        crate::row(title, |side| sides[side].time(scene))?;
        for Side { gl, device, buffer, .. } in sides {
            unsafe {
                device.destroy(gl);
                gl.delete_buffer(buffer.raw);
            }
        }
    }
    Ok(())
}
