//! A device on the driver under test, and what that driver is known to have.

use serde_json::{Value, json};
use stencilblit::glow::{self, HasContext};
use stencilblit::pipeline::*;

use super::canvas::{self, Canvas, Pixel};
use super::json::with_descriptor;

pub const CLEAR: Pixel = [0; 4];
pub const WHITE: Pixel = [255; 4];

/// A triangle over the whole viewport, whose `corner` runs from 0 to 2.
pub const COVER: &str = "
    override z = 0.25;
    fn corner(index: u32) -> vec2f { return vec2f(vec2(index & 1, index >> 1)) * 2; }
    fn cover(index: u32) -> vec4f { return vec4f(corner(index) * 2 - 1, z, 1); }";
const COVER_ENTRY: &str = "
    @vertex fn vs(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
        return cover(index);
    }";
pub const PAINT_WHITE: &str = "@fragment fn fs() -> @location(0) vec4f { return vec4f(1); }";

/// `wgsl` with a vertex shader that covers the viewport.
pub fn covering(wgsl: &str) -> String {
    [wgsl, COVER, COVER_ENTRY].concat()
}

/// A descriptor with one `rgba8unorm` target, to which `members` are added.
pub fn descriptor(members: Value) -> Value {
    let mut descriptor = json!({ "fragment": { "targets": [{ "format": "rgba8unorm" }] } });
    descriptor.as_object_mut().unwrap().extend(members.as_object().unwrap().clone());
    descriptor
}

pub struct Rig<'a> {
    pub gl: &'a glow::Context,
    pub device: Device,
    pub context: &'a crate::Context,
    /// Whether the device is limited to core ES 3.0.
    pub portable: bool,
}

/// Runs `test` with all that the driver has, and again with core ES 3.0 alone.
pub fn each_device(mut test: impl FnMut(&mut Rig<'_>)) {
    let context = crate::Context::open();
    each_device_of(&context, context.gl(), context.platform(), &mut test);
}

/// The same, through functions that may differ from the context's own.
pub fn each_device_of(
    context: &crate::Context,
    gl: &glow::Context,
    platform: &stencilblit::Platform,
    test: &mut dyn FnMut(&mut Rig<'_>),
) {
    for portable in [false, true] {
        println!("portable: {portable}");
        let descriptor =
            DeviceDescriptor { features: Features::all(), portable, ..Default::default() };
        let device = unsafe { Device::new(gl, platform, descriptor) }.unwrap();
        let mut rig = Rig { gl, device, context, portable };
        test(&mut rig);
        unsafe {
            rig.device.destroy(gl);
            assert_eq!(gl.get_error(), glow::NO_ERROR);
        }
    }
}

impl<'a> Rig<'a> {
    pub fn has_extension(&self, name: &str) -> bool {
        let name = match name {
            _ if cfg!(not(target_family = "wasm")) => name,
            "GL_ANGLE_provoking_vertex" => "WEBGL_provoking_vertex",
            "GL_EXT_blend_func_extended" => "WEBGL_blend_func_extended",
            _ => name.trim_start_matches("GL_"),
        };
        !self.portable && self.gl.supported_extensions().contains(name)
    }

    /// Whether the device has state that is an extension on ES and core on desktop GL.
    pub fn has_state(&self, extension: &str) -> bool {
        self.has_extension(extension) || !(self.portable || self.gl.version().is_embedded)
    }

    /// Whether the device has ES 3.1, or the desktop GL that matches it.
    pub fn has_es31(&self) -> bool {
        let glow::Version { major, minor, is_embedded, .. } = *self.gl.version();
        !self.portable && (major, minor) >= if is_embedded { (3, 1) } else { (4, 3) }
    }

    /// Whether shaders can read the stencil of a packed texture.
    pub fn reads_stencil(&self) -> bool {
        let names =
            ["GL_ANGLE_stencil_texturing", "GL_ARB_stencil_texturing", "WEBGL_stencil_texturing"];
        self.has_es31() || names.iter().any(|name| self.has_extension(name))
    }

    /// Whether the device uses clip control. softpipe has it, but clamps depth wrongly under it.
    pub fn keeps_small_depths(&self) -> bool {
        let names = ["GL_EXT_clip_control", "GL_ARB_clip_control"];
        names.iter().any(|name| self.has_extension(name)) && !self.is_softpipe()
    }

    pub fn renderer(&self) -> String {
        unsafe { self.gl.get_parameter_string(glow::RENDERER) }
    }

    /// The device does without several of its extensions.
    pub fn is_softpipe(&self) -> bool {
        self.renderer().starts_with("softpipe")
    }

    /// Whether the device writes desktop GLSL, on a context of `version` or later.
    pub fn is_desktop_from(&self, version: (u32, u32)) -> bool {
        let glow::Version { major, minor, is_embedded, .. } = *self.gl.version();
        !self.portable && !is_embedded && (major, minor) >= version
    }

    pub fn canvas(&self, side: i32) -> Canvas<'a> {
        Canvas::new(self.gl, side, &[glow::RGBA8], 1)
    }

    /// A canvas of four samples. Where the driver has none, asserts that such a pipeline is refused.
    pub fn multisampled_canvas(&mut self) -> Option<Canvas<'a>> {
        let has = unsafe { self.gl.get_parameter_i32(glow::MAX_SAMPLES) } >= 4;
        let members = json!({ "multisample": { "count": 4 } });
        self.create_if(has, "GL_MAX_SAMPLES", &covering(PAINT_WHITE), members)?;
        Some(Canvas::new(self.gl, 1, &[glow::RGBA8], 4))
    }

    pub fn try_create(&mut self, wgsl: &str, members: Value) -> Result<RenderPipeline, Error> {
        let create = |each: &RenderPipelineDescriptor<'_>| unsafe {
            self.device.create_render_pipeline(self.gl, each)
        };
        with_descriptor(wgsl, Features::all(), &descriptor(members), create)
            .unwrap_or_else(|refusal| panic!("{refusal}"))
    }

    pub fn create(&mut self, wgsl: &str, members: Value) -> RenderPipeline {
        self.try_create(wgsl, members).unwrap_or_else(|error| panic!("{error}\n{wgsl}"))
    }

    /// Creates the pipeline if the driver `has` what it needs. Otherwise asserts that it is refused
    /// with an error that names `needs`.
    pub fn create_if(
        &mut self,
        has: bool,
        needs: &str,
        wgsl: &str,
        members: Value,
    ) -> Option<RenderPipeline> {
        if has {
            return Some(self.create(wgsl, members));
        }
        match self.try_create(wgsl, members) {
            Err(Error::Unsupported(error)) if error.to_string().contains(needs) => None,
            other => panic!("expected a refusal that names {needs}, not {other:?}"),
        }
    }

    pub fn encode(
        &mut self,
        pipeline: &RenderPipeline,
        commands: impl FnOnce(&mut Encoder<'_>) -> Result<(), DrawError>,
    ) -> Result<(), DrawError> {
        let mut encoder = unsafe { self.device.begin(self.gl) }?;
        encoder.set_pipeline(pipeline);
        let outcome = commands(&mut encoder);
        unsafe { encoder.finish() };
        outcome
    }

    pub fn draw(&mut self, pipeline: &RenderPipeline, vertices: u32) {
        self.encode(pipeline, |encoder| unsafe { encoder.draw(vertices, 1, 0, 0) }).unwrap();
    }

    /// The colour that one triangle leaves on a canvas of one pixel.
    pub fn pixel(&mut self, pipeline: &RenderPipeline) -> Pixel {
        let canvas = self.canvas(1);
        self.draw(pipeline, 3);
        canvas.colours(0)[0]
    }

    /// Puts `bytes` in every buffer slot of a binding.
    pub fn bind_buffer(
        &self,
        pipeline: &RenderPipeline,
        group: u32,
        binding: u32,
        bytes: &[u8],
    ) -> glow::Buffer {
        let buffer = canvas::buffer(self.gl, bytes).buffer;
        for slot in
            pipeline.slots().iter().filter(|slot| slot.binding == Binding { group, binding })
        {
            let is_uniform = slot.kind == SlotKind::UniformBuffer;
            let target =
                if is_uniform { glow::UNIFORM_BUFFER } else { glow::SHADER_STORAGE_BUFFER };
            unsafe { self.gl.bind_buffer_base(target, slot.index, Some(buffer)) };
        }
        buffer
    }

    /// What `body` returns as a `vec4u`, with `bytes` in the uniform `u` of type `ty`.
    pub fn evaluate(&mut self, declarations: &str, ty: &str, bytes: &[u8], body: &str) -> [u32; 4] {
        let wgsl = covering(&format!(
            "{declarations}
            @group(0) @binding(0) var<uniform> u: {ty};
            @fragment fn fs() -> @location(0) vec4u {{ {body} }}"
        ));
        let pipeline = self.create(&wgsl, words_target());
        self.bind_buffer(&pipeline, 0, 0, bytes);
        let canvas = Canvas::new(self.gl, 1, &[glow::RGBA32UI], 1);
        self.draw(&pipeline, 3);
        canvas.words(0)[0]
    }
}

pub fn words_target() -> Value {
    json!({ "fragment": { "targets": [{ "format": "rgba32uint" }] } })
}

#[track_caller]
pub fn assert_near(actual: Pixel, expected: Pixel) {
    let is_near =
        actual.iter().zip(expected).all(|(actual, expected)| actual.abs_diff(expected) <= 2);
    assert!(is_near, "{actual:?} is not {expected:?}");
}

/// A row of text for each row of pixels, with `#` where anything was drawn.
pub fn picture(canvas: &Canvas<'_>) -> Vec<String> {
    let pixels = canvas.colours(0);
    let mark = |pixel: &Pixel| if *pixel == CLEAR { '.' } else { '#' };
    pixels.chunks(pixels.len().isqrt()).map(|row| row.iter().map(mark).collect()).collect()
}

/// Shaders whose vertex stage reads this many storage buffers, and whose stages each read this many
/// textures.
pub fn reading_all([buffers, textures]: [u32; 2]) -> String {
    let each = |text: &str, count: u32| -> String {
        (0..count).map(|number| text.replace('#', &number.to_string())).collect()
    };
    format!(
        "{} {} @vertex fn vs() -> @builtin(position) vec4f {{ return vec4f() {} {}; }}
        @fragment fn fs() -> @location(0) vec4f {{ return vec4f() {}; }}",
        each("@group(0) @binding(#) var<storage> b#: array<vec4f>;", buffers),
        each(
            "@group(1) @binding(#) var v#: texture_2d<f32>; @group(2) @binding(#) var f#: texture_2d<f32>;",
            textures
        ),
        each("+ b#[1]", buffers),
        each("+ textureLoad(v#, vec2(0), 0)", textures),
        each("+ textureLoad(f#, vec2(0), 0)", textures),
    )
}
