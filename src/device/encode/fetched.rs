//! Gives a draw the textures of the storage buffers that its stages fetch.

use super::encoder::Encoder;
use crate::device::DrawError;
use crate::device::lower::groups::BoundRange;
use crate::device::lower::pipeline::Lowered;
use crate::gl::Limit;
use crate::gl::fetched_buffers::TEXEL;
use crate::shader::translate::FetchedSlot;
use crate::webgpu::{Unsupported, require};

impl<D> Lowered<D> {
    pub(super) fn fetched(&self) -> &[FetchedSlot] {
        &self.program.translation.slots.fetched
    }
}

impl Encoder<'_> {
    /// Refuses what no texture can show. The groups, if there are any, fit the pipeline.
    pub(super) fn check_fetched(&self, pipeline: &Lowered) -> Result<(), DrawError> {
        pipeline.fetched().iter().try_for_each(|slot| {
            let BoundRange { offset, size, .. } = self.fetched_range(pipeline, slot)?;
            let (name, available) = ("the alignment of a buffer's texels", TEXEL.into());
            require!(
                offset.is_multiple_of(available),
                Unsupported::Limit { name, needed: 1 << offset.trailing_zeros(), available }.into()
            );
            let value = self.abilities.driver.buffer_copy_bytes();
            Ok(Limit { name: "the bytes of a buffer's texture", value }.admit(size)?)
        })
    }

    /// Finds or makes each texture. A copy empties the encoder's bindings, so this comes before them.
    pub(super) fn place_fetched<D>(&mut self, pipeline: &Lowered<D>) -> Result<(), DrawError> {
        self.emulation.buffer_textures.next_draw();
        let mut has_added = false;
        for slot in pipeline.fetched() {
            let range = self.fetched_range(pipeline, slot)?;
            let Self { recorder, emulation, .. } = self;
            let mut placed = emulation.buffer_textures.find(slot, &range);
            if placed.is_none() {
                has_added = true;
                let on = (recorder, &mut emulation.binder);
                placed = emulation.buffer_textures.attach(on, slot, &range)?;
            }
            let placed = match placed {
                Some(placed) => placed,
                None => self.aside(|batch, all| all.buffer_textures.copy(batch, &range))?,
            };
            self.emulation.buffer_textures.placed.push(placed);
        }
        if has_added {
            self.emulation.buffer_textures.trim((&mut self.recorder, &mut self.emulation.binder));
        }
        Ok(())
    }

    /// The part of a slot's bound range that its stage can read.
    fn fetched_range<D>(
        &self,
        pipeline: &Lowered<D>,
        slot: &FetchedSlot,
    ) -> Result<BoundRange, DrawError> {
        let at = pipeline.description.layout.find(slot.binding);
        let range = self.groups.as_ref().zip(at).and_then(|(groups, at)| groups.range(at));
        let most = slot.fixed_size.map_or(u64::MAX, u64::from);
        range.map(|range| BoundRange { size: range.size.min(most), ..range }).ok_or_else(|| {
            let what = "a storage buffer, in a stage that GL gives none,".into();
            Unsupported::Missing { what, needs: "a bind group" }.into()
        })
    }
}
