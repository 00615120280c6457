//! Views that a `portable` device has to copy.

use anyhow::{Context as _, Result};
use harness::pipeline::{PAINT_WHITE, covering};
use stencilblit::glow::{self, HasContext};
use stencilblit::pipeline::TextureViewDimension::{D2Array, D3};
use stencilblit::pipeline::*;

use super::{Bench, RGBA, Row, Times};
use crate::passes::pass_on;

pub const ROWS: [Row; 3] = [
    Row { name: "slice", title: "A pass on one sRGB slice of 128", portable: true, measure: slice },
    Row {
        name: "tails",
        title: "128 views from layer k on of a 32 MB array",
        portable: true,
        measure: tails,
    },
    Row { name: "views", title: "40,000 views in a pass", portable: true, measure: views },
];

/// The time to copy the first `layers` of each texture into a twin.
fn time_copies(bench: &mut Bench<'_>, textures: &[HostTexture], layers: u32) -> Result<f64> {
    let TextureDescriptor { size: [width, height, _], dimension, .. } = textures[0].descriptor;
    let (size, start) =
        ([width, height, layers], |texture| TexelCopyTexture { texture, mip: 0, origin: [0; 3] });
    let twin = bench.texture(size, dimension)?;
    bench.time(|bench| {
        textures.iter().try_for_each(|&each| {
            Ok(unsafe {
                bench.device.copy_color(bench.gl, &ColorCopy::new(start(each), start(twin), size)?)
            }?)
        })
    })
}

/// Ten times is ten times the slices.
fn slice(bench: &mut Bench<'_>, scale: u32) -> Result<Times> {
    let mut time = |format: ColorFormat| {
        let volume = bench.texture([128, 128, 128 * scale], D3)?;
        let view = volume
            .view(&TextureViewDescriptor { format: Some(format.into()), ..Default::default() })?;
        let pass = pass_on(ColorAttachment {
            depth_slice: Some(0),
            ..ColorAttachment::new(view, Operations::LOAD)
        })?;
        let pipeline = bench.pipeline(&covering(PAINT_WHITE), format)?;
        let time = bench.time_pass(&pass, |encoder| {
            encoder.set_pipeline(&pipeline)?;
            unsafe { encoder.draw(3, 1, 0, 0) }
        })?;
        anyhow::Ok((time, volume))
    };
    let ((plain, volume), (emulated, _)) = (time(RGBA)?, time(ColorFormat::Rgba8UnormSrgb)?);
    Ok(Times { plain, copy: Some(time_copies(bench, &[volume], 1)?), emulated })
}

fn white_array(bench: &mut Bench<'_>, size: [u32; 3]) -> Result<HostTexture> {
    let (made, [width, height, layers]) = (bench.texture(size, D2Array)?, size.map(harness::int));
    let (gl, target, white) =
        (bench.gl, glow::TEXTURE_2D_ARRAY, vec![255; 4 * size.iter().product::<u32>() as usize]);
    let stencilblit::Texture::Texture(raw) = made.raw else { anyhow::bail!("a renderbuffer") };
    unsafe {
        gl.bind_texture(target, Some(raw));
        let data = glow::PixelUnpackData::Slice(Some(&white));
        gl.tex_sub_image_3d(
            target,
            0,
            0,
            0,
            0,
            width,
            height,
            layers,
            glow::RGBA,
            glow::UNSIGNED_BYTE,
            data,
        );
    }
    Ok(made)
}

/// One draw for each layer of each array. It reads `count` layers from that one, or all the rest. The
/// plain draws read whole arrays, and take turns with them.
fn layers(bench: &mut Bench<'_>, arrays: &[HostTexture], count: Option<u32>) -> Result<Times> {
    let wgsl = "@group(0) @binding(0) var t: texture_2d_array<f32>;
        @fragment fn fs() -> @location(0) vec4f { return textureLoad(t, vec2(0), 0, 0); }";
    let (pipeline, layers) = (bench.pipeline(&covering(wgsl), RGBA)?, arrays[0].descriptor.size[2]);
    let layout = pipeline.bind_group_layout(0).context("the shader has a group")?;
    let mut time = |view: &dyn Fn(u32) -> TextureViewDescriptor| {
        let views =
            (0..layers).flat_map(|layer| arrays.iter().map(move |each| each.view(&view(layer))));
        let groups =
            views.map(|view| Ok(BindGroup::new(&layout, &[BindGroupEntry::new(0, view?)])?));
        let groups = groups.collect::<Result<Vec<_>>>()?;
        bench.time_draws(|encoder| {
            encoder.set_pipeline(&pipeline)?;
            groups.iter().try_for_each(|group| {
                encoder.set_bind_group(0, group, &[])?;
                unsafe { encoder.draw(3, 1, 0, 0) }
            })
        })
    };
    let plain = time(&|_| TextureViewDescriptor::default())?;
    let emulated = time(&|base_layer| TextureViewDescriptor {
        base_layer,
        layer_count: count,
        ..Default::default()
    })?;
    Ok(Times { plain, copy: Some(time_copies(bench, arrays, layers)?), emulated })
}

/// Ten times is ten times the texels in a layer.
fn tails(bench: &mut Bench<'_>, scale: u32) -> Result<Times> {
    let array = white_array(bench, [256 * scale, 256, 128])?;
    layers(bench, &[array], None)
}

fn views(bench: &mut Bench<'_>, scale: u32) -> Result<Times> {
    let arrays = (0..160 * scale).map(|_| white_array(bench, [1, 1, 250]));
    let arrays = arrays.collect::<Result<Vec<_>>>()?;
    layers(bench, &arrays, Some(1))
}
