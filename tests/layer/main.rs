//! The example layer, with default and with portable options. Its new textures are full of ones,
//! so every zero that a test sees comes from the lazy clear.

mod archive;
mod buffers;
mod colour;
mod cts;
mod difference;
mod engines;
mod programs;
mod rules;
mod scenes;
mod traces;
mod tracked;

use harness::{Span, Via};
use layer::webgpu::{
    Buffer, ColorAttachment, CommandEncoder, DepthStencilAttachment, Device, DeviceDescriptor,
    TextureView,
};
use stencilblit::pipeline::{
    BufferUsages, ColorFormat, Operations, TextureDescriptor, TextureFormat, TextureUsages,
};
use stencilblit::{
    Aspect, DepthStencilFormat as Format, Features, Layout, Options, Place, Storage,
    WebGpuViolation,
};
use tracked::Tracked;

/// A texture with every usage but storage.
fn describe(format: impl Into<TextureFormat>, size: [u32; 3]) -> TextureDescriptor {
    TextureDescriptor::new(format, size, TextureUsages::all() - TextureUsages::STORAGE_BINDING)
}

fn canvas(device: &mut Device, [width, height]: [u32; 2]) -> TextureView {
    device.create_texture(describe(ColorFormat::Rgba8Unorm, [width, height, 1])).unwrap().view()
}

/// A buffer with every usage.
fn buffer(device: &mut Device, contents: &[u8]) -> Buffer {
    device.create_buffer(BufferUsages::all(), contents).unwrap()
}

#[track_caller]
fn assert_refused<T>(outcome: anyhow::Result<T>, words: &str) {
    let error = format!("{:#}", outcome.err().expect("an error"));
    assert!(error.contains(words), "{error}");
}

fn contents(device: &mut Device, buffer: &Buffer) -> Vec<u8> {
    device.queue().map(buffer, <[u8]>::to_vec).unwrap()
}

/// Records commands in an encoder of their own, and submits them.
fn submit(
    device: &mut Device,
    record: impl FnOnce(&mut CommandEncoder) -> anyhow::Result<()>,
) -> anyhow::Result<()> {
    let mut encoder = device.create_command_encoder();
    record(&mut encoder)?;
    device.queue().submit([encoder.finish()])
}

fn each_device(mut test: impl FnMut(&mut Device, bool)) {
    let _turn = harness::Context::turn();
    for portable in [false, true] {
        let descriptor =
            DeviceDescriptor { portable, poison_new_textures: true, ..Default::default() };
        test(&mut Device::new(descriptor).unwrap(), portable);
    }
}

#[test]
fn writing_the_stencil_of_a_new_texture_leaves_the_rest_zero() {
    each_device(|device, _| {
        for format in [Format::Depth24PlusStencil8, Format::Depth32FloatStencil8] {
            for via in Via::BOTH {
                let descriptor = TextureDescriptor { mips: 2, ..describe(format, [9, 6, 3]) };
                let mut tracked = Tracked::new(device, descriptor);
                let place = Place { mip: 0, origin: [0, 0, 1], aspect: Aspect::Stencil };
                let span = Span::tight(&tracked.texture.description().unwrap(), place, [9, 6, 1]);
                tracked.write(device, &span.padded(256, [0, 0]), via, 0);
                tracked.verify(device);
            }
        }
    });
}

#[test]
fn a_copy_from_a_new_texture_carries_zeros() {
    each_device(|device, _| {
        for format in Format::ALL {
            let descriptor = describe(format, [5, 3, 2]);
            let (source, mut destination) =
                (Tracked::new(device, descriptor), Tracked::filled(device, descriptor));
            destination.copy(device, Place::default(), (&source, Place::default()), [5, 3, 1]);
            destination.verify(device);
        }
    });
}

#[test]
fn stencil8_is_packed_only_where_it_must_be() {
    let features = harness::Rig::new(Options::default()).blitter.capabilities().features();
    each_device(|device, portable| {
        let texture = device.create_texture(describe(Format::Stencil8, [4, 4, 1]));
        let own = !portable && features.contains(Features::TEXTURE_STENCIL8);
        let expected = if own { Storage::Stencil8 } else { Storage::Depth24Stencil8 };
        assert_eq!(texture.unwrap().description().unwrap().storage, expected);
    });
}

#[test]
fn another_thread_records_and_nothing_happens_until_submit() {
    each_device(|device, _| {
        let size = [4, 1, 1];
        let texture = device.create_texture(describe(Format::Stencil8, size)).unwrap();
        let [source, sink] = [[1, 2, 3, 4], [9; 4]].map(|bytes| buffer(device, &bytes));
        let (mut encoder, kept) = (device.create_command_encoder(), sink.clone());
        // The thread has no context, and drops every handle but the command buffer's.
        let recording = std::thread::spawn(move || {
            let (image, layout) = ((&texture, Place::default()), Layout::default());
            encoder.copy_buffer_to_texture((&source, layout), image, size).unwrap();
            let refused = encoder.copy_texture_to_buffer(image, (&sink, layout), [3, 1, 1]);
            assert!(matches!(
                refused.unwrap_err().downcast(),
                Ok(WebGpuViolation::PartialMip { .. })
            ));
            encoder.copy_texture_to_buffer(image, (&sink, layout), size).unwrap();
            encoder.finish()
        });
        let commands = recording.join().unwrap();
        device.queue().submit([]).unwrap();
        assert_eq!(contents(device, &kept), [9; 4]);
        device.queue().submit([commands]).unwrap();
        assert_eq!(contents(device, &kept), [1, 2, 3, 4]);
    });
}

/// Each copy leaves its own framebuffer, scissor, masks and pack buffer behind.
#[test]
fn clears_and_canvas_reads_are_whole_after_a_smaller_copy() {
    each_device(|device, _| {
        let format = Format::Depth32FloatStencil8;
        let mut small = Tracked::filled(device, describe(format, [2, 2, 1]));
        let mut large = Tracked::filled(device, describe(format, [8, 8, 1]));
        let span = Span::whole(&small.texture.description().unwrap(), Aspect::Stencil, 0)
            .padded(256, [0, 0]);
        let canvas = canvas(device, [8, 8]);
        let clears = DepthStencilAttachment {
            view: large.texture.view(),
            depth: Some(Operations::clear(0.5)),
            stencil: Some(Operations::clear(0xC3)),
        };
        let mut encoder = device.create_command_encoder();
        let white = ColorAttachment::cleared(canvas.clone(), [1.0; 4]);
        encoder.begin_render_pass(&[Some(white)], Some(clears)).end().unwrap();

        small.write(device, &span, Via::Buffer, 0);
        device.queue().submit([encoder.finish()]).unwrap();
        small.read(device, &span, 0);
        assert_eq!(device.queue().present(&canvas).unwrap(), [0xFF; 256]);
        large.model.depth[0].fill(0.5_f32.to_bits());
        large.model.stencil[0].fill(0xC3);
        large.verify(device);
    });
}
