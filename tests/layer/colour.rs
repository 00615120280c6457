//! Colour copies to, from and between every kind of texture.

use layer::webgpu::{ColorAttachment, Device, Texture};
use stencilblit::pipeline::ColorFormat::{self, *};
use stencilblit::pipeline::TextureViewDimension::{self, Cube, D2, D2Array, D3};
use stencilblit::pipeline::{TextureDescriptor, TextureUsages};
use stencilblit::{Layout, Place};

use crate::{assert_refused, buffer, contents, describe, each_device, submit};

/// Rows of 256 bytes, with a spare one after each image of two, and 16 bytes before them all.
const PADDED: Layout = Layout { offset: 16, ..Layout::new(256, 3) };

fn copyable(device: &mut Device, format: ColorFormat, dimension: TextureViewDimension) -> Texture {
    let size = [8, 8, if dimension == D2 { 1 } else { 6 }];
    let plain =
        TextureDescriptor::new(format, size, TextureUsages::COPY_SRC | TextureUsages::COPY_DST);
    device.create_texture(TextureDescriptor { mips: 2, dimension, ..plain }).unwrap()
}

/// The shortest data with `texels`, which are `rows` tight rows, laid out as [`PADDED`] among sevens.
fn padded(texels: &[u8], rows: usize) -> Vec<u8> {
    let mut data = Vec::new();
    for (index, row) in texels.chunks(texels.len() / rows).enumerate() {
        data.resize(16 + (index / 2 * 3 + index % 2) * 256, 7);
        data.extend(row);
    }
    data
}

/// Checks a box two rows high, and that reading it leaves the padding alone.
#[track_caller]
fn assert_holds(device: &mut Device, from: (&Texture, Place), extent: [u32; 3], texels: &[u8]) {
    let expected = padded(texels, 2 * extent[2] as usize);
    let sink = buffer(device, &vec![7; expected.len()]);
    submit(device, |encoder| encoder.copy_texture_to_buffer(from, (&sink, PADDED), extent))
        .unwrap();
    assert!(contents(device, &sink) == expected, "{:?} of {:?}", from.1, from.0.descriptor());
}

/// Sends noise from a buffer to a texture, on to another, and back to a buffer.
fn round_trip(device: &mut Device, format: ColorFormat, dimensions: [TextureViewDimension; 2]) {
    let [first, second] = dimensions.map(|dimension| copyable(device, format, dimension));
    let layers = if dimensions.contains(&D2) { 1 } else { 2 };
    let (extent, length) = ([3, 2, layers], (6 * layers * format.size()) as usize);
    let texels = harness::color::texels(format, format as u64, 6 * layers as usize);
    let at = |x, y| Place { mip: 1, origin: [x, y, layers - 1], ..Place::default() };
    let source = buffer(device, &padded(&texels, 2 * layers as usize));
    submit(device, |encoder| {
        encoder.copy_buffer_to_texture((&source, PADDED), (&first, at(1, 2)), extent)?;
        encoder.copy_texture_to_texture((&first, at(1, 2)), (&second, at(0, 0)), extent)
    })
    .unwrap();
    assert_holds(device, (&second, at(0, 0)), extent, &texels);
    assert_holds(device, (&second, at(0, 2)), extent, &vec![0; length]);
    assert_holds(device, (&first, at(1, 0)), extent, &vec![0; length]);
}

#[test]
fn each_format_goes_there_and_back() {
    each_device(|device, _| {
        // The other 16-bit normalised formats need an extension.
        let is_core = |format: &&ColorFormat| {
            !(format.name().contains("16") && format.name().ends_with("norm"))
        };
        ColorFormat::ALL
            .iter()
            .filter(is_core)
            .for_each(|&format| round_trip(device, format, [D2; 2]));
    });
}

#[test]
fn layers_faces_and_slices_go_there_and_back() {
    each_device(|device, _| {
        for dimensions in [[D2Array, Cube], [Cube, D3], [D3, D2Array], [D3, D2]] {
            [Rgba8Unorm, Bgra8Unorm, Rg16Uint]
                .into_iter()
                .for_each(|format| round_trip(device, format, dimensions));
        }
    });
}

#[test]
fn a_pass_draws_to_one_slice_and_leaves_the_others_zero() {
    each_device(|device, _| {
        let volume = TextureDescriptor { dimension: D3, ..describe(Rgba8Unorm, [1, 2, 3]) };
        let volume = device.create_texture(volume).unwrap();
        let white = ColorAttachment {
            depth_slice: Some(1),
            ..ColorAttachment::cleared(volume.view(), [1.0; 4])
        };
        submit(device, |encoder| encoder.begin_render_pass(&[Some(white)], None).end()).unwrap();
        assert_holds(
            device,
            (&volume, Place::default()),
            [1, 2, 3],
            &[[0; 8], [255; 8], [0; 8]].concat(),
        );
    });
}

#[test]
fn a_canvas_that_is_only_copied_to_is_presented() {
    each_device(|device, _| {
        let canvas = TextureDescriptor::new(Bgra8Unorm, [1; 3], TextureUsages::COPY_DST);
        let canvas = device.create_texture(canvas).unwrap();
        let (to, bytes) = ((&canvas, Place::default()), (&[1, 2, 3, 4][..], Layout::default()));
        device.queue().write_texture(to, bytes, [1; 3]).unwrap();
        assert_eq!(device.queue().present(&canvas.view()).unwrap(), [3, 2, 1, 4]);
    });
}

#[test]
fn a_colour_copy_that_breaks_a_rule_is_refused() {
    each_device(|device, _| {
        let (texture, data) = (copyable(device, Rgba8Unorm, D2Array), buffer(device, &[0; 512]));
        let (image, rows) = ((&texture, Place::default()), Layout::new(256, 2));
        for (layout, extent, words) in [
            (rows, [9, 1, 1], "do not fit"),
            (rows, [1, 3, 1], "rows_per_image is 2"),
            (rows, [1, 1, 2], "needs 516 bytes"),
            (Layout::default(), [1, 2, 1], "needs bytes_per_row"),
            (Layout::new(128, 2), [1, 2, 1], "not a multiple of 256"),
            (Layout { offset: 2, ..rows }, [1, 1, 1], "the 4 bytes of a texel"),
            (
                Layout { offset: u64::MAX - 3, ..Layout::new(1 << 31, u32::MAX) },
                [8, 8, 6],
                "overflows",
            ),
        ] {
            let mut encoder = device.create_command_encoder();
            assert_refused(encoder.copy_buffer_to_texture((&data, layout), image, extent), words);
            assert_refused(encoder.copy_texture_to_buffer(image, (&data, layout), extent), words);
        }
        for empty in [[0, 1, 1], [1, 0, 1], [1, 1, 0]] {
            submit(device, |encoder| encoder.copy_buffer_to_texture((&data, rows), image, empty))
                .unwrap();
            submit(device, |encoder| encoder.copy_texture_to_buffer(image, (&data, rows), empty))
                .unwrap();
        }
    });
}
