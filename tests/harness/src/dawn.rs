//! Real Dawn, in a Node.js process that answers each line of JSON with another.
//!
//! The script imports `tests/harness/dawn.mjs`, which opens the device and serves its commands.

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};

use anyhow::{Context, Result};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

/// Environment variables that turn off Mesa's and NVIDIA's shader caches on disk.
pub const NO_SHADER_CACHE: [(&str, &str); 2] =
    [("MESA_SHADER_CACHE_DISABLE", "true"), ("__GL_SHADER_DISK_CACHE", "0")];

pub struct Dawn {
    child: Child,
    answers: BufReader<ChildStdout>,
    /// The name of the driver that Dawn runs on.
    pub adapter: String,
}

impl Dawn {
    /// Runs `script`, a path from the project's root, with these extra environment variables.
    /// `DAWN_DIR` must name a folder where `npm install webgpu` has run.
    pub fn start(script: &str, environment: &[(&str, &str)]) -> Result<Self> {
        std::env::var_os("DAWN_DIR").context("DAWN_DIR is not set; ci/bench installs Dawn")?;
        let mut child = Command::new("node")
            .arg(Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(script))
            .envs(environment.iter().copied())
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .context("cannot run node")?;
        let answers = BufReader::new(child.stdout.take().context("no pipe")?);
        let mut dawn = Self { child, answers, adapter: String::new() };
        dawn.adapter = dawn.call("adapter", json!({}))?;
        Ok(dawn)
    }

    /// Calls one of the functions that the script passed to `serve`, and returns its result.
    pub fn call<T: DeserializeOwned>(&mut self, command: &str, argument: Value) -> Result<T> {
        writeln!(self.child.stdin.as_mut().context("no pipe")?, "{}", json!([command, argument]))?;
        let mut line = String::new();
        self.answers.read_line(&mut line)?;
        serde_json::from_str(&line).with_context(|| format!("Dawn did not answer `{command}`"))
    }
}

impl Drop for Dawn {
    fn drop(&mut self) {
        // `wait` closes the script's input, which ends it.
        drop(self.child.wait());
    }
}
