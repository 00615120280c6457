//! The example layer, with default and with portable options. Its new textures are full of ones,
//! so every zero that a test sees comes from the lazy clear.

mod figures;
mod tracked;

use harness::{Span, Via};
use layer::scene;
use layer::webgpu::{
    DepthStencilAttachment, Device, DeviceDescriptor, RenderPass, TextureDescriptor,
};
use stencilblit::{
    Aspect, DepthStencilFormat as Format, Features, Layout, Options, Place, Storage,
    WebGpuViolation,
};
use tracked::Tracked;

fn each_device(mut test: impl FnMut(&mut Device, bool)) {
    for portable in [false, true] {
        let descriptor = DeviceDescriptor { portable, poison_new_textures: true };
        test(&mut Device::new(descriptor).unwrap(), portable);
    }
}

#[test]
fn writing_the_stencil_of_a_new_texture_leaves_the_rest_zero() {
    each_device(|device, _| {
        for format in [Format::Depth24PlusStencil8, Format::Depth32FloatStencil8] {
            for via in Via::BOTH {
                let descriptor =
                    TextureDescriptor { mips: 2, ..TextureDescriptor::new(format, [9, 6, 3]) };
                let mut tracked = Tracked::new(device, descriptor);
                let place = Place { mip: 0, origin: [0, 0, 1], aspect: Aspect::Stencil };
                let span = Span::tight(tracked.texture.description(), place, [9, 6, 1]);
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
            let descriptor = TextureDescriptor::new(format, [5, 3, 2]);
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
        let texture = device.create_texture(TextureDescriptor::new(Format::Stencil8, [4, 4, 1]));
        let own = !portable && features.contains(Features::TEXTURE_STENCIL8);
        let expected = if own { Storage::Stencil8 } else { Storage::Depth24Stencil8 };
        assert_eq!(texture.unwrap().description().storage, expected);
    });
}

#[test]
fn another_thread_records_and_nothing_happens_until_submit() {
    each_device(|device, _| {
        let size = [4, 1, 1];
        let texture =
            device.create_texture(TextureDescriptor::new(Format::Stencil8, size)).unwrap();
        let [source, sink] =
            [[1, 2, 3, 4], [9; 4]].map(|bytes| device.create_buffer(&bytes).unwrap());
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
        assert_eq!(device.queue().map(&kept, <[u8]>::to_vec).unwrap(), [9; 4]);
        device.queue().submit([commands]).unwrap();
        assert_eq!(device.queue().map(&kept, <[u8]>::to_vec).unwrap(), [1, 2, 3, 4]);
    });
}

/// Each copy leaves its own framebuffer, scissor, masks and pack buffer behind.
#[test]
fn clears_and_canvas_reads_are_whole_after_a_smaller_copy() {
    each_device(|device, _| {
        let format = Format::Depth32FloatStencil8;
        let mut small = Tracked::filled(device, TextureDescriptor::new(format, [2, 2, 1]));
        let mut large = Tracked::filled(device, TextureDescriptor::new(format, [8, 8, 1]));
        let span = Span::whole(small.texture.description(), Aspect::Stencil, 0).padded(256, [0, 0]);
        let canvas = device.create_canvas([8, 8]).unwrap();
        let clears = DepthStencilAttachment {
            clear_depth: Some(0.5),
            clear_stencil: Some(0xC3),
            ..(&large.texture).into()
        };
        let mut encoder = device.create_command_encoder();
        encoder.end_render_pass(RenderPass::begin(Some((&canvas, [1.0; 4])), clears).unwrap());

        small.write(device, &span, Via::Buffer, 0);
        device.queue().submit([encoder.finish()]).unwrap();
        small.read(device, &span, 0);
        assert_eq!(device.queue().read_canvas(&canvas).unwrap(), [0xFF; 256]);
        large.model.depth[0].fill(0.5_f32.to_bits());
        large.model.stencil[0].fill(0xC3);
        large.verify(device);
    });
}

#[test]
fn the_scene_follows_its_mask_at_every_pixel() {
    each_device(|device, _| {
        for format in [Format::Depth24PlusStencil8, Format::Depth32FloatStencil8] {
            let (mask, pixels) = (scene::mask(), scene::render(device, format).unwrap());
            // The wall lets a fifth of the light through, and nothing in the scene is that dark.
            let part = |pixel: &[u8; 4]| match pixel {
                [0xFF, 0xFF, 0xFF, 0xFF] => scene::FRAME,
                [r, g, b, 0xFF] if r.max(g).max(b) <= &52 => scene::WALL,
                [.., 0xFF] => scene::GLASS,
                _ => 0,
            };
            let seen = pixels.as_chunks().0.iter().map(part);
            assert_eq!(seen.zip(&mask).filter(|(seen, value)| seen != *value).count(), 0);
            assert!(
                [scene::WALL, scene::FRAME, scene::GLASS].iter().all(|value| mask.contains(value))
            );
        }
    });
}
