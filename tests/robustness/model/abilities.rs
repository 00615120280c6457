//! What the manual lets a device refuse depends on these. They come from the context, and never from
//! the crate.

use harness::Context;
use stencilblit::glow::{self, HasContext};

#[derive(Clone, Copy, Debug)]
pub struct Abilities {
    pub is_portable: bool,
    pub may_be_angle: bool,
    pub has_four_samples: bool,
    /// Whether the host can read `rgba16float` back, whatever the device may use.
    pub host_reads_floats: bool,
    pub attaches_floats: bool,
    pub copies_samples: bool,
    pub has_cube_arrays: bool,
    /// Indirect draws, and multisampled textures that shaders can read.
    pub has_es31: bool,
    pub has_stencil_textures: bool,
    pub masks_each_target: bool,
    /// softpipe rounds the ends of a line down to whole pixels.
    pub places_lines: bool,
    pub reads_stencil: bool,
    /// Whether GL can take a flat value from the first vertex, so that no draw is rotated.
    pub takes_first_vertex: bool,
}

impl Abilities {
    pub fn of(context: &Context, is_portable: bool) -> Self {
        const NEVER: (u32, u32) = (u32::MAX, 0);
        let gl = context.gl();
        let glow::Version { major, minor, is_embedded, .. } = *gl.version();
        // An extension is named without its vendor.
        let context_has = |es, desktop, extension: &str| {
            let is_it = |name: &String| {
                name.trim_start_matches("GL_").split_once('_').unwrap_or_default().1 == extension
            };
            (major, minor) >= if is_embedded { es } else { desktop }
                || gl.supported_extensions().iter().any(is_it)
        };
        let has = |es, desktop, extension| !is_portable && context_has(es, desktop, extension);
        let host_reads_floats = context_has((3, 2), (3, 0), "color_buffer_float");
        let has_es31 = has((3, 1), (4, 3), "");
        let renderer = unsafe { gl.get_parameter_string(glow::RENDERER) };
        Self {
            is_portable,
            may_be_angle: cfg!(target_family = "wasm") || renderer.contains("ANGLE"),
            has_four_samples: unsafe { gl.get_parameter_i32(glow::MAX_SAMPLES) } >= 4,
            host_reads_floats,
            attaches_floats: host_reads_floats && !is_portable,
            copies_samples: has((3, 2), (4, 3), "copy_image"),
            has_cube_arrays: has_es31 && has((3, 2), (4, 0), "texture_cube_map_array"),
            has_es31,
            has_stencil_textures: has((3, 2), (4, 4), "texture_stencil8"),
            masks_each_target: has((3, 2), (4, 0), "draw_buffers_indexed"),
            places_lines: renderer != "softpipe",
            reads_stencil: has((3, 1), (4, 3), "stencil_texturing"),
            takes_first_vertex: has(NEVER, (3, 2), "provoking_vertex"),
        }
    }
}
