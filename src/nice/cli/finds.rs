//! `finds`: the near misses and nice numbers that are kept in the data folder.

use std::io::{BufWriter, Write, stdout};

use crate::KeptFind;
use anyhow::Result;
use lendwatt_client::native::Folder;

use lendwatt_terminal::shared::Shared;

pub async fn run(shared: &Shared) -> Result<()> {
    let (finds, unreadable) = crate::finds(&Folder::new(&shared.data_folder())).await?;
    if unreadable > 0 {
        tracing::warn!("Records left out, being damaged or from a newer Lendwatt: {unreadable}.");
    }
    let mut output = BufWriter::new(stdout());
    if shared.json {
        writeln!(output, "{}", serde_json::to_string(&finds)?)?;
    } else {
        writeln!(output, "base,number,num_uniques")?;
        for KeptFind { base, number, num_uniques } in finds {
            writeln!(output, "{base},{number},{num_uniques}")?;
        }
    }
    Ok(output.flush()?)
}
