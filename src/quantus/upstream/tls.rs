//! Trusting one pinned certificate and no other.

use std::str::FromStr;
use std::sync::{Arc, OnceLock};

use ring::digest::{SHA256, digest};
use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::crypto::{WebPkiSupportedAlgorithms, verify_tls12_signature, verify_tls13_signature};
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::{CertificateError, ClientConfig, DigitallySignedStruct, Error, SignatureScheme};

use crate::engine::RequestError;
use crate::native::tls::{builder, provider};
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
pub(super) struct PinCheck {
    pin: Pin,
    algorithms: WebPkiSupportedAlgorithms,
    objection: OnceLock<String>,
}

impl PinCheck {
    pub fn new(pin: Pin) -> Arc<Self> {
        let algorithms = provider().signature_verification_algorithms;
        Arc::new(Self { pin, algorithms, objection: OnceLock::new() })
    }

    pub fn config(self: &Arc<Self>) -> ClientConfig {
        builder().dangerous().with_custom_certificate_verifier(self.clone()).with_no_client_auth()
    }

    pub fn objection(&self) -> Option<RequestError> {
        self.objection.get().cloned().map(RequestError::lasting)
    }

    fn object_to_signature(&self) {
        self.objection.get_or_init(|| "the server has the pinned certificate but not its key".into());
    }
}

impl ServerCertVerifier for PinCheck {
    fn verify_server_cert(
        &self,
        leaf: &CertificateDer,
        _intermediates: &[CertificateDer],
        _name: &ServerName,
        _ocsp: &[u8],
        _now: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        let shown = digest(&SHA256, leaf);
        if shown.as_ref() == self.pin.0.0 {
            return Ok(ServerCertVerified::assertion());
        }
        let shown = const_hex::encode(shown);
        self.objection.get_or_init(|| {
            format!("the server's certificate is not the pinned one: its SHA-256 is {shown}")
        });
        Err(CertificateError::ApplicationVerificationFailure.into())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        leaf: &CertificateDer,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        verify_tls12_signature(message, leaf, signed, &self.algorithms)
            .inspect_err(|_| self.object_to_signature())
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        leaf: &CertificateDer,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        verify_tls13_signature(message, leaf, signed, &self.algorithms)
            .inspect_err(|_| self.object_to_signature())
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.algorithms.supported_schemes()
    }
}
