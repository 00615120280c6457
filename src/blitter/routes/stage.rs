//! Stacks the layers of a write in one 2D image, for the routes that draw from it.

use crate::blitter::error::Result;
use crate::blitter::run::cull;
use crate::gl::Texture;
use crate::gl::record::transfer::{self, Destination, Pixel};
use crate::gl::record::{Recorder, Slot, Source, reuse};
use crate::webgpu::copy::LinearCopy;

/// Each layer of a piece from [`pieces::each_stack`], after its first row in the staging images.
pub fn layers(stack: &LinearCopy) -> impl Iterator<Item = (u32, LinearCopy)> + use<> {
    let rows = cull::staged_rows(stack.region.size[1]);
    (0..).map(move |index| index * rows).zip(stack.layers())
}

/// Uploads every layer to the image in `slot`, and leaves that bound. All uploads come before the
/// first draw, so that none waits for a draw that reads the same texture.
pub fn upload(
    recorder: &mut Recorder,
    stack: &LinearCopy,
    source: Source,
    slot: Slot,
    pixel: Pixel,
) -> Result<Texture> {
    let texture = reuse::blank(recorder, slot)?.texture;
    for (first_row, layer) in layers(stack) {
        let destination = Destination::corner(texture).lowered(first_row);
        transfer::upload(recorder, source, layer.rows(), pixel, destination)?;
    }
    Ok(texture)
}
