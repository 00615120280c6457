//! Sets every piece of GL state that could disturb a copy, to something random or back to its default.

use harness::{Context, allocate, attach, buffer, int};
use stencilblit::glow::{self, *};
use stencilblit::{DepthStencilFormat, Target, TextureDescription};

pub const UNITS: u32 = 3;
const MULTIPLY_KHR: u32 = 0x9294;
pub const DEPTH_CLAMP_EXT: u32 = 0x864F;
pub const PACK_REVERSE_ROW_ORDER_ANGLE: u32 = 0x93A4;

/// What this context has of the state that only some have.
pub struct Extras {
    pub es31: bool,
    pub storage_buffers: bool,
    pub cube_arrays: bool,
    pub clip_distances: bool,
    pub depth_clamp: bool,
    pub reverse_rows: bool,
    pub advanced_blending: bool,
    pub dual_source: bool,
    pub clip_control: Option<extern "system" fn(u32, u32)>,
    pub polygon_mode: Option<extern "system" fn(u32, u32)>,
    pub colour_mask_at: Option<extern "system" fn(u32, u8, u8, u8, u8)>,
    pub integers_at: Option<extern "system" fn(u32, u32, *mut i32)>,
    pub enabled_at: Option<extern "system" fn(u32, u32) -> u8>,
    pub blend_function_at: Option<extern "system" fn(u32, u32, u32)>,
}

impl Extras {
    fn of(context: &Context) -> Self {
        fn load<F: Copy>(context: &Context, extension: &str, name: &std::ffi::CStr) -> Option<F> {
            let has = context.gl().supported_extensions().contains(extension);
            has.then(|| unsafe { std::mem::transmute_copy(&context.0.proc_address(name)) })
        }
        let (version, has) = (context.gl().version(), |name: &str| {
            context.gl().supported_extensions().contains(name)
        });
        Self {
            es31: (version.major, version.minor) >= (3, 1),
            storage_buffers: (version.major, version.minor)
                >= if version.is_embedded { (3, 1) } else { (4, 3) },
            cube_arrays: has("GL_OES_texture_cube_map_array"),
            clip_distances: has("GL_EXT_clip_cull_distance"),
            depth_clamp: has("GL_EXT_depth_clamp"),
            advanced_blending: has("GL_KHR_blend_equation_advanced"),
            dual_source: has("GL_EXT_blend_func_extended"),
            reverse_rows: has("GL_ANGLE_pack_reverse_row_order"),
            clip_control: load(context, "GL_EXT_clip_control", c"glClipControlEXT"),
            polygon_mode: load(context, "GL_NV_polygon_mode", c"glPolygonModeNV").or(load(
                context,
                "GL_ANGLE_polygon_mode",
                c"glPolygonModeANGLE",
            )),
            colour_mask_at: load(context, "GL_OES_draw_buffers_indexed", c"glColorMaskiOES"),
            integers_at: load(context, "GL_OES_draw_buffers_indexed", c"glGetIntegeri_v"),
            enabled_at: load(context, "GL_OES_draw_buffers_indexed", c"glIsEnablediOES"),
            blend_function_at: load(context, "GL_OES_draw_buffers_indexed", c"glBlendFunciOES"),
        }
    }

    pub fn capabilities(&self) -> Vec<u32> {
        let mut all =
            vec![BLEND, CULL_FACE, DEPTH_TEST, DITHER, POLYGON_OFFSET_FILL, RASTERIZER_DISCARD];
        all.extend([SAMPLE_ALPHA_TO_COVERAGE, SAMPLE_COVERAGE, SCISSOR_TEST, STENCIL_TEST]);
        all.extend(self.es31.then_some(SAMPLE_MASK));
        all.extend(self.depth_clamp.then_some(DEPTH_CLAMP_EXT));
        all.extend((CLIP_DISTANCE0..CLIP_DISTANCE0 + 8).filter(|_| self.clip_distances));
        all
    }
}

/// The host's own objects, there to be left bound.
pub struct Props {
    pub extras: Extras,
    /// Has eight stencil bits.
    pub framebuffer: Framebuffer,
    pub buffer: Buffer,
    pub captured: Buffer,
    textures: Vec<(u32, glow::Texture)>,
    renderbuffer: Renderbuffer,
    sampler: Sampler,
    vertex_array: VertexArray,
    program: Program,
}

pub const PROP_BYTES: [u8; 512] = [0xEE; 512];

impl Props {
    pub fn new(context: &Context) -> Self {
        let (gl, extras) = (context.gl(), Extras::of(context));
        let description =
            TextureDescription::new(Target::D2, DepthStencilFormat::Depth24PlusStencil8, [1; 3]);
        unsafe {
            let framebuffer =
                attach(gl, FRAMEBUFFER, allocate(gl, &description, false), &description, [0, 0]);
            let targets = [TEXTURE_2D, TEXTURE_2D_ARRAY, TEXTURE_CUBE_MAP]
                .into_iter()
                .chain(extras.cube_arrays.then_some(TEXTURE_CUBE_MAP_ARRAY));
            let sampler = gl.create_sampler().unwrap();
            gl.sampler_parameter_i32(sampler, TEXTURE_COMPARE_MODE, int(COMPARE_REF_TO_TEXTURE));

            // An enabled attribute with too small a buffer fails a draw on a robust driver.
            let vertex_array = gl.create_vertex_array().unwrap();
            gl.bind_vertex_array(Some(vertex_array));
            gl.bind_buffer(ARRAY_BUFFER, Some(buffer(gl, &[0; 4])));
            gl.vertex_attrib_pointer_f32(0, 4, FLOAT, false, 0, 0);
            gl.enable_vertex_attrib_array(0);

            let program = harness::program(gl, "#version 300 es\nvoid main() {}");
            gl.transform_feedback_varyings(program, &["gl_Position"], INTERLEAVED_ATTRIBS);
            gl.link_program(program);
            assert!(gl.get_program_link_status(program));
            Self {
                framebuffer,
                buffer: buffer(gl, &PROP_BYTES),
                captured: buffer(gl, &PROP_BYTES),
                textures: targets.map(|target| (target, gl.create_texture().unwrap())).collect(),
                renderbuffer: gl.create_renderbuffer().unwrap(),
                sampler,
                vertex_array,
                program,
                extras,
            }
        }
    }
}

/// Picks at random, or with no generator always the first choice, which is a calm one.
pub struct Dice(pub Option<fastrand::Rng>);

impl Dice {
    pub fn of<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.0.as_mut().map_or(0, |random| random.usize(..choices.len()))]
    }

    fn maybe<T: Copy>(&mut self, object: T) -> Option<T> {
        self.of(&[None, Some(object)])
    }
}

/// The parameters of a texture, each with values to try.
pub fn texture_parameters(extras: &Extras) -> Vec<(u32, &'static [u32])> {
    let mut parameters: Vec<(u32, &[u32])> = vec![
        (TEXTURE_MIN_FILTER, &[NEAREST, LINEAR, LINEAR_MIPMAP_LINEAR]),
        (TEXTURE_MAG_FILTER, &[NEAREST, LINEAR]),
        (TEXTURE_COMPARE_MODE, &[NONE, COMPARE_REF_TO_TEXTURE]),
        (TEXTURE_BASE_LEVEL, &[0, 1, 2, 9]),
        (TEXTURE_MAX_LEVEL, &[0, 1, 2, 1000]),
        (TEXTURE_MIN_LOD, &[0, 3]),
        (TEXTURE_SWIZZLE_R, &[RED, GREEN, ZERO, ONE]),
        (TEXTURE_SWIZZLE_A, &[ALPHA, RED]),
    ];
    parameters.extend(
        extras.es31.then_some((DEPTH_STENCIL_TEXTURE_MODE, &[DEPTH_COMPONENT, STENCIL_INDEX][..])),
    );
    parameters
}

pub fn scramble(gl: &glow::Context, props: &Props, dice: &mut Dice) {
    unsafe {
        if gl.get_parameter_bool(TRANSFORM_FEEDBACK_ACTIVE) {
            gl.end_transform_feedback();
        }
        pixel_store(gl, props, dice);
        fixed_function(gl, &props.extras, dice);
        bindings(gl, props, dice);
    }
}

unsafe fn pixel_store(gl: &glow::Context, props: &Props, dice: &mut Dice) {
    unsafe {
        for name in [PACK_ALIGNMENT, UNPACK_ALIGNMENT] {
            gl.pixel_store_i32(name, dice.of(&[4, 1, 2, 8]));
        }
        let unpack = [
            UNPACK_ROW_LENGTH,
            UNPACK_IMAGE_HEIGHT,
            UNPACK_SKIP_ROWS,
            UNPACK_SKIP_PIXELS,
            UNPACK_SKIP_IMAGES,
        ];
        for name in [PACK_ROW_LENGTH, PACK_SKIP_ROWS, PACK_SKIP_PIXELS].into_iter().chain(unpack) {
            gl.pixel_store_i32(name, dice.of(&[0, 1, 3, 100]));
        }
        if props.extras.reverse_rows {
            gl.pixel_store_i32(PACK_REVERSE_ROW_ORDER_ANGLE, dice.of(&[0, 1]));
        }
    }
}

unsafe fn fixed_function(gl: &glow::Context, extras: &Extras, dice: &mut Dice) {
    let (flag, functions) = ([true, false], [ALWAYS, NEVER, LESS, EQUAL]);
    let (factors, operations) =
        ([ONE, ZERO, DST_COLOR, CONSTANT_ALPHA], [KEEP, ZERO, INVERT, INCR]);
    unsafe {
        for capability in extras.capabilities() {
            if dice.of(&[false, true]) { gl.enable(capability) } else { gl.disable(capability) }
        }
        gl.viewport(dice.of(&[0, -3, 9]), dice.of(&[0, 2]), dice.of(&[1, 0, 7]), dice.of(&[1, 5]));
        gl.scissor(dice.of(&[0, -3, 9]), dice.of(&[0, 2]), dice.of(&[1, 0, 7]), dice.of(&[1, 5]));
        gl.depth_range_f32(dice.of(&[0.0, 1.0, 0.3]), dice.of(&[1.0, 0.0]));
        gl.cull_face(dice.of(&[BACK, FRONT, FRONT_AND_BACK]));
        gl.front_face(dice.of(&[CCW, CW]));
        gl.depth_func(dice.of(&functions));
        gl.depth_mask(dice.of(&flag));
        gl.polygon_offset(dice.of(&[0.0, 9.0]), dice.of(&[0.0, -1e9]));
        gl.sample_coverage(dice.of(&[1.0, 0.0]), dice.of(&[false, true]));
        gl.clear_color(dice.of(&[0.0, 0.7]), 0.0, 0.0, 0.0);
        gl.clear_stencil(dice.of(&[0, 0x5A]));
        for face in [FRONT, BACK] {
            gl.stencil_func_separate(
                face,
                dice.of(&functions),
                dice.of(&[0, 0x55, 255]),
                dice.of(&[u32::MAX, 0, 0x0F]),
            );
            gl.stencil_op_separate(
                face,
                dice.of(&operations),
                dice.of(&operations),
                dice.of(&operations),
            );
            gl.stencil_mask_separate(face, dice.of(&[u32::MAX, 0, 0x3C]));
        }
        gl.blend_color(0.0, 0.0, 0.0, dice.of(&[0.0, 0.5]));
        gl.blend_equation_separate(
            dice.of(&[FUNC_ADD, MIN, FUNC_SUBTRACT]),
            dice.of(&[FUNC_ADD, MAX]),
        );
        gl.blend_func_separate(
            dice.of(&factors),
            dice.of(&factors),
            dice.of(&factors),
            dice.of(&factors),
        );
        // A draw fails if its shader was not written for these.
        if extras.advanced_blending && dice.of(&[false, true]) {
            gl.blend_equation(MULTIPLY_KHR);
        }
        if extras.dual_source && dice.of(&[false, true]) {
            gl.blend_func(SRC1_COLOR, ONE);
        }
        gl.color_mask(dice.of(&flag), dice.of(&flag), dice.of(&flag), dice.of(&flag));
        extras.colour_mask_at.inspect(|set| set(1, dice.of(&[1, 0]), dice.of(&[1, 0]), 1, 1));
        extras.blend_function_at.inspect(|set| set(1, dice.of(&factors), dice.of(&factors)));
        extras.clip_control.inspect(|set| {
            set(dice.of(&[LOWER_LEFT, UPPER_LEFT]), dice.of(&[NEGATIVE_ONE_TO_ONE, ZERO_TO_ONE]))
        });
        extras.polygon_mode.inspect(|set| set(FRONT_AND_BACK, dice.of(&[FILL, LINE])));
    }
}

unsafe fn bindings(gl: &glow::Context, props: &Props, dice: &mut Dice) {
    unsafe {
        for unit in 0..UNITS {
            gl.active_texture(TEXTURE0 + unit);
            gl.bind_sampler(unit, dice.maybe(props.sampler));
            props
                .textures
                .iter()
                .for_each(|&(target, texture)| gl.bind_texture(target, dice.maybe(texture)));
        }
        gl.active_texture(TEXTURE0 + dice.of(&[0, 1, 2]));
        gl.bind_buffer_range(
            UNIFORM_BUFFER,
            dice.of(&[0, 1]),
            Some(props.buffer),
            dice.of(&[0, 256]),
            16,
        );
        if props.extras.storage_buffers {
            let (target, buffer) = (SHADER_STORAGE_BUFFER, dice.maybe(props.buffer));
            gl.bind_buffer_base(target, 0, buffer);
            if buffer.is_some() && dice.of(&[false, true]) {
                gl.bind_buffer_range(target, 0, buffer, dice.of(&[0, 256]), 16);
            }
            gl.bind_buffer(target, dice.maybe(props.captured));
        }
        for target in [
            PIXEL_PACK_BUFFER,
            PIXEL_UNPACK_BUFFER,
            COPY_READ_BUFFER,
            COPY_WRITE_BUFFER,
            ARRAY_BUFFER,
            UNIFORM_BUFFER,
        ] {
            gl.bind_buffer(target, dice.maybe(props.buffer));
        }
        for side in [READ_FRAMEBUFFER, DRAW_FRAMEBUFFER] {
            gl.bind_framebuffer(side, dice.maybe(props.framebuffer));
        }
        gl.bind_renderbuffer(RENDERBUFFER, dice.maybe(props.renderbuffer));
        gl.bind_vertex_array(dice.maybe(props.vertex_array));
        let program = dice.maybe(props.program);
        gl.use_program(program);
        if program.is_some() && dice.of(&[false, true, true]) {
            gl.bind_buffer_base(TRANSFORM_FEEDBACK_BUFFER, 0, Some(props.captured));
            gl.begin_transform_feedback(dice.of(&[TRIANGLES, POINTS]));
            if dice.of(&[false, true]) {
                gl.pause_transform_feedback();
            }
        }
    }
}
