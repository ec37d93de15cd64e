//! What every TLS client here starts from.

use rustls::crypto::CryptoProvider;
use rustls::{ClientConfig, ConfigBuilder, RootCertStore, WantsVerifier};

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

/// Mozilla's, built in, since a rented GPU's bare container often has none.
pub fn trusting_public_roots() -> ClientConfig {
    let roots = RootCertStore { roots: webpki_roots::TLS_SERVER_ROOTS.into() };
    builder().with_root_certificates(roots).with_no_client_auth()
}
