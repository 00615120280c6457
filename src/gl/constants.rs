//! The GL constants that glow lacks: those of extensions and of the compatibility profile.

pub const ACTIVE_STENCIL_FACE_EXT: u32 = 0x8911;
pub const ALPHA_TEST: u32 = 0x0BC0;
pub const BLACKHOLE_RENDER_INTEL: u32 = 0x83FC;
pub const CONSERVATIVE_RASTERIZATION_INTEL: u32 = 0x83FE;
pub const CONSERVATIVE_RASTERIZATION_NV: u32 = 0x9346;
pub const DEPTH_BOUNDS_TEST_EXT: u32 = 0x8890;
pub const DEPTH_TEXTURE_MODE: u32 = 0x884B;
pub const FRAGMENT_COVERAGE_TO_COLOR_NV: u32 = 0x92DD;
pub const GENERATE_MIPMAP: u32 = 0x8191;
pub const LINE_STIPPLE: u32 = 0x0B24;
pub const PACK_INVERT_MESA: u32 = 0x8758;
pub const PACK_REVERSE_ROW_ORDER_ANGLE: u32 = 0x93A4;
pub const POINT_SMOOTH: u32 = 0x0B10;
pub const POLYGON_STIPPLE: u32 = 0x0B42;
pub const PRIMITIVE_BOUNDING_BOX: u32 = 0x92BE;
pub const RASTER_MULTISAMPLE_EXT: u32 = 0x9327;
pub const REPRESENTATIVE_FRAGMENT_TEST_NV: u32 = 0x937F;
pub const SCISSOR_TEST_EXCLUSIVE_NV: u32 = 0x9555;
pub const SHADING_RATE_1X1_PIXELS: u32 = 0x96A6;
pub const SHADING_RATE_EXT: u32 = 0x96D0;
pub const SHADING_RATE_IMAGE_NV: u32 = 0x9563;
pub const SHADING_RATE_QCOM: u32 = 0x96A4;
pub const STENCIL_TEST_TWO_SIDE_EXT: u32 = 0x8910;
pub const UNPACK_FLIP_Y_WEBGL: u32 = 0x9240;
pub const UNPACK_PREMULTIPLY_ALPHA_WEBGL: u32 = 0x9241;
pub const VIEWPORT_POSITION_W_SCALE_NV: u32 = 0x937C;

/// `RED_SCALE`, then green, blue, alpha and depth.
pub const PIXEL_SCALES: [u32; 5] = [0x0D14, 0x0D18, 0x0D1A, 0x0D1C, 0x0D1E];
/// `MAP_COLOR`, `MAP_STENCIL`, `INDEX_SHIFT`, `INDEX_OFFSET`, then the bias beside each scale.
pub const PIXEL_MAPS_AND_BIASES: [u32; 9] =
    [0x0D10, 0x0D11, 0x0D12, 0x0D13, 0x0D15, 0x0D19, 0x0D1B, 0x0D1D, 0x0D1F];
/// The three colour tables of `ARB_imaging`, its two 2D filters, its histogram and its minmax.
pub const IMAGING_STAGES: [u32; 7] = [0x80D0, 0x80D1, 0x80D2, 0x8011, 0x8012, 0x8024, 0x802E];
