//! The one table of driver faults, and the one place that reads a driver's name.
//!
//! [`Faults`] has those that are avoided only where they occur. Pipelines find some more by drawing,
//! in `emulate::measure`. The rest are cheap enough to avoid on every driver:
//!
//! | Driver | Fault | Where it is avoided | Source |
//! |---|---|---|---|
//! | Mesa | The first depth/stencil uploads of two threads race, and can crash | `select::selector` | Seen on 22.3 |
//! | Mesa | A mutable array with a mip one texel thin cannot be attached until it has been used, and a blit between two mips of such a texture is lost | `record::mutable` | Seen on 22.3 |
//! | Mesa | The stencil texture mode blanks plain depth textures too | `routes::sample` | Seen on 22.3 |
//! | Mesa | `STENCIL_REF` reads as 0 until the framebuffer has been validated | `record::fixtures` | Seen on 22.3 |
//! | Mesa | A blit of depth alone changes the last of 24 bits | `routes::restoring_blit` | Seen on 22.3 and 25 |
//! | Mesa | A context's first draw is dropped if it follows a clear, and only other viewports have the scissor test on | `emulate::probe_draw`, `encode::attachments` | Seen on 22.3 |
//! | llvmpipe | `glReadPixels` may not wait for draws into an image that has left the draw framebuffer | `routes::stencil_test` | Seen on Mesa 25 |
//! | Mesa, ANGLE | A leftover advanced or dual-source blend mode fails draws that do not blend | `gl::state_list` | Seen on 22.3 and in Chromium 150 |
//! | ANGLE | One pixel transfer cannot span 2 GiB | `copy::layout` | Seen in Chromium 150 |
//! | ANGLE over GL | Transform feedback that has begun but not drawn, even if paused, puts its own program in place of the next draw's | `gl::state_item` | Seen in WebKitGTK |
//! | ANGLE | After an indexed indirect draw, a draw with the last direct one's offset starts at 0 | `encode::indices` | Seen in Chromium 150 |
//! | ANGLE | A clear can be skipped if it repeats one that was read before any draw | `encode::attachments` | Seen in Chromium 150 |
//! | ANGLE | After draws with an empty write mask, an invalidation discards the clear that follows it | `encode::attachments` | Seen in Chromium 150 |
//! | ANGLE | Floats are misconverted in an upload to `RGB9_E5` | `color/encode.wgsl`, which packs them itself | Seen in Chromium 150 |
//! | ANGLE | `glCopyImageSubData` takes part of a block only for a whole mip | `color::plan`, and `color::check` finds it | Seen in Chromium 150 |
//! | Mesa | `glReadPixels` gives 0 for negative snorm | `color::check` finds it | Seen on 22.3 |
//! | zink on lavapipe | A compute shader that branches on a uniform runs with an earlier value of it | `color/encode.wgsl` | Seen on 22.3 |
//! | ANGLE | An anisotropy above the limit is refused, and not clamped | `device::textures` | Seen in Chromium 150 |
//! | ANGLE | A clear just after a draw that only captures can be lost | `encode::send` | Seen in Chromium 150 |
//! | ANGLE | A vertex format that the GPU lacks is converted for the whole buffer | `record::capture` | Seen in Chromium 150 |
//! | AMD on Linux | `MAX_VERTEX_ATTRIB_STRIDE` reads as 0 | `gl::limits` | <https://anglebug.com/42260722> |
//! | Mali-G51, G72, G76 | Asking for the state of clip control is an error | `gl::probe` | <https://crbug.com/40264674> |
//! | Some | An indexed feedback binding needs the generic one first | `record::capture` | <https://anglebug.com/42263702> |
//! | ANGLE, Firefox | The largest and smallest float literals are misread | `translate::rules::literals` | Seen in Chromium 150 and Firefox |
//! | ANGLE | Folding an array out of a constant struct can crash | `translate::builder` | Seen in Chromium 150 |
//! | ANGLE on Direct3D | A link succeeds though its HLSL does not compile | `gl::link` | Seen in February 2026 |
//! | ANGLE on Direct3D | In a loop with a jump, samples take mip 0 and derivatives are 0 | `translate::output::loops` | Seen in February 2026 |
//! | ANGLE on Direct3D | `textureLod` of a shadow sampler ignores the level | `translate::rules::texels` | Seen in February 2026 |
//! | ANGLE on Direct3D | An unsigned literal is shifted as a signed one | `translate::rules::workarounds` | Seen in February 2026 |
//! | Direct3D | A store to an array in a struct does not compile | `translate::addressable` | Seen in `d3dcompiler_47` |
//! | ANGLE on Direct3D, softpipe | A point can be reported as facing the back | `translate::entry` | Seen in February 2026 and on Mesa 22.3 |
//! | ANGLE on Direct3D | A blit of a part of a stencil or packed image takes the wrong rows or column | `record::draw`, where `select::check` finds it | Seen in February 2026 |
//! | ANGLE on GL | A blit whose rectangle is over twice the size of its destination takes the wrong texels | `select::check` | Seen in WebKitGTK |
//! | ANGLE on Direct3D | An upload of depth below row 0 takes the wrong rows | `routes::depth_draws`, `routes::packed_blit` | Seen in February 2026 |
//! | ANGLE on Direct3D | An upload from a buffer is a draw, which misreads the row length and counts in an occlusion query | `record::transfer` | Seen in February 2026 |
//! | ANGLE on Direct3D | A buffer that has received a 2D read gets the same bytes again from a 3D read of that size | `color::planner` | Seen in February 2026 |
//! | Mesa | Once only some mips of a mutable texture with an odd side have been read, uploads to the others are lost | `lower::sources` | Seen on 22.3 |
//! | ANGLE on Direct3D | A blit of `DEPTH_COMPONENT24` changes the last bit | `Capabilities::storage` | Seen in February 2026 |
//! | ANGLE | A dispatch overtakes a blit into a texture that has stayed bound | `record::draw` | Seen in Chromium 150 |
//! | Mesa | A `continue` in nested switches hangs | `translate::output::loops` | Seen on 25 |
//! | Mesa | A `switch` nests as deeply as it has cases | `translate::switches` | Seen on 22.3 |
//! | Mesa | A bit field of a literal is computed in 16 bits | `translate::rules::polyfills` | Seen on 22.3 |
//! | Mesa on Adreno | A named block of only a runtime-sized array corrupts the compiler's memory | `translate::rules::buffers` | Seen on 25 |
//! | SwiftShader | Hundreds of branches in a loop take its compiler gigabytes | `translate::rules::branchless` | Seen in Chromium 150 |
//! | NVIDIA, PowerVR | `.length()` of a storage array is wrong, or does not compile | `translate::rules::bounds` | Dawn's toggles |
//! | Mali, NVIDIA, Android | Several GLSL constructs are miscompiled | `translate::rules::workarounds` | ANGLE's workarounds |
//! | Chromium | Deleting a program whose link has not been waited for raises an error | `gl::link` | Seen in 150 on GL |
//! | Chromium | A deleted array or 3D texture stays bound, if its unit has no other | `platform::web` | Seen in 150 |
//! | Chromium | `glReadPixels` of one or two 16-bit channels, as the driver offers it, ends the GPU process | `record::transfer` | Seen in 150 on GL |
//! | Firefox | A 16-bit depth renderbuffer has 24 bits, so blits to a texture fail | `routes::depth_draws` | Seen on Mesa 22.3 |
//! | Firefox | A link fails while transform feedback is active | `gl::link` | Seen on Mesa 22.3 |
//! | NVIDIA, Apple | Padding after the last row counts against a buffer's size | `copy::layout` | <https://anglebug.com/42260492> |
//! | NVIDIA | A renderbuffer is incomplete where a higher mip was attached | `record::attach` | <https://anglebug.com/42264072> |
//! | PowerVR | A raised base level samples wrongly | `routes::sample` | ANGLE's workarounds |
//! | Adreno 5xx, older Mali | Discarded fragments still write stencil | `select::check` | <https://github.com/hrydgard/ppsspp/pull/11684> |
//! | Adreno, Mali | A coarse shading rate that the host left applies to our draws | `gl::state_list` | Reported by other GL layers |

use crate::ColorFormat;
use crate::webgpu::Features;

/// The faults of one driver whose remedies cost too much to apply everywhere.
#[derive(Clone, Copy, Debug)]
pub struct Faults {
    /// Whose faults and limits a host's shaders must allow for.
    pub compilers: Compilers,
    /// The largest row pitch that one pixel transfer may have. PowerVR misreads any row length, and
    /// Mali overflows at 256 MiB. Reported by ANGLE.
    pub max_pitch: usize,
    /// A stencil blit from `STENCIL_INDEX8` to a packed format may raise no error and garble the
    /// bytes. ES forbids it, and only Mesa allows it on purpose. Seen on NVIDIA 580.
    pub garbles_stencil_blits: bool,
    /// A clear may not happen. Seen on zink (Mesa 22.3), with a scissor on a `STENCIL_INDEX8`
    /// renderbuffer, and with no draw after it; reported by Skia for the stencil on Adreno 4xx.
    pub loses_clears: bool,
    /// A draw whose vertex shader reads a freshly drawn texture first finishes all earlier work, so
    /// a clear just before it becomes a pass of its own. Seen on llvmpipe (Mesa 22.3).
    pub finishes_for_vertex_textures: bool,
    /// The next map or copy of a buffer overtakes a colour `glReadPixels` into it, in spite of a
    /// memory barrier or a flush. Seen on zink (Mesa 22.3).
    pub races_pack_writes: bool,
    /// An upload from a buffer whose storage was just swapped for new can crash. Seen on zink (Mesa
    /// 22.3).
    pub races_buffer_swaps: bool,
    /// `glCopyImageSubData` crashes between multisampled images that have depth alone. Seen on iris
    /// and crocus (Mesa 25).
    pub crashes_copying_depth_samples: bool,
    /// `glReadPixels` of a renderbuffer's stencil into a buffer crashes. It samples a second copy of
    /// the stencil, which only textures have. Seen on crocus (Mesa 25), on Intel's seventh generation.
    pub crashes_reading_renderbuffer_stencil: bool,
    /// A new blend constant is sent only with a new blend state or a new command buffer. Seen on
    /// zink (Mesa 22.3).
    pub stale_blend_constant: bool,
    /// The lowest snorm attribute reads as less than -1. Seen on softpipe (Mesa 22.3).
    pub unclamped_snorm: bool,
    /// Branches that nest deeper than this crash the driver, or silently go wrong. Seen on llvmpipe
    /// and softpipe (Mesa 22.3 and 25).
    pub max_nesting: Option<u32>,
    /// The largest attribute divisor. The Raspberry Pi's driver clamps any larger one to 65,535.
    /// Read in Mesa's source.
    pub max_divisor: u32,
    /// Draws with a base vertex show artifacts. Reported for Mali Valhall; renderer strings
    /// do not name the generation, so every Mali counts.
    pub bad_base_vertex: bool,
    /// `texelFetch` reads the wrong mip when the base level is above 0 and below the maximum level.
    /// Seen on SwiftShader (Chromium 150).
    pub misplaced_fetch: bool,
    /// A copy of a buffer's array of matrices has zeros for most columns. Seen on SwiftShader
    /// (Chromium 150).
    pub loses_matrix_arrays: bool,
    /// An occlusion query never ends if it takes in a draw with the rasterizer off. Seen on SwiftShader
    /// (Chromium 150), whose `DrawCall::teardown` skips the query.
    pub hangs_counting_discards: bool,
    /// `texelFetch` takes one invocation's level for the whole 2x2 quad. Seen on softpipe (Mesa 22.3).
    pub shares_fetch_level: bool,
    /// `atan(y, x)` can be wrong. Reported for NVIDIA: <https://crbug.com/672380>.
    pub bad_atan2: bool,
    /// A store to an element of a variable takes one invocation's index for the whole 2x2 quad. Seen
    /// on softpipe (Mesa 22.3).
    pub shares_store_index: bool,
    /// Under clip control, depth clamp still works out its range as if z began at -w. Seen on
    /// softpipe (Mesa 22.3).
    pub bad_clip_control: bool,
    /// Clip control takes effect only when the depth range next changes. Reported by ANGLE for
    /// Qualcomm's own driver: <https://anglebug.com/42266811>.
    pub delays_clip_control: bool,
    /// A texture whose base level is above 0 samples wrongly. Reported by ANGLE for PowerVR.
    pub bad_base_level: bool,
    /// A texture view that starts at a later layer is sampled in the wrong one. Seen on softpipe
    /// (Mesa 22.3).
    pub bad_texture_views: bool,
    /// A buffer texture that starts 1 MiB into its buffer reads from the start. Seen on softpipe (Mesa
    /// 22.3).
    pub bad_buffer_textures: bool,
    /// Negative colours reach a snorm attachment as 0. Seen on softpipe (Mesa 22.3).
    pub bad_snorm_targets: bool,
    /// A draw that follows an integer clear takes small values for 0, since as floats they are subnormal.
    /// Seen on softpipe (Mesa 22.3).
    pub zeroes_integer_clears: bool,
    /// The context is ANGLE or a browser's, and so may have any of the faults of ANGLE's back ends.
    /// A browser need not say which it runs on. Invalidating one layer can zero the others (seen in
    /// Chromium 150 on GL), and a resolve into a cube's face can scramble its rows (on SwiftShader).
    pub may_be_angle: bool,
    /// An upload of ASTC must cover its whole mip in one call. Seen in Firefox, on any driver.
    pub refuses_partial_astc: bool,
}

impl Faults {
    pub fn needs_whole_uploads(&self, format: ColorFormat) -> bool {
        self.refuses_partial_astc && format.feature() == Features::TEXTURE_COMPRESSION_ASTC
    }

    pub fn of([vendor, renderer, version]: [&str; 3], may_be_angle: bool) -> Self {
        let (zink, softpipe) = (renderer.starts_with("zink"), renderer.starts_with("softpipe"));
        Self {
            max_pitch: if renderer.contains("PowerVR") { 0 } else { 1 << 20 },
            garbles_stencil_blits: !version.contains("Mesa"),
            loses_clears: zink || renderer.contains("Adreno (TM) 4"),
            finishes_for_vertex_textures: renderer.starts_with("llvmpipe"),
            races_pack_writes: zink,
            races_buffer_swaps: zink,
            crashes_copying_depth_samples: renderer.starts_with("Mesa Intel"),
            crashes_reading_renderbuffer_stencil: renderer.starts_with("Mesa Intel")
                && ["(IVB", "(BYT", "(HSW"].iter().any(|chip| renderer.contains(chip)),
            stale_blend_constant: zink,
            compilers: Compilers::of(renderer, version),
            unclamped_snorm: softpipe,
            bad_atan2: ["NVIDIA", "GeForce", "Quadro"].iter().any(|name| renderer.contains(name)),
            shares_store_index: softpipe,
            shares_fetch_level: softpipe,
            bad_clip_control: softpipe,
            delays_clip_control: renderer.starts_with("Adreno"),
            bad_base_level: renderer.contains("PowerVR"),
            bad_snorm_targets: softpipe,
            zeroes_integer_clears: softpipe,
            bad_texture_views: softpipe,
            bad_buffer_textures: softpipe,
            may_be_angle,
            refuses_partial_astc: vendor == "Mozilla",
            max_nesting: softpipe.then_some(32).or(renderer.contains("llvmpipe").then_some(80)),
            max_divisor: if renderer.contains("V3D") { 0xFFFF } else { i32::MAX.cast_unsigned() },
            bad_base_vertex: renderer.contains("Mali") || renderer.contains("Immortalis"),
            hangs_counting_discards: renderer.contains("SwiftShader"),
            loses_matrix_arrays: renderer.contains("SwiftShader"),
            misplaced_fetch: renderer.contains("SwiftShader"),
        }
    }
}

bitflags::bitflags! {
    /// The compilers that a shader may end up in.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Compilers: u8 {
        /// ANGLE's translator to HLSL, and Microsoft's compiler after it.
        const DIRECT3D = 1 << 0;
        const MESA = 1 << 1;
        const SOFTPIPE = 1 << 2;
        const SWIFTSHADER = 1 << 3;
    }
}

impl Compilers {
    fn of(renderer: &str, version: &str) -> Self {
        let names = |name| renderer.contains(name) || version.contains(name);
        let mut compilers = Self::empty();
        // A browser may hide its driver's name. Only Chromium has SwiftShader, and it tells.
        compilers.set(Self::DIRECT3D, super::IS_WEBGL || names("ANGLE"));
        let may_be_mesa = super::IS_WEBGL && !names("SwiftShader");
        compilers.set(Self::MESA, may_be_mesa || names("Mesa") || names("llvmpipe"));
        compilers.set(Self::SOFTPIPE, names("softpipe"));
        compilers.set(Self::SWIFTSHADER, names("SwiftShader"));
        compilers
    }
}

/// The drivers whose routes have been measured. A layer over a real GPU is none of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Family {
    /// llvmpipe and softpipe.
    MesaSoftware,
    /// ANGLE over SwiftShader, and zink over lavapipe.
    SoftwareVulkan,
    /// Mesa's drivers for Adreno, Mali and the Raspberry Pi.
    MesaPhone,
    Unknown,
}

impl Family {
    pub fn of(renderer: &str, version: &str) -> Self {
        let is = |prefix: &str, part: &str| renderer.starts_with(prefix) && renderer.contains(part);
        let is_any = |prefixes: &[&str]| prefixes.iter().any(|prefix| is(prefix, ""));
        match version.contains("Mesa") {
            _ if is_any(&["llvmpipe", "softpipe"]) => Self::MesaSoftware,
            _ if is("ANGLE", "SwiftShader") || is("zink", "llvmpipe") => Self::SoftwareVulkan,
            true if is_any(&["FD", "Adreno", "Mali", "V3D"]) => Self::MesaPhone,
            _ => Self::Unknown,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Family;

    #[test]
    fn a_vendors_driver_or_a_layer_over_a_gpu_is_not_the_one_that_was_measured() {
        let (mesa, other) = ("OpenGL ES 3.2 Mesa 25.0.7", "OpenGL ES 3.2 v1.r38p1");
        for (renderer, version, family) in [
            ("llvmpipe (LLVM 15.0.6, 256 bits)", mesa, Family::MesaSoftware),
            ("Mali-G57 (Panfrost)", mesa, Family::MesaPhone),
            ("Mali-G78", other, Family::Unknown),
            ("NVIDIA H100 80GB HBM3/PCIe/SSE2", other, Family::Unknown),
            ("zink Vulkan 1.3(NVIDIA GeForce RTX 3070)", mesa, Family::Unknown),
            ("ANGLE (NVIDIA Corporation, GeForce)", other, Family::Unknown),
            ("ANGLE (Mesa, llvmpipe (LLVM 15.0.6 256 bits))", other, Family::Unknown),
        ] {
            assert_eq!(Family::of(renderer, version), family, "{renderer}");
        }
    }
}
