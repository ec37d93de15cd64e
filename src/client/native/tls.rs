//! What every TLS client here starts from.

use std::sync::{Arc, LazyLock};

pub use rustls::RootCertStore;
use rustls::client::WebPkiServerVerifier;
use rustls::client::danger::ServerCertVerifier;
use rustls::crypto::CryptoProvider;
use rustls::{ClientConfig, ConfigBuilder, Error, WantsVerifier};
use rustls_platform_verifier::Verifier;

#[expect(
    deprecated,
    reason = "ring has no post-quantum key exchange, but the provider that has is a heavy build"
)]
pub fn provider() -> CryptoProvider {
    rustls::crypto::ring::default_provider()
}

pub fn builder() -> ConfigBuilder<ClientConfig, WantsVerifier> {
    let builder = ClientConfig::builder_with_provider(provider().into());
    builder.with_safe_default_protocol_versions().expect("ring has cipher suites for TLS 1.2 and 1.3")
}

/// Windows and macOS check a certificate by requests of their own, which would go round a proxy. So there this has
/// Mozilla's roots alone.
pub fn offline_verifier() -> Result<Arc<dyn ServerCertVerifier>, Error> {
    if cfg!(target_os = "linux") {
        return Ok(system_verifier()?);
    }
    let mut roots = RootCertStore::empty();
    roots.add_parsable_certificates(webpki_root_certs::TLS_SERVER_ROOT_CERTS.iter().cloned());
    let verifier = WebPkiServerVerifier::builder_with_provider(roots.into(), provider().into()).build();
    Ok(verifier.map_err(|why| Error::General(why.to_string()))?)
}

/// Trusts what the system does. Mozilla's roots are added, since a rented GPU's bare container has none.
/// Windows fetches its own as it needs them, and wine cannot take more.
pub fn system_verifier() -> Result<Arc<Verifier>, Error> {
    static VERIFIER: LazyLock<Result<Arc<Verifier>, Error>> = LazyLock::new(|| {
        if cfg!(windows) {
            return Verifier::new(provider().into()).map(Arc::new);
        }
        let roots = webpki_root_certs::TLS_SERVER_ROOT_CERTS.iter().cloned();
        Verifier::new_with_extra_roots(roots, provider().into()).map(Arc::new)
    });
    VERIFIER.clone()
}
