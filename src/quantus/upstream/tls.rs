//! Checks a server's certificate: against a pin, or else against the system's roots.

use std::str::FromStr;
use std::sync::{Arc, OnceLock};

use ring::digest::{SHA256, digest};
use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::crypto::{WebPkiSupportedAlgorithms, verify_tls13_signature_with_raw_key};
use rustls::pki_types::{CertificateDer, ServerName, SubjectPublicKeyInfoDer, UnixTime};
use rustls::{CertificateError, ClientConfig, DigitallySignedStruct, Error, SignatureScheme};
use webpki::RawPublicKeyEntity;
use x509_cert::certificate::{CertificateInner, Raw};
use x509_cert::der::{Decode, Encode};

use crate::engine::{RequestError, for_display};
use crate::native::tls::{builder, provider, system_verifier};
use crate::quantus::Bytes;

/// The SHA-256 of a certificate's DER. Never printed: a node's token looks just like it, and they get swapped.
#[derive(Clone, Copy, Debug)]
pub struct Pin(Bytes<32>);

impl FromStr for Pin {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        // OpenSSL prints `sha256 Fingerprint=` first.
        let digits = text.split_once('=').map_or(text, |(_, digits)| digits);
        digits.parse().map(Self).map_err(|_| "it must be 64 hex digits".into())
    }
}

/// Good for one handshake. It keeps its objection, since QUIC passes on only an alert code.
#[derive(Debug)]
pub(super) struct CertificateCheck {
    trust: Trust,
    algorithms: WebPkiSupportedAlgorithms,
    objection: OnceLock<String>,
}

#[derive(Debug)]
enum Trust {
    Pinned(Pin),
    /// With the server's URL, for the advice on how to pin it.
    System(String),
}

impl CertificateCheck {
    pub fn pinned(pin: Pin) -> Arc<Self> {
        Self::new(Trust::Pinned(pin))
    }

    pub fn by_system(url: String) -> Arc<Self> {
        Self::new(Trust::System(url))
    }

    fn new(trust: Trust) -> Arc<Self> {
        let algorithms = provider().signature_verification_algorithms;
        Arc::new(Self { trust, algorithms, objection: OnceLock::new() })
    }

    pub fn config(self: &Arc<Self>) -> ClientConfig {
        builder().dangerous().with_custom_certificate_verifier(self.clone()).with_no_client_auth()
    }

    pub fn objection(&self) -> Option<RequestError> {
        self.objection.get().cloned().map(RequestError::lasting)
    }

    fn judge_signature(&self, is_good: bool) -> Result<HandshakeSignatureValid, Error> {
        if is_good {
            return Ok(HandshakeSignatureValid::assertion());
        }
        self.objection.get_or_init(|| "the server has the certificate but not its key".into());
        Err(CertificateError::BadSignature.into())
    }
}

/// rustls reads only version 3, and OpenSSL has long made self-signed certificates of version 1.
fn public_key(leaf: &CertificateDer) -> Result<SubjectPublicKeyInfoDer<'static>, Error> {
    let key = CertificateInner::<Raw>::from_der(leaf)
        .and_then(|it| it.tbs_certificate().subject_public_key_info().to_der());
    Ok(key.map_err(|_| CertificateError::BadEncoding)?.into())
}

impl ServerCertVerifier for CertificateCheck {
    fn verify_server_cert(
        &self,
        leaf: &CertificateDer,
        intermediates: &[CertificateDer],
        name: &ServerName,
        ocsp: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        let shown = const_hex::encode(digest(&SHA256, leaf));
        let objection = match &self.trust {
            Trust::Pinned(pin) if pin.0.to_string() == shown => return Ok(ServerCertVerified::assertion()),
            Trust::Pinned(_) => {
                format!("the server's certificate is not the pinned one: its SHA-256 is {shown}")
            }
            Trust::System(url) => {
                match system_verifier()?.verify_server_cert(leaf, intermediates, name, ocsp, now) {
                    Ok(verified) => return Ok(verified),
                    Err(why) => format!(
                        "the pool is not trusted ({}). If its certificate is self-signed, and you trust this network, \
                     pin it with --stratum '{url}#{shown}'",
                        for_display(&why.to_string())
                    ),
                }
            }
        };
        self.objection.get_or_init(|| objection);
        Err(CertificateError::ApplicationVerificationFailure.into())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        leaf: &CertificateDer,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        let key = public_key(leaf)?;
        let key = RawPublicKeyEntity::try_from(&key).map_err(|_| CertificateError::BadEncoding)?;
        // In TLS 1.2 a scheme does not name the curve, so it stands for several algorithms.
        let schemes = self.algorithms.mapping.iter().filter(|(scheme, _)| *scheme == signed.scheme);
        let mut algorithms = schemes.flat_map(|(_, algorithms)| *algorithms);
        self.judge_signature(
            algorithms.any(|&it| key.verify_signature(it, message, signed.signature()).is_ok()),
        )
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        leaf: &CertificateDer,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        let verdict =
            verify_tls13_signature_with_raw_key(message, &public_key(leaf)?, signed, &self.algorithms);
        self.judge_signature(verdict.is_ok())
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.algorithms.supported_schemes()
    }
}
