//! Depth/stencil copies through wgpu's public calls alone. Each test fails on stock wgpu.

#[cfg(target_family = "wasm")]
use wasm_bindgen_test::{console_log as println, wasm_bindgen_test as test};

mod draws;
mod gpu;
mod tracked;

use std::cell::Cell;

use draws::Draws;
use gpu::Gpu;
use tracked::{Shape, Tracked, Upload};
use wgpu::{TextureFormat as Format, TextureViewDimension as Dimension};

const FORMATS: [Format; 6] = [
    Format::Stencil8,
    Format::Depth16Unorm,
    Format::Depth24Plus,
    Format::Depth24PlusStencil8,
    Format::Depth32Float,
    Format::Depth32FloatStencil8,
];

const FLAT: Shape =
    Shape { dimension: Dimension::D2, size: [37, 21, 1], mips: 1, mip: 0, layers: 0..1 };
const ARRAY: Shape =
    Shape { dimension: Dimension::D2Array, size: [19, 10, 5], mips: 2, mip: 1, layers: 1..3 };
const SHAPES: [Shape; 5] = [
    FLAT,
    Shape { size: [45, 22, 1], mips: 3, mip: 2, ..FLAT },
    ARRAY,
    Shape { dimension: Dimension::Cube, size: [10, 10, 6], mips: 2, mip: 1, layers: 2..6 },
    Shape { dimension: Dimension::CubeArray, size: [7, 7, 12], mips: 1, mip: 0, layers: 4..9 },
];

/// Runs `test` on every format, in every shape that the context has.
fn each_texture(test: impl Fn(&Draws<'_>, &Shape)) {
    let gpu = Gpu::open();
    let has_cube_arrays = gpu.has(wgpu::DownlevelFlags::CUBE_ARRAY_TEXTURES);
    for format in FORMATS {
        let draws = Draws::new(&gpu, format);
        for shape in &SHAPES {
            if shape.dimension != Dimension::CubeArray || has_cube_arrays {
                println!("{format:?} {shape:?}");
                test(&draws, shape);
            }
        }
    }
}

/// The write must show in a draw and in a copy to a buffer, and must change nothing else.
fn upload(upload: Upload) {
    each_texture(|draws, shape| {
        let mut texture = Tracked::filled(draws, shape, 1);
        texture.write(upload);
        texture.check_by_drawing();
        texture.check_by_copying();
    });
}

#[test]
fn write_texture() {
    upload(Upload::WriteTexture);
}

#[test]
fn copy_buffer_to_texture() {
    upload(Upload::FromBuffer);
}

#[test]
fn copy_mappable_buffer_to_texture() {
    upload(Upload::FromMappableBuffer);
}

#[test]
fn copy_index_buffer_to_texture() {
    upload(Upload::FromIndexBuffer);
}

#[test]
fn copy_what_was_drawn_to_an_index_buffer() {
    let usage = wgpu::BufferUsages::INDEX | wgpu::BufferUsages::COPY_SRC;
    each_texture(|draws, shape| Tracked::filled(draws, shape, 1).check_by_copying_to(usage));
}

#[test]
fn copy_what_was_drawn_to_a_buffer() {
    each_texture(|draws, shape| Tracked::filled(draws, shape, 1).check_by_copying());
}

#[test]
fn the_depth_test_sees_written_depth() {
    let gpu = Gpu::open();
    let draws = Draws::new(&gpu, Format::Depth16Unorm);
    let mut texture = Tracked::filled(&draws, &ARRAY, 1);
    texture.write_ramp(77);
    texture.check_by_drawing();
}

/// This uses no other copy, since stock wgpu accepts this one and copies nothing.
#[test]
fn copy_what_was_drawn_to_another_texture() {
    each_texture(|draws, shape| {
        let mut destination = Tracked::filled(draws, shape, 100);
        destination.copy(Some(&Tracked::filled(draws, shape, 1)), shape.mip, shape.layers.start);
        destination.check_by_drawing();
    });
}

#[test]
fn copy_what_was_written_to_another_mip_and_layer() {
    each_texture(|draws, shape| {
        let mut source = Tracked::filled(draws, shape, 1);
        source.write(Upload::WriteTexture);
        let [width, height] = [0, 1].map(|axis| shape.size[axis] >> shape.mip);
        let array = Shape { size: [width, height, 7], mips: 1, ..ARRAY };
        let mut destination = Tracked::new(draws, &array);
        destination.copy(Some(&source), 0, 2);
        destination.check_by_copying();
        destination.check_by_drawing();
    });
}

/// WebGL2 has no call that writes every sample of an image from another.
#[cfg(not(target_family = "wasm"))]
#[test]
fn copy_between_multisampled_textures() {
    let gpu = Gpu::open();
    for format in FORMATS {
        println!("{format:?}");
        let draws = Draws::multisampled(&gpu, format, 4);
        let mut destination = Tracked::filled(&draws, &FLAT, 100);
        destination.copy(Some(&Tracked::filled(&draws, &FLAT, 1)), 0, 0);
        destination.check_by_drawing();
    }
}

#[test]
fn copy_within_a_texture() {
    let gpu = Gpu::open();
    for format in FORMATS {
        let draws = Draws::new(&gpu, format);
        let mut texture = Tracked::filled(&draws, &ARRAY, 1);
        texture.copy(None, ARRAY.mip, ARRAY.layers.end);
        texture.check_by_drawing();
    }
}

#[test]
fn new_and_discarded_textures_read_as_zeros() {
    each_texture(|draws, shape| {
        Tracked::new(draws, shape).check_by_copying();

        let mut discarded = Tracked::filled(draws, shape, 1);
        discarded.discard();
        discarded.check_by_copying();

        let mut destination = Tracked::filled(draws, shape, 100);
        destination.copy(Some(&Tracked::new(draws, shape)), shape.mip, shape.layers.start);
        destination.check_by_drawing();
    });
}

#[test]
fn lazy_zeroing_spares_a_write_and_clears_the_rest() {
    each_texture(|draws, shape| {
        for upload in [Upload::WriteTexture, Upload::FromBuffer] {
            let mut discarded = Tracked::filled(draws, shape, 1);
            discarded.discard();
            for mut texture in [Tracked::new(draws, shape), discarded] {
                texture.write(upload);
                texture.check_by_drawing();
                texture.check_by_copying();
            }
        }
    });
}

thread_local! {
    static ROUTES_CHECKED: Cell<u32> = const { Cell::new(0) };
}

/// Counts the message that the blitter logs once it has checked a route. wgpu runs it on the thread that submits.
struct CountChecks;

impl log::Log for CountChecks {
    fn enabled(&self, _: &log::Metadata<'_>) -> bool {
        true
    }

    fn log(&self, record: &log::Record<'_>) {
        let is_ours = record.target().starts_with("stencilblit");
        if is_ours && record.args().to_string().contains(" takes ") {
            ROUTES_CHECKED.set(ROUTES_CHECKED.get() + 1);
        }
    }

    fn flush(&self) {}
}

#[test]
fn only_the_first_depth_stencil_copy_of_each_kind_checks_a_route() {
    log::set_logger(&CountChecks).unwrap();
    log::set_max_level(log::LevelFilter::Debug);
    let gpu = Gpu::open();
    assert!(gpu.has(wgpu::DownlevelFlags::DEPTH_TEXTURE_AND_BUFFER_COPIES));
    let draws = Draws::new(&gpu, Format::Depth24PlusStencil8);
    let texture = Tracked::filled(&draws, &FLAT, 1);
    // This draws with depth and stencil, and copies colour.
    texture.check_by_drawing();
    assert_eq!(ROUTES_CHECKED.get(), 0);
    texture.check_by_copying();
    assert!(ROUTES_CHECKED.replace(0) > 0);
    texture.check_by_copying();
    assert_eq!(ROUTES_CHECKED.get(), 0);
}
