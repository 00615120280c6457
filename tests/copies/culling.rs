//! Writes that are large enough for their bit planes to be culled, by the GPU and by the CPU.

use harness::shapes::{holding, plain};
use harness::{Rig, Span, Via, noise, patchwork};
use stencilblit::glow::{self, HasContext, PixelPackData};
use stencilblit::{Aspect, Options, Place, Route, Storage, Target, TextureDescription};

/// Just large enough. It ends inside a word, a tile and a group of tiles.
const EXTENT: [u32; 3] = [323, 203, 1];
const PACKED: Storage = Storage::Depth24Stencil8;

fn rig(options: Options) -> Rig {
    Rig::new(options.force(Route::BitPlanes))
}

/// Runs `test` with staged bytes, and with a storage buffer where the driver has them.
fn each_rig(options: &Options, test: impl Fn(&mut Rig)) {
    for route in [Route::BitPlanes, Route::DirectBitPlanes] {
        let mut rig = Rig::new(options.clone().force(route));
        if rig.blitter.capabilities().features().contains(route.needs(PACKED)) {
            test(&mut rig);
        }
    }
}

fn write_patchworks(rig: &mut Rig, description: TextureDescription, spans: &[Span]) {
    let mut subject = rig.subject(description);
    for (seed, span) in (u64::from(description.size[0])..).zip(spans) {
        let data = patchwork(seed, span, span.size(&description));
        let via = if seed % 3 == 0 { Via::Bytes } else { Via::Buffer };
        rig.write_data(&mut subject, span, via, &data);
        rig.verify(&subject);
    }
    subject.delete(rig.gl());
}

#[test]
fn every_storage_offset_and_pitch() {
    each_rig(&Options::default(), |rig| {
        for (&storage, width) in Route::BitPlanes.storages().iter().zip([323, 336, 383]) {
            let description = plain(rig, storage, 0, [width, EXTENT[1], 1]);
            let tight = Span::whole(&description, Aspect::Stencil, 0);
            let [near, far] = [tight.padded(16, [0, 0]), tight.padded(256, [3, 0])];
            write_patchworks(
                rig,
                description,
                &[tight, tight.at(3), near, near.at(4), far, far.at(20)],
            );
        }
    });
}

#[test]
fn a_rectangle_in_some_layers_of_a_mip() {
    each_rig(&Options::default(), |rig| {
        let description = holding(Target::D2Array, PACKED, 1, [330, 210, 3]).unwrap();
        let place = Place { mip: 1, origin: [5, 3, 1], aspect: Aspect::Stencil };
        let span = Span::tight(&description, place, [EXTENT[0], EXTENT[1], 2]).padded(256, [0, 3]);
        write_patchworks(rig, description, &[span; 3]);
    });
}

#[test]
fn long_thin_images_and_bands() {
    // Staged, the last image is cut into a culled band and one that is too small for that.
    each_rig(&Options { scratch_budget: 1100 << 10, ..Options::default() }, |rig| {
        for extent in [[33, 2040, 1], [2040, 33, 1], [2040, 470, 1]] {
            let description = plain(rig, PACKED, 0, extent);
            let span = Span::whole(&description, Aspect::Stencil, 0).padded(256, [0, 0]);
            write_patchworks(rig, description, &[span; 3]);
        }
    });
}

/// The bytes of an image that `byte` gives, with noise in the padding.
fn image(span: &Span, length: usize, byte: impl Fn(usize, usize) -> u8) -> Vec<u8> {
    let mut bytes = noise(1, length);
    for y in 0..span.extent[1] as usize {
        let row = &mut bytes[span.row_start(y, 0)..][..span.extent[0] as usize];
        row.iter_mut().enumerate().for_each(|(x, each)| *each = byte(x, y));
    }
    bytes
}

#[test]
fn a_flat_tile_of_every_value() {
    each_rig(&Options::default(), |rig| {
        let mut subject = rig.subject(plain(rig, PACKED, 0, [1024, 961, 1]));
        let span = Span::whole(&subject.description, Aspect::Stencil, 0);
        let value = |x, y| u8::try_from(y / 64 * 16 + x / 64).unwrap();
        let data = image(&span, span.size(&subject.description), value);
        rig.write_data(&mut subject, &span, Via::Buffer, &data);
        rig.verify(&subject);
        let inverse: Vec<u8> = data.iter().map(|byte| !byte).collect();
        rig.write_data(&mut subject, &span, Via::Bytes, &inverse);
        rig.finish(subject);
    });
}

/// Every other tile is drawn, which is more rectangles than one draw's uniforms hold.
#[test]
fn a_checkerboard_of_more_than_a_thousand_tiles() {
    let Rig { blitter, context, oracle, .. } = &mut rig(Options::default());
    let description = TextureDescription::new(Target::D2, PACKED.format(), [2113, 1985, 1]);
    let (gl, span) = (context.gl(), Span::whole(&description, Aspect::Stencil, 0));
    let texture = harness::allocate(gl, &description, false);
    let data = image(&span, span.size(&description), |x, y| [3, 200][(x / 64 + y / 64) % 2]);
    let source = stencilblit::Source::Bytes(&data);
    unsafe { blitter.write(gl, &span.write(&description), texture, source) }.unwrap();
    assert!(oracle.stencil(gl, texture, &description, [0, 0]) == data);
}

/// Right bytes cannot show that any work was saved. So this counts the tiles in each of the nine
/// draws, in the tile map that a blitter without the restore leaves bound.
fn tiles_drawn(byte: impl Fn(usize, usize) -> u8) -> [usize; 9] {
    const COLUMNS: usize = EXTENT[0].div_ceil(64) as usize;
    const ROWS: usize = EXTENT[1].div_ceil(64) as usize;
    let mut rig = rig(Options { restore_state: false, ..Options::default() });
    let description = TextureDescription::new(Target::D2, PACKED.format(), EXTENT);
    let (gl, span) = (rig.context.gl(), Span::whole(&description, Aspect::Stencil, 0));
    let span = span.padded(256, [0, 0]);
    let texture = harness::allocate(gl, &description, false);
    let buffer = harness::buffer(gl, &image(&span, span.size(&description), byte));
    let mut map = [[[[0_u32; 4]; COLUMNS]; 9]; ROWS];
    unsafe {
        let source = stencilblit::Source::Buffer(buffer);
        rig.blitter.write(gl, &span.write(&description), texture, source).unwrap();
        let staged = gl.get_parameter_texture(glow::TEXTURE_BINDING_2D);
        let (side, point) = (glow::READ_FRAMEBUFFER, glow::COLOR_ATTACHMENT0);
        gl.bind_framebuffer(side, gl.create_framebuffer().ok());
        gl.framebuffer_texture_2d(side, point, glow::TEXTURE_2D, staged, 0);
        gl.bind_buffer(glow::PIXEL_PACK_BUFFER, None);
        gl.pixel_store_i32(glow::PACK_ROW_LENGTH, 0);
        let [top, width, height] = [EXTENT[1] as usize, 9 * COLUMNS, ROWS].map(harness::int);
        let words = map.as_flattened_mut().as_flattened_mut().as_flattened_mut();
        let data = PixelPackData::Slice(Some(bytemuck::cast_slice_mut(words)));
        gl.read_pixels(0, top, width, height, glow::RGBA_INTEGER, glow::UNSIGNED_INT, data);
        assert_eq!(gl.get_error(), glow::NO_ERROR);
    }
    std::array::from_fn(|draw| {
        map.iter().flat_map(|row| row[draw]).filter(|order| order[0] != 0).count()
    })
}

#[test]
fn only_the_tiles_that_need_a_draw_get_it_and_padding_needs_none() {
    let corner = |x, y| u8::from(x >= 300 && y >= 200);
    assert_eq!(tiles_drawn(|x, y| 255 * corner(x, y)), [0, 0, 0, 0, 0, 0, 0, 0, 2]);
    assert_eq!(tiles_drawn(|x, y| 5 * corner(x, y)), [2, 0, 2, 0, 0, 0, 0, 0, 0]);
    assert_eq!(tiles_drawn(|x, y| 0xFD ^ corner(x, y)), [2, 24, 0, 0, 0, 0, 0, 0, 24]);
}
