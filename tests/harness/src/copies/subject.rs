//! The texture under test, with the model of what it should hold.

use stencilblit::glow::{self, HasContext, PixelUnpackData};
use stencilblit::{Aspect, Source, Storage, Target, Texture, TextureDescription};

use crate::gl_objects::{attach, blit_and_delete, buffer, delete, face, int};
use crate::{Model, NineDraws, Oracle, Span};

pub struct Subject {
    pub texture: Texture,
    pub description: TextureDescription,
    pub model: Model,
    /// Base and max level. On a mutable texture they select only the last mip, as a view might.
    levels: Option<[u32; 2]>,
}

fn transfer(storage: Storage) -> (u32, u32) {
    match storage {
        Storage::Stencil8 => (glow::STENCIL_INDEX, glow::UNSIGNED_BYTE),
        Storage::Depth16 => (glow::DEPTH_COMPONENT, glow::UNSIGNED_SHORT),
        Storage::Depth24 => (glow::DEPTH_COMPONENT, glow::UNSIGNED_INT),
        Storage::Depth32F => (glow::DEPTH_COMPONENT, glow::FLOAT),
        Storage::Depth24Stencil8 => (glow::DEPTH_STENCIL, glow::UNSIGNED_INT_24_8),
        Storage::Depth32FStencil8 => (glow::DEPTH_STENCIL, glow::FLOAT_32_UNSIGNED_INT_24_8_REV),
    }
}

/// A new texture or renderbuffer with undefined contents, left bound.
pub fn allocate(gl: &glow::Context, description: &TextureDescription, mutable: bool) -> Texture {
    let (target, internal, (format, kind)) =
        (description.gl_target(), description.storage as u32, transfer(description.storage));
    let ([width, height, layers], mips) = (description.size.map(int), int(description.mips));
    let samples = if description.samples > 1 { int(description.samples) } else { 0 };
    unsafe {
        if description.target == Target::Renderbuffer {
            let object = gl.create_renderbuffer().unwrap();
            gl.bind_renderbuffer(target, Some(object));
            gl.renderbuffer_storage_multisample(target, samples, internal, width, height);
            return Texture::Renderbuffer(object);
        }
        let object = gl.create_texture().unwrap();
        gl.bind_texture(target, Some(object));
        if mutable {
            // Without a max level Mesa cannot attach some mutable arrays, which the oracle needs
            // to do. A separate test runs the blitter on a texture that has none.
            gl.tex_parameter_i32(target, glow::TEXTURE_MAX_LEVEL, mips - 1);
        }
        let flat = matches!(description.target, Target::D2 | Target::Cube);
        match (mutable, flat) {
            _ if samples > 0 => {
                gl.tex_storage_2d_multisample(target, samples, internal, width, height, true)
            }
            (false, true) => gl.tex_storage_2d(target, mips, internal, width, height),
            (false, false) => gl.tex_storage_3d(target, mips, internal, width, height, layers),
            (true, _) => (0..description.mips).for_each(|mip| {
                let ([width, height, _], none) =
                    (description.mip_size(mip).map(int), || PixelUnpackData::Slice(None));
                match flat {
                    true => (0..description.size[2]).for_each(|layer| {
                        gl.tex_image_2d(
                            face(description, layer),
                            int(mip),
                            int(internal),
                            width,
                            height,
                            0,
                            format,
                            kind,
                            none(),
                        );
                    }),
                    false => gl.tex_image_3d(
                        target,
                        int(mip),
                        int(internal),
                        width,
                        height,
                        layers,
                        0,
                        format,
                        kind,
                        none(),
                    ),
                }
            }),
        }
        Texture::Texture(object)
    }
}

impl Subject {
    /// A single-sampled texture that holds `model`.
    pub fn new(
        gl: &glow::Context,
        oracle: &Oracle,
        nine_draws: &NineDraws,
        description: TextureDescription,
        mutable: bool,
        model: Model,
    ) -> Self {
        let texture = allocate(gl, &description, mutable);
        let last = description.mips - 1;
        let levels = (description.target != Target::Renderbuffer)
            .then_some([if mutable { last } else { 0 }, last]);
        let mut subject = Self { texture, description, model, levels };
        match (description.target, description.storage) {
            (Target::Renderbuffer, Storage::Stencil8) => {
                let span = Span::whole(&description, Aspect::Stencil, 0);
                nine_draws.write(
                    gl,
                    texture,
                    &description,
                    &span,
                    Source::Bytes(&subject.model.stencil[0]),
                );
            }
            _ if super::depth_draws::is_needed(&description) => {
                super::depth_draws::fill(gl, texture, &description, &subject.model.depth[0]);
            }
            (Target::Renderbuffer, _) => {
                let flat = TextureDescription { target: Target::D2, ..description };
                let staging = allocate(gl, &flat, false);
                upload(gl, &flat, &subject.model);
                let from = attach(gl, glow::READ_FRAMEBUFFER, staging, &flat, [0, 0]);
                let to = attach(gl, glow::DRAW_FRAMEBUFFER, texture, &description, [0, 0]);
                blit_and_delete(gl, [from, to], [int(flat.size[0]), int(flat.size[1])]);
                delete(gl, staging);
            }
            _ => upload(gl, &description, &subject.model),
        }
        subject.set_level_range(gl, Some([0, last]));
        if matches!(description.storage, Storage::Depth24 | Storage::Depth24Stencil8) {
            // Drivers round 24-bit depth to a float differently, so the model keeps what was read.
            for mip in 0..description.mips {
                let seen = subject.mip(mip, |at| oracle.depth(gl, texture, &description, at));
                let sent = std::mem::replace(&mut subject.model.depth[mip as usize], seen.clone());
                let near = |(bits, sent): (u32, u32)| {
                    (f64::from(f32::from_bits(bits)) * 16_777_215.0 - f64::from(sent)).abs() < 3.0
                };
                assert!(seen.into_iter().zip(sent).all(near), "the depth did not arrive");
            }
        }
        subject.set_level_range(gl, levels);
        assert_eq!(unsafe { gl.get_error() }, glow::NO_ERROR, "could not make {description:?}");
        subject
    }

    fn set_level_range(&self, gl: &glow::Context, levels: Option<[u32; 2]>) {
        if let (Texture::Texture(object), Some([base, max])) = (self.texture, levels) {
            let target = self.description.gl_target();
            unsafe {
                gl.bind_texture(target, Some(object));
                gl.tex_parameter_i32(target, glow::TEXTURE_BASE_LEVEL, int(base));
                gl.tex_parameter_i32(target, glow::TEXTURE_MAX_LEVEL, int(max));
            }
        }
    }

    fn mip<T>(&self, mip: u32, layer: impl Fn([u32; 2]) -> Vec<T>) -> Vec<T> {
        (0..self.description.size[2]).flat_map(|index| layer([mip, index])).collect()
    }

    /// How many texels differ from the model in stencil and in depth, over every mip and layer.
    pub fn differences(&self, gl: &glow::Context, oracle: &Oracle) -> [usize; 2] {
        fn count<T: PartialEq>(seen: &[T], expected: &[T]) -> usize {
            assert_eq!(seen.len(), expected.len());
            seen.iter().zip(expected).filter(|(seen, expected)| seen != expected).count()
        }
        let (Self { texture, description, model, .. }, mut wrong) = (self, [0, 0]);
        if let (Texture::Texture(object), Some(levels)) = (*texture, self.levels) {
            let target = description.gl_target();
            unsafe { gl.bind_texture(target, Some(object)) };
            let now = [glow::TEXTURE_BASE_LEVEL, glow::TEXTURE_MAX_LEVEL]
                .map(|name| unsafe { gl.get_tex_parameter_i32(target, name) });
            assert_eq!(now, levels.map(int), "base and max level");
        }
        self.set_level_range(gl, Some([0, description.mips - 1]));
        for mip in 0..description.mips {
            if description.storage.format().has_stencil() {
                wrong[0] += count(
                    &self.mip(mip, |at| oracle.stencil(gl, *texture, description, at)),
                    &model.stencil[mip as usize],
                );
            }
            if description.storage.format().has_depth() {
                wrong[1] += count(
                    &self.mip(mip, |at| oracle.depth(gl, *texture, description, at)),
                    &model.depth[mip as usize],
                );
            }
        }
        self.set_level_range(gl, self.levels);
        wrong
    }

    pub fn delete(self, gl: &glow::Context) {
        delete(gl, self.texture);
    }
}

/// Fills the bound texture by whole-texel uploads. WebGL2 takes some only from a buffer.
fn upload(gl: &glow::Context, description: &TextureDescription, model: &Model) {
    let (format, kind) = transfer(description.storage);
    for mip in 0..description.mips {
        let mut bytes = Vec::new();
        for (&depth, &stencil) in model.depth[mip as usize].iter().zip(&model.stencil[mip as usize])
        {
            match description.storage {
                Storage::Stencil8 => bytes.push(stencil),
                Storage::Depth16 => bytes.extend(&depth.to_le_bytes()[..2]),
                Storage::Depth24 => bytes.extend((depth << 8 | depth >> 16).to_le_bytes()),
                Storage::Depth24Stencil8 => {
                    bytes.extend((depth << 8 | u32::from(stencil)).to_le_bytes())
                }
                Storage::Depth32F => bytes.extend(depth.to_le_bytes()),
                Storage::Depth32FStencil8 => {
                    bytes.extend((u64::from(stencil) << 32 | u64::from(depth)).to_le_bytes())
                }
            }
        }
        let ([width, height, layers], staging) = (description.mip_size(mip), buffer(gl, &bytes));
        unsafe {
            gl.bind_buffer(glow::PIXEL_UNPACK_BUFFER, Some(staging));
            gl.pixel_store_i32(glow::UNPACK_ALIGNMENT, 1);
            for layer in 0..layers {
                let data = PixelUnpackData::BufferOffset(
                    u32::try_from(bytes.len()).unwrap() / layers * layer,
                );
                let [mip, z, width, height] = [mip, layer, width, height].map(int);
                match description.target {
                    Target::D2 | Target::Cube => gl.tex_sub_image_2d(
                        face(description, layer),
                        mip,
                        0,
                        0,
                        width,
                        height,
                        format,
                        kind,
                        data,
                    ),
                    _ => gl.tex_sub_image_3d(
                        description.gl_target(),
                        mip,
                        0,
                        0,
                        z,
                        width,
                        height,
                        1,
                        format,
                        kind,
                        data,
                    ),
                }
            }
            gl.delete_buffer(staging);
        }
    }
}
