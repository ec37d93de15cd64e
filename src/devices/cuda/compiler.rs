//! Compiles CUDA C with NVRTC, which needs no GPU and is no part of the driver.

#![expect(unsafe_code, reason = "cudarc's safe interface gives only PTX, which an older driver may refuse")]

use std::ffi::CString;

use crate::gpu::not_compiled;
use cudarc::nvrtc::{result, sys};
use lendwatt_engine::Fault;

use super::Source;
use crate::cache::Cache;

/// The first with 128-bit integers.
const OLDEST_VERSION: (i32, i32) = (11, 5);

pub fn version() -> Result<(i32, i32), Fault> {
    // SAFETY: this only loads the library. Any other call would panic without it.
    if !unsafe { sys::is_culib_present() } {
        return Err(Fault::Unavailable("NVRTC, the CUDA toolkit's run-time compiler, was not found".into()));
    }
    let (mut major, mut minor) = (0, 0);
    // SAFETY: it writes two integers.
    unsafe { sys::nvrtcVersion(&mut major, &mut minor) }.result().map_err(explain)?;
    if (major, minor) < OLDEST_VERSION {
        return Err(Fault::Unavailable(format!("NVRTC {major}.{minor} is too old")));
    }
    Ok((major, minor))
}

/// Machine code for cards of this compute capability.
pub fn cubin(source: &Source, (major, minor): (i32, i32), cache: &Cache) -> Result<Vec<u8>, Fault> {
    let target = format!("sm_{major}{minor}");
    let key = ("cubin", &source.text, source.blocks, &target, version()?);
    if let Some(cubin) = cache.get(key) {
        return Ok(cubin);
    }
    let cubin = Compiled::new(source, &target, &[])?.cubin()?;
    cache.put(key, &cubin);
    Ok(cubin)
}

pub struct Compiled(sys::nvrtcProgram);

impl Compiled {
    /// `target` is such as `sm_90`, or `compute_75` for PTX alone.
    pub fn new(source: &Source, target: &str, more_options: &[&str]) -> Result<Self, Fault> {
        version()?;
        let text = CString::new(source.text.as_str()).map_err(not_compiled)?;
        let program = Self(result::create_program(&text, None).map_err(explain)?);
        let (target, blocks) = (format!("-arch={target}"), format!("-DBLOCKS={}", source.blocks));
        let options = [&[&target, &blocks, "--device-int128", "--std=c++17"], more_options].concat();
        // SAFETY: the program lives until it is dropped, and its text until this returns.
        match unsafe { result::compile_program(program.0, &options) } {
            Ok(()) => Ok(program),
            Err(error) => {
                let log = program.log()?;
                let complaint = log.lines().find(|line| line.contains("error")).unwrap_or_default();
                Err(not_compiled(format!("NVRTC answered {:?} ({})", error.0, complaint.trim())))
            }
        }
    }

    pub fn log(&self) -> Result<String, Fault> {
        // SAFETY: the program is alive.
        unsafe { result::get_program_log(self.0) }.map(|it| text(&it)).map_err(explain)
    }

    pub fn ptx(&self) -> Result<String, Fault> {
        // SAFETY: the program is alive, and has been compiled.
        unsafe { result::get_ptx(self.0) }.map(|it| text(&it)).map_err(explain)
    }

    fn cubin(&self) -> Result<Vec<u8>, Fault> {
        let mut size = 0;
        // SAFETY: the program is alive, and has been compiled.
        unsafe { sys::nvrtcGetCUBINSize(self.0, &mut size) }.result().map_err(explain)?;
        let mut cubin = vec![0u8; size];
        // SAFETY: the buffer has the size that was asked for.
        unsafe { sys::nvrtcGetCUBIN(self.0, cubin.as_mut_ptr().cast()) }.result().map_err(explain)?;
        Ok(cubin)
    }
}

impl Drop for Compiled {
    fn drop(&mut self) {
        // SAFETY: nothing else has the program.
        let _ = unsafe { result::destroy_program(self.0) };
    }
}

fn text(c_string: &[std::ffi::c_char]) -> String {
    String::from_utf8_lossy(bytemuck::cast_slice(c_string)).trim_end_matches('\0').into()
}

fn explain(error: result::NvrtcError) -> Fault {
    Fault::NotCompiled(format!("NVRTC answered {:?}", error.0))
}
