//! Writes stencil in one draw, whose fragments each choose their own stencil reference. That takes
//! `ARB_shader_stencil_export`, which only desktop GL has.

use super::stage;
use crate::blit::replace_state;
use crate::blitter::error::Result;
use crate::blitter::run::pieces;
use crate::gl::record::transfer::Pixel;
use crate::gl::record::{Recorder, Slot, Source, attach, draw};
use crate::gl::{Texture, apply_stencil};
use crate::shaders;
use crate::webgpu::copy::LinearCopy;

pub fn write(
    recorder: &mut Recorder,
    copy: &LinearCopy,
    texture: Texture,
    source: Source,
) -> Result {
    let program = recorder.program(&shaders::EXPORT_FS_EXPORT)?;
    pieces::each_stack(recorder, &[Some(Slot::Staged)], copy, |recorder, stack| {
        stage::upload(recorder, stack, source, Slot::Staged, Pixel::BYTE)?;
        let size @ [width, height] = stack.region.area();
        draw::begin(recorder, &program, stack.region.corner(), size);
        unsafe { apply_stencil(recorder.gl, &replace_state(0xFF), 0) };
        for (first_row, layer) in stage::layers(stack) {
            attach::region(recorder, glow::DRAW_FRAMEBUFFER, texture, &layer.region);
            draw::triangle(recorder, &program, [width, height, first_row, 0]);
        }
        Ok(())
    })
}
