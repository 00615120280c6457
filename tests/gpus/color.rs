//! What a copy of colour costs on a phone.

use harness::color::ColorSubject;
use harness::{Rig, buffer};
use stencilblit::TextureViewDimension::{Cube, D2, D2Array, D3};
use stencilblit::*;

use crate::events;

/// Each is counted over this many in a row, so that one that waits for the last shows as a stall.
const IN_A_ROW: usize = 3;

/// The passes, stalls and transfers on the CPU of a write from a buffer, and of a read to one.
fn counts(
    rig: &mut Rig,
    descriptor: TextureDescriptor,
    place: Place,
    extent: [u32; 3],
) -> [[usize; 3]; 2] {
    let gl = rig.context.gl();
    let subject = ColorSubject::random(gl, descriptor, false, 1);
    let (host, span) = (&subject.host, subject.span(place, extent).padded(256, [0, 0]));
    let write = WriteCopy::new(host, place, span.layout, extent).unwrap();
    let read = ReadCopy::new(host, place, span.layout, extent).unwrap();
    // WebGPU's layers make buffers of whole words.
    let buffer = buffer(gl, &vec![0; read.required_size().next_multiple_of(4).try_into().unwrap()]);
    let counts = [true, false].map(|writes| {
        let mut run = || match writes {
            true => {
                unsafe { rig.blitter.write(gl, &write, host.raw, Source::Buffer(buffer)) }.unwrap()
            }
            false => {
                unsafe { rig.blitter.read(gl, &read, host.raw, Sink::Buffer(buffer)) }.unwrap()
            }
        };
        // The first one checks the route and makes the scratch.
        run();
        let events = events::during(gl, || (0..IN_A_ROW).for_each(|_| run()));
        [events.passes.len(), events.stalls, events.cpu_transfers].map(|n| n.div_ceil(IN_A_ROW))
    });
    harness::delete(gl, host.raw);
    counts
}

#[test]
fn on_a_phone_a_colour_copy_with_a_buffer_takes_two_passes_and_never_waits() {
    let (mut rig, mut excesses) = (Rig::lazy(Options::default()), Vec::new());
    let usage = TextureUsages::COPY_SRC | TextureUsages::COPY_DST;
    for &format in ColorFormat::ALL {
        if !rig.has_format(format) || !harness::color::can_attach(rig.gl(), format) {
            println!("| {format} | cannot be attached |");
            continue;
        }
        let flat = TextureDescriptor::new(format, [301, 301, 1], usage);
        let (dimension, layers) = [(D2Array, 3), (Cube, 6), (D3, 4)][format as usize % 3];
        let layered = TextureDescriptor { size: [301, 301, layers], mips: 2, dimension, ..flat };
        let inside = Place { mip: 1, origin: [3, 5, 1], ..Place::default() };
        for (descriptor, place, extent) in [
            (TextureDescriptor { dimension: D2, ..flat }, Place::default(), flat.size),
            (layered, inside, [101, 77, 1]),
        ] {
            let [write, read] = counts(&mut rig, descriptor, place, extent);
            let row = format!("| {format} | {:?} | {write:?} | {read:?} |", descriptor.dimension);
            println!("{row}");
            let is_cheap = |counts: [usize; 3]| matches!(counts, [1 | 2, 0, 0]);
            excesses.extend((!is_cheap(write) || !is_cheap(read)).then_some(row));
        }
    }
    assert!(excesses.is_empty(), "past the limits:\n{}", excesses.join("\n"));
}
