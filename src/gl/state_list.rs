//! The one list of GL state that can disturb our commands. Copies save, reset and restore by it,
//! and the pipeline encoder resets by it.

use glow::HasContext;

use super::state_item::Item;
use super::{BindPoint, Driver, IS_WEBGL, Platform, extensions as ext};

bitflags::bitflags! {
    /// Groups of GL state. With the restore off, they tell a host what to set again.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct State: u32 {
        /// The read and draw framebuffer bindings.
        const FRAMEBUFFERS = 1 << 0;
        /// The renderbuffer binding.
        const RENDERBUFFER = 1 << 1;
        /// The active texture unit, and the texture and sampler bindings of unit 0.
        const TEXTURES = 1 << 2;
        /// The pixel unpack buffer binding and every `UNPACK_` parameter.
        const UNPACK = 1 << 3;
        /// The pixel pack buffer binding and every `PACK_` parameter.
        const PACK = 1 << 4;
        /// The program and the vertex array. Active transform feedback is left paused.
        const PROGRAM = 1 << 5;
        /// The viewport.
        const VIEWPORT = 1 << 6;
        /// The scissor test and box.
        const SCISSOR = 1 << 7;
        /// Rasterizer discard, face culling, polygon mode and smoothing, clip distances, sample
        /// coverage and alpha to coverage.
        const RASTERIZER = 1 << 8;
        /// The depth test, and the stencil test with its functions and operations.
        const DEPTH_STENCIL_TESTS = 1 << 9;
        /// The depth and stencil write masks.
        const DEPTH_STENCIL_MASKS = 1 << 10;
        /// Dither, logic op, whether each draw buffer blends, and the blend state and colour mask
        /// of draw buffer 0.
        const COLOUR = 1 << 11;
    }
}

/// An item, the group under which copies claim it, and whether pipelines depend on it too.
#[derive(Clone, Copy, Debug)]
pub struct Row {
    pub group: State,
    pub item: Item,
    for_pipelines: bool,
}

#[rustfmt::skip]
pub fn list(driver: &Driver) -> Vec<Row> {
    use glow::*;
    use Item::*;
    const UNPACK_FLIP_Y_WEBGL: u32 = 0x9240;
    const UNPACK_PREMULTIPLY_ALPHA_WEBGL: u32 = 0x9241;
    const PACK_REVERSE_ROW_ORDER_ANGLE: u32 = 0x93A4;
    const PACK_INVERT_MESA: u32 = 0x8758;
    let (has, desktop) = (|name| driver.has(name), driver.is_desktop);
    let texture = |query, target| Binding(query, BindPoint::Texture(target));
    let zero = |parameter| PixelStore(parameter, 0);
    let (off, on) = (|capability| Capability(capability, false), |capability| Capability(capability, true));

    let copies = |group| (group, false);
    let both = |group| (group, true);
    let pipelines = (State::empty(), true);
    // In Chromium each query of these waits for another process, so only draws pay for them. A
    // draw claims both groups.
    let draws = both(if IS_WEBGL { State::PROGRAM } else { State::RASTERIZER });

    // ANGLE refuses a draw under an advanced equation on any draw buffer, even an unused one.
    let blending = if has(ext::ADVANCED_BLENDING) { driver.limits.draw_buffers.value } else { 1 };
    let blending: Vec<_> = (0..blending).map(Blending).collect();

    // Who depends on the items, and whether the context has them. Within a group, an item comes
    // after those that it depends on.
    let rows: &[((State, bool), bool, &[Item])] = &[
        (copies(State::FRAMEBUFFERS), true, &[
            Binding(READ_FRAMEBUFFER_BINDING, BindPoint::Framebuffer(READ_FRAMEBUFFER)),
            Binding(DRAW_FRAMEBUFFER_BINDING, BindPoint::Framebuffer(DRAW_FRAMEBUFFER)),
        ]),
        (copies(State::RENDERBUFFER), true, &[Binding(RENDERBUFFER_BINDING, BindPoint::Renderbuffer)]),
        (copies(State::TEXTURES), true, &[
            ActiveTexture,
            Binding(SAMPLER_BINDING, BindPoint::Sampler),
            texture(TEXTURE_BINDING_2D, TEXTURE_2D),
            texture(TEXTURE_BINDING_2D_ARRAY, TEXTURE_2D_ARRAY),
            texture(TEXTURE_BINDING_CUBE_MAP, TEXTURE_CUBE_MAP),
        ]),
        (copies(State::TEXTURES), has(ext::CUBE_ARRAY), &[texture(TEXTURE_BINDING_CUBE_MAP_ARRAY, TEXTURE_CUBE_MAP_ARRAY)]),

        (copies(State::UNPACK), true, &[
            Binding(PIXEL_UNPACK_BUFFER_BINDING, BindPoint::Buffer(PIXEL_UNPACK_BUFFER)),
            PixelStore(UNPACK_ALIGNMENT, 1), zero(UNPACK_ROW_LENGTH), zero(UNPACK_IMAGE_HEIGHT),
            zero(UNPACK_SKIP_PIXELS), zero(UNPACK_SKIP_ROWS), zero(UNPACK_SKIP_IMAGES),
        ]),
        (copies(State::UNPACK), IS_WEBGL, &[zero(UNPACK_FLIP_Y_WEBGL), zero(UNPACK_PREMULTIPLY_ALPHA_WEBGL)]),
        (copies(State::UNPACK), desktop, &[zero(UNPACK_SWAP_BYTES)]),
        (copies(State::PACK), true, &[
            Binding(PIXEL_PACK_BUFFER_BINDING, BindPoint::Buffer(PIXEL_PACK_BUFFER)),
            PixelStore(PACK_ALIGNMENT, 1), zero(PACK_ROW_LENGTH), zero(PACK_SKIP_PIXELS), zero(PACK_SKIP_ROWS),
        ]),
        (copies(State::PACK), desktop, &[zero(PACK_SWAP_BYTES)]),
        (copies(State::PACK), has(ext::PACK_REVERSE_ROWS), &[zero(PACK_REVERSE_ROW_ORDER_ANGLE)]),
        (copies(State::PACK), has(ext::PACK_INVERT), &[zero(PACK_INVERT_MESA)]),

        (copies(State::PROGRAM), has(ext::FEEDBACK_OBJECTS), &[FeedbackPaused]),
        (copies(State::PROGRAM), true, &[Binding(CURRENT_PROGRAM, BindPoint::Program), Binding(VERTEX_ARRAY_BINDING, BindPoint::VertexArray)]),
        (copies(State::VIEWPORT), true, &[Viewport]),
        (copies(State::SCISSOR), true, &[off(SCISSOR_TEST), Scissor]),

        (both(State::RASTERIZER), true, &[RASTERIZER_DISCARD, CULL_FACE, SAMPLE_COVERAGE, SAMPLE_ALPHA_TO_COVERAGE].map(off)),
        (both(State::RASTERIZER), desktop, &[off(POLYGON_SMOOTH)]),
        (draws, has(ext::POLYGON_MODE), &[PolygonMode]),
        (draws, has(ext::CLIP_PLANES), &[0, 1, 2, 3, 4, 5, 6, 7].map(|index| off(CLIP_DISTANCE0 + index))),

        (copies(State::DEPTH_STENCIL_TESTS), true, &[
            off(DEPTH_TEST),
            off(STENCIL_TEST),
            StencilFace(FRONT, [STENCIL_FUNC, STENCIL_REF, STENCIL_VALUE_MASK, STENCIL_FAIL, STENCIL_PASS_DEPTH_FAIL, STENCIL_PASS_DEPTH_PASS]),
            StencilFace(BACK, [STENCIL_BACK_FUNC, STENCIL_BACK_REF, STENCIL_BACK_VALUE_MASK, STENCIL_BACK_FAIL, STENCIL_BACK_PASS_DEPTH_FAIL, STENCIL_BACK_PASS_DEPTH_PASS]),
        ]),
        (copies(State::DEPTH_STENCIL_MASKS), true, &[DepthMask, StencilMask(FRONT, STENCIL_WRITEMASK), StencilMask(BACK, STENCIL_BACK_WRITEMASK)]),

        (both(State::COLOUR), true, &blending),
        (both(State::COLOUR), true, &[off(DITHER), Blend, ColourMask]),
        (both(State::COLOUR), has(ext::LOGIC_OP), &[off(COLOR_LOGIC_OP)]),

        (pipelines, true, &[LineWidth]),
        (pipelines, !IS_WEBGL && (!desktop || driver.version >= (4, 3)), &[off(PRIMITIVE_RESTART_FIXED_INDEX)]),
        (pipelines, has(ext::MULTISAMPLE_TEXTURE), &[off(SAMPLE_MASK)]),
        (pipelines, has(ext::SAMPLE_SHADING), &[off(SAMPLE_SHADING)]),
        (pipelines, has(ext::DEPTH_CLAMP), &[off(DEPTH_CLAMP)]),
        (pipelines, has(ext::PROVOKING_VERTEX), &[ProvokingVertex]),
        (pipelines, desktop, &[off(LINE_SMOOTH), off(PRIMITIVE_RESTART)]),
        (pipelines, desktop, &[FRAMEBUFFER_SRGB, MULTISAMPLE, TEXTURE_CUBE_MAP_SEAMLESS, PROGRAM_POINT_SIZE].map(on)),
    ];
    let present = rows.iter().filter(|(_, present, _)| *present);
    present.flat_map(|&((group, for_pipelines), _, items)| items.iter().map(move |&item| Row { group, item, for_pipelines })).collect()
}

/// The part of the list that pipelines depend on. A pipeline that needs another value sets it.
#[derive(Debug)]
pub struct PipelineState(Vec<Item>);

impl PipelineState {
    pub fn new(driver: &Driver) -> Self {
        Self(list(driver).into_iter().filter(|row| row.for_pipelines).map(|row| row.item).collect())
    }

    /// Gives each item the value that WebGPU has for it.
    ///
    /// # Safety
    /// `gl` is current, and is the context of `platform` and of the driver.
    pub unsafe fn reset(&self, gl: &glow::Context, platform: &Platform) {
        self.0.iter().for_each(|item| unsafe { item.reset(gl, platform) });
    }

    /// Turns off the capabilities that a pipeline may have turned on.
    ///
    /// # Safety
    /// `gl` is current, and is the driver's context.
    pub unsafe fn release(&self, gl: &glow::Context) {
        for item in &self.0 {
            if let Item::Capability(capability, false) = *item {
                unsafe { gl.disable(capability) };
            }
        }
    }
}
