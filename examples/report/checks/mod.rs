//! Small copies and draws whose results WebGPU fixes, and on which GL drivers and the back ends of
//! browsers are known to differ.

mod copies;
mod draw;
mod passes;
mod shaders;

use anyhow::Result;

use super::gpu::Gpu;

/// What a check that passed has to add, such as a limit of the context.
pub type Note = Option<&'static str>;

/// Its name, and its work.
pub type Check = (&'static str, fn(&mut Gpu) -> Result<Note>);

pub const ALL: &[Check] = &[
    ("Rectangles of depth and stencil", copies::rectangles),
    ("One row or column of depth and stencil", copies::rows_and_columns),
    ("Depth and stencil in bands", copies::bands),
    ("A write of depth16unorm", copies::depth16_write),
    ("A copy of depth24plus", copies::depth24_copy),
    ("Two reads in one batch", copies::batched_reads),
    ("Clearing one colour layer", passes::colour_layers),
    ("Clearing one depth layer", passes::depth_layers),
    ("Depth bias", passes::depth_bias),
    ("Reversed Z", passes::reversed_z),
    ("A view of one layer", passes::layer_view),
    ("The mips of an odd texture", passes::odd_mips),
    ("A flat value", shaders::flat_value),
    ("A loop that samples", shaders::sampling_loop),
    ("A loop that samples and returns", shaders::returning_loop),
    ("A depth comparison at mip 0", shaders::depth_comparison),
    ("An array in a struct", shaders::array_in_struct),
    ("The bits of a literal", shaders::bit_fields),
    ("The facing of a point", shaders::point_facing),
    ("Every inter-stage variable", shaders::inter_stage_variables),
    ("An abandoned pipeline", shaders::abandoned_pipeline),
];
