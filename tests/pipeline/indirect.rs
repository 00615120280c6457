//! Draws whose counts are in a buffer.

use harness::pipeline::canvas::{Canvas, buffer, index_buffer};
use harness::pipeline::*;
use serde_json::json;
use stencilblit::glow;
use stencilblit::pipeline::*;

use crate::draws::{points, showing, stream};
use crate::host::assert_unsupported;

#[test]
fn indirect_draws_match_direct_ones_or_are_refused() {
    let wgsl = showing(
        "@location(0) vertex: u32, @location(1) instance: u32,
        @builtin(vertex_index) vertex_index: u32, @builtin(instance_index) instance_index: u32",
        "vec4(vertex, instance, vertex_index, instance_index)",
    );
    each_device(|rig| {
        let (gl, has) = (rig.gl, rig.has_es31());
        let members = points(json!([stream(0, 4, "vertex"), stream(1, 4, "instance")]));
        let (pipeline, canvas) =
            (rig.create(&wgsl, members), Canvas::new(gl, 1, &[glow::RGBA32UI], 1));
        let numbers = buffer(gl, bytemuck::cast_slice(&(100..116).collect::<Vec<u32>>()));
        let indices = index_buffer(gl, bytemuck::cast_slice(&[1_u16, 5, 6, 9]));
        let from =
            |range: BufferRange, offset| BufferRange { offset, size: range.size - offset, ..range };
        // Each record follows a word that the offset skips.
        let record =
            |words: &[i32]| from(buffer(gl, bytemuck::cast_slice(&[&[99], words].concat())), 4);

        // The last vertex of the last instance is what stays.
        for (index_offset, arguments, expected) in [
            (None, record(&[2, 3, 4, 0]), [105, 102, 5, 2]),
            (Some(0), record(&[2, 2, 1, 3, 0]), [109, 101, 9, 1]),
            (Some(2), record(&[2, 1, 1, -2, 0]), [107, 100, 7, 0]),
            (None, record(&[0, 1, 0, 0]), [101, 107, 1, 7]),
        ] {
            let outcome = rig.encode(&pipeline, |encoder| unsafe {
                (0..2).try_for_each(|slot| encoder.set_vertex_buffer(slot, numbers))?;
                // Neither this draw's first instance nor its indices may carry over.
                encoder.set_index_buffer(indices, IndexFormat::Uint16)?;
                encoder.draw_indexed(1, 1, 0, 0, 7)?;
                let Some(offset) = index_offset else { return encoder.draw_indirect(arguments) };
                encoder.set_index_buffer(from(indices, offset), IndexFormat::Uint16)?;
                encoder.draw_indexed_indirect(arguments)
            });
            match has {
                true => assert_eq!(outcome.map(|()| canvas.words(0)[0]), Ok(expected)),
                false => assert_unsupported(outcome, "an indirect draw needs OpenGL ES 3.1"),
            }
        }
    });
}

#[test]
fn the_rules_of_an_indirect_draw_come_before_support() {
    use DrawError::{IndirectBufferTooSmall, MissingIndexBuffer, UnalignedOffset};
    each_device(|rig| {
        let (gl, pipeline) = (rig.gl, rig.create(&covering(PAINT_WHITE), json!({})));
        let (arguments, canvas) =
            (buffer(gl, bytemuck::cast_slice(&[3_u32, 1, 0, 0])), rig.canvas(1));
        let indices = index_buffer(gl, &[0; 6]);
        let outcome = rig.encode(&pipeline, |encoder| unsafe {
            let [odd, short] = [(2, 16), (0, 15)].map(move |(offset, size)| BufferRange {
                offset,
                size,
                buffer: arguments.buffer,
            });
            assert_eq!(
                encoder.draw_indirect(odd),
                Err(UnalignedOffset { offset: 2, alignment: 4 })
            );
            assert_eq!(
                encoder.draw_indirect(short),
                Err(IndirectBufferTooSmall { needed: 16, size: 15 })
            );
            assert_eq!(encoder.draw_indexed_indirect(arguments), Err(MissingIndexBuffer));
            encoder.set_index_buffer(indices, IndexFormat::Uint16)?;
            encoder.draw_indexed_indirect(arguments)
        });
        assert_eq!(outcome, Err(IndirectBufferTooSmall { needed: 20, size: 16 }));
        assert_eq!(canvas.colours(0), [CLEAR]);
    });
}
