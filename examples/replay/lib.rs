//! Replays recorded WebGPU calls on the example layer. docs/layer.md has the format of a trace.

mod commands;
mod objects;

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context as _, Result, bail};
use base64::prelude::{BASE64_STANDARD, Engine as _};
use harness::pipeline::json::get;
use image::RgbaImage;
use layer::webgpu::Device;
use objects::Objects;
use serde_json::Value;

/// One line of a trace.
pub struct Call {
    /// Its members, but for `data`.
    pub json: Value,
    /// The bytes of `data`.
    pub data: Option<Vec<u8>>,
}

impl Call {
    /// Parses a line.
    pub fn parse(line: &[u8]) -> Result<Self> {
        let mut json: serde_json::Map<_, _> =
            serde_json::from_slice(line).context("malformed JSON")?;
        let decode =
            |data: Value| Ok(BASE64_STANDARD.decode(data.as_str().context("it is no string")?)?);
        let data: Result<_> =
            json.remove("data").filter(|data| !data.is_null()).map(decode).transpose();
        Ok(Self { data: data.context("in `data`")?, json: json.into() })
    }

    /// The name of the call.
    pub fn op(&self) -> &str {
        self.json["op"].as_str().unwrap_or_default()
    }
}

/// A device, and the objects that a trace has made on it.
pub struct Replay<'a> {
    /// Where the calls go.
    pub device: &'a mut Device,
    objects: Objects,
}

impl<'a> Replay<'a> {
    /// With no objects yet.
    pub fn new(device: &'a mut Device) -> Self {
        Self { device, objects: Objects::default() }
    }

    /// Makes one call. The call `expect` returns the canvas.
    ///
    /// # Safety
    /// Indexed and indirect draws stay in their buffers, or the driver has robust buffer access.
    pub unsafe fn run(&mut self, call: &Call) -> Result<Option<RgbaImage>> {
        let (Self { device, objects }, json) = (self, &call.json);
        let data = || call.data.as_deref().context("`data` is missing");
        match call.op() {
            // The layer's device has every feature that it can, and refuses the use of any other.
            "device" => drop(get::<Vec<String>, _>(json, "features")?),
            "writeBuffer" => {
                let (buffer, offset) = (objects.get(&json["buffer"])?, get(json, "offset")?);
                device.queue().write_mapped(buffer, offset, data()?)?
            }
            "writeTexture" => {
                let (to, bytes) = (objects.image(json, "to")?, (data()?, get(json, "layout")?));
                device.queue().write_texture(to, bytes, get(json, "size")?)?
            }
            "expect" => {
                let canvas: &layer::webgpu::Texture = objects.get(&json["texture"])?;
                let [width, height, _] = canvas.descriptor().size;
                return Ok(RgbaImage::from_vec(
                    width,
                    height,
                    device.queue().present(&canvas.view())?,
                ));
            }
            op if op.starts_with("create") || op == "getBindGroupLayout" => {
                objects.create(device, op, json)?
            }
            op => {
                let mut encoder = device.create_command_encoder();
                unsafe { commands::encode(&mut encoder, objects, op, json) }?;
                return device.queue().submit([encoder.finish()]).map(|()| None);
            }
        }
        device.pop_error().map(|()| None)
    }
}

/// Replays a whole trace, and returns its canvas. An error names the line.
///
/// # Safety
/// As for [`Replay::run`].
pub unsafe fn replay(device: &mut Device, trace: &[u8]) -> Result<RgbaImage> {
    let (mut replay, mut canvas, mut last) = (Replay::new(device), None, 1);
    let lines = (1..).zip(trace.split(|byte| *byte == b'\n'));
    for (number, line) in lines.filter(|(_, line)| !line.trim_ascii().is_empty()) {
        let call = Call::parse(line).with_context(|| format!("line {number}"))?;
        canvas = unsafe { replay.run(&call) }
            .with_context(|| format!("line {number}: `{}`", call.op()))?;
        last = number;
    }
    match canvas {
        Some(canvas) => Ok(canvas),
        None => bail!("line {last}: the trace does not end with `expect`"),
    }
}

/// The name and the text of each `.jsonl` file in `folder`, in order.
pub fn traces_in(folder: &Path) -> Result<BTreeMap<String, String>> {
    let mut traces = BTreeMap::new();
    for entry in
        folder.read_dir().with_context(|| format!("could not list {}", folder.display()))?
    {
        let entry = entry?;
        if let Some(name) = entry.file_name().to_string_lossy().strip_suffix(".jsonl") {
            traces.insert(name.to_owned(), std::fs::read_to_string(entry.path())?);
        }
    }
    Ok(traces)
}
