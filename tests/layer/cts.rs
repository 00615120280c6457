//! The figures of the WebGPU CTS and of Dawn's tests, through the layer.

use harness::{Model, Span, Via, cts};
use layer::webgpu::Device;
use stencilblit::pipeline::{TextureDescriptor, TextureViewDimension};
use stencilblit::{Aspect, DepthStencilFormat as Format, Place};

use crate::tracked::Tracked;
use crate::{describe, each_device};

/// Every aspect that WebGPU copies to a buffer, and whether it copies it back.
const LINEAR: [(Format, Aspect, bool); 6] = [
    (Format::Stencil8, Aspect::Stencil, true),
    (Format::Depth24PlusStencil8, Aspect::Stencil, true),
    (Format::Depth32FloatStencil8, Aspect::Stencil, true),
    (Format::Depth16Unorm, Aspect::Depth, true),
    (Format::Depth32Float, Aspect::Depth, false),
    (Format::Depth32FloatStencil8, Aspect::Depth, false),
];

/// A texture whose last mip, `mip`, has this size.
fn ending_in(format: Format, mip: u32, [width, height, layers]: [u32; 3]) -> TextureDescriptor {
    let plain = describe(format, [width << mip, height << mip, layers]);
    TextureDescriptor { mips: mip + 1, ..plain }
}

/// Copies all of `mip` each way that WebGPU allows, in each layout that `vary` makes from the tight
/// one, the row alignment and the texel size. Then checks that the rest has survived.
fn each_way(
    device: &mut Device,
    describe: impl Fn(Format) -> TextureDescriptor,
    (mip, spare): (u32, usize),
    vary: impl Fn(Span, u32, u32) -> Vec<Span>,
) {
    for (format, aspect, writable) in LINEAR {
        let mut tracked = Tracked::filled(device, describe(format));
        let description = tracked.texture.description().unwrap();
        let (tight, texel) =
            (Span::whole(&description, aspect, mip), Model::texel_bytes(&description, aspect));
        for (unaligned, aligned) in vary(tight, 1, texel).iter().zip(&vary(tight, 256, texel)) {
            tracked.read(device, aligned, spare);
            for (span, via) in [(unaligned, Via::Bytes), (aligned, Via::Buffer)] {
                if writable {
                    tracked.write(device, span, via, spare);
                    tracked.read(device, &tight.padded(256, [0, 0]), 0);
                }
            }
        }
        tracked.verify(device);
    }
}

fn at_three_offsets(span: Span, alignment: u32, _: u32) -> Vec<Span> {
    cts::BYTE_OFFSETS.map(|offset| span.padded(alignment, [0, 0]).at(offset)).into()
}

#[test]
fn pitches() {
    each_device(|device, _| {
        for (size, mip) in
            cts::LINEAR_SIZES.into_iter().flat_map(|size| cts::LINEAR_MIPS.map(|mip| (size, mip)))
        {
            each_way(
                device,
                |format| ending_in(format, mip, size),
                (mip, 0),
                |span, alignment, _| {
                    cts::PADDINGS.map(|padding| span.padded(alignment, padding)).into()
                },
            );
        }
    });
}

#[test]
fn offsets_and_a_trailing_byte() {
    each_device(|device, _| {
        for (layers, spare) in [(1, 0), (1, 1), (2, 0), (2, 1)] {
            each_way(
                device,
                |format| ending_in(format, 0, [3, 3, layers]),
                (0, spare),
                |span, alignment, texel| {
                    cts::TEXEL_OFFSETS
                        .map(|texels| span.padded(alignment, [0, 0]).at((texels * texel).into()))
                        .into()
                },
            );
        }
    });
}

#[test]
fn odd_widths_and_mips() {
    each_device(|device, _| {
        for width in cts::ODD_WIDTHS {
            each_way(
                device,
                |format| ending_in(format, 0, [width, 3, 1]),
                (0, 0),
                at_three_offsets,
            );
        }
        for mip in [1, 2] {
            let nine = |format| TextureDescriptor { mips: 3, ..describe(format, [9, 9, 1]) };
            each_way(device, nine, (mip, 0), at_three_offsets);
        }
    });
}

#[test]
fn cubes() {
    each_device(|device, _| {
        for side in cts::CUBE_SIDES {
            let cube = |format| TextureDescriptor {
                dimension: TextureViewDimension::Cube,
                ..ending_in(format, 0, [side, side, 6])
            };
            each_way(device, cube, (0, 0), |span, alignment, _| {
                vec![span.padded(alignment, [0, 0])]
            });
        }
    });
}

#[test]
fn many_layers_with_odd_pitches() {
    each_device(|device, _| {
        for (format, aspect, _) in LINEAR.into_iter().filter(|(.., writable)| *writable) {
            let mut tracked = Tracked::new(device, ending_in(format, 0, cts::MANY_LAYERS));
            let [width, height, _] = cts::MANY_LAYERS;
            let description = tracked.texture.description().unwrap();
            for (extra, first, layers) in cts::MANY_LAYER_WRITES {
                let span = Span::tight(
                    &description,
                    Place { mip: 0, origin: [0, 0, first], aspect },
                    [width, height, layers],
                );
                tracked.write(device, &span.padded(1, [extra, 0]), Via::Bytes, 0);
            }
            tracked.read(device, &Span::whole(&description, aspect, 0).padded(256, [0, 0]), 0);
        }
    });
}

#[test]
fn texture_to_texture() {
    let place = |(mip, layer)| Place { mip, origin: [0, 0, layer], aspect: Aspect::All };
    each_device(|device, _| {
        for format in Format::ALL {
            for extent @ [width, height, layers] in cts::TEXTURE_COPY_SIZES {
                let describe =
                    |(mip, layer)| ending_in(format, mip, [width, height, layers + layer]);
                for from in cts::TEXTURE_COPY_PLACES {
                    let source = Tracked::filled(device, describe(from));
                    for to in cts::TEXTURE_COPY_PLACES {
                        let mut destination = Tracked::new(device, describe(to));
                        destination.copy(device, place(to), (&source, place(from)), extent);
                        destination.verify(device);
                    }
                }
            }
        }
    });
}
