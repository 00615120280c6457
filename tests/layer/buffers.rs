//! Random writes, clears and copies among buffers with and without a shadow, against plain bytes.

use harness::noise;
use stencilblit::pipeline::{BufferUsages, ColorFormat};
use stencilblit::{Layout, Place};

use crate::{contents, describe, each_device, submit};

const SIZE: usize = 72;

#[test]
fn buffers_hold_what_was_last_written_whichever_way_it_came() {
    let plain = BufferUsages::COPY_SRC | BufferUsages::COPY_DST | BufferUsages::MAP_READ;
    let usages = [BufferUsages::UNIFORM, BufferUsages::UNIFORM, BufferUsages::MAP_WRITE, plain];
    each_device(|device, _| {
        let texture = device.create_texture(describe(ColorFormat::Rgba8Unorm, [4, 1, 1])).unwrap();
        let (image, layout, extent) = ((&texture, Place::default()), Layout::default(), [4, 1, 1]);
        // New buffers take the names of the last round's.
        for seed in 0..60 {
            let random = &mut fastrand::Rng::with_seed(seed);
            let mut model = usages.map(|_| noise(random.u64(..), SIZE));
            let buffers = [0, 1, 2, 3]
                .map(|at| device.create_buffer(plain | usages[at], &model[at]).unwrap());
            for _ in 0..12 {
                let from = random.usize(..4);
                let to = (from + random.usize(1..4)) % 4;
                let [start, at, size] = [(); 3].map(|()| 4 * random.usize(..=SIZE / 8));
                let (source, destination) = (&buffers[from], &buffers[to]);
                let written = match random.u8(..6) {
                    0 | 1 => {
                        let bytes = noise(random.u64(..), size);
                        device.queue().write_buffer(destination, at as u64, &bytes).unwrap();
                        bytes
                    }
                    2 => {
                        submit(device, |it| it.clear_buffer(destination, at as u64, size as u64))
                            .unwrap();
                        vec![0; size]
                    }
                    3 | 4 => {
                        submit(device, |it| {
                            it.copy_buffer_to_buffer(
                                (source, start as u64),
                                (destination, at as u64),
                                size as u64,
                            )
                        })
                        .unwrap();
                        model[from][start..][..size].to_vec()
                    }
                    _ => {
                        let placed = |offset: usize| Layout { offset: offset as u64, ..layout };
                        submit(device, |it| {
                            it.copy_buffer_to_texture((source, placed(start)), image, extent)?;
                            it.copy_texture_to_buffer(image, (destination, placed(at)), extent)
                        })
                        .unwrap();
                        model[from][start..][..16].to_vec()
                    }
                };
                model[to][at..][..written.len()].copy_from_slice(&written);
            }
            assert_eq!(buffers.each_ref().map(|it| contents(device, it)), model, "seed {seed}");
        }
    });
}
