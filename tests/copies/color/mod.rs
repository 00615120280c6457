//! Copies of colour, compressed or not.

mod compressed;
mod routes;
mod rules;

use harness::Rig;
use stencilblit::TextureViewDimension::{self, Cube, CubeArray, D2, D2Array, D3};
use stencilblit::{ColorFormat, Features, Place, TextureDescriptor, TextureUsages};

/// Two mips, of which the second is `side` texels each way, and has at least three layers unless it is 2D.
fn describe(format: ColorFormat, dimension: TextureViewDimension, side: u32) -> TextureDescriptor {
    let size = [2 * side, 2 * side, if dimension == D2 { 1 } else { 6 }];
    let usage = TextureUsages::COPY_SRC | TextureUsages::COPY_DST;
    TextureDescriptor { mips: 2, dimension, ..TextureDescriptor::new(format, size, usage) }
}

fn at(mip: u32, origin: [u32; 3]) -> Place {
    Place { mip, origin, ..Place::default() }
}

fn dimensions(rig: &Rig) -> Vec<TextureViewDimension> {
    let has_cube_arrays =
        rig.blitter.capabilities().features().contains(Features::CUBE_ARRAY | Features::COPY_IMAGE);
    [D2, D2Array, Cube, D3].into_iter().chain(has_cube_arrays.then_some(CubeArray)).collect()
}
