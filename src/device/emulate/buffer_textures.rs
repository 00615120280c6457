//! The textures through which a stage with no storage buffers reads them: a buffer texture where the
//! range fits one, and elsewhere a copy in a 2D texture.
//!
//! Neither lasts longer than its encoder. Nothing may write the buffer meanwhile, so a copy is never
//! stale, and the host need not tell us when it writes or deletes a buffer. The copies take no more than
//! the scratch budget and what one draw binds.

use std::collections::HashMap;
use std::ops::Range;

use glow::HasContext;

use super::binder::Binder;
use super::buffer_copy;
use crate::device::lower::groups::BoundRange;
use crate::device::lower::{spans, uniforms};
use crate::device::{DrawError, gl_int};
use crate::gl::fetched_buffers::TEXEL;
use crate::gl::record::{Recorder, Slot, buffers, reuse};
use crate::gl::{IS_WEBGL, Texture};
use crate::shader::translate::{Fact, FetchedSlot};
use crate::webgpu::{BufferUsages, HostTexture};

/// Past this many, or past the scratch budget, those that the next draw does not read are ended.
const MOST_LIVE: usize = 256;

#[derive(Debug, Default)]
pub struct BufferTextures {
    live: Vec<Live>,
    /// What the copies of each buffer have cost.
    spent: HashMap<glow::Buffer, u64>,
    /// Counts the draws that have asked for any.
    draw: u64,
    /// What the next draw reads, for each of its program's fetched slots.
    pub placed: Vec<Placed>,
}

#[derive(Debug)]
struct Live {
    buffer: glow::Buffer,
    span: Range<u64>,
    holder: Holder,
    last_draw: u64,
}

#[derive(Clone, Copy, Debug)]
enum Holder {
    BufferTexture(glow::Texture),
    Copy(HostTexture),
}

/// Where a shader finds a bound range. One that is only measured has no holder.
#[derive(Clone, Copy, Debug)]
pub struct Placed {
    holder: Option<Holder>,
    first_texel: u32,
    size: u64,
}

impl Live {
    fn place(&self, range: &BoundRange) -> Placed {
        let first_texel = (range.offset - self.span.start) / u64::from(TEXEL);
        let first_texel = first_texel.try_into().unwrap_or(u32::MAX);
        Placed { holder: Some(self.holder), first_texel, size: range.size }
    }

    fn bytes(&self) -> u64 {
        if let Holder::Copy(copy) = self.holder { copy.descriptor.bytes() } else { 0 }
    }

    fn end(self, Recorder { gl, context, .. }: &mut Recorder) {
        match self.holder {
            // It would keep the host's buffer alive.
            Holder::BufferTexture(texture) => unsafe { gl.delete_texture(texture) },
            Holder::Copy(HostTexture { raw, descriptor }) => unsafe {
                context.scratch.keep_spare(gl, Slot::Spare(descriptor, false), raw)
            },
        }
    }
}

impl BufferTextures {
    pub fn next_draw(&mut self) {
        self.draw += 1;
        self.placed.clear();
    }

    /// Where `range` is, if a texture that `slot` can read has it.
    pub fn find(&mut self, slot: &FetchedSlot, range: &BoundRange) -> Option<Placed> {
        if slot.units() == 0 {
            return Some(Placed { holder: None, first_texel: 0, size: range.size });
        }
        let Range { start, end } = range.bytes();
        let found = self.live.iter_mut().rfind(|live| {
            live.buffer == range.buffer.raw
                && live.span.start <= start
                && end <= live.span.end
                && (slot.buffer_texture_unit.is_some() || matches!(live.holder, Holder::Copy(_)))
        })?;
        found.last_draw = self.draw;
        Some(found.place(range))
    }

    /// Makes a buffer texture for `range` on the slot's unit, if it has one and the range fits.
    pub fn attach(
        &mut self,
        (recorder, binder): (&mut Recorder, &mut Binder),
        slot: &FetchedSlot,
        range: &BoundRange,
    ) -> Result<Option<Placed>, DrawError> {
        let driver = &recorder.context.driver;
        let alignment = driver.limits.buffer_texture_alignment.value.into();
        let most = driver.buffer_texture_bytes().min(1 << 30);
        let span = spans::of_buffer_texture(range, alignment, most);
        let Some((unit, span)) = slot.buffer_texture_unit.zip(span) else { return Ok(None) };
        let shown = [gl_int(span.start)?, gl_int(span.end - span.start)?];
        // The host has issued the barrier for a storage buffer, and not for a texture.
        buffers::barrier_once(recorder, glow::TEXTURE_FETCH_BARRIER_BIT);
        let texture = unsafe { recorder.gl.create_texture() }.map_err(DrawError::NoObject)?;
        binder.bind_own(recorder, unit, (glow::TEXTURE_BUFFER, Some(texture)))?;
        unsafe {
            recorder.context.platform.buffer_texture(glow::RGBA32UI, range.buffer.raw, shown)
        };
        Ok(Some(self.add(range, span, Holder::BufferTexture(texture))))
    }

    /// Copies `range`, and perhaps what lies around it.
    pub fn copy(
        &mut self,
        batch: &mut crate::Batch,
        range: &BoundRange,
    ) -> Result<Placed, DrawError> {
        let (context, buffer) = (&batch.recorder.context, range.buffer);
        let most = context.scratch.budget.bytes.min(context.driver.buffer_copy_bytes().into());
        let span = spans::of_copy(range, self.spent.entry(buffer.raw).or_default(), most);
        gl_int(span.end.next_multiple_of(TEXEL.into()))?;
        let source = buffer_copy::Span {
            buffer: buffer.raw,
            bytes: span.clone(),
            whole_texels_end: range.whole_texels_end(),
            // WebGL lets a buffer of indices be nothing else.
            is_only_readable: IS_WEBGL && buffer.usage.contains(BufferUsages::INDEX),
        };
        let copy = buffer_copy::make(batch, &source, self.bytes())?;
        Ok(self.add(range, span, Holder::Copy(copy)))
    }

    fn add(&mut self, range: &BoundRange, span: Range<u64>, holder: Holder) -> Placed {
        let live = Live { buffer: range.buffer.raw, span, holder, last_draw: self.draw };
        let placed = live.place(range);
        self.live.push(live);
        placed
    }

    /// Puts what has been placed on the units of `slots`, and leaves their other units empty.
    pub fn bind(
        &self,
        (recorder, binder): (&mut Recorder, &mut Binder),
        slots: &[FetchedSlot],
    ) -> Result<(), DrawError> {
        for (slot, placed) in slots.iter().zip(&self.placed) {
            let (copy, buffer_texture) = match placed.holder {
                Some(Holder::Copy(HostTexture { raw: Texture::Texture(raw), .. })) => {
                    (Some(raw), None)
                }
                Some(Holder::BufferTexture(raw)) => (None, Some(raw)),
                _ => continue,
            };
            if let Some(unit) = slot.copy_unit {
                binder.bind_own(recorder, unit, (glow::TEXTURE_2D, copy))?;
            }
            if let Some(unit) = slot.buffer_texture_unit {
                binder.bind_own(recorder, unit, (glow::TEXTURE_BUFFER, buffer_texture))?;
            }
        }
        Ok(())
    }

    /// What the next draw's shader is told of the buffer in its fetched slot number `slot`.
    pub fn tell(&self, slot: u32, fact: Fact) -> Option<u32> {
        let Placed { holder, first_texel, size } = *self.placed.get(slot as usize)?;
        Some(match fact {
            Fact::FirstTexel => first_texel,
            Fact::IsCopied => matches!(holder, Some(Holder::Copy(_))).into(),
            Fact::ArrayLength { offset, stride } => uniforms::array_length(size, offset, stride),
        })
    }

    fn bytes(&self) -> u64 {
        self.live.iter().map(Live::bytes).sum()
    }

    /// If there are too many, ends those that only earlier draws have read.
    pub fn trim(&mut self, (recorder, binder): (&mut Recorder, &mut Binder)) {
        let (before, draw, budget) = (self.bytes(), self.draw, recorder.context.scratch.budget);
        if self.live.len() < MOST_LIVE && before <= budget.bytes {
            return;
        }
        binder.release(recorder);
        self.live.extract_if(.., |live| live.last_draw < draw).for_each(|live| live.end(recorder));
        reuse::await_freed(recorder, before - self.bytes());
    }

    pub fn release(&mut self, recorder: &mut Recorder) {
        self.live.drain(..).for_each(|live| live.end(recorder));
        self.spent.clear();
        self.placed.clear();
    }
}
