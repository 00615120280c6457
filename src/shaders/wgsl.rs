//! The WGSL modules, each joined from the files beside this one.

macro_rules! module {
    ($($file:literal),+) => { concat!($(include_str!($file)),+) };
}

pub const PORTABLE_2D: &str =
    module!("triangle.wgsl", "source_2d.wgsl", "bit_test.wgsl", "portable.wgsl");
pub const PORTABLE_2D_ARRAY: &str =
    module!("triangle.wgsl", "source_2d_array.wgsl", "bit_test.wgsl", "portable.wgsl");
