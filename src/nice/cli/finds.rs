//! `finds`: the near misses and nice numbers that are kept in the data folder.

use std::io::{BufWriter, Write, stdout};

use anyhow::{Error, Result};
use lendwatt_client::native::Folder;
use crate::{self, KeptFind};

use lendwatt_terminal::shared::Shared;

pub async fn run(shared: &Shared) -> Result<()> {
    let (finds, unreadable) = nice::finds(&Folder::new(&shared.data_folder())).await.map_err(Error::msg)?;
    if unreadable > 0 {
        eprintln!("Records left out, being damaged or from a newer Lendwatt: {unreadable}.");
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
