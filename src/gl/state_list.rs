//! The one list of GL state that can disturb our commands. Copies save, reset and restore by it,
//! and the pipeline encoder resets by it.

use super::constants::*;
use super::state_item::Item;
use super::{BindPoint, Driver, IS_WEBGL, extensions as ext};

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
/// What else a pipeline describes: the front face, the depth function, range and bias, the
/// provoking vertex, and the blend state and colour masks of every draw buffer. Only encoders
/// change it.
const FIXED_FUNCTION = 1 << 12;
/// Every texture unit, sampler, image unit and indexed buffer binding, and the array, uniform,
/// storage and indirect buffer bindings. Only encoders change them.
const BINDINGS = 1 << 13;
    }
}

impl State {
    /// The depth range and function, which only the routes that draw depth claim.
    pub(crate) const DEPTH_DRAWS: Self = Self::from_bits_retain(1 << 31);
    /// The storage buffer binding, and range 0. Only the routes that reach a buffer so claim it.
    pub(crate) const STORAGE_BUFFER: Self = Self::from_bits_retain(1 << 27);
    /// The parts of three public groups that are enough for a blit or a plain colour draw. Chromium
    /// knows most of these without asking its GPU process, and must wait for each of the rest.
    pub(crate) const SCISSOR_SWITCH: Self = Self::from_bits_retain(1 << 30);
    pub(crate) const TEST_SWITCHES: Self = Self::from_bits_retain(1 << 29);
    pub(crate) const COLOUR_SWITCHES: Self = Self::from_bits_retain(1 << 28);
    /// The 3D texture of unit 0, which only copies of colour bind.
    pub(crate) const VOLUME: Self = Self::from_bits_retain(1 << 20);
    /// What else decides a fragment's depth, which only the measurements of pipelines depend on.
    pub(crate) const DEPTH_MAPPING: Self = Self::from_bits_retain(1 << 21);
    /// Whether colour is encoded to sRGB, which only blits of colour depend on.
    pub(crate) const SRGB: Self = Self::from_bits_retain(1 << 22);

    const PARTS: [(Self, Self); 4] = [
        (Self::FIXED_FUNCTION, Self::DEPTH_MAPPING),
        (Self::SCISSOR, Self::SCISSOR_SWITCH),
        (Self::DEPTH_STENCIL_TESTS, Self::TEST_SWITCHES),
        (Self::COLOUR, Self::COLOUR_SWITCHES),
    ];

    /// These groups and their parts.
    pub(super) fn with_parts(self) -> Self {
        Self::PARTS
            .into_iter()
            .filter(|(whole, _)| self.contains(*whole))
            .fold(self, |all, (_, part)| all | part)
    }

    /// The public groups that cover these groups and parts.
    pub(super) fn public(self) -> Self {
        Self::PARTS
            .into_iter()
            .chain([(Self::TEXTURES, Self::VOLUME)])
            .filter(|(_, part)| self.contains(*part))
            .fold(self & Self::all(), |all, (whole, _)| all | whole)
    }
}

/// Who depends on an item.
#[derive(Clone, Copy, Debug)]
pub struct Use {
    /// Copies take the item over when they claim any of these groups.
    pub groups: State,
    /// Hosts seldom set it, and no public group names it. A copy changes it only if it is not
    /// neutral, and then puts it back even with the restore off.
    pub is_rare: bool,
    pub for_pipelines: bool,
}

#[rustfmt::skip]
pub fn list(driver: &Driver) -> Vec<(Use, Item)> {
    use glow::*;
    use Item::*;
    let (has, desktop, legacy) = (|name| driver.has_state_of(name), driver.is_desktop, driver.is_compatibility);
    let texture = |query, target| Binding(query, BindPoint::Texture(target));
    let zero = |parameter| PixelStore(parameter, 0);
    let (off, on) = (|capability| Capability(capability, false), |capability| Capability(capability, true));

    let copies = |groups| Use { groups, is_rare: false, for_pipelines: false };
    let both = |groups| Use { for_pipelines: true, ..copies(groups) };
    let rare = |users| Use { is_rare: true, ..users };
    let pipelines = both(State::empty());
    // Some drivers blit by drawing, so a blit claims the rasterizer's state too. In Chromium each
    // query waits for another process, so there only real draws, which claim the program, pay.
    let raster = both(if IS_WEBGL { State::PROGRAM } else { State::RASTERIZER });
    let transfers = rare(copies(State::UNPACK | State::PACK));

    // ANGLE refuses a draw under an advanced equation on any draw buffer, even an unused one.
    let targets = if driver.has(ext::INDEXED_MASKS) { driver.limits.draw_buffers.value } else { 1 };
    let others = |item: fn(u32) -> Item| (1..targets).map(item).collect::<Vec<_>>();
    
    // Even a draw that does not blend is refused under a mode that its shader does not declare.
    let has_such_modes = !IS_WEBGL || has(ext::BLEND_FUNC_EXTENDED);
    let blend_mode = if has_such_modes { State::COLOUR_SWITCHES } else { State::COLOUR };

    let takes_first = driver.has(ext::PROVOKING_VERTEX);
    let provoking_vertex = if takes_first { FIRST_VERTEX_CONVENTION } else { LAST_VERTEX_CONVENTION };

    // Who depends on the items, and whether the context has them. Within a group, an item comes
    // after those that it depends on.
    let rows: &[(Use, bool, &[Item])] = &[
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
        (copies(State::TEXTURES), has(ext::MULTISAMPLE_TEXTURE), &[texture(TEXTURE_BINDING_2D_MULTISAMPLE, TEXTURE_2D_MULTISAMPLE)]),
        (copies(State::VOLUME), true, &[texture(TEXTURE_BINDING_3D, TEXTURE_3D)]),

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
        (transfers, legacy, &PIXEL_SCALES.map(|parameter| PixelTransfer(parameter, 1.0))),
        (transfers, legacy, &PIXEL_MAPS_AND_BIASES.map(|parameter| PixelTransfer(parameter, 0.0))),
        (transfers, legacy && has(ext::IMAGING), &IMAGING_STAGES.map(off)),
        (rare(copies(State::STORAGE_BUFFER)), driver.glsl >= 310, &[
            Binding(SHADER_STORAGE_BUFFER_BINDING, BindPoint::Buffer(SHADER_STORAGE_BUFFER)), StorageRange,
        ]),

        (copies(State::PROGRAM), has(ext::FEEDBACK_OBJECTS), &[FeedbackPaused]),
        (rare(copies(State::PROGRAM)), has(ext::FEEDBACK_OBJECTS), &[ActiveFeedback]),
        (copies(State::PROGRAM), true, &[Binding(CURRENT_PROGRAM, BindPoint::Program), Binding(VERTEX_ARRAY_BINDING, BindPoint::VertexArray)]),
        (copies(State::VIEWPORT), true, &[Viewport]),
        (copies(State::SCISSOR_SWITCH), true, &[ScissorTest]),
        (copies(State::SCISSOR), true, &[ScissorBox]),

        (both(State::RASTERIZER), true, &[RASTERIZER_DISCARD, CULL_FACE, SAMPLE_COVERAGE, SAMPLE_ALPHA_TO_COVERAGE].map(off)),
        (both(State::RASTERIZER), desktop, &[off(POLYGON_SMOOTH)]),
        (raster, has(ext::POLYGON_MODE), &[PolygonMode]),
        (raster, has(ext::CLIP_PLANES), &[0, 1, 2, 3, 4, 5, 6, 7].map(|index| off(CLIP_DISTANCE0 + index))),
        (rare(copies(raster.groups)), has(ext::CLIP_CONTROL), &[Mode(CLIP_ORIGIN, LOWER_LEFT)]),
        (rare(raster), has(ext::BOUNDING_BOX), &[BoundingBox]),
        (rare(raster), has(ext::SHADING_RATE), &[Mode(SHADING_RATE_EXT, SHADING_RATE_1X1_PIXELS)]),
        (rare(raster), has(ext::SHADING_RATE_QCOM), &[Mode(SHADING_RATE_QCOM, SHADING_RATE_1X1_PIXELS)]),
        (rare(raster), has(ext::SHADING_RATE_IMAGE), &[off(SHADING_RATE_IMAGE_NV)]),
        (rare(raster), has(ext::CLIP_W_SCALING), &[off(VIEWPORT_POSITION_W_SCALE_NV)]),
        (rare(raster), has(ext::CONSERVATIVE_RASTER_NV), &[off(CONSERVATIVE_RASTERIZATION_NV)]),
        (rare(raster), has(ext::CONSERVATIVE_RASTER_INTEL), &[off(CONSERVATIVE_RASTERIZATION_INTEL)]),
        (rare(raster), has(ext::RASTER_MULTISAMPLE), &[off(RASTER_MULTISAMPLE_EXT)]),
        (rare(raster), has(ext::EXCLUSIVE_SCISSOR), &[off(SCISSOR_TEST_EXCLUSIVE_NV)]),
        (rare(raster), has(ext::REPRESENTATIVE_FRAGMENT), &[off(REPRESENTATIVE_FRAGMENT_TEST_NV)]),
        (rare(raster), has(ext::COVERAGE_TO_COLOR), &[off(FRAGMENT_COVERAGE_TO_COLOR_NV)]),
        (rare(raster), has(ext::BLACKHOLE_RENDER), &[off(BLACKHOLE_RENDER_INTEL)]),
        (rare(raster), has(ext::DEPTH_BOUNDS), &[off(DEPTH_BOUNDS_TEST_EXT)]),
        (rare(raster), legacy || has(ext::ALPHA_TEST), &[off(ALPHA_TEST)]),
        (rare(raster), legacy, &[off(POLYGON_STIPPLE)]),
        // Before 4.5, desktop GL may restart on the vertex numbers of a draw with no indices.
        (rare(raster), desktop, &[off(PRIMITIVE_RESTART)]),

        (rare(both(State::DEPTH_STENCIL_TESTS | State::DEPTH_STENCIL_MASKS)), has(ext::TWO_SIDED_STENCIL), &[off(STENCIL_TEST_TWO_SIDE_EXT), Mode(ACTIVE_STENCIL_FACE_EXT, FRONT)]),
        (rare(copies(State::DEPTH_DRAWS)), true, &[DepthRange, DepthFunction]),
        (copies(State::DEPTH_MAPPING), true, &[off(POLYGON_OFFSET_FILL), PolygonOffset(driver.has(ext::POLYGON_OFFSET_CLAMP))]),
        (rare(copies(State::DEPTH_MAPPING)), has(ext::CLIP_CONTROL), &[Mode(CLIP_DEPTH_MODE, NEGATIVE_ONE_TO_ONE)]),
        (copies(State::TEST_SWITCHES), true, &[off(DEPTH_TEST), off(STENCIL_TEST)]),
        (copies(State::DEPTH_STENCIL_TESTS), true, &[
            StencilFace(FRONT, [STENCIL_FUNC, STENCIL_REF, STENCIL_VALUE_MASK, STENCIL_FAIL, STENCIL_PASS_DEPTH_FAIL, STENCIL_PASS_DEPTH_PASS]),
            StencilFace(BACK, [STENCIL_BACK_FUNC, STENCIL_BACK_REF, STENCIL_BACK_VALUE_MASK, STENCIL_BACK_FAIL, STENCIL_BACK_PASS_DEPTH_FAIL, STENCIL_BACK_PASS_DEPTH_PASS]),
        ]),
        (copies(State::DEPTH_STENCIL_MASKS), true, &[DepthMask, StencilMask(FRONT, STENCIL_WRITEMASK), StencilMask(BACK, STENCIL_BACK_WRITEMASK)]),

        (both(State::COLOUR_SWITCHES), true, &[off(DITHER)]),
        (copies(State::COLOUR_SWITCHES), true, &[Blending(0), ColourMask]),
        (copies(blend_mode), true, &[Blend(0)]),
        (copies(State::COLOUR_SWITCHES), has(ext::ADVANCED_BLENDING), &others(Blending)),
        (pipelines, true, &[off(BLEND), EveryBlend]),
        (both(State::COLOUR_SWITCHES), has(ext::LOGIC_OP), &[off(COLOR_LOGIC_OP)]),

        (pipelines, true, &[LineWidth]),
        (pipelines, !IS_WEBGL, &[off(PRIMITIVE_RESTART_FIXED_INDEX)]),
        (pipelines, has(ext::MULTISAMPLE_TEXTURE), &[off(SAMPLE_MASK)]),
        (pipelines, has(ext::SAMPLE_SHADING), &[off(SAMPLE_SHADING)]),
        (pipelines, has(ext::DEPTH_CLAMP), &[off(DEPTH_CLAMP)]),
        (pipelines, desktop, &[off(LINE_SMOOTH)]),
        (pipelines, legacy, &[off(LINE_STIPPLE), off(POINT_SMOOTH)]),
        (rare(both(State::SRGB)), has(ext::SRGB_WRITE_CONTROL), &[on(FRAMEBUFFER_SRGB)]),
        (pipelines, has(ext::PROVOKING_VERTEX), &[Mode(PROVOKING_VERTEX, provoking_vertex)]),
        (pipelines, has(ext::MULTISAMPLE_SWITCHES), &[on(MULTISAMPLE), off(SAMPLE_ALPHA_TO_ONE)]),
        (pipelines, desktop, &[TEXTURE_CUBE_MAP_SEAMLESS, PROGRAM_POINT_SIZE].map(on)),
    ];
    let present = rows.iter().filter(|(_, present, _)| *present);
    present.flat_map(|&(users, _, items)| items.iter().map(move |&item| (users, item))).collect()
}
