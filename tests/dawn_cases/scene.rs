//! The resources that every shader case can read, and its draw: three vertices into a 4x4
//! `rgba32uint` target that is cleared to 0xDEAD. All is in group 0. It is bound through `slots()`, unless
//! a storage buffer has none.

use std::collections::HashMap;

use harness::int;
use harness::pipeline::Rig;
use harness::pipeline::canvas::{self, Canvas};
use stencilblit::glow::{self, HasContext, PixelUnpackData};
use stencilblit::pipeline::*;

/// The internal format, format and type of a texture, and the bytes of a texel.
type Format = (u32, u32, u32, i32);
const COLOUR: Format = (glow::RGBA8, glow::RGBA, glow::UNSIGNED_BYTE, 4);
const INTEGER: Format = (glow::RGBA8UI, glow::RGBA_INTEGER, glow::UNSIGNED_BYTE, 4);
const DEPTH: Format = (glow::DEPTH_COMPONENT16, glow::DEPTH_COMPONENT, glow::UNSIGNED_SHORT, 2);

/// How much of the buffer is bound as storage.
const STORAGE_BYTES: u16 = 16384;

pub struct Scene<'a> {
    gl: &'a glow::Context,
    canvas: Canvas<'a>,
    words: Vec<u32>,
    buffer: glow::Buffer,
    samplers: HashMap<u32, glow::Sampler>,
    /// Made on first use, since not every context has every target.
    textures: HashMap<u32, (u32, glow::Texture)>,
}

impl<'a> Scene<'a> {
    pub fn new(gl: &'a glow::Context) -> Self {
        // Word n holds the float n, but for the first sixteen.
        let mut words: Vec<_> = (0..1_u16 << 14).map(|n| f32::from(n).to_bits()).collect();
        words[..8].copy_from_slice(&[0, 1, 2, 3, u32::MAX, 1 << 31, u32::MAX >> 1, 1_000_000]);
        words[8..12].copy_from_slice(&[0.0, 1.0, -2.5, 0.25].map(f32::to_bits));
        words[12..16].copy_from_slice(&[7, 100, -7, 33].map(i32::cast_unsigned));
        let samplers = [
            (2, glow::LINEAR, glow::LINEAR_MIPMAP_NEAREST, None),
            (6, glow::NEAREST, glow::NEAREST_MIPMAP_NEAREST, Some(glow::LESS)),
            (12, glow::NEAREST, glow::NEAREST_MIPMAP_NEAREST, None),
        ];
        let samplers = samplers.map(|(binding, filter, mip_filter, compare)| {
            let sampler = canvas::sampler(gl, filter, compare);
            let set = |name, to| unsafe { gl.sampler_parameter_i32(sampler, name, int(to)) };
            set(glow::TEXTURE_MIN_FILTER, mip_filter);
            for wrap in [glow::TEXTURE_WRAP_S, glow::TEXTURE_WRAP_T, glow::TEXTURE_WRAP_R] {
                set(wrap, glow::CLAMP_TO_EDGE);
            }
            (binding, sampler)
        });
        Self {
            gl,
            canvas: Canvas::new(gl, 4, &[glow::RGBA32UI], 1),
            buffer: canvas::buffer(gl, bytemuck::cast_slice(&words)).buffer,
            words,
            samplers: samplers.into(),
            textures: HashMap::new(),
        }
    }

    /// The bind group of a pipeline that reads a storage buffer through a texture. No such case has other
    /// resources than buffers.
    fn group(&self, pipeline: &RenderPipeline) -> Option<BindGroup> {
        let layout = pipeline.bind_group_layout(0)?;
        let is_storage = |entry: &BindGroupLayoutEntry| matches!(entry.resource, BindingType::Buffer { ty, .. } if ty != BufferBindingType::Uniform);
        let has_slot = |entry: &BindGroupLayoutEntry| {
            pipeline.slots().iter().any(|slot| slot.binding.binding == entry.binding)
        };
        layout.entries().iter().find(|entry| is_storage(entry) && !has_slot(entry))?;
        let usage = BufferUsages::STORAGE | BufferUsages::UNIFORM;
        let buffer = HostBuffer::new(self.buffer, 4 * self.words.len() as u64, usage);
        let entries = layout.entries().iter().map(|entry| {
            let size = if is_storage(entry) { STORAGE_BYTES.into() } else { buffer.size };
            BindGroupEntry::new(entry.binding, BindingResource::Buffer { buffer, offset: 0, size })
        });
        Some(BindGroup::new(&layout, &Vec::from_iter(entries)).unwrap())
    }

    /// The words of the target, top row first, or the draw's GL error.
    pub fn draw(&mut self, rig: &mut Rig<'_>, pipeline: &RenderPipeline) -> Result<Vec<u32>, u32> {
        let gl = self.gl;
        for slot in pipeline.slots() {
            let (binding, buffer) = (slot.binding.binding, Some(self.buffer));
            unsafe {
                match slot.kind {
                    SlotKind::UniformBuffer => {
                        gl.bind_buffer_base(glow::UNIFORM_BUFFER, slot.index, buffer)
                    }
                    SlotKind::StorageBuffer => {
                        let target = glow::SHADER_STORAGE_BUFFER;
                        gl.bind_buffer_range(target, slot.index, buffer, 0, STORAGE_BYTES.into());
                    }
                    SlotKind::Texture { sampler } => {
                        gl.active_texture(glow::TEXTURE0 + slot.index);
                        let known = self.textures.entry(binding);
                        let (target, texture) = *known.or_insert_with(|| texture(gl, binding));
                        gl.bind_texture(target, Some(texture));
                        let sampler = self.samplers[&sampler.map_or(12, |each| each.binding)];
                        gl.bind_sampler(slot.index, Some(sampler));
                    }
                    SlotKind::StorageTexture => panic!("no case has a storage texture"),
                }
            }
        }
        unsafe { gl.clear_buffer_u32_slice(glow::COLOR, 0, &[0xDEAD; 4]) };
        let group = self.group(pipeline);
        let outcome = rig.encode(pipeline, |encoder| {
            group.iter().try_for_each(|group| encoder.set_bind_group(0, group, &[]))?;
            unsafe { encoder.draw(3, 1, 0, 0) }
        });
        assert_eq!(outcome, Ok(()));
        let error = unsafe { gl.get_error() };
        let words = self.canvas.words(0).concat();
        if pipeline.slots().iter().any(|slot| slot.kind == SlotKind::StorageBuffer) {
            // The case may have written to the buffer.
            unsafe { gl.delete_buffer(self.buffer) };
            self.buffer = canvas::buffer(gl, bytemuck::cast_slice(&self.words)).buffer;
        }
        if error == glow::NO_ERROR { Ok(words) } else { Err(error) }
    }
}

/// Four texels a side and three mips, but for the 1D texture. Byte k of layer z of a mip is the low
/// byte of 37k + 53z + 101 mip + 11 binding.
fn texture(gl: &glow::Context, binding: u32) -> (u32, glow::Texture) {
    let (target, layers, (internal, format, ty, bytes)) = match binding {
        1 | 15 => (glow::TEXTURE_2D, 1, COLOUR),
        3 => (glow::TEXTURE_2D_ARRAY, 3, COLOUR),
        4 => (glow::TEXTURE_CUBE_MAP, 6, COLOUR),
        5 => (glow::TEXTURE_2D, 1, DEPTH),
        7 => (glow::TEXTURE_2D_ARRAY, 3, DEPTH),
        8 => (glow::TEXTURE_CUBE_MAP, 6, DEPTH),
        9 => (glow::TEXTURE_3D, 4, COLOUR),
        10 => (glow::TEXTURE_2D, 1, INTEGER),
        13 => (glow::TEXTURE_CUBE_MAP_ARRAY, 12, COLOUR),
        14 => (glow::TEXTURE_CUBE_MAP_ARRAY, 12, DEPTH),
        _ => panic!("no texture at binding {binding}"),
    };
    let (rows, mips) = if binding == 15 { (1, 1) } else { (4, 3) };
    let is_flat = matches!(target, glow::TEXTURE_2D | glow::TEXTURE_CUBE_MAP);
    unsafe {
        let texture = gl.create_texture().unwrap();
        gl.bind_texture(target, Some(texture));
        gl.pixel_store_i32(glow::UNPACK_ALIGNMENT, 1);
        match is_flat {
            true => gl.tex_storage_2d(target, mips, internal, 4, rows),
            false => gl.tex_storage_3d(target, mips, internal, 4, rows, layers),
        }
        for mip in 0..mips {
            let (width, height) = (4 >> mip, rows >> mip);
            for z in 0..if target == glow::TEXTURE_3D { width } else { layers } {
                let byte =
                    |k: i32| (37 * k + 53 * z + 101 * mip + 11 * int(binding)).to_le_bytes()[0];
                let texels: Vec<_> = (0..width * height * bytes).map(byte).collect();
                let data = PixelUnpackData::Slice(Some(&texels));
                let face = glow::TEXTURE_CUBE_MAP_POSITIVE_X + z.cast_unsigned();
                let image = if target == glow::TEXTURE_CUBE_MAP { face } else { target };
                match is_flat {
                    true => gl.tex_sub_image_2d(image, mip, 0, 0, width, height, format, ty, data),
                    false => {
                        gl.tex_sub_image_3d(image, mip, 0, 0, z, width, height, 1, format, ty, data)
                    }
                }
            }
        }
        (target, texture)
    }
}
