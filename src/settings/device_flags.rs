//! The flags that say which devices work, and how.

use std::path::Path;

use lendwatt_devices::{Backend, Choice, Tuning, thread_count};

#[derive(clap::Args)]
pub struct DeviceFlags {
    /// A named back end that cannot start is an error
    #[arg(long, global = true, value_enum, ignore_case = true, default_value_t = Backend::Auto)]
    backend: Backend,
    /// A kernel such as u32-shifts or simd-avx2, or a family: u32, u64, cuda or simd
    #[arg(long, global = true, default_value = "auto")]
    kernel: String,
    /// GPUs, by index or part of a name, as `lendwatt devices` lists them [default: all]
    #[arg(long, global = true, visible_aliases = ["devices", "gpu-id"], value_delimiter = ',')]
    device: Vec<String>,
    /// CPU threads, which then work beside the GPUs too; 0 for all cores [default: all cores but one]
    #[arg(long, short = 't', global = true, value_parser = thread_count)]
    threads: Option<usize>,
    /// Accept a GPU adapter that is only a software renderer
    #[arg(long, global = true)]
    allow_software: bool,
    /// Overrides for GPUs, from batch-ms, batches, flights and cuda-blocks, such as batch-ms=30,flights=2
    #[arg(long, global = true, value_name = "NAME=VALUE,...")]
    tune: Option<Tuning>,
}

impl DeviceFlags {
    pub fn choice(&self, data: Option<&Path>) -> Choice {
        let usual_cache = || Some(directories::ProjectDirs::from("", "", "lendwatt")?.cache_dir().to_owned());
        Choice {
            backend: self.backend,
            kernel: Some(self.kernel.trim().to_lowercase()).filter(|kernel| kernel != "auto"),
            devices: self.device.clone(),
            threads: self.threads,
            allow_software: self.allow_software,
            tuning: self.tune.unwrap_or_default(),
            cache: data.map(|data| data.join("cache")).or_else(usual_cache),
            ..Choice::default()
        }
    }
}
