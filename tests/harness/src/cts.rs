//! The sizes, pitches and offsets that the WebGPU conformance test suite (CTS) and Dawn's tests use
//! for depth/stencil copies. Sizes are width, height and layers.

/// Copies between a texture and linear memory.
pub const LINEAR_SIZES: [[u32; 3]; 7] =
    [[3, 4, 5], [5, 4, 2], [256, 3, 2], [1, 3, 5], [32, 1, 8], [5, 4, 1], [7, 1, 1]];
/// The mips that those copies use.
pub const LINEAR_MIPS: [u32; 2] = [0, 2];
/// Arguments for [`Span::padded`](crate::Span::padded): extra pitch, and extra rows in each image.
pub const PADDINGS: [[u32; 2]; 4] = [[0, 0], [0, 6], [6, 0], [15, 17]];
/// Offsets into linear memory, counted in texels.
pub const TEXEL_OFFSETS: [u32; 3] = [0, 16, 768];
/// Offsets into linear memory, counted in bytes.
pub const BYTE_OFFSETS: [u64; 3] = [0, 4, 512];
/// Widths whose rows end at every position in a 4-byte word.
pub const ODD_WIDTHS: [u32; 10] = [1, 2, 3, 4, 5, 6, 7, 65, 129, 257];
pub const CUBE_SIDES: [u32; 5] = [2, 3, 4, 129, 257];

/// An array texture of two million texels.
pub const MANY_LAYERS: [u32; 3] = [257, 129, 65];
/// Writes to that texture: the bytes added to each row, the first layer and the layer count. Only
/// the first write covers every layer, which keeps the test quick.
pub const MANY_LAYER_WRITES: [(u32, u32, u32); 4] =
    [(1, 0, 65), (3, 16, 16), (19, 32, 16), (301, 48, 17)];

/// Copies from texture to texture.
pub const TEXTURE_COPY_SIZES: [[u32; 3]; 3] = [[32, 16, 1], [32, 16, 4], [24, 48, 5]];
/// The mip and first layer of either side of those copies.
pub const TEXTURE_COPY_PLACES: [(u32, u32); 4] = [(0, 0), (0, 1), (2, 0), (2, 1)];
