//! Times the direct call, natively or in a browser, and the example layer. `ci/hosts times` runs it.

use harness::host_times::{HEADER, time_direct};
use stencilblit::Options;

fn direct() -> String {
    let unrestored = Options { restore_state: false, ..Options::default() };
    [
        HEADER.to_owned(),
        time_direct("Direct", &Options::default()),
        time_direct("Direct, restore off", &unrestored),
        time_direct("Direct, portable", &Options::portable()),
    ]
    .join("\n")
}

#[cfg(target_family = "wasm")]
#[harness::test]
fn browser() {
    wasm_bindgen_test::console_log!("{}", direct());
}

#[cfg(not(target_family = "wasm"))]
#[test]
fn native() {
    use harness::host_times::{Image, Transfer, time_host};
    use layer::webgpu;
    use stencilblit::pipeline::{BufferUsages, TextureDescriptor, TextureUsages};
    use stencilblit::{Aspect, DepthStencilFormat, Layout};

    println!("\n{}", direct());
    let layer = time_host("Layer", |Image { size, pitch }| {
        let mut device = webgpu::Device::new(Default::default()).unwrap();
        let format = DepthStencilFormat::Depth24PlusStencil8;
        let copied = TextureUsages::COPY_SRC | TextureUsages::COPY_DST;
        let texture = device.create_texture(TextureDescriptor::new(format, size, copied)).unwrap();
        let mapped = BufferUsages::COPY_DST | BufferUsages::MAP_READ;
        let buffer = device.create_buffer(mapped, &vec![0; (pitch * size[1]) as usize]).unwrap();
        move |transfer: Transfer<'_>| {
            let (stencil, layout) =
                ((&texture, Aspect::Stencil.into()), Layout::new(pitch, size[1]));
            match transfer {
                Transfer::Write(bytes) => {
                    device.queue().write_texture(stencil, (bytes, layout), size).unwrap();
                    device.queue().wait().unwrap();
                }
                Transfer::Read(bytes) => {
                    let mut encoder = device.create_command_encoder();
                    encoder.copy_texture_to_buffer(stencil, (&buffer, layout), size).unwrap();
                    device.queue().submit([encoder.finish()]).unwrap();
                    device.queue().map(&buffer, |mapped| bytes.copy_from_slice(mapped)).unwrap();
                }
            }
        }
    });
    println!("{layer}");
}
