//! Dawn's side of the benchmark. `dawn.mjs` carries out these commands.

use serde_json::json;

use crate::cases::Case;

pub struct Dawn(pub harness::dawn::Dawn);

impl Dawn {
    pub fn start(environment: &[(&str, &str)]) -> anyhow::Result<Self> {
        harness::dawn::Dawn::start("benches/copies/dawn.mjs", environment).map(Self)
    }

    /// Sets a case up with the same layout and bytes as ours, if Dawn has its format.
    pub fn prepare(
        &mut self,
        case: &Case,
        span: &harness::Span,
        bytes: &[u8],
    ) -> anyhow::Result<bool> {
        let file = std::path::Path::new(env!("CARGO_TARGET_TMPDIR"))
            .join(format!("dawn-{}.bin", std::process::id()));
        std::fs::write(&file, bytes)?;
        let layout = json!({ "offset": span.layout.offset, "bytesPerRow": span.layout.bytes_per_row, "rowsPerImage": span.layout.rows_per_image });
        let color_bytes = match case.format {
            stencilblit::TextureFormat::Color(format) => Some(format.size()),
            _ => None,
        };
        let prepared = self.0.call(
            "prepare",
            json!({ "copy": case, "layout": layout, "colorBytes": color_bytes, "file": file }),
        );
        std::fs::remove_file(file)?;
        prepared
    }

    /// Milliseconds for each of `count` copies.
    pub fn time(&mut self, count: usize) -> anyhow::Result<Vec<f64>> {
        self.0.call("time", json!({ "count": count }))
    }

    /// Frees the case, and says whether its bytes were right.
    pub fn finish(&mut self) -> anyhow::Result<bool> {
        self.0.call("finish", json!({}))
    }
}
