//! What every TLS client here starts from.

use std::sync::{Arc, LazyLock};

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

/// Trusts what the system does. Mozilla's roots are added, since a rented GPU's bare container has none.
pub fn system_verifier() -> Result<Arc<Verifier>, Error> {
    static VERIFIER: LazyLock<Result<Arc<Verifier>, Error>> = LazyLock::new(|| {
        let roots = webpki_root_certs::TLS_SERVER_ROOT_CERTS.iter().cloned();
        Verifier::new_with_extra_roots(roots, provider().into()).map(Arc::new)
    });
    VERIFIER.clone()
}
