//! Colour textures beside what they should hold, and the rig's copies of them.

mod look;
mod subject;

pub use look::Looker;
use stencilblit::glow::{self, HasContext};
use stencilblit::{ColorFormat, Features, Place, ReadCopy, Sink, Source, TextureCopy, WriteCopy};
pub use subject::ColorSubject;

use crate::{Rig, Span, Via, buffer, noise, read_buffer};

/// Random texels or blocks that WebGPU lets no copy change, and that no decoder rejects.
pub fn texels(format: ColorFormat, seed: u64, count: usize) -> Vec<u8> {
    let (name, size) = (format.name(), format.size() as usize);
    let mut bytes = noise(seed, count * size);
    // Where the top bit of an exponent equals the next, the number could be subnormal or not finite.
    let finite = |word: u32, tops: u32| word & !(tops >> 1) | (!word & tops) >> 1;
    let mut each_word = |width: usize, edit: &dyn Fn(u32) -> u32| {
        for bytes in bytes.chunks_mut(width) {
            let word = bytes.iter().rfold(0, |word, &byte| word << 8 | u32::from(byte));
            bytes.copy_from_slice(&edit(word).to_le_bytes()[..width]);
        }
    };
    match format {
        ColorFormat::Rg11b10Ufloat => {
            each_word(4, &|word| finite(word, 1 << 10 | 1 << 21 | 1 << 31))
        }
        ColorFormat::Rgb9e5Ufloat => each_word(4, &|word| word | 256 << (word % 3 * 9)),
        _ if name.ends_with("16float") => each_word(2, &|word| finite(word, 1 << 14)),
        _ if name.ends_with("32float") => each_word(4, &|word| finite(word, 1 << 30)),
        _ if name.ends_with("8snorm") => each_word(1, &|word| word + u32::from(word == 0x80)),
        _ if name.ends_with("16snorm") => each_word(2, &|word| word + u32::from(word == 0x8000)),
        // These choose a mode that exists. That of ASTC gives the block one colour.
        _ if name.starts_with("bc6") => bytes.chunks_mut(size).for_each(|block| block[0] &= !2),
        _ if name.starts_with("bc7") => bytes.chunks_mut(size).for_each(|block| block[0] |= 0x40),
        _ if name.starts_with("astc") => bytes.chunks_mut(size).for_each(|block| {
            block[..8].copy_from_slice(&(!0x203_u64).to_le_bytes());
        }),
        _ => {}
    }
    bytes
}

/// Whether a framebuffer with a texture of `format` is complete.
pub fn can_attach(gl: &glow::Context, format: ColorFormat) -> bool {
    let (side, target) = (glow::FRAMEBUFFER, glow::TEXTURE_2D);
    unsafe {
        let (texture, framebuffer) =
            (gl.create_texture().unwrap(), gl.create_framebuffer().unwrap());
        gl.bind_texture(target, Some(texture));
        gl.tex_storage_2d(
            target,
            1,
            stencilblit::TextureFormat::from(format).gl_internal_format(),
            1,
            1,
        );
        gl.bind_framebuffer(side, Some(framebuffer));
        gl.framebuffer_texture_2d(side, glow::COLOR_ATTACHMENT0, target, Some(texture), 0);
        let status = gl.check_framebuffer_status(side);
        gl.delete_framebuffer(framebuffer);
        gl.delete_texture(texture);
        status == glow::FRAMEBUFFER_COMPLETE
    }
}

/// Each of these also tells the model, and leaves the look at the texture to [`Rig::verify_color`].
impl Rig {
    /// Writes new texels from the smallest source that holds them.
    pub fn write_color(&mut self, subject: &mut ColorSubject, span: &Span, via: Via) {
        let copy = WriteCopy::new(&subject.host, span.place, span.layout, span.extent).unwrap();
        let mut data = noise(self.next_seed(), copy.required_size().try_into().unwrap());
        for (own, linear) in subject.rows(span) {
            let fresh = texels(
                subject.format,
                self.next_seed(),
                own.len() / subject.format.size() as usize,
            );
            data[linear].copy_from_slice(&fresh);
            subject.mips[span.place.mip as usize][own].copy_from_slice(&fresh);
        }
        let staged = (via == Via::Buffer).then(|| buffer(self.gl(), &data));
        let source = staged.map_or(Source::Bytes(&data), Source::Buffer);
        self.call(|gl, blitter| {
            unsafe { blitter.write(gl, &copy, subject.host.raw, source) }
                .unwrap_or_else(|error| panic!("{error}: {span:?} from {via:?} to {subject:?}"))
        });
        staged.inspect(|staged| unsafe { self.gl().delete_buffer(*staged) });
    }

    /// Reads into the smallest sink that holds the copy, and checks the texels and the padding.
    pub fn read_color(&mut self, subject: &ColorSubject, span: &Span, via: Via) {
        let copy = ReadCopy::new(&subject.host, span.place, span.layout, span.extent).unwrap();
        let mut seen = noise(self.next_seed(), copy.required_size().try_into().unwrap());
        let mut expected = seen.clone();
        for (own, linear) in subject.rows(span) {
            expected[linear].copy_from_slice(&subject.mips[span.place.mip as usize][own]);
        }
        let staged = (via == Via::Buffer).then(|| buffer(self.gl(), &seen));
        self.call(|gl, blitter| {
            let sink = staged.map_or(Sink::Bytes(&mut seen), Sink::Buffer);
            unsafe { blitter.read(gl, &copy, subject.host.raw, sink) }
                .unwrap_or_else(|error| panic!("{error}: {span:?} of {subject:?} to {via:?}"))
        });
        if let Some(staged) = staged {
            seen = read_buffer(self.gl(), staged, seen.len());
            unsafe { self.gl().delete_buffer(staged) };
        }
        let wrong = seen.iter().zip(&expected).position(|(seen, expected)| seen != expected);
        assert_eq!(wrong, None, "the first wrong byte in {span:?} of {subject:?} to {via:?}");
    }

    /// With no source, the copy is within the destination.
    pub fn copy_color(
        &mut self,
        (source, from): (Option<&ColorSubject>, Place),
        (destination, to): (&mut ColorSubject, Place),
        extent: [u32; 3],
    ) {
        let source = source.unwrap_or(destination).clone();
        let copy = TextureCopy::new((&source.host, from), (&destination.host, to), extent).unwrap();
        self.call(|gl, blitter| {
            unsafe { blitter.copy(gl, &copy, source.host.raw, destination.host.raw) }
                .unwrap_or_else(|error| panic!("{error}: {copy:?}"))
        });
        let places = destination.rows(&destination.span(to, extent));
        for ((row, _), (place, _)) in
            source.rows(&source.span(from, extent)).into_iter().zip(places)
        {
            destination.mips[to.mip as usize][place]
                .copy_from_slice(&source.mips[from.mip as usize][row]);
        }
    }

    /// As [`compare_color`](Self::compare_color), for a texture whose texels cannot all look alike.
    pub fn verify_color(&mut self, subject: &ColorSubject) {
        let is_flat = self.compare_color(subject);
        assert!(!is_flat || subject.format.is_compressed(), "{subject:?} looks flat");
    }

    /// Checks that a shader sees the same in every mip and layer as in a new upload of the model.
    /// Returns whether that is one colour all over.
    pub fn compare_color(&mut self, subject: &ColorSubject) -> bool {
        let gl = self.context.gl();
        let reference =
            ColorSubject::holding(gl, subject.host.descriptor, false, subject.mips.clone());
        let [seen, expected] = [subject, &reference].map(|each| self.looker.look(gl, &each.host));
        crate::delete(gl, reference.host.raw);
        let wrong = seen.iter().zip(&expected).position(|(seen, expected)| seen != expected);
        assert_eq!(wrong, None, "the first wrong texel of {subject:?}");
        seen.len() >= 4 && seen.iter().all(|texel| *texel == seen[0])
    }

    /// Desktop GL has no plain format to match a block of ETC2 or ASTC, and ANGLE may hold those decoded.
    pub fn must_read_blocks(&self, format: ColorFormat) -> bool {
        let (features, driver) =
            (self.blitter.capabilities().features(), self.blitter.capabilities().driver());
        let is_mesas_es = driver.contains("OpenGL ES 3") && !driver.contains("ANGLE");
        features.contains(Features::COPY_IMAGE) && (format.name().starts_with("bc") || is_mesas_es)
    }

    /// A texture of random texels. A `mutable` one comes from `glTexImage*`.
    pub fn color_subject(
        &mut self,
        descriptor: stencilblit::TextureDescriptor,
        mutable: bool,
    ) -> ColorSubject {
        let seed = self.next_seed();
        ColorSubject::random(self.gl(), descriptor, mutable, seed)
    }

    /// Whether the context can have textures of `format`, by its own list of extensions.
    pub fn has_format(&self, format: ColorFormat) -> bool {
        let (gl, name) = (self.gl(), format.name());
        let is_desktop = !gl.version().is_embedded;
        let lists = |word| gl.supported_extensions().iter().any(|each| each.contains(word));
        match &name[..3] {
            "bc1" | "bc2" | "bc3" => {
                (lists("_s3tc") || lists("_dxt5")) && (is_desktop || lists("s3tc_srgb"))
            }
            "bc4" | "bc5" => lists("_rgtc"),
            "bc6" | "bc7" => lists("_bptc"),
            "etc" | "eac" => !cfg!(target_family = "wasm") || lists("texture_etc"),
            "ast" => lists("_astc"),
            _ => !(name.contains("16") && name.ends_with("norm")) || is_desktop || lists("norm16"),
        }
    }
}
