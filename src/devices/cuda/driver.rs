//! Finds the cards that the CUDA driver has, without opening them.

use cudarc::driver::sys::CUdevice_attribute as Attribute;
use cudarc::driver::{DriverError, result, sys};
use lendwatt_engine::Fault;

use crate::card_api::{Backend, CardApi, CardKind};

/// An error says why CUDA cannot be used at all.
#[expect(unsafe_code, reason = "cudarc has no safe way to ask these things")]
pub fn apis() -> Result<Vec<CardApi>, Fault> {
    // SAFETY: this only loads the driver's library. Any other call would panic without it.
    if !unsafe { sys::is_culib_present() } {
        return Err(Fault::Unavailable("no CUDA driver was found".into()));
    }
    result::init().map_err(explain)?;
    let mut version = 0;
    // SAFETY: the driver writes one integer.
    unsafe { sys::cuDriverGetVersion(&mut version) }.result().map_err(explain)?;

    let sight = |ordinal| {
        let device = result::device::get(ordinal)?;
        // SAFETY: the driver has just given this device.
        let read = |attribute| unsafe { result::device::get_attribute(device, attribute) };
        let is_integrated = read(Attribute::CU_DEVICE_ATTRIBUTE_INTEGRATED)? != 0;
        Ok(CardApi {
            backend: Backend::Cuda,
            ordinal: ordinal as usize,
            name: result::device::get_name(device)?,
            kind: if is_integrated { CardKind::Integrated } else { CardKind::Discrete },
            bus: Some(format!(
                "{:04x}:{:02x}:{:02x}.0",
                read(Attribute::CU_DEVICE_ATTRIBUTE_PCI_DOMAIN_ID)?,
                read(Attribute::CU_DEVICE_ATTRIBUTE_PCI_BUS_ID)?,
                read(Attribute::CU_DEVICE_ATTRIBUTE_PCI_DEVICE_ID)?,
            )),
            driver: format!("CUDA {}.{}", version / 1000, version % 1000 / 10),
        })
    };
    result::device::get_count().and_then(|count| (0..count).map(sight).collect()).map_err(explain)
}

pub fn explain(error: DriverError) -> Fault {
    Fault::Failed(format!("the CUDA driver answered {:?}", error.0))
}
