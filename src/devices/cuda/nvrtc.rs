//! Loads NVRTC, which needs no GPU and is no part of the driver. cudarc would load one release of it, by names that
//! Windows does not use. A machine may have several, and only 12 and older compile for GTX 10 cards.

#![expect(unsafe_code, reason = "it calls a C library")]

use std::ffi::{CString, c_char, c_int, c_void};
use std::ptr::{null, null_mut};
use std::sync::LazyLock;

use lendwatt_engine::Fault;
use libloading::Library;

use crate::gpu::not_compiled;

/// The newest first.
const FILES: &[&str] = cfg_select! {
    windows => &["nvrtc64_130_0.dll", "nvrtc64_120_0.dll", "nvrtc64_112_0.dll"],
    _ => &["libnvrtc.so.13", "libnvrtc.so.12", "libnvrtc.so.11.2", "libnvrtc.so"],
};
/// The first with 128-bit integers.
const OLDEST_VERSION: (i32, i32) = (11, 5);

type Handle = *mut c_void;

pub struct Nvrtc {
    library: Library,
    pub version: (i32, i32),
}

impl Nvrtc {
    /// At least one.
    pub fn all() -> Result<&'static [Self], Fault> {
        static FOUND: LazyLock<Vec<Nvrtc>> = LazyLock::new(|| FILES.iter().filter_map(Nvrtc::load).collect());
        let missing =
            || Fault::Unavailable("NVRTC 11.5 or later, from the CUDA toolkit, was not found".into());
        Some(FOUND.as_slice()).filter(|found| !found.is_empty()).ok_or_else(missing)
    }

    fn load(file: &&str) -> Option<Self> {
        // SAFETY: NVRTC does nothing on loading that needs care.
        let mut nvrtc = Self { library: unsafe { Library::new(*file) }.ok()?, version: (0, 0) };
        // SAFETY: this is its signature, and it writes two integers.
        unsafe {
            let ask: unsafe extern "C" fn(*mut c_int, *mut c_int) -> c_int =
                nvrtc.function("nvrtcVersion").ok()?;
            ask(&mut nvrtc.version.0, &mut nvrtc.version.1);
        }
        (nvrtc.version >= OLDEST_VERSION).then_some(nvrtc)
    }

    /// # Safety
    /// `F` must be that function's type.
    unsafe fn function<F: Copy>(&self, name: &str) -> Result<F, Fault> {
        // SAFETY: the caller vouches for the type, and the library is never unloaded while it is in use.
        unsafe { self.library.get::<F>(name) }.map(|symbol| *symbol).map_err(not_compiled)
    }

    pub fn compile(&self, text: &str, options: &[&str]) -> Result<Compiled<'_>, Fault> {
        type Names = *const *const c_char;
        type Create =
            unsafe extern "C" fn(*mut Handle, *const c_char, *const c_char, c_int, Names, Names) -> c_int;
        type Compile = unsafe extern "C" fn(Handle, c_int, Names) -> c_int;
        let text = CString::new(text).map_err(not_compiled)?;
        let options: Vec<_> =
            options.iter().copied().map(CString::new).collect::<Result<_, _>>().map_err(not_compiled)?;
        let pointers = Vec::from_iter(options.iter().map(|option| option.as_ptr()));
        let mut program = Compiled { nvrtc: self, handle: null_mut() };
        // SAFETY: these are their signatures, and the texts outlive the calls.
        let answer = unsafe {
            check(self.function::<Create>("nvrtcCreateProgram")?(
                &mut program.handle,
                text.as_ptr(),
                null(),
                0,
                null(),
                null(),
            ))?;
            self.function::<Compile>("nvrtcCompileProgram")?(
                program.handle,
                pointers.len() as c_int,
                pointers.as_ptr(),
            )
        };
        if answer != 0 {
            let log = program.log()?;
            let complaint = log.lines().find(|line| line.contains("error")).unwrap_or_default();
            return Err(not_compiled(format!("NVRTC answered {answer} ({})", complaint.trim())));
        }
        Ok(program)
    }
}

pub struct Compiled<'a> {
    nvrtc: &'a Nvrtc,
    handle: Handle,
}

impl Compiled<'_> {
    pub fn log(&self) -> Result<String, Fault> {
        self.output("ProgramLog").map(text)
    }

    pub fn ptx(&self) -> Result<String, Fault> {
        self.output("PTX").map(text)
    }

    pub fn cubin(&self) -> Result<Vec<u8>, Fault> {
        self.output("CUBIN")
    }

    fn output(&self, name: &str) -> Result<Vec<u8>, Fault> {
        type Get<T> = unsafe extern "C" fn(Handle, *mut T) -> c_int;
        let mut size = 0;
        // SAFETY: each output has this pair of functions, and the buffer has the size that the first one gives.
        unsafe {
            check(self.nvrtc.function::<Get<usize>>(&format!("nvrtcGet{name}Size"))?(
                self.handle,
                &mut size,
            ))?;
            let mut bytes = vec![0; size];
            check(self.nvrtc.function::<Get<u8>>(&format!("nvrtcGet{name}"))?(
                self.handle,
                bytes.as_mut_ptr(),
            ))?;
            Ok(bytes)
        }
    }
}

impl Drop for Compiled<'_> {
    fn drop(&mut self) {
        // SAFETY: this is its signature, and nothing else has the program.
        unsafe {
            if let Ok(destroy) =
                self.nvrtc.function::<unsafe extern "C" fn(*mut Handle) -> c_int>("nvrtcDestroyProgram")
            {
                destroy(&mut self.handle);
            }
        }
    }
}

fn text(c_string: Vec<u8>) -> String {
    String::from_utf8_lossy(&c_string).trim_end_matches('\0').into()
}

fn check(answer: c_int) -> Result<(), Fault> {
    if answer == 0 { Ok(()) } else { Err(not_compiled(format!("NVRTC answered {answer}"))) }
}
