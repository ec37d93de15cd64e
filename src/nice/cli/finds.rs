//! `finds`: the near misses and nice numbers that are kept in the data folder.

use std::io::{BufWriter, Write, stdout};

use anyhow::Result;
use lendwatt_client::native::Folder;
use lendwatt_nice::KeptFind;

use lendwatt_settings::Shared;

pub async fn run(shared: &Shared) -> Result<()> {
    let data = shared.data_folder()?;
    anyhow::ensure!(
        data.is_dir(),
        "there is no folder {}. Give the one that `lendwatt nice` uses with --data",
        data.display()
    );
    let (finds, unreadable) = lendwatt_nice::finds(&Folder::new(&data)).await?;
    if finds.is_empty() && data.join(lendwatt_nice::wire::DATABASE_FILE).exists() {
        tracing::warn!(
            "This is a server's folder. `lendwatt admin export finds` lists what its members have found."
        );
    }
    if unreadable > 0 {
        tracing::warn!("Records left out, being damaged or from a newer Lendwatt: {unreadable}.");
    }
    let mut output = BufWriter::new(stdout());
    if shared.json {
        writeln!(output, "{}", serde_json::to_string(&finds)?)?;
    } else {
        writeln!(output, "base,number,num_uniques")?;
        for KeptFind { base, number, num_uniques, .. } in finds {
            writeln!(output, "{base},{number},{num_uniques}")?;
        }
    }
    Ok(output.flush()?)
}
