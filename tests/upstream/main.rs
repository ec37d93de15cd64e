//! A Quantus node or stratum pool on loopback, for the tests and benchmarks to mine for.
//!
//! It shares no code with the product. It prints a JSON line with its `address`, `pin` and `token`, then one
//! for each event: `login`, `accepted` or `refused`. It obeys an [`Order`] on each line of its standard input,
//! and ends with that input.

mod chain;
mod node;
mod pool;

use std::sync::Arc;

use anyhow::Result;
use clap::Parser;
use rustls::pki_types::PrivatePkcs8KeyDer;
use rustls::sign::{CertifiedKey, SingleCertAndKey};
use serde_json::json;

use chain::{Chain, Order};

#[derive(Parser)]
struct Options {
    kind: Kind,
    /// Of each job that does not say otherwise
    #[arg(long, default_value = "20")]
    difficulty: u64,
    /// Have no job until one is ordered
    #[arg(long)]
    no_job: bool,
    /// Show the pinned certificate, but sign with another key
    #[arg(long)]
    wrong_key: bool,
    #[arg(long, default_value = "quantus-miner/2")]
    alpn: String,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Kind {
    Node,
    Tcp,
    Tls,
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<()> {
    let options = Options::parse();
    let chain = Arc::new(Chain::new(options.difficulty));
    if !options.no_job {
        chain.obey(Order::Job(Default::default()));
    }
    let (tls, pin) = self_signed(options.wrong_key)?;
    let address = match options.kind {
        Kind::Node => node::start(chain.clone(), tls, options.alpn)?,
        Kind::Tcp => pool::start(chain.clone(), None).await?,
        Kind::Tls => pool::start(chain.clone(), Some(Arc::new(tls).into())).await?,
    };
    println!("{}", json!({ "address": address, "pin": pin, "token": chain.token }));
    let take_orders = move || {
        for line in std::io::stdin().lines() {
            chain.obey(serde_json::from_str(&line?)?);
        }
        Ok(())
    };
    tokio::task::spawn_blocking(take_orders).await?
}

fn self_signed(wrong_key: bool) -> Result<(rustls::ServerConfig, String)> {
    let rcgen::CertifiedKey { cert, signing_key } = rcgen::generate_simple_self_signed(["localhost".into()])?;
    let key = if wrong_key { rcgen::KeyPair::generate()? } else { signing_key };
    let key = rustls::crypto::ring::sign::any_supported_type(
        &PrivatePkcs8KeyDer::from(key.serialize_der()).into(),
    )?;
    let identity = SingleCertAndKey::from(CertifiedKey::new(vec![cert.der().clone()], key));
    #[expect(deprecated, reason = "the product has only this provider")]
    let builder =
        rustls::ServerConfig::builder_with_provider(rustls::crypto::ring::default_provider().into());
    let config = builder
        .with_safe_default_protocol_versions()?
        .with_no_client_auth()
        .with_cert_resolver(Arc::new(identity));
    Ok((config, const_hex::encode(ring::digest::digest(&ring::digest::SHA256, cert.der()))))
}
